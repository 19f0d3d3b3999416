//! Blocks, branches, loops and operators.

use guard_base::model::{Class, Fact, Test};

use super::super::expr::{Expr, Operator};
use super::value::Value;
use super::{EXACT_ROUNDS, Evaluator, listings};

/// How far a jump goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Leave {
    Round,
    Loop,
    Function,
    /// An exception, which leaves the nearest `try`.
    Attempt,
    Program,
}

impl Evaluator<'_, '_, '_> {
    /// In inline code, what follows a jump counts all the same.
    pub(super) fn leave(&mut self, how_far: Leave) {
        if self.is_on_disk && self.leaving.is_none() {
            self.leaving = Some(how_far);
        }
    }

    pub(super) fn left(&mut self, how_far: Leave) -> Value {
        self.leave(how_far);
        Value::Nothing
    }

    pub(super) fn attempt(&mut self, [body, handlers, last]: &[Expr; 3]) -> Value {
        let value = self.evaluate(body);
        let leaving = self.leaving.take();
        self.evaluate(handlers);
        self.evaluate(last);
        if leaving != Some(Leave::Attempt) {
            self.leaving = self.leaving.or(leaving);
        }
        value
    }

    pub(super) fn negated(&self, condition: &Value) -> Value {
        match self.truth(condition) {
            Some(is_true) => Value::boolean(!is_true),
            None => listings::negated(condition),
        }
    }

    pub(super) fn block(&mut self, statements: &[Expr]) -> Value {
        let conditions = self.conditions.len();
        let mut last = Value::Nothing;
        for statement in statements {
            if self.leaving.is_some() {
                break;
            }
            last = match statement {
                // After `if …: continue`, the rest of the block sees only the files that failed the test.
                Expr::If(parts) if parts[1].leaves() => {
                    let (value, condition) = self.conditional(parts);
                    if self.truth(&condition).is_none() {
                        self.assume(&listings::negated(&condition));
                    }
                    value
                }
                other if self.is_idle_call(other) => Value::Nothing,
                other => self.evaluate(other),
            };
        }
        self.conditions.truncate(conditions);
        last
    }

    /// The value, and that of the condition.
    pub(super) fn conditional(
        &mut self,
        [condition, consequence, alternative]: &[Expr; 3],
    ) -> (Value, Value) {
        let condition = self.evaluate(condition);
        if let Some(holds) = self.truth(&condition) {
            let taken = if holds { consequence } else { alternative };
            return (self.evaluate(taken), condition);
        }
        let first = self.branch(&condition, consequence);
        let second = self.branch(&listings::negated(&condition), alternative);
        (self.either(first, second), condition)
    }

    fn branch(&mut self, condition: &Value, body: &Expr) -> Value {
        let leaving = self.leaving;
        self.open_branches += 1;
        let value = self.assuming(condition, |this| this.maybe_run(|this| this.evaluate(body)));
        self.open_branches -= 1;
        self.leaving = leaving;
        value
    }

    pub(super) fn return_value(&mut self, value: &Expr) -> Value {
        let value = self.evaluate(value);
        let value = self.narrowed(value);
        self.returned = Some(match self.returned.take() {
            Some(earlier) => self.either(earlier, value),
            None => value,
        });
        self.left(Leave::Function)
    }

    pub(super) fn for_loop(&mut self, [pattern, collection, body]: &[Expr; 3]) -> Value {
        let collection = self.evaluate(collection);
        self.each(&collection, |this, item| {
            this.bind(pattern, item);
            match (body, this.evaluate(body)) {
                (Expr::Spread(_), Value::List(items)) => items.to_vec(),
                (_, value) => vec![value],
            }
        })
    }

    /// Goes round once for each item, and lists what the rounds give.
    pub(super) fn each(
        &mut self,
        collection: &Value,
        mut round: impl FnMut(&mut Self, Value) -> Vec<Value>,
    ) -> Value {
        let mut items = self.items(collection);
        self.rounds += items.len().saturating_sub(1);
        // A list may have been filled in a way that was not followed, so an empty one has its round too.
        if (items.is_empty() && !self.is_on_disk) || (items.len() > 1 && self.rounds > EXACT_ROUNDS)
        {
            items = vec![self.made_from(&items)];
        }
        let mut results = Vec::new();
        for item in items {
            let conditions = self.conditions.len();
            if let Some(listing) = self.listing_in(&item) {
                self.conditions.push((listing, Test::Always(true)));
            }
            let leaving = self.leaving;
            results.extend(round(self, item));
            let is_last = !matches!(self.leaving, None | Some(Leave::Round));
            // The loop may have had no round at all, so what follows it still counts.
            self.leaving = leaving;
            self.conditions.truncate(conditions);
            if is_last {
                break;
            }
        }
        results.retain(|value| !matches!(value, Value::Nothing));
        self.list(results)
    }

    /// A loop with no end that does nothing but fork is a fork bomb.
    pub(super) fn while_loop(&mut self, [condition, body]: &[Expr; 2]) -> Value {
        let calls_before = self.calls;
        let forks_before = self.forks;
        let test = self.evaluate(condition);
        let is_always_true = matches!(condition, Expr::Text(_)) && test.is_true();
        let is_endless = is_always_true || self.forks > forks_before;
        if self.truth(&test) != Some(false) {
            self.open_branches += 1;
            self.maybe_run(|this| this.evaluate(body));
            self.open_branches -= 1;
        }
        let forks = self.forks - forks_before;
        if is_endless && forks > 0 && forks == self.calls - calls_before {
            self.run
                .named(Class::Execute, self.run.program)
                .note(Fact::ForkBomb, "");
        }
        Value::Nothing
    }

    pub(super) fn binary(&mut self, operator: Operator, left_expr: &Expr, right: &Expr) -> Value {
        let left = self.evaluate(left_expr);
        let right = match operator {
            Operator::And | Operator::Or if self.truth(&left).is_some() => {
                let goes_on = self.truth(&left) == Some(operator == Operator::And);
                return if goes_on { self.evaluate(right) } else { left };
            }
            Operator::And => self.branch(&left, right),
            Operator::Or => self.branch(&listings::negated(&left), right),
            _ => self.evaluate(right),
        };
        if let Some(outcome) = self.decide(operator, &left, &right) {
            return outcome;
        }
        // An argument that Click or Typer has made a path is still a string here.
        let is_name = |value: &Value| value.known().is_some() && value.number().is_none();
        match operator {
            Operator::Add | Operator::Grow => self.add(left, right),
            Operator::Divide
                if matches!(left, Value::Path(_))
                    || matches!(right, Value::Path(_))
                    || (is_name(&left) && is_name(&right)) =>
            {
                Value::Path(self.join_path(&[left, right], true).into())
            }
            Operator::Format if matches!(left, Value::Text(_)) => {
                let values = if let Value::List(items) = &right {
                    items.to_vec()
                } else {
                    vec![right]
                };
                self.format(&left, &values)
            }
            Operator::Push => {
                let pushed = self.push(left, &[right]);
                self.update(left_expr, pushed.clone());
                pushed
            }
            Operator::And | Operator::Or => match listings::combined(operator, &left, &right) {
                Some(test) => test,
                // Where the left side is undecided, the right alone must not decide the whole.
                None if self.truth(&right) == Some(operator == Operator::And)
                    && matches!(right.known(), None | Some("true" | "false")) =>
                {
                    Value::unknown()
                }
                None if operator == Operator::And => right,
                None => self.or(left, right),
            },
            Operator::Equals => self.equals(&left, &right),
            Operator::In if matches!(right, Value::Environment) => {
                let variable = self.environment(&left, None);
                self.truth(&variable)
                    .map_or_else(Value::unknown, Value::boolean)
            }
            Operator::In => self.contains(&right, &left),
            Operator::Matches => self.matches(&[left, right]),
            _ => Value::unknown(),
        }
    }

    /// The usual way to give a default, which applies unless guard can see the value.
    fn or(&mut self, left: Value, right: Value) -> Value {
        match left.as_str() {
            Some(text)
                if (text.is_empty() || self.is_unseen_variable(text))
                    && right.as_str().is_some() =>
            {
                right
            }
            Some(_) => left,
            None if self.is_on_disk && matches!(left, Value::Nothing) => Value::unknown(),
            None => self.either(right, left),
        }
    }
}
