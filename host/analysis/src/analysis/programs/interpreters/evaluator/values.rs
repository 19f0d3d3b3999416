//! Making and converting values, within bounds.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::super::expr::Expr;
use super::value::Value;
use super::{BYTES_PER_STEP, Evaluator};
use crate::analysis::unknown;

/// A collection that holds more than this, at any depth, is opaque.
const MAX_ITEMS: usize = 300;
/// More unknown parts than this are folded into one.
const MAX_SOURCES: usize = 16;
/// A loop over longer text does not go through its lines one by one.
const MAX_LOOPED_BYTES: usize = 16 * MAX_ITEMS;
/// Counting this many items is one step of work.
const ITEMS_PER_STEP: usize = 8;

impl Evaluator<'_, '_, '_> {
    /// Something that is computed from the values in a way that is not followed.
    pub(super) fn made_from(&mut self, values: &[Value]) -> Value {
        let mut sources = BTreeSet::new();
        let mut work = 0;
        let mut has_environment = false;
        for value in values {
            value.visit(&mut |value| {
                work += 1 + value.own_text().len() / BYTES_PER_STEP;
                has_environment |= matches!(value, Value::Environment);
                sources.extend(unknown::parts(value.own_text()));
            });
        }
        self.spend(work);
        if has_environment {
            let environment = self.run.piped("", |run| run.exec(&["printenv"]));
            sources.extend(unknown::parts(&environment));
        }
        sources.retain(|&part| !self.unknown_text.contains(part));
        let mut text: String = sources.iter().collect();
        if sources.len() > MAX_SOURCES {
            text = self.run.unknown("…", &text);
        }
        Value::Opaque(text.into())
    }

    pub(super) fn made_from_one(&mut self, value: &Value) -> Value {
        self.made_from(std::slice::from_ref(value))
    }

    /// The value as the code would print it. Collections become JSON.
    pub(super) fn text(&mut self, value: &Value) -> String {
        let text = match value {
            Value::Text(text) if self.is_never_empty(text) => {
                let spelling = self.run.show(text);
                self.run.unknown(&spelling, text)
            }
            Value::Text(text) | Value::Path(text) => self.narrowed_text(text),
            Value::List(items) => {
                let items: Vec<_> = items.iter().map(|item| self.json(item)).collect();
                format!("[{}]", items.join(", "))
            }
            Value::Map(entries) => {
                let entries = entries
                    .iter()
                    .map(|(key, value)| format!("\"{key}\": {}", self.json(value)));
                format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
            }
            other => self.made_from_one(other).own_text().to_owned() + &self.unknown_text,
        };
        self.spend(text.len() / BYTES_PER_STEP);
        if self.steps > super::MAX_STEPS {
            self.unknown_text.clone()
        } else {
            text
        }
    }

    fn json(&mut self, value: &Value) -> String {
        let is_bare = value.is_collection()
            || value.number().is_some()
            || matches!(value.as_str(), Some("true" | "false"));
        let text = self.text(value);
        if is_bare {
            text
        } else {
            format!("\"{}\"", text.replace('"', "\\\""))
        }
    }

    pub(super) fn texts<'v>(&mut self, values: impl IntoIterator<Item = &'v Value>) -> Vec<String> {
        values.into_iter().map(|value| self.text(value)).collect()
    }

    /// The text of each value, or of each item where the value is a list.
    pub(super) fn words<'v>(&mut self, values: impl IntoIterator<Item = &'v Value>) -> Vec<String> {
        let mut words = Vec::new();
        for value in values {
            match value {
                Value::List(items) => words.extend(self.words(items.iter())),
                single => words.push(self.text(single)),
            }
        }
        words
    }

    pub(super) fn bounded(&mut self, value: Value) -> Value {
        let mut count = 0;
        value.visit(&mut |_| count += 1);
        self.spend(count / ITEMS_PER_STEP);
        if count > MAX_ITEMS {
            self.made_from(&[value])
        } else {
            value
        }
    }

    pub(super) fn list(&mut self, items: Vec<Value>) -> Value {
        self.bounded(Value::List(items.into()))
    }

    pub(super) fn list_of(&mut self, items: &[Expr]) -> Value {
        let items = self.evaluate_all(items);
        self.list(items)
    }

    /// The values, with each spread list's items in its place.
    pub(super) fn evaluate_all(&mut self, exprs: &[Expr]) -> Vec<Value> {
        let mut values = Vec::with_capacity(exprs.len());
        for expr in exprs {
            match (expr, self.evaluate(expr)) {
                (Expr::Spread(_), Value::List(items)) => {
                    self.spend(items.len());
                    values.extend(items.iter().cloned());
                }
                (_, value) => values.push(value),
            }
        }
        values
    }

    pub(super) fn map_of(&mut self, entries: &[(Rc<str>, Expr)]) -> Value {
        let entries = entries
            .iter()
            .map(|(key, value)| (Rc::clone(key), self.evaluate(value)))
            .collect();
        self.bounded(Value::Map(entries))
    }

    /// What a loop over the value goes through.
    pub(super) fn items(&mut self, value: &Value) -> Vec<Value> {
        match value {
            Value::List(items) => items.to_vec(),
            Value::Map(entries) => entries.iter().map(|(key, _)| self.key(key)).collect(),
            Value::Text(text) if text.len() < MAX_LOOPED_BYTES => {
                text.lines().map(Value::text).collect()
            }
            Value::Environment => vec![Value::unknown()],
            other => vec![self.made_from_one(other)],
        }
    }

    pub(super) fn key(&self, key: &Rc<str>) -> Value {
        if key.is_empty() {
            Value::unknown()
        } else {
            Value::Text(Rc::clone(key))
        }
    }

    /// A value that covers both.
    pub(super) fn either(&mut self, first: Value, second: Value) -> Value {
        match (first, second) {
            (Value::Nothing, value) | (value, Value::Nothing) => value,
            (Value::Null, value) | (value, Value::Null) => value,
            (Value::Environment, Value::Environment) => Value::Environment,
            (first, second) if first.as_str().is_some() && first.as_str() == second.as_str() => {
                first
            }
            (
                _,
                value @ (Value::List(_)
                | Value::Map(_)
                | Value::Symbol(_)
                | Value::Function(_)
                | Value::Object(_)
                | Value::Imported(..)
                | Value::Handle(_)),
            ) => value,
            (first, second) => self.made_from(&[first, second]),
        }
    }
}
