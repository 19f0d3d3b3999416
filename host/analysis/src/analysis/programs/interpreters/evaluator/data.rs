//! Library calls that only compute.

use guard_base::model::{Pattern, Test};

use super::super::expr::Operator;
use super::super::meaning::DataCall;
use super::Evaluator;
use super::money::is_money_symbol;
use super::value::{Arguments, Value};

impl Evaluator<'_, '_, '_> {
    pub(super) fn data_call(&mut self, call: DataCall, arguments: Arguments) -> Value {
        let (first, second) = (arguments.at(0), arguments.at(1));
        let decided = match call {
            DataCall::StartsWith => {
                self.text_test(&first, &second, |text, it| text.starts_with(it))
            }
            DataCall::EndsWith => self.text_test(&first, &second, |text, it| text.ends_with(it)),
            DataCall::Contains => self.decide(Operator::In, &second, &first),
            DataCall::IsKind(letters) => self.kind_test(&first, letters),
            _ => None,
        };
        if let Some(outcome) = decided {
            return outcome;
        }
        match call {
            DataCall::Import => match first.known() {
                Some(name) => self.import_named(name),
                None => Value::unknown(),
            },
            DataCall::Require | DataCall::RequireRelative => {
                if let Some(name) = first.known() {
                    self.require(name, call == DataCall::RequireRelative);
                }
                Value::Nothing
            }
            DataCall::Include => {
                self.include(&first);
                Value::Nothing
            }
            DataCall::Length => match self.given_words(&first) {
                Some(words) => Value::text(&words.len().to_string()),
                None => Value::unknown(),
            },
            DataCall::IsEmpty => match self.truth(&first) {
                Some(is_filled) => Value::boolean(!is_filled),
                None => Value::unknown(),
            },
            DataCall::Position => self
                .position(&first, &second)
                .unwrap_or_else(Value::unknown),
            DataCall::ImportPackage => {
                let module = first.known().unwrap_or("?");
                self.symbol(module.split('.').next().unwrap_or(module))
            }
            DataCall::Attribute => match second.known() {
                Some(name) => self.member(first, name),
                None if is_money_symbol(&first) => first,
                None => Value::unknown(),
            },
            DataCall::Variable => self.environment(&first, arguments.get(1, &["default"])),
            DataCall::Items if matches!(first, Value::Map(_) | Value::Environment) => {
                let keys = self.items(&first);
                self.list(keys)
            }
            DataCall::Same | DataCall::Items => first,
            DataCall::Text if first.as_str().is_some() => Value::text(first.own_text()),
            DataCall::Text => Value::Text(self.text(&first).into()),
            DataCall::Recode => self.made_from(arguments.0),
            DataCall::Measure => Value::unknown(),
            DataCall::Get => self.lookup(&first, &second, arguments.0.get(2)),
            DataCall::Shift | DataCall::First => self.lookup(&first, &Value::text("0"), None),
            DataCall::Push => self.push(first, arguments.after(1).0),
            DataCall::Extend if matches!(second, Value::List(_)) || first.as_str().is_some() => {
                self.add(first, second)
            }
            DataCall::Extend => self.made_from(arguments.0),
            DataCall::Pairs => self.pairs(&first),
            DataCall::Numbered => self.each(&first, |this, item| {
                vec![this.list(vec![Value::unknown(), item])]
            }),
            DataCall::Each | DataCall::Filter => self.apply(call, arguments),
            DataCall::Find => self.find(&first, &second),
            DataCall::StartsWith => self.name_test(&first, &second, |text| {
                Test::Name(Pattern::new(&format!("{text}*")))
            }),
            DataCall::EndsWith => self.name_test(&first, &second, |text| {
                Test::Name(Pattern::new(&format!("*{text}")))
            }),
            DataCall::FitsPattern => {
                self.name_test(&first, &second, |text| Test::Name(Pattern::new(text)))
            }
            DataCall::IsKind(letters) => self.file_test(&first, Test::Kind(letters.to_owned())),
            DataCall::Contains => self.contains(&first, &second),
            DataCall::Matches => self.matches(&[first, second]),
            DataCall::String(call) => self.string_call(call, arguments),
        }
    }

    pub(super) fn push(&mut self, collection: Value, items: &[Value]) -> Value {
        let items: Vec<_> = items
            .iter()
            .map(|item| self.narrowed(item.clone()))
            .collect();
        match collection {
            Value::List(old) => self.list([&old, items.as_slice()].concat()),
            Value::Handle(_) => {
                self.put(&collection, &items);
                collection
            }
            other => self.made_from(&[&[other], items.as_slice()].concat()),
        }
    }

    fn pairs(&mut self, value: &Value) -> Value {
        let pair = |key, value| Value::List([key, value].into());
        let pairs = match value {
            Value::Map(entries) => entries
                .iter()
                .map(|(key, value)| pair(self.key(key), value.clone()))
                .collect(),
            other => vec![pair(Value::unknown(), self.made_from_one(other))],
        };
        self.list(pairs)
    }

    /// The first item that passes a test. That can be told only of the words on the command line.
    fn find(&mut self, collection: &Value, test: &Value) -> Value {
        let Some(words) = self.given_words(collection) else {
            if self.is_callable(test) {
                self.apply(
                    DataCall::Each,
                    Arguments(&[collection.clone(), test.clone()]),
                );
            }
            return self.made_from_one(collection);
        };
        for word in words {
            let outcome = self.call(test, std::slice::from_ref(word));
            match self.truth(&outcome) {
                Some(true) => return word.clone(),
                Some(false) => {}
                None => return Value::unknown(),
            }
        }
        Value::Null
    }

    /// The function comes first in Python, and last elsewhere.
    fn apply(&mut self, call: DataCall, arguments: Arguments) -> Value {
        let function = arguments.0.iter().rfind(|value| self.is_callable(value));
        let collection = arguments.0.iter().rfind(|value| !self.is_callable(value));
        let mut collection = collection.cloned().unwrap_or_default();
        let Some(function) = function else {
            return collection;
        };
        if matches!(collection, Value::Map(_) | Value::Environment) {
            collection = self.pairs(&collection);
        }
        self.each(&collection, |this, item| {
            let takes_parts =
                matches!(function, Value::Function(function) if function.code.parameters.len() > 1);
            let result = match &item {
                Value::List(parts) if takes_parts && this.program.language.has_blocks => {
                    this.call(function, parts)
                }
                whole => this.call(function, std::slice::from_ref(whole)),
            };
            match (call, this.truth(&result)) {
                (DataCall::Filter, Some(true)) => vec![item],
                (DataCall::Filter, Some(false)) => Vec::new(),
                (DataCall::Filter, None) => vec![this.assuming(&result, |_| item)],
                _ => vec![result],
            }
        })
    }
}
