//! The operators of `${…}` that compute one string from another, such as `${name%.txt}`.

use brush_parser::word::{Parameter, ParameterExpr as Expr, SubstringMatchKind};
use guard_base::model::Pattern;

use super::parameters::{is_list, spread};
use super::words::{Alternatives, Expanded};
use crate::analysis::limits;
use crate::analysis::scope::Scope;
use crate::analysis::unknown::{self, Empty, Shape, Unknown, is_known};
use crate::analysis::walker::Walker;

impl Walker<'_> {
    pub(super) fn edited(
        &mut self,
        expression: &Expr,
        quoted: bool,
        scope: &mut Scope,
    ) -> Alternatives {
        // The one known value of an operand. Without it the edit is not made, and the result is unknown.
        let mut single = |word: &Option<String>, as_pattern: bool| {
            let word = word.as_deref().unwrap_or_default();
            let values = if as_pattern {
                self.patterns(word, scope)
            } else {
                self.text(word, scope)
            };
            <[String; 1]>::try_from(values)
                .ok()
                .map(|[value]| value)
                .filter(|value| is_known(value))
        };
        let (parameter, indirect, edit) = match expression {
            Expr::RemoveSmallestPrefixPattern {
                parameter,
                indirect,
                pattern,
            }
            | Expr::RemoveLargestPrefixPattern {
                parameter,
                indirect,
                pattern,
            }
            | Expr::RemoveSmallestSuffixPattern {
                parameter,
                indirect,
                pattern,
            }
            | Expr::RemoveLargestSuffixPattern {
                parameter,
                indirect,
                pattern,
            } => {
                let at_start = matches!(
                    expression,
                    Expr::RemoveSmallestPrefixPattern { .. }
                        | Expr::RemoveLargestPrefixPattern { .. }
                );
                let longest = matches!(
                    expression,
                    Expr::RemoveLargestPrefixPattern { .. }
                        | Expr::RemoveLargestSuffixPattern { .. }
                );
                let edit = single(pattern, true).map(|pattern| Edit::Trim {
                    pattern: Pattern::new(&pattern),
                    at_start,
                    longest,
                });
                (parameter, indirect, edit)
            }
            Expr::ReplaceSubstring {
                parameter,
                indirect,
                pattern,
                replacement,
                match_kind,
            } => {
                let old = single(&Some(pattern.clone()), true)
                    .filter(|old| !old.is_empty() && !old.contains(['*', '?', '[', '\\']));
                let count = match match_kind {
                    SubstringMatchKind::FirstOccurrence => Some(1),
                    SubstringMatchKind::Anywhere => Some(usize::MAX),
                    SubstringMatchKind::Prefix | SubstringMatchKind::Suffix => None,
                };
                let edit = match (old, single(replacement, false), count) {
                    (Some(old), Some(new), Some(count)) => Some(Edit::Replace { old, new, count }),
                    _ => None,
                };
                (parameter, indirect, edit)
            }
            Expr::Substring {
                parameter,
                indirect,
                offset,
                length,
            } => {
                let mut number =
                    |text: &String| single(&Some(text.clone()), false)?.trim().parse().ok();
                let skip = number(&offset.value);
                let take = match length {
                    Some(length) => number(&length.value),
                    None => Some(usize::MAX),
                };
                let edit = skip
                    .zip(take)
                    .map(|(skip, take)| Edit::Slice { skip, take });
                (parameter, indirect, edit)
            }
            Expr::UppercasePattern {
                parameter,
                indirect,
                pattern,
            }
            | Expr::LowercasePattern {
                parameter,
                indirect,
                pattern,
            } => {
                let is_upper = matches!(expression, Expr::UppercasePattern { .. });
                let edit = match single(pattern, true).as_deref() {
                    Some("") if is_upper => Some(Edit::Upper),
                    Some("") => Some(Edit::Lower),
                    _ => None,
                };
                (parameter, indirect, edit)
            }
            Expr::UppercaseFirstChar {
                parameter,
                indirect,
                pattern,
            }
            | Expr::LowercaseFirstChar {
                parameter,
                indirect,
                pattern,
            } => {
                single(pattern, true);
                (parameter, indirect, None)
            }
            Expr::Transform {
                parameter,
                indirect,
                ..
            } => (parameter, indirect, None),
            _ => {
                return vec![Expanded::value(
                    self.unknown(Unknown::new("${…}", Empty::Possibly)),
                    quoted,
                )];
            }
        };
        let mut values = self.values(parameter, *indirect, scope);
        for value in &mut values {
            *value = match &edit {
                Some(Edit::Slice { skip, take }) if is_list(parameter) => {
                    // The positional parameters count from one.
                    let skip = skip
                        .saturating_sub(usize::from(matches!(parameter, Parameter::Special(_))));
                    value.iter().skip(skip).take(*take).cloned().collect()
                }
                _ => value
                    .iter()
                    .map(|text| self.apply(edit.as_ref(), text, scope))
                    .collect(),
            };
        }
        values
            .iter()
            .map(|value| spread(value, parameter, quoted))
            .collect()
    }

    fn apply(&mut self, edit: Option<&Edit>, text: &str, scope: &Scope) -> String {
        let likely = self.likely(text, scope);
        let mut edited = None;
        if let Some(edit) = edit
            && is_known(&likely)
        {
            if matches!(edit, Edit::Trim { .. }) && likely.len() > limits::TRIMMED_BYTES {
                return unknown::ABRIDGED.into();
            }
            if self.spend(0, edit.cost(&likely)) {
                edited = Some(edit.apply(&likely));
            }
        }
        self.edit_result(text, edited, scope)
    }

    /// What a function makes of the text. That is unknown where the function gives nothing, or the text is unknown.
    pub(super) fn computed(
        &mut self,
        text: &str,
        scope: &Scope,
        edit: impl FnOnce(&str) -> Option<String>,
    ) -> String {
        let likely = self.likely(text, scope);
        let edited = if is_known(&likely) {
            edit(&likely)
        } else {
            None
        };
        self.edit_result(text, edited, scope)
    }

    fn edit_result(&mut self, text: &str, edited: Option<String>, scope: &Scope) -> String {
        match edited {
            Some(edited) if is_known(text) => edited,
            _ => {
                let shape = edited.map_or(Shape::Opaque, Shape::Probably);
                let made_from = unknown::parts(text).collect();
                self.unknown(Unknown {
                    shape,
                    made_from,
                    ..Unknown::new(self.unknowns.show(text), self.emptiness(text, scope))
                })
            }
        }
    }
}

