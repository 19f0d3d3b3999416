//! What follows the name in an expansion: a default, a trim, a filter, a replacement, a slice or modifiers.

use std::collections::HashSet;

use super::Words;
use crate::analysis::scope::Scope;
use crate::analysis::shell::zsh::expansion::{Expansion, Operation, Subject};
use crate::analysis::shell::zsh::pattern::Pattern;
use crate::analysis::unknown::is_known;
use crate::analysis::variables::Kind;
use crate::analysis::walker::Walker;

impl Walker<'_> {
    pub(super) fn operated(
        &mut self,
        mut values: Vec<Words>,
        expansion: &Expansion,
        quoted: bool,
        scope: &mut Scope,
    ) -> Vec<Words> {
        match &expansion.operation {
            Operation::Test { .. } => return self.tested(values, expansion, quoted, scope),
            Operation::Modify(modifiers) => {
                for item in values.iter_mut().flat_map(|words| &mut words.items) {
                    for modifier in modifiers {
                        *item = self.modified(item, modifier, scope);
                    }
                }
            }
            Operation::Trim {
                at_start,
                longest,
                pattern,
            } => {
                let pattern = self.sole_pattern(pattern, scope);
                for item in values.iter_mut().flat_map(|words| &mut words.items) {
                    *item = self.computed(item, scope, |text| {
                        let (kept, removed) = trim(pattern.as_ref()?, text, *at_start, *longest);
                        Some(if expansion.has('M') { removed } else { kept })
                    });
                }
                self.spend(0, pattern.map_or(0, |pattern| pattern.take_cost()));
            }
            Operation::Filter(pattern) => {
                if let Some(pattern) = self.sole_pattern(pattern, scope) {
                    for words in &mut values {
                        let items = &mut words.items;
                        items.retain(|item| {
                            !is_known(item) || pattern.matches(item) == expansion.has('M')
                        });
                    }
                    self.spend(0, pattern.take_cost());
                }
            }
            Operation::Compare {
                keeps_shared,
                array,
            } => {
                if let [others] = self.lookup(array, scope).as_slice()
                    && others.iter().all(|other| is_known(other))
                {
                    let others: HashSet<_> = others.iter().collect();
                    for words in &mut values {
                        let items = &mut words.items;
                        items.retain(|item| {
                            !is_known(item) || others.contains(item) == *keeps_shared
                        });
                    }
                }
            }
            Operation::Replace {
                everywhere,
                pattern,
                replacement,
            } => {
                let unanchored = pattern.trim_start_matches(['#', '%']);
                let anchors = &pattern[..pattern.len() - unanchored.len()];
                let pattern = self.sole_pattern(unanchored, scope);
                let replacements = self.text(replacement, scope);
                for item in values.iter_mut().flat_map(|words| &mut words.items) {
                    if !self.spend(0, item.len() * replacements.concat().len()) {
                        break;
                    }
                    *item = self.computed(item, scope, |text| match replacements.as_slice() {
                        [new] => Some(replace(pattern.as_ref()?, anchors, text, new, *everywhere)),
                        _ => None,
                    });
                }
                self.spend(0, pattern.map_or(0, |pattern| pattern.take_cost()));
            }
            Operation::Slice(text) => {
                let text = self.text(text, scope).join("?");
                let is_arguments = matches!(expansion.subject, Subject::Name("@" | "*"));
                let index = self.slice_as_subscript(&text, is_arguments, scope);
                let mut from_one = scope.clone();
                from_one.options.ksharrays = false;
                let index = index.as_deref().unwrap_or("?,?");
                return values
                    .into_iter()
                    .flat_map(|words| self.subscripted(words, index, &from_one))
                    .collect();
            }
        }
        values
    }

    /// `offset:length` counts from zero, but from one among the arguments.
    fn slice_as_subscript(
        &mut self,
        text: &str,
        is_arguments: bool,
        scope: &Scope,
    ) -> Option<String> {
        let (offset, length) = match text.split_once(':') {
            Some((offset, length)) => (offset, Some(self.number(length, scope)?)),
            None => (text, None),
        };
        let offset = self.number(offset, scope)?;
        let first = offset.checked_add((offset >= 0 && !is_arguments).into())?;
        let last = match length {
            None => -1,
            Some(length @ ..0) => length.checked_sub(1)?,
            Some(length) if first < 0 => (first + length - 1).min(-1),
            Some(length) => first.checked_add(length)? - 1,
        };
        Some(format!("{first},{last}"))
    }

    /// `${name:-word}` and its like.
    fn tested(
        &mut self,
        values: Vec<Words>,
        expansion: &Expansion,
        quoted: bool,
        scope: &mut Scope,
    ) -> Vec<Words> {
        let Operation::Test {
            sign,
            rejects_empty,
            word,
        } = expansion.operation
        else {
            return values;
        };
        // A script finds its own file with `${(%):-%x}`.
        if expansion.has('%') && matches!(word, "%x" | "%N") {
            return self.named("0", scope);
        }
        let kind = values.first().map_or(Kind::Text, |words| words.kind);
        let values = values.into_iter().map(|words| words.items.into()).collect();
        let (present, may_be_absent) =
            self.present_among(values, rejects_empty, matches!(sign, '?' | '+'), scope);
        let mut results: Vec<_> = present
            .iter()
            .map(|value| Words {
                items: value.to_vec(),
                kind,
                globs: false,
            })
            .collect();
        let takes_word = match sign {
            '+' => !std::mem::take(&mut results).is_empty(),
            '?' => false,
            _ => may_be_absent,
        };
        if takes_word {
            results.extend(self.word(word, quoted, scope).iter().map(Words::of));
        }
        if sign == '+' && may_be_absent {
            results.push(Words::text(String::new()));
        }
        if let Subject::Name(name) = expansion.subject
            && matches!(sign, '=' | '?')
            && name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && expansion.subscripts.is_empty()
            && (kind == Kind::Text && !results.is_empty())
            && scope
                .variables
                .get(name)
                .is_none_or(|one| one.kind == Kind::Text)
        {
            let values = results.iter().map(|words| words.items.clone().into());
            scope.assign(name, values.collect());
        }
        results
    }

    /// The pattern that a word stands for, if that is one and known.
    fn sole_pattern(&mut self, word: &str, scope: &mut Scope) -> Option<Pattern> {
        match self.patterns(word, scope).as_slice() {
            [text] if is_known(text) => Some(Pattern::new(text, scope.options.extendedglob)),
            _ => None,
        }
    }
}

