//! Variables, and what a name means where the code has not set it.

use std::mem;
use std::rc::Rc;

use super::super::expr::{Expr, OWN_PREFIX};
use super::super::languages::Family;
use super::super::meaning::{Constant, Meaning, ParserStyle};
use super::Evaluator;
use super::money::is_money_library;
use super::namespaces::{ENTRY, Kind};
use super::value::{Arguments, Handle, Value};
use crate::analysis::unknown::{self, Empty, Shape};

/// A dotted name that is longer than this is no library's.
const MAX_SYMBOL_BYTES: usize = 80;

impl Evaluator<'_, '_, '_> {
    /// A name as an expression. In Ruby, that of a method calls it.
    pub(super) fn name(&mut self, name: &str) -> Value {
        let value = self.variable(name);
        let is_method =
            matches!(&value, Value::Function(function) if function.code.parameters.is_empty());
        if is_method && self.is_on_disk && self.program.language.family == Family::Ruby {
            return self.call(&value, &[]);
        }
        value
    }

    pub(super) fn variable(&mut self, name: &str) -> Value {
        let value = self
            .holder(name)
            .and_then(|holder| self.defined_in(holder, name));
        match (
            value,
            name.strip_prefix(OWN_PREFIX),
            self.nearest(Kind::Class),
        ) {
            (Some(Value::Imported(module, name)), ..) => return self.object_member(module, &name),
            (Some(value), ..) => return value,
            (None, Some(member), Some(class)) => return self.object_member(class, member),
            _ => {}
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
            Constant::Script => self.file_of(self.current_module()),
            Constant::MainScript => self.file_of(ENTRY),
            Constant::ScriptFolder => {
                let file = self.file_of(self.current_module());
                let split = file.as_str().and_then(|file| file.rsplit_once('/'));
                Value::text(split.map_or(".", |(folder, _)| folder))
            }
            Constant::Command => self.new_parser(ParserStyle::Commander),
            Constant::Arguments {
                before_for_text,
                before_for_file,
            } => {
                let leading = if self.program.file.is_some() {
                    before_for_file
                } else {
                    before_for_text
                };
                let mut words = vec![self.file_of(ENTRY); leading];
                words.extend(self.program.arguments.iter().map(|word| Value::text(word)));
                self.word_list(&words)
            }
            Constant::Input => Value::Text(self.run.input()),
            Constant::ArgumentFiles => self.argument_files(),
            Constant::Output => Value::handle(Handle::Output),
        }
    }

    fn file_of(&self, module: usize) -> Value {
        match &self.namespaces[module].file {
            Some(file) => Value::text(&unknown::import(&file.to_string_lossy())),
            None => Value::unknown(),
        }
    }

    /// A variable of the environment. One that guard cannot see takes its default, if it has one.
    pub(super) fn environment(&mut self, name: &Value, default: Option<&Value>) -> Value {
        let Some(name) = name.known() else {
            return Value::unknown();
        };
        let value = self.run.var_or_unknown(name);
        match default {
            Some(default) if default.as_str().is_some() && self.is_unseen_variable(&value) => {
                default.clone()
            }
            _ => Value::Text(value.into()),
        }
    }

    /// Sets a variable of the environment unless it is set, and gives its value.
    pub(super) fn set_default(&mut self, arguments: Arguments) -> Value {
        let name = arguments.at(0);
        match name.known() {
            Some(known) if self.run.var(known).is_none() => {
                let value = self.text(&arguments.at(1));
                self.run.set_var(known, &value);
            }
            Some(_) => {}
            None => self.run.scope.secrets_loaded = true,
        }
        self.environment(&name, None)
    }

    pub(super) fn is_unseen_variable(&self, text: &str) -> bool {
        let unknown = self.run.walker.unknowns.sole(text);
        unknown.is_some_and(|unknown| {
            unknown.empty == Empty::Unset && matches!(unknown.shape, Shape::Opaque)
        })
    }

    pub(super) fn set(&mut self, name: &str, value: Value) {
        let name: Rc<str> = name.into();
        let holder = self.assigned_in(&name);
        if !self.is_on_disk && holder != ENTRY && name.starts_with(OWN_PREFIX) {
            self.namespaces[ENTRY]
                .variables
                .insert(Rc::clone(&name), value.clone());
        }
        if let Some(old) = self.namespaces[holder]
            .variables
            .insert(Rc::clone(&name), value)
        {
            self.overwritten.push((holder, name, old));
        }
    }

    /// Evaluates code that may not run. Afterwards each variable that it sets may have either value.
    pub(super) fn maybe_run(&mut self, evaluate: impl FnOnce(&mut Self) -> Value) -> Value {
        let outer = mem::take(&mut self.overwritten);
        let result = evaluate(self);
        self.leaving = None;
        for (holder, name, old) in mem::replace(&mut self.overwritten, outer) {
            if let Some(new) = self.value_in(holder, &name) {
                let value = self.either(old, new);
                self.namespaces[holder].variables.insert(name, value);
            }
        }
        result
    }

    pub(super) fn bind(&mut self, pattern: &Expr, value: Value) {
        self.spend(1);
        match pattern {
            Expr::Name(name) => self.set(name, value),
            Expr::Spread(inner) | Expr::Keywords(inner) => self.bind(inner, value),
            Expr::Assign(inner, default) => {
                let value = if matches!(value, Value::Nothing | Value::Null) {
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
                            let rest = items.get(position..).unwrap_or_default();
                            self.part_of(&value, Value::List(rest.into()))
                        }
                        (Value::List(items), _) => match items.get(position) {
                            Some(item) => item.clone(),
                            None if self.given_words(&value).is_some() => Value::Null,
                            None => Value::Nothing,
                        },
                        (Value::Text(_), _) if patterns.len() == 1 => value.clone(),
                        (other, _) => self.made_from_one(other),
                    };
                    self.bind(pattern, item);
                }
            }
            Expr::Map(patterns) => {
                for (key, pattern) in patterns {
                    let member = match &value {
                        Value::Object(object) => self.imported_member(*object, key),
                        other => self.member(other.clone(), key),
                    };
                    self.bind(pattern, member);
                }
            }
            Expr::Member(object, name) => self.store(object, &Value::Text(Rc::clone(name)), value),
            Expr::Index(object, key) => {
                let key = self.evaluate(key);
                self.store(object, &key, value);
            }
            // Ruby's `object[key] = value` and `object.name = value`.
            Expr::Call(callee, keys) => {
                if let Expr::Member(object, name) = &**callee {
                    let key = match keys.first() {
                        Some(key) => self.evaluate(key),
                        None => Value::Text(Rc::clone(name)),
                    };
                    self.store(object, &key, value);
                }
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
            Value::Symbol(owner) if is_money_library(&owner) => {
                return self.note_test_money(&[value]);
            }
            Value::Object(object) => {
                let name = match self.namespaces[object].kind {
                    Kind::Class => [OWN_PREFIX, key].concat(),
                    _ => key.to_owned(),
                };
                self.namespaces[object].variables.insert(name.into(), value);
                return;
            }
            Value::Map(entries) => {
                let value = match entries.iter().rfind(|(name, _)| **name == *key) {
                    Some((_, old)) if self.is_on_disk && self.open_branches > 0 => {
                        self.either(old.clone(), value)
                    }
                    _ => value,
                };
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
            let holder = self.holder(name).unwrap_or(self.current_module());
            self.namespaces[holder]
                .variables
                .insert(Rc::clone(name), value);
        }
    }
}
