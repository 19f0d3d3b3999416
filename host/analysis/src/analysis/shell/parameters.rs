//! `$name` and `${…}`.

use brush_parser::word::{
    Parameter, ParameterExpr as Expr, ParameterTestType, SpecialParameter, SubstringMatchKind,
};
use guard_base::model::Pattern;

use super::words::{Alternatives, Expanded, Piece};
use crate::analysis::limits;
use crate::analysis::scope::{Scope, Value};
use crate::analysis::unknown::{self, Empty, Shape, Unknown, is_known};
use crate::analysis::walker::Walker;

/// Whether a value passes the test of `${name:-…}` and its like.
#[derive(PartialEq)]
enum Presence {
    Present,
    Absent,
    /// Set nowhere that we can see, so most likely absent.
    Unseen,
    Either,
}

impl Walker<'_> {
    pub(super) fn parameter(
        &mut self,
        expression: &Expr,
        quoted: bool,
        scope: &mut Scope,
    ) -> Alternatives {
        let values = match expression {
            Expr::Parameter {
                parameter,
                indirect,
            } => self.values(parameter, *indirect, scope),
            Expr::UseDefaultValues {
                parameter,
                indirect,
                test_type,
                default_value,
            }
            | Expr::AssignDefaultValues {
                parameter,
                indirect,
                test_type,
                default_value,
            } => {
                let (present, may_be_absent) =
                    self.sort_out(parameter, *indirect, test_type, false, scope);
                let mut words: Vec<_> = present
                    .iter()
                    .map(|value| spread(value, parameter, quoted))
                    .collect();
                if may_be_absent {
                    words.extend(self.operand(default_value, quoted, scope));
                }
                if let (Expr::AssignDefaultValues { .. }, Parameter::Named(name)) =
                    (expression, parameter)
                {
                    scope.assign(
                        name,
                        words.iter().map(|word| [word.text()].into()).collect(),
                    );
                }
                return words;
            }
            Expr::IndicateErrorIfNullOrUnset {
                parameter,
                indirect,
                test_type,
                ..
            } => {
                let (present, _) = self.sort_out(parameter, *indirect, test_type, true, scope);
                if let (Parameter::Named(name), false, false) =
                    (parameter, indirect, present.is_empty())
                {
                    scope.assign(name, present.clone());
                }
                present
            }
            Expr::UseAlternativeValue {
                parameter,
                indirect,
                test_type,
                alternative_value,
            } => {
                let (present, may_be_absent) =
                    self.sort_out(parameter, *indirect, test_type, true, scope);
                let mut words = if present.is_empty() {
                    Vec::new()
                } else {
                    self.operand(alternative_value, quoted, scope)
                };
                words.extend(may_be_absent.then(|| Expanded::value(String::new(), quoted)));
                return words;
            }
            Expr::ParameterLength {
                parameter,
                indirect,
            } => {
                let values = self.values(parameter, *indirect, scope);
                values
                    .iter()
                    .map(|value| [self.length(value, is_list(parameter))].into())
                    .collect()
            }
            _ => return self.edited(expression, quoted, scope),
        };
        let (Expr::Parameter { parameter, .. }
        | Expr::IndicateErrorIfNullOrUnset { parameter, .. }) = expression
        else {
            return values
                .iter()
                .map(|value| Expanded::value(value.concat(), quoted))
                .collect();
        };
        let ends_the_shell =
            |value: &&Value| value.is_empty() && scope.options.nounset && !is_list(parameter);
        values
            .iter()
            .filter(|value| !ends_the_shell(value))
            .map(|value| spread(value, parameter, quoted))
            .collect()
    }

    fn operand(&mut self, word: &Option<String>, quoted: bool, scope: &mut Scope) -> Alternatives {
        let mut words = self.word(word.as_deref().unwrap_or_default(), quoted, scope);
        for word in &mut words {
            word.has_variable = true;
            for piece in &mut word.pieces {
                if let Piece::Bare(text) = piece {
                    *piece = Piece::Loose(std::mem::take(text));
                }
            }
        }
        words
    }

    fn values(&mut self, parameter: &Parameter, indirect: bool, scope: &mut Scope) -> Vec<Value> {
        let element = |values: Vec<Value>, index: usize| {
            values
                .iter()
                .map(|value| value.get(index).cloned().into_iter().collect())
                .collect()
        };
        let values: Vec<Value> = match parameter {
            Parameter::Named(name) => element(self.lookup(name, scope), 0),
            Parameter::NamedWithAllIndices { name, .. } => self.lookup(name, scope),
            Parameter::NamedWithIndex { name, index } => {
                match self.text(index, scope).concat().parse() {
                    Ok(index) => element(self.lookup(name, scope), index),
                    Err(_) => self
                        .lookup(name, scope)
                        .concat()
                        .into_iter()
                        .map(|element| [element].into())
                        .collect(),
                }
            }
            Parameter::Positional(0) | Parameter::Special(SpecialParameter::ShellName) => {
                self.lookup("0", scope)
            }
            Parameter::Positional(position) => {
                element(self.lookup("@", scope), *position as usize - 1)
            }
            Parameter::Special(SpecialParameter::AllPositionalParameters { .. }) => {
                self.lookup("@", scope)
            }
            Parameter::Special(SpecialParameter::PositionalParameterCount) => self
                .lookup("@", scope)
                .iter()
                .map(|value| [self.length(value, true)].into())
                .collect(),
            Parameter::Special(special) => {
                vec![[self.unknown(Unknown::new(format!("${special}"), Empty::Never))].into()]
            }
        };
        match indirect {
            true => values
                .iter()
                .flat_map(|name| self.lookup(&self.unknowns.show(&name.concat()), scope))
                .collect(),
            false => values,
        }
    }

    fn length(&mut self, value: &Value, of_list: bool) -> String {
        match (value.iter().all(|text| is_known(text)), of_list) {
            (true, true) => value.len().to_string(),
            (true, false) => value.concat().chars().count().to_string(),
            (false, _) => self.unknown(Unknown::new("N", Empty::Never)),
        }
    }

    /// The values that pass the test, now known not to be empty, and whether any may fail it.
    fn sort_out(
        &mut self,
        parameter: &Parameter,
        indirect: bool,
        test: &ParameterTestType,
        keep_unseen: bool,
        scope: &mut Scope,
    ) -> (Vec<Value>, bool) {
        let rejects_empty = matches!(test, ParameterTestType::UnsetOrNull);
        let (mut present, mut may_be_absent) = (Vec::new(), false);
        for value in self.values(parameter, indirect, scope) {
            let text = value.concat();
            let is_unseen = self
                .unknowns
                .sole(&text)
                .is_some_and(|unknown| unknown.empty == Empty::Unset);
            let presence = match self.emptiness(&text, scope) {
                _ if value.is_empty() || (rejects_empty && text.is_empty()) => Presence::Absent,
                _ if is_unseen
                    && !unknown::parts(&text).all(|part| scope.filled.contains(&part)) =>
                {
                    Presence::Unseen
                }
                Empty::Possibly if rejects_empty => Presence::Either,
                _ => Presence::Present,
            };
            may_be_absent |= presence != Presence::Present;
            let is_secret = matches!(
                self.unknowns.sole(&text).map(|unknown| &unknown.shape),
                Some(Shape::SecretVariable)
            );
            match presence {
                Presence::Present => present.push(value),
                Presence::Absent => {}
                Presence::Unseen if !keep_unseen && !is_secret => {}
                Presence::Unseen | Presence::Either => {
                    present.push([self.never_empty(&text)].into())
                }
            }
        }
        (present, may_be_absent)
    }

    fn never_empty(&mut self, text: &str) -> String {
        match self.unknowns.sole(text).cloned() {
            Some(unknown) => self.unknown(Unknown {
                empty: Empty::Never,
                ..unknown
            }),
            None => self.derived(text, Empty::Never, text),
        }
    }

    /// The operators that compute one string from another.
    fn edited(&mut self, expression: &Expr, quoted: bool, scope: &mut Scope) -> Alternatives {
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
                (
                    parameter,
                    indirect,
                    single(pattern, true).map(|pattern| Edit::Trim {
                        pattern: Pattern::new(&pattern),
                        at_start,
                        longest,
                    }),
                )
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
                (
                    parameter,
                    indirect,
                    old.zip(single(replacement, false))
                        .zip(count)
                        .map(|((old, new), count)| Edit::Replace { old, new, count }),
                )
            }
            Expr::Substring {
                parameter,
                indirect,
                offset,
                length,
            } => {
                let mut number =
                    |text: &String| single(&Some(text.clone()), false)?.trim().parse().ok();
                let (skip, take) = (
                    number(&offset.value),
                    length
                        .as_ref()
                        .map_or(Some(usize::MAX), |length| number(&length.value)),
                );
                (
                    parameter,
                    indirect,
                    skip.zip(take)
                        .map(|(skip, take)| Edit::Slice { skip, take }),
                )
            }
            Expr::UppercasePattern {
                parameter,
                indirect,
                pattern,
            } => (
                parameter,
                indirect,
                single(pattern, true)
                    .filter(String::is_empty)
                    .map(|_| Edit::Upper),
            ),
            Expr::LowercasePattern {
                parameter,
                indirect,
                pattern,
            } => (
                parameter,
                indirect,
                single(pattern, true)
                    .filter(String::is_empty)
                    .map(|_| Edit::Lower),
            ),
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
        let edit = edit.filter(|_| is_known(&likely));
        if matches!(edit, Some(Edit::Trim { .. })) && likely.len() > limits::TRIMMED_BYTES {
            return unknown::ABRIDGED.into();
        }
        let edited = edit
            .filter(|edit| self.spend(0, edit.cost(&likely)))
            .map(|edit| edit.apply(&likely));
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

fn is_list(parameter: &Parameter) -> bool {
    matches!(
        parameter,
        Parameter::NamedWithAllIndices { .. }
            | Parameter::Special(SpecialParameter::AllPositionalParameters { .. })
    )
}

/// A value as a word. `"$@"` keeps its elements apart.
fn spread(value: &Value, parameter: &Parameter, quoted: bool) -> Expanded {
    let stays_apart = matches!(
        parameter,
        Parameter::NamedWithAllIndices {
            concatenate: false,
            ..
        } | Parameter::Special(SpecialParameter::AllPositionalParameters { concatenate: false })
    );
    if !(quoted && stays_apart) {
        return Expanded::value(value.join(" "), quoted);
    }
    let pieces = value
        .iter()
        .flat_map(|element| [Piece::Break, Piece::Quoted(element.clone())])
        .skip(1);
    Expanded {
        pieces: pieces.collect(),
        has_variable: true,
    }
}
