//! Blocks, branches, loops and operators.

use guard_base::model::{Class, Fact, Test};

use super::super::expr::{Expr, Operator};
use super::value::Value;
use super::{EXACT_ROUNDS, Evaluator, listings};

impl Evaluator<'_, '_, '_> {
    pub(super) fn block(&mut self, statements: &[Expr]) -> Value {
        let conditions = self.conditions.len();
        let mut last = Value::Nothing;
        for statement in statements {
            last = match statement {
                // After `if …: continue`, the rest of the block sees only the files that failed the test.
                Expr::If(parts) if parts[1].leaves() => {
                    let (value, condition) = self.conditional(parts);
                    self.assume(&listings::negated(&condition));
                    value
                }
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
        let first = self.branch(&condition, consequence);
        let second = self.branch(&listings::negated(&condition), alternative);
        (self.either(first, second), condition)
    }

    fn branch(&mut self, condition: &Value, body: &Expr) -> Value {
        self.assuming(condition, |this| this.maybe_run(|this| this.evaluate(body)))
    }

    pub(super) fn return_value(&mut self, value: &Expr) -> Value {
        let value = self.evaluate(value);
        let value = self.narrowed(value);
        self.returned = Some(match self.returned.take() {
            Some(earlier) => self.either(earlier, value),
            None => value,
        });
        Value::Nothing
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
        if items.is_empty() || (items.len() > 1 && self.rounds > EXACT_ROUNDS) {
            items = vec![self.made_from(&items)];
        }
        let mut results = Vec::new();
        for item in items {
            let conditions = self.conditions.len();
            if let Some(listing) = self.listing_in(&item) {
                self.conditions.push((listing, Test::Always(true)));
            }
            results.extend(round(self, item));
            self.conditions.truncate(conditions);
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
        self.maybe_run(|this| this.evaluate(body));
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
            Operator::And => self.branch(&left, right),
            Operator::Or => self.branch(&listings::negated(&left), right),
            _ => self.evaluate(right),
        };
        match operator {
            Operator::Add => self.add(left, right),
            Operator::Divide
                if matches!(left, Value::Path(_)) || matches!(right, Value::Path(_)) =>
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
                None if operator == Operator::And => right,
                None => self.or(left, right),
            },
            Operator::Equals => self.equals(&left, &right),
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
            None => self.either(right, left),
        }
    }
}
