//! Members and entries of values.

use super::super::languages::Family;
use super::super::meaning::Meaning;
use super::Evaluator;
use super::databases::Database;
use super::money::is_money_symbol;
use super::option_parsers::parser_in;
use super::value::{Arguments, Handle, Value};
use crate::facts::secrets::is_secret_name;

impl Evaluator<'_, '_, '_> {
    /// What the library says that a method of this value means.
    pub(super) fn method_meaning(&self, receiver: &Value, name: &str) -> Option<Meaning> {
        let kind = match receiver {
            Value::Path(_) => "<path>",
            Value::Text(_) => "<text>",
            Value::Handle(handle) if matches!(**handle, Handle::Database(_)) => "<database>",
            Value::Handle(_) => "<file>",
            _ => "<any>",
        };
        self.library
            .member(kind, name)
            .or_else(|| self.library.member("<any>", name))
    }

    pub(super) fn member(&mut self, object: Value, name: &str) -> Value {
        if let Value::Object(object) = object {
            return self.object_member(object, name);
        }
        if let Some(parser) = parser_in(&object) {
            return self.parser_member(parser, name);
        }
        if let Some(database) = Database::of(&object) {
            return database.table(name);
        }
        let own = self.any_own_member(name);
        match (&object, self.method_meaning(&object, name)) {
            (Value::Symbol(owner), _) if owner.is_empty() => self.variable(name),
            (Value::Symbol(owner), _) if own.is_none() || self.library.has(owner, name) => {
                self.symbol(&[owner, name].join("."))
            }
            (Value::Environment | Value::Map(_), _) if name != "length" => {
                self.lookup(&object, &Value::text(name), None)
            }
            (_, Some(Meaning::Path(call))) if call.is_property() => {
                self.path_call(call, Arguments(&[object]))
            }
            (_, Some(Meaning::Data(call))) if call.is_property() && own.is_none() => {
                self.data_call(call, Arguments(&[object]))
            }
            (Value::Handle(handle), _) if !matches!(**handle, Handle::Connection { .. }) => object,
            _ => own.unwrap_or_else(|| self.made_from(&[object])),
        }
    }

    pub(super) fn lookup(&mut self, object: &Value, key: &Value, default: Option<&Value>) -> Value {
        let found = match (object, key.known(), key.number()) {
            (Value::Environment, ..) => return self.environment(key, default),
            (Value::Symbol(_), Some(name), None) => return self.member(object.clone(), name),
            (_, None, _) if is_money_symbol(object) => Some(object),
            // One plain field of a parsed file, such as a key file's project, is not the file's secret.
            (Value::Opaque(_), Some(name), None) if self.is_on_disk && !is_secret_name(name) => {
                return Value::unknown();
            }
            (Value::List(items), _, Some(position)) => match item_at(items, position).or(default) {
                // Ruby's `nil` is spelled as nothing in a string.
                None if self.given_words(object).is_some()
                    && self.program.language.family == Family::Ruby =>
                {
                    return Value::text("");
                }
                None if self.given_words(object).is_some() => return Value::Null,
                item => item,
            },
            (Value::Handle(_), Some(name), _) if Database::of(object).is_some() => {
                return self.member(object.clone(), name);
            }
            (Value::Map(_), Some(name), _) => {
                let unnamed = object.entry("");
                // Of entries whose keys are not known, as from a `.env` file, only a secret's name gives one away.
                let may_be_secret = is_secret_name(name) || name.contains("URL");
                if object.entry(name).is_none() && unnamed.is_some() && !may_be_secret {
                    return Value::unknown();
                }
                return object
                    .entry(name)
                    .or(unnamed)
                    .or(default)
                    .cloned()
                    .unwrap_or_else(|| self.missing());
            }
            _ => None,
        };
        found.cloned().unwrap_or_else(|| self.made_from_one(object))
    }
}

/// A negative position counts from the end.
fn item_at(items: &[Value], position: isize) -> Option<&Value> {
    let start = if position < 0 { items.len() } else { 0 };
    items.get(start.checked_add_signed(position)?)
}
