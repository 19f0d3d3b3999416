//! Subscripts, which count from one, and from the end where they are negative.

use super::parameters::Words;
use crate::analysis::scope::Scope;
use crate::analysis::unknown::{Empty, is_known};
use crate::analysis::variables::{Kind, Value};
use crate::analysis::walker::Walker;

/// The items from the first to the last, both included.
pub fn range<T>(items: &[T], first: i64, last: i64) -> &[T] {
    let count = items.len() as i64;
    let position = |index: i64| if index < 0 { count + index + 1 } else { index };
    let (start, end) = (position(first).max(1) - 1, position(last).clamp(0, count));
    items.get(start as usize..end as usize).unwrap_or_default()
}

impl Walker<'_> {
    /// The value of a number, a variable's name, or a sum of those.
    pub(super) fn number(&mut self, expression: &str, scope: &Scope) -> Option<i64> {
        let expression = expression.replace([' ', '(', ')'], "").replace('-', "+-");
        let mut sum = 0_i64;
        for term in expression.trim_start_matches('+').split('+') {
            let name = term.trim_start_matches('-');
            let value: i64 = match (name.parse(), self.lookup(name, scope).as_slice()) {
                (Ok(value), _) => value,
                (_, [value]) => value.concat().parse().ok()?,
                _ => return None,
            };
            let sign = if term.starts_with('-') { -1 } else { 1 };
            sum = sum.checked_add(value.checked_mul(sign)?)?;
        }
        Some(sum)
    }

    /// Each value that the subscript, which is already expanded, may pick.
    pub(super) fn subscripted(&mut self, words: Words, index: &str, scope: &Scope) -> Vec<Words> {
        if index == "@" || index == "*" {
            return vec![words];
        }
        if words.kind == Kind::Map {
            let pairs = words.items.chunks_exact(2);
            let is_exact = is_known(index) && !index.starts_with('(');
            let mut values = Vec::new();
            for pair in pairs {
                if is_exact && pair[0] == index {
                    values.clear();
                }
                if !is_exact || pair[0] == index || !is_known(&pair[0]) {
                    values.push(Words::text(pair[1].clone()));
                }
            }
            if values.is_empty() {
                values.push(Words::default());
            }
            return values;
        }

        let (first, last) = index.split_once(',').unwrap_or((index, index));
        let shift =
            |index: i64| index.saturating_add((scope.options.ksharrays && index >= 0).into());
        let bounds = self.number(first, scope).zip(self.number(last, scope));
        let bounds = bounds.map(|(first, last)| (shift(first), shift(last)));
        if words.kind == Kind::Text {
            let characters = self.computed(&words.items.concat(), scope, |text| {
                let (first, last) = bounds?;
                let characters: Vec<_> = text.chars().collect();
                Some(range(&characters, first, last).iter().collect())
            });
            return vec![Words::text(characters)];
        }
        // An unknown word may stand for many, and so move the others.
        let is_countable = words.items.iter().all(|item| self.listing(item).is_none());
        let is_one_unknown = matches!(words.items.as_slice(), [item] if !is_known(item));
        match bounds {
            Some((first, last)) if is_countable && !is_one_unknown => vec![Words {
                items: range(&words.items, first, last).to_vec(),
                kind: if index.contains(',') {
                    Kind::Array
                } else {
                    Kind::Text
                },
                ..words
            }],
            _ if index.contains(',') || words.items.is_empty() => vec![words],
            _ if index.starts_with("(i)") || index.starts_with("(I") => {
                vec![Words::text(self.derived("N", Empty::Never, ""))]
            }
            _ => words.items.into_iter().map(Words::text).collect(),
        }
    }

    /// The values of a variable after `name[index]=new`, where the place is known.
    pub fn with_element(
        &mut self,
        name: &str,
        index: &str,
        new: &[Value],
        scope: &Scope,
    ) -> Option<Vec<Value>> {
        let variable = scope.variables.get(name)?;
        let mut values = Vec::new();
        for old in &variable.values {
            let (mut before, mut after) = (old.to_vec(), &old[..0]);
            if variable.kind == Kind::Map {
                before.push(index.to_owned());
            } else {
                let position = self.number(index, scope)?;
                if scope.options.ksharrays || range(old, position, position).is_empty() {
                    return None;
                }
                let taken = range(old, 1, position).len();
                before.truncate(taken - 1);
                after = &old[taken..];
            }
            for new in new {
                values.push([&before[..], &new[..], after].concat().into());
            }
        }
        Some(values)
    }
}