enum Edit {
    Trim {
        pattern: Pattern,
        at_start: bool,
        longest: bool,
    },
    Replace {
        old: String,
        new: String,
        count: usize,
    },
    Slice {
        skip: usize,
        take: usize,
    },
    Upper,
    Lower,
}

impl Edit {
    /// In bytes made or looked at.
    fn cost(&self, text: &str) -> usize {
        match self {
            Self::Trim { .. } => text.len() * text.len() / 2,
            Self::Replace { old, new, count } => {
                text.len() + text.matches(old).take(*count).count() * new.len()
            }
            _ => text.len(),
        }
    }

    fn apply(&self, text: &str) -> String {
        match self {
            Self::Trim {
                pattern,
                at_start,
                longest,
            } => {
                let cuts = (0..=text.len()).filter_map(|cut| text.split_at_checked(cut));
                let parts = cuts.map(|(head, tail)| {
                    if *at_start {
                        (head, tail)
                    } else {
                        (tail, head)
                    }
                });
                let kept = parts
                    .filter(|(removed, _)| pattern.matches(removed))
                    .map(|(_, kept)| kept);
                let kept = if *longest {
                    kept.min_by_key(|kept| kept.len())
                } else {
                    kept.max_by_key(|kept| kept.len())
                };
                kept.unwrap_or(text).to_owned()
            }
            Self::Replace { old, new, count } => text.replacen(old, new, *count),
            Self::Slice { skip, take } => text.chars().skip(*skip).take(*take).collect(),
            Self::Upper => text.to_uppercase(),
            Self::Lower => text.to_lowercase(),
        }
    }
}
