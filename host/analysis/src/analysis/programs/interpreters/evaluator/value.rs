//! The values that expressions may have.

use std::rc::Rc;

use guard_base::model::Test;

use super::super::expr::Function;
use super::databases::Database;
use crate::analysis::unknown;

/// Text may have unknown parts, which say where it came from: see [`unknown`].
#[derive(Clone, Debug, Default)]
pub enum Value {
    /// What a statement gives, or a variable before it is set.
    #[default]
    Nothing,
    /// `None`, `null`, `undefined` or `nil`.
    Null,
    /// Anything at all, made from these unknown parts.
    Opaque(Rc<str>),
    /// A string, a number, a boolean, or a file that is open for reading.
    Text(Rc<str>),
    /// An object that stands for a path.
    Path(Rc<str>),
    /// A module or function that the code does not define, by its dotted name.
    Symbol(Rc<str>),
    List(Rc<[Value]>),
    /// An empty key stands for any that cannot be known.
    Map(Rc<[(Rc<str>, Value)]>),
    Function(Closure),
    /// One of the code's own modules, classes or objects, by its namespace.
    Object(usize),
    /// A member of a module that has not been read yet.
    Imported(usize, Rc<str>),
    /// A function or class whose code has not been parsed yet.
    Deferred(Rc<str>),
    Environment,
    Handle(Rc<Handle>),
    /// The extension of each file in a listing.
    Suffix(char),
    /// Whether each file in a listing passes a test.
    Test(char, Rc<Test>),
}

#[derive(Clone, Debug)]
pub struct Closure {
    pub code: Rc<Function>,
    /// The one in which it was made.
    pub namespace: usize,
}

/// An object of a library, most often one that can be written to.
#[derive(Debug)]
pub enum Handle {
    Output,
    /// By its position among the open files.
    File(usize),
    Connection {
        method: String,
        address: String,
        reply: String,
    },
    Database(Database),
    /// By its position among the parsers of the program's arguments.
    Parser(usize),
    /// The start of the command that does what each of its methods does.
    Client(Vec<String>),
}

impl Value {
    pub fn unknown() -> Self {
        Self::Opaque("".into())
    }

    pub fn text(text: &str) -> Self {
        Self::Text(text.into())
    }

    pub fn boolean(is_true: bool) -> Self {
        Self::text(if is_true { "true" } else { "false" })
    }

    /// A path, as an object or as a string.
    pub fn path(text: String, is_object: bool) -> Self {
        if is_object {
            Self::Path(text.into())
        } else {
            Self::Text(text.into())
        }
    }

    pub fn handle(handle: Handle) -> Self {
        Self::Handle(Rc::new(handle))
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Path(text) => Some(text),
            _ => None,
        }
    }

    pub fn known(&self) -> Option<&str> {
        self.as_str().filter(|text| unknown::is_known(text))
    }

    pub fn number(&self) -> Option<isize> {
        self.as_str()?.parse().ok()
    }

    pub fn entry(&self, key: &str) -> Option<&Self> {
        let Self::Map(entries) = self else {
            return None;
        };
        let (_, value) = entries.iter().rfind(|(name, _)| **name == *key)?;
        Some(value)
    }

    pub fn is_true(&self) -> bool {
        !matches!(self, Self::Null) && !matches!(self.as_str(), Some("false" | "0" | ""))
    }

    pub fn is_collection(&self) -> bool {
        matches!(self, Self::List(_) | Self::Map(_))
    }

    /// Calls the function with this value and all that it holds.
    pub fn visit(&self, function: &mut impl FnMut(&Self)) {
        function(self);
        match self {
            Self::List(items) => {
                for item in items.iter() {
                    item.visit(function);
                }
            }
            Self::Map(entries) => {
                for (_, value) in entries.iter() {
                    value.visit(function);
                }
            }
            _ => {}
        }
    }

    /// The text in which this value itself keeps its unknown parts.
    pub fn own_text(&self) -> &str {
        match self {
            Self::Opaque(text) | Self::Text(text) | Self::Path(text) => text,
            Self::Handle(handle) => match &**handle {
                Handle::Connection { reply, .. } => reply,
                _ => "",
            },
            _ => "",
        }
    }
}

/// A call's arguments. A method's receiver comes first, and keyword arguments are a map.
#[derive(Clone, Copy)]
pub struct Arguments<'a>(pub &'a [Value]);

impl<'a> Arguments<'a> {
    /// The argument at this position.
    pub fn at(self, position: usize) -> Value {
        self.0.get(position).cloned().unwrap_or_default()
    }

    /// The arguments that are neither options nor callbacks.
    pub fn plain(self) -> impl Iterator<Item = &'a Value> {
        self.0
            .iter()
            .filter(|value| !matches!(value, Value::Map(_) | Value::Function(_)))
    }

    /// The option with any of these names.
    pub fn option(self, names: &[&str]) -> Option<&'a Value> {
        names
            .iter()
            .find_map(|name| self.0.iter().find_map(|value| value.entry(name)))
    }

    pub fn is_on(self, names: &[&str]) -> bool {
        self.option(names).is_some_and(Value::is_true)
    }

    /// An argument that is given by its position or by one of these keywords.
    pub fn get(self, position: usize, keywords: &[&str]) -> Option<&'a Value> {
        self.plain().nth(position).or_else(|| self.option(keywords))
    }

    pub fn after(self, count: usize) -> Self {
        Self(self.0.get(count..).unwrap_or_default())
    }
}
