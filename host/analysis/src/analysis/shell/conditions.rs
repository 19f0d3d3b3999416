//! `test`, `[` and `[[`: deciding them where the strings are known, and learning that a value is not empty.
//!
//! A file test is never decided, since an earlier command may have changed the disk.

use std::rc::Rc;

use brush_parser::ast::{BinaryPredicate, ExtendedTestExpr, UnaryPredicate};

use super::fields::Reading;
use super::words::Expanded;
use crate::analysis::scope::{Outcome, Scope, Variable};
use crate::analysis::unknown::{is_known, is_unknown};
use crate::analysis::walker::Walker;

impl Walker<'_> {
    /// Walks a test once for each value of a variable that it mentions, so that each branch keeps only
    /// the values that lead there.
    pub(super) fn for_each_value(
        &mut self,
        text: &str,
        scope: Scope,
        walk: impl Fn(&mut Self, Scope) -> Outcome,
    ) -> Outcome {
        let mentioned = text.split('$').skip(1).filter_map(|rest| {
            let name = rest
                .trim_start_matches('{')
                .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                .next()?;
            Some((name, scope.variables.get(name)?))
        });
        let several = mentioned
            .into_iter()
            .find(|(_, variable)| variable.values.len() + usize::from(variable.or_inherited) > 1);
        let Some((name, variable)) = several.filter(|_| !self.must_skim(&scope)) else {
            return walk(self, scope);
        };

        self.forks += 1;
        let assigned = variable
            .values
            .iter()
            .map(|value| (vec![Rc::clone(value)], false));
        let inherited = variable.or_inherited.then(|| (Vec::new(), true));
        assigned
            .chain(inherited)
            .fold(Outcome::default(), |outcome, (values, or_inherited)| {
                let mut narrowed = scope.clone();
                *narrowed.variable(name) = Variable {
                    values,
                    or_inherited,
                    exported: variable.exported,
                };
                let next = walk(self, narrowed);
                self.join_outcomes(outcome, next)
            })
    }

    /// The arguments of `test`, or those between `[` and `]`.
    pub(super) fn plain_test(&mut self, words: &[&Expanded], scope: Scope) -> Outcome {
        let mut read = |reading| {
            words
                .iter()
                .flat_map(|word| self.fields(word, reading, &scope))
                .collect::<Vec<_>>()
        };
        let (as_written, if_empty) = (read(Reading::Symbolic), read(Reading::Empty));
        let mut outcome = Outcome::of(decide(&as_written), scope);
        // The branch that empty values would not take has values that are not empty.
        let guarded = decide(&if_empty).and_then(|passes| {
            if passes {
                outcome.failed.as_mut()
            } else {
                outcome.ok.as_mut()
            }
        });
        guarded
            .into_iter()
            .for_each(|scope| scope.fill(as_written.concat().chars().filter(|&c| is_unknown(c))));
        let (missing, file) = match as_written.as_slice() {
            [test, file] if test == "-e" || test == "-f" => (outcome.failed.as_mut(), file),
            [not, test, file] if not == "!" && (test == "-e" || test == "-f") => {
                (outcome.ok.as_mut(), file)
            }
            _ => return outcome,
        };
        missing
            .into_iter()
            .for_each(|scope| scope.absent = self.local_path(file, scope).ok());
        outcome
    }

    pub(super) fn extended_test(&mut self, expression: &ExtendedTestExpr, scope: Scope) -> Outcome {
        self.descend(|walker| match expression {
            ExtendedTestExpr::Parenthesized(inner) => walker.extended_test(inner, scope),
            ExtendedTestExpr::Not(inner) => walker.extended_test(inner, scope).negated(),
            ExtendedTestExpr::And(left, right) | ExtendedTestExpr::Or(left, right) => {
                let mut outcome = walker.extended_test(left, scope);
                let rest = if matches!(expression, ExtendedTestExpr::And(..)) {
                    outcome.ok.take()
                } else {
                    outcome.failed.take()
                };
                let rest = rest
                    .map(|scope| walker.extended_test(right, scope))
                    .unwrap_or_default();
                walker.join_outcomes(outcome, rest)
            }
            ExtendedTestExpr::UnaryTest(predicate, word) => {
                let operator = match predicate {
                    UnaryPredicate::StringHasZeroLength => "-z",
                    UnaryPredicate::StringHasNonZeroLength => "-n",
                    UnaryPredicate::FileExists | UnaryPredicate::FileExistsAndIsRegularFile => "-e",
                    _ => "-r",
                };
                walker.unsplit_test(&[operator, &word.value], scope)
            }
            ExtendedTestExpr::BinaryTest(predicate, left, right) => {
                let is_pattern = right.value.contains(['*', '?', '[', '(', '$']);
                let operator = match predicate {
                    BinaryPredicate::StringMatchesRegex
                    | BinaryPredicate::StringContainsSubstring => "=~",
                    _ if is_pattern => "=~",
                    predicate => &predicate.to_string(),
                };
                walker.unsplit_test(&[&left.value, operator, &right.value], scope)
            }
        })
    }

    fn unsplit_test(&mut self, words: &[&str], scope: Scope) -> Outcome {
        self.for_each_value(&words.concat(), scope, |walker, mut scope| {
            let values: Vec<_> = words
                .iter()
                .map(|word| walker.text(word, &mut scope))
                .collect();
            if values.iter().any(|values| values.len() != 1) {
                return Outcome::either(scope);
            }
            let words: Vec<_> = values.concat().into_iter().map(Expanded::quoted).collect();
            walker.plain_test(&words.iter().collect::<Vec<_>>(), scope)
        })
    }
}

fn decide(words: &[String]) -> Option<bool> {
    let has_text = |word: &String| {
        (word.is_empty() || word.contains(|c| !is_unknown(c))).then_some(!word.is_empty())
    };
    if let Some(and) = words
        .iter()
        .skip(1)
        .position(|word| word == "-a")
        .filter(|_| !words.iter().any(|word| word == "-o"))
    {
        let halves = [
            decide(&words[..=and]),
            decide(&words[and + 2..words.len().min(and + 16)]),
        ];
        return halves.contains(&Some(false)).then_some(false);
    }
    match words {
        [] => Some(false),
        [word] => has_text(word),
        [not, rest @ ..] if not == "!" && rest.len() < 4 => decide(rest).map(|passes| !passes),
        [operator, word] => match operator.as_str() {
            "-n" => has_text(word),
            "-z" => has_text(word).map(|has| !has),
            _ => word.is_empty().then_some(false),
        },
        [left, operator, right] if is_known(left) && is_known(right) => {
            let numbers = || Some(left.parse::<i64>().ok()?.cmp(&right.parse().ok()?));
            match operator.as_str() {
                "=" | "==" => Some(left == right),
                "!=" => Some(left != right),
                "-eq" => numbers().map(|order| order.is_eq()),
                "-ne" => numbers().map(|order| order.is_ne()),
                "-lt" => numbers().map(|order| order.is_lt()),
                "-le" => numbers().map(|order| order.is_le()),
                "-gt" => numbers().map(|order| order.is_gt()),
                "-ge" => numbers().map(|order| order.is_ge()),
                _ => None,
            }
        }
        _ => None,
    }
}