/// What is kept, and what is removed.
fn trim(pattern: &Pattern, text: &str, at_start: bool, longest: bool) -> (String, String) {
    let text: Vec<_> = text.chars().collect();
    let (kept, removed) = if at_start {
        let ends = pattern.ends_from(&text, 0);
        let end = if longest { ends.last() } else { ends.first() };
        let (head, tail) = text.split_at(end.copied().unwrap_or(0));
        (tail, head)
    } else {
        let mut starts =
            (0..=text.len()).filter(|&at| pattern.ends_from(&text, at).contains(&text.len()));
        let start = if longest {
            starts.next()
        } else {
            starts.next_back()
        };
        text.split_at(start.unwrap_or(text.len()))
    };
    (kept.iter().collect(), removed.iter().collect())
}

/// Among the anchors, `#` holds a match to the start of the text and `%` to its end.
fn replace(pattern: &Pattern, anchors: &str, text: &str, new: &str, everywhere: bool) -> String {
    let text: Vec<_> = text.chars().collect();
    let (mut result, mut at) = (String::new(), 0);
    while at <= text.len() {
        let longest = pattern.ends_from(&text, at).last().copied();
        let fits = |end: &usize| {
            (*end > at || !anchors.is_empty())
                && (at == 0 || !anchors.contains('#'))
                && (*end == text.len() || !anchors.contains('%'))
        };
        let Some(end) = longest.filter(fits) else {
            result.extend(text.get(at));
            at += 1;
            continue;
        };
        result.push_str(new);
        if !everywhere || !anchors.is_empty() {
            result.extend(&text[end..]);
            break;
        }
        at = end;
    }
    result
}
