//! Pipelines, conditions and loops. Every branch that could be taken is walked.

use std::mem;
use std::rc::Rc;
use std::sync::Arc;

use guard_base::model::{Extent, Test};

use super::super::posix;
use super::evaluator::Evaluator;
use super::syntax::{Expr, Jump};
use super::value::{Value, size};
use crate::analysis::limits::cost;
use crate::analysis::unknown::{self, Listing};

/// A listing whose test is larger is narrowed no further.
pub const MAX_TEST_SIZE: usize = 256;

impl Evaluator<'_, '_, '_> {
    pub fn pipeline(&mut self, stages: &[Expr]) -> Value {
        let mut passed = None;
        for stage in stages {
            passed = Some(match stage {
                Expr::Command(command) => self.command(command, passed),
                other => self.evaluate(other),
            });
        }
        passed.unwrap_or_default()
    }

    pub fn chain(&mut self, first: &Expr, links: &[(bool, Expr)]) -> Value {
        self.succeeded = None;
        let mut output = vec![self.evaluate(first)];
        // The ways on which an `&&` has skipped what follows it.
        let mut skipped = Vec::new();
        for (needs_success, next) in links {
            let succeeded = self.succeeded.take();
            if *needs_success {
                skipped.push(self.run.scope.clone());
                if let Some(scope) = succeeded {
                    self.run.scope = scope;
                }
                output.push(self.evaluate(next));
            } else {
                for scope in skipped.drain(..) {
                    posix::join(self.run, scope);
                }
                output.push(self.perhaps(|this| this.evaluate(next)));
                self.succeeded = None;
            }
        }
        for scope in skipped {
            posix::join(self.run, scope);
        }
        Value::list(output)
    }

    /// Walks code that may be skipped.
    pub fn perhaps(&mut self, walk: impl FnOnce(&mut Self) -> Value) -> Value {
        self.one_of(walk, |_| Value::Null)
    }

    /// Walks two ways from the same state, and goes on in a state that covers both.
    fn one_of(
        &mut self,
        first: impl FnOnce(&mut Self) -> Value,
        second: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        if self.jump.is_some() {
            return Value::Null;
        }
        self.run
            .walker
            .spend(0, cost::LOOKUP * self.variables.len());
        let (variables, scope) = (self.variables.clone(), self.run.scope.clone());
        let first_output = first(self);
        let first_jump = self.jump.take();
        let first_variables = mem::replace(&mut self.variables, variables);
        let first_scope = mem::replace(&mut self.run.scope, scope);
        let second_output = second(self);
        let is_over = |jump| matches!(jump, Some(Jump::Exit | Jump::Throw));
        if is_over(self.jump) {
            (self.variables, self.run.scope, self.jump) =
                (first_variables, first_scope, first_jump);
        } else if !is_over(first_jump) {
            self.jump = self.jump.and(first_jump);
            posix::join(self.run, first_scope);
            for (name, first) in first_variables {
                let second = self.variables.entry(name).or_default();
                if !Rc::ptr_eq(&first, second) {
                    *second =
                        Value::either(vec![Value::clone(&first), Value::clone(second)]).into();
                }
            }
        }
        match (first_output, second_output) {
            // The value of a condition that is decided on one way only is open.
            (Value::Bool(_), _) | (_, Value::Bool(_)) => self.unknown(),
            (first, second) => Value::either(vec![first, second]),
        }
    }

    pub fn branches(&mut self, branches: &[(Expr, Expr)]) -> Value {
        let Some(((condition, body), others)) = branches.split_first() else {
            return Value::Null;
        };
        let condition = self.evaluate(condition);
        self.depth += 1;
        let output = match (condition.truth(), &condition) {
            _ if self.run.walker.has_given_up() => Value::Null,
            (Some(true), _) => self.evaluate(body),
            (Some(false), _) => self.branches(others),
            (None, Value::Test(listing, test)) => {
                let failing = Test::Not(test.clone().into());
                self.one_of(
                    |this| this.assuming(listing, test, |this| this.evaluate(body)),
                    |this| this.assuming(listing, &failing, |this| this.branches(others)),
                )
            }
            (None, _) => {
                self.note_tested(&condition);
                self.one_of(|this| this.evaluate(body), |this| this.branches(others))
            }
        };
        self.depth -= 1;
        output
    }

    /// Code that tests a value has dealt with its being empty.
    pub fn note_tested(&mut self, value: &Value) {
        self.run.scope.fill(unknown::parts(&value.joined()));
    }

    pub fn switch(&mut self, subject: &Expr, clauses: &[(Expr, Expr)]) -> Value {
        let subject = self.evaluate(subject);
        let (mut output, mut has_matched) = (Vec::new(), false);
        for (label, body) in clauses {
            let is_skipped = match (label, subject.known()) {
                (Expr::Text(label), _) if label.eq_ignore_ascii_case("default") => has_matched,
                (Expr::Text(label), Some(subject)) => {
                    has_matched |= label.eq_ignore_ascii_case(subject);
                    !label.eq_ignore_ascii_case(subject)
                }
                _ => false,
            };
            if !is_skipped {
                output.push(
                    self.perhaps(|this| {
                        this.with("_", subject.clone(), |this| this.evaluate(body))
                    }),
                );
            }
        }
        Value::either(output)
    }

    /// A second round sees what the first may have changed, such as a counter.
    pub fn repeated(&mut self, round: &Expr) -> Value {
        let mut output = vec![self.evaluate(round)];
        if !self.is_in_second_round {
            self.is_in_second_round = true;
            output.push(self.evaluate(round));
            self.is_in_second_round = false;
        }
        Value::list(output)
    }

    pub fn for_each(&mut self, name: &str, items: &Value, body: &Expr) -> Value {
        let mut output = Vec::new();
        for item in items.leaves() {
            let item = match item {
                Value::Text(text) if !self.is_settings(item) => Value::Text(self.run.item(text)),
                other => other.clone(),
            };
            let round = |this: &mut Self| this.with(name, item, |this| this.evaluate(body));
            output.push(self.perhaps(round));
        }
        Value::list(output)
    }

    /// The listing whose entries a value stands for or speaks of.
    pub fn listing_in(&self, value: &Value) -> Option<String> {
        match value {
            Value::Name(listing, _) | Value::Test(listing, _) => Some(listing.clone()),
            Value::File(path) | Value::Text(path) => {
                self.run.walker.listing(path)?;
                Some(path.clone())
            }
            _ => None,
        }
    }

    /// The entries of a listing that pass a test.
    pub fn narrowed(&mut self, listing: &str, test: &Test) -> String {
        match self.run.walker.listing(listing).cloned() {
            Some(Listing {
                root,
                extent: Extent::Selected(selection),
                ..
            }) if size(&selection.test) < MAX_TEST_SIZE => {
                let narrowed = selection.filtered(test.clone());
                self.run.listing(root, Extent::Selected(Arc::new(narrowed)))
            }
            _ => listing.to_owned(),
        }
    }

    /// Walks code that runs only for those entries of a listing that pass a test.
    fn assuming(
        &mut self,
        listing: &str,
        test: &Test,
        walk: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let narrowed = self.narrowed(listing, test);
        let mut originals = Vec::new();
        for (name, value) in &mut self.variables {
            let replacement = match &**value {
                Value::File(path) if path == listing => Value::File(narrowed.clone()),
                Value::Text(path) if path == listing => Value::Text(narrowed.clone()),
                Value::Name(path, part) if path == listing => Value::Name(narrowed.clone(), *part),
                _ => continue,
            };
            originals.push((Rc::clone(name), mem::replace(value, replacement.into())));
        }
        let output = walk(self);
        self.variables.extend(originals);
        output
    }
}
