//! Variables, and what a name means where the code has not set it.

use std::mem;
use std::rc::Rc;

use super::super::expr::Expr;
use super::super::meaning::{Constant, Meaning};
use super::Evaluator;
use super::value::{Handle, Value};
use crate::analysis::unknown::{Empty, Shape};

/// A dotted name that is longer than this is no library's.
const MAX_SYMBOL_BYTES: usize = 80;

impl Evaluator<'_, '_, '_> {
    pub(super) fn variable(&mut self, name: &str) -> Value {
        if let Some(value) = self.variables.get(name) {
            return value.clone();
        }
        let is_known =
            |module: &&&str| self.library.symbol(name).is_none() && self.library.has(module, name);
        match self.program.language.open_modules.iter().find(is_known) {
            Some(module) => self.symbol(&[module, name].join(".")),
            None => self.symbol(name),
        }
    }

    /// What a dotted name of a library stands for.
    pub(super) fn symbol(&mut self, dotted: &str) -> Value {
        let Some(Meaning::Constant(constant)) = self.library.symbol(dotted) else {
            return if dotted.len() > MAX_SYMBOL_BYTES {
                Value::unknown()
            } else {
                Value::Symbol(dotted.into())
            };
        };
        match constant {
            Constant::Alias(other) => Value::Symbol(other.into()),
            Constant::Literal(text) => Value::text(text),
            Constant::Environment => Value::Environment,
            Constant::Script => self.program.file.map_or_else(Value::unknown, Value::text),
            Constant::ScriptFolder => {
                let file = self.program.file.unwrap_or_default();
                Value::text(file.rsplit_once('/').map_or(".", |(folder, _)| folder))
            }
            Constant::Arguments {
                before_for_text,
                before_for_file,
            } => {
                let leading = if self.program.file.is_some() {
                    before_for_file
                } else {
                    before_for_text
                };
                let mut words = vec![Value::unknown(); leading];
                words.extend(self.program.arguments.iter().map(|word| Value::text(word)));
                self.list(words)
            }
            Constant::Input => Value::Text(self.run.input()),
            Constant::ArgumentFiles => self.argument_files(),
            Constant::Output => Value::handle(Handle::Output),
        }
    }

    /// A variable of the environment. One that guard cannot see takes its default, if it has one.
    pub(super) fn environment(&mut self, name: &Value, default: Option<&Value>) -> Value {
        let Some(name) = name.known() else {
            return Value::unknown();
        };
        let value = self.run.var_or_unknown(name);
        match default.and_then(Value::as_str) {
            Some(default) if self.is_unseen_variable(&value) => Value::text(default),
            _ => Value::Text(value.into()),
        }
    }

    pub(super) fn is_unseen_variable(&self, text: &str) -> bool {
        let unknown = self.run.walker.unknowns.sole(text);
        unknown.is_some_and(|unknown| {
            unknown.empty == Empty::Unset && matches!(unknown.shape, Shape::Opaque)
        })
    }

    pub(super) fn set(&mut self, name: &str, value: Value) {
        let name: Rc<str> = name.into();
        if let Some(old) = self.variables.insert(Rc::clone(&name), value) {
            self.overwritten.push((name, old));
        }
    }

    /// Evaluates code that may not run. Afterwards each variable that it sets may have either value.
    pub(super) fn maybe_run(&mut self, evaluate: impl FnOnce(&mut Self) -> Value) -> Value {
        let outer = mem::take(&mut self.overwritten);
        let result = evaluate(self);
        for (name, old) in mem::replace(&mut self.overwritten, outer) {
            if let Some(new) = self.variables.get(&name).cloned() {
                let value = self.either(old, new);
                self.variables.insert(name, value);
            }
        }
        result
    }

    pub(super) fn bind(&mut self, pattern: &Expr, value: Value) {
        self.spend(1);
        match pattern {
            Expr::Name(name) => self.set(name, value),
            Expr::Spread(inner) => self.bind(inner, value),
            Expr::Assign(inner, default) => {
                let value = if matches!(value, Value::Nothing) {
                    self.evaluate(default)
                } else {
                    value
                };
                self.bind(inner, value);
            }
            Expr::List(patterns) => {
                for (position, pattern) in patterns.iter().enumerate() {
                    let item = match (&value, pattern) {
                        (Value::List(items), Expr::Spread(_)) => {
                            Value::List(items.get(position..).unwrap_or_default().into())
                        }
                        (Value::List(items), _) => items.get(position).cloned().unwrap_or_default(),
                        (Value::Text(_), _) if patterns.len() == 1 => value.clone(),
                        (other, _) => self.made_from_one(other),
                    };
                    self.bind(pattern, item);
                }
            }
            Expr::Map(patterns) => {
                for (key, pattern) in patterns {
                    let member = self.member(value.clone(), key);
                    self.bind(pattern, member);
                }
            }
            Expr::Member(object, name) => self.store(object, &Value::Text(Rc::clone(name)), value),
            Expr::Index(object, key) => {
                let key = self.evaluate(key);
                self.store(object, &key, value);
            }
            _ => {}
        }
    }

    /// Sets one entry of a collection, or of the environment.
    fn store(&mut self, object: &Expr, key: &Value, value: Value) {
        let key = key.known().unwrap_or_default();
        let changed = match self.evaluate(object) {
            Value::Environment => {
                let text = self.text(&value);
                self.run.scope.secrets_loaded |= key.is_empty();
                return self.run.set_var(key, &text);
            }
            Value::Map(entries) => {
                let others = entries
                    .iter()
                    .filter(|(name, _)| key.is_empty() || **name != *key)
                    .cloned();
                self.bounded(Value::Map(others.chain([(key.into(), value)]).collect()))
            }
            old @ (Value::Opaque(_) | Value::List(_)) => self.made_from(&[old, value]),
            _ => return,
        };
        self.update(object, changed);
    }

    /// Gives a variable the new value of an object that has changed in place.
    pub(super) fn update(&mut self, object: &Expr, value: Value) {
        if let Expr::Name(name) = object {
            self.variables.insert(Rc::clone(name), value);
        }
    }
}
