//! `test`, `[` and `[[`: deciding them where the strings are known, and learning that a value is not empty.
//!
//! A file test is never decided, since an earlier command may have changed the disk.

use std::rc::Rc;

use brush_parser::ast::{BinaryPredicate, ExtendedTestExpr, UnaryPredicate};

use super::fields::Reading;
use super::words::Expanded;
use crate::analysis::scope::{Outcome, Scope};
use crate::analysis::unknown::{self, is_known, is_unknown};
use crate::analysis::variables::Variable;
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
        let mut mentioned = text.split('$').skip(1).filter_map(|rest| {
            let name = rest
                .trim_start_matches('{')
                .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                .next()?;
            Some((name, scope.variables.get(name)?))
        });
        let several = mentioned
            .find(|(_, variable)| variable.values.len() + usize::from(variable.or_inherited) > 1);
        let Some((name, variable)) = several else {
            return walk(self, scope);
        };
        if self.must_skim(&scope) {
            return walk(self, scope);
        }

        self.control.count_forks(1);
        let unassigned = Variable {
            exported: variable.exported,
            kind: variable.kind,
            ..Variable::default()
        };
        let mut choices = Vec::new();
        for value in &variable.values {
            choices.push(Variable {
                values: vec![Rc::clone(value)],
                ..unassigned
            });
        }
        if variable.or_inherited {
            choices.push(Variable {
                or_inherited: true,
                ..unassigned
            });
        }
        let mut outcome = Outcome::default();
        for choice in choices {
            let mut narrowed = scope.clone();
            *narrowed.variable(name) = choice;
            let next = walk(self, narrowed);
            outcome = self.join_outcomes(outcome, next);
        }
        outcome
    }

    /// The arguments of `test`, or those between `[` and `]`.
    pub(super) fn plain_test(&mut self, words: &[&Expanded], scope: Scope) -> Outcome {
        let as_written = self.argv(words, Reading::Symbolic, &scope);
        let if_empty = self.argv(words, Reading::Empty, &scope);
        let mut outcome = Outcome::of(decide(&as_written), scope);
        // The branch that empty values would not take has values that are not empty.
        let guarded = match decide(&if_empty) {
            Some(true) => outcome.failed.as_mut(),
            Some(false) => outcome.ok.as_mut(),
            None => None,
        };
        if let Some(scope) = guarded {
            scope.fill(unknown::parts(&as_written.concat()));
        }
        let (missing, file) = match as_written.as_slice() {
            [test, file] if test == "-e" || test == "-f" => (outcome.failed.as_mut(), file),
            [not, test, file] if not == "!" && (test == "-e" || test == "-f") => {
                (outcome.ok.as_mut(), file)
            }
            _ => return outcome,
        };
        if let Some(scope) = missing {
            scope.absent = self.local_path(file, scope).ok();
        }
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
                    // In zsh this asks whether a glob has matches, which is a test of files.
                    _ if word.value.contains("(#q") => "-r",
                    UnaryPredicate::StringHasZeroLength => "-z",
                    UnaryPredicate::StringHasNonZeroLength => "-n",
                    UnaryPredicate::FileExists | UnaryPredicate::FileExistsAndIsRegularFile => "-e",
                    _ => "-r",
                };
                walker.unsplit_test(&[operator, &word.value], scope)
            }
            ExtendedTestExpr::BinaryTest(predicate, left, right) => {
                let is_pattern = right
                    .value
                    .contains(['*', '?', '[', '(', '$', '<', '^', '#', '~']);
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

/// How many words after an `-a` are looked at, which bounds the recursion.
const WORDS_AFTER_AND: usize = 14;

/// Whether the word is not empty, if that can be known.
fn has_text(word: &str) -> Option<bool> {
    if word.is_empty() {
        Some(false)
    } else if word.chars().all(is_unknown) {
        None
    } else {
        Some(true)
    }
}

/// Whether a test with these arguments passes, if that can be known.
fn decide(words: &[String]) -> Option<bool> {
    if let Some(before_and) = words.iter().skip(1).position(|word| word == "-a")
        && !words.iter().any(|word| word == "-o")
    {
        let (left, right) = (&words[..=before_and], &words[before_and + 2..]);
        let right = &right[..right.len().min(WORDS_AFTER_AND)];
        if decide(left) == Some(false) || decide(right) == Some(false) {
            return Some(false);
        }
        return None;
    }
    match words {
        [] => Some(false),
        [word] => has_text(word),
        [not, rest @ ..] if not == "!" && rest.len() < 4 => decide(rest).map(|passes| !passes),
        [operator, word] => match operator.as_str() {
            "-n" => has_text(word),
            "-z" => has_text(word).map(|has| !has),
            _ if word.is_empty() => Some(false),
            _ => None,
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
