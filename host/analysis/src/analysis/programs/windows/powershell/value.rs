//! What an expression may come to.

use std::rc::Rc;

use guard_base::model::Test;

use super::syntax::Block;
use crate::analysis::limits::{self, cost};
use crate::analysis::unknown::{ABRIDGED, is_known};

#[derive(Clone, Default)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    /// A string or a number, which may have unknown parts.
    Text(String),
    /// A file or folder as an object. Its path may be a listing, and then stands for each entry of that.
    File(String),
    /// The processes whose name fits a pattern.
    Process(String),
    /// A part of the name of each entry of a listing, or of each process.
    Name(String, NamePart),
    /// Whether an entry of this listing passes the test.
    Test(String, Test),
    /// Never holds another list.
    List(Vec<Value>),
    /// One of these, depending on the way that the code has taken.
    Either(Vec<Value>),
    /// The keys are in lower case.
    Table(Vec<(String, Value)>),
    Block(Rc<Block>),
    Type(String),
}

#[derive(Clone, Copy)]
pub enum NamePart {
    Whole,
    Stem,
    Extension,
}

impl Value {
    pub fn text(text: &str) -> Self {
        Self::Text(text.to_owned())
    }

    /// The values as a pipeline puts them out: nothing, one value or a list.
    pub fn list(values: Vec<Self>) -> Self {
        let mut items: Vec<_> = values.into_iter().flat_map(Self::into_items).collect();
        match items.len() {
            0 => Self::Null,
            1 => items.remove(0),
            _ => Self::List(items),
        }
    }

    /// Leaves out `$null`, so that a variable that only one branch sets is taken to be set.
    pub fn either(values: Vec<Self>) -> Self {
        let mut choices: Vec<Self> = Vec::new();
        for value in values {
            match value {
                Self::Null => {}
                Self::Either(more) => choices.extend(more),
                other => choices.push(other),
            }
        }
        choices.dedup_by(|one, other| one.as_str().is_some() && one.as_str() == other.as_str());
        if choices.len() > limits::ALTERNATIVES {
            choices.truncate(limits::ALTERNATIVES);
            choices.push(Self::Text(ABRIDGED.into()));
        }
        match choices.len() {
            0 => Self::Null,
            1 => choices.remove(0),
            _ => Self::Either(choices),
        }
    }

    pub fn lines(output: &str) -> Self {
        Self::list(output.lines().map(Self::text).collect())
    }

    pub fn into_items(self) -> Vec<Self> {
        match self {
            Self::Null => Vec::new(),
            Self::List(items) => items,
            other => vec![other],
        }
    }

    /// Every single value that it holds or may be.
    pub fn leaves(&self) -> Vec<&Self> {
        match self {
            Self::Null => Vec::new(),
            Self::List(items) | Self::Either(items) => {
                items.iter().flat_map(Self::leaves).collect()
            }
            other => vec![other],
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::File(text) | Self::Name(text, _) => Some(text),
            _ => None,
        }
    }

    pub fn known(&self) -> Option<&str> {
        match self {
            Self::Null => Some(""),
            Self::Text(text) | Self::File(text) if is_known(text) => Some(text),
            _ => None,
        }
    }

    /// The text of each of its leaves.
    pub fn texts(&self) -> Vec<String> {
        self.leaves().into_iter().map(Self::joined).collect()
    }

    /// As within a string.
    pub fn joined(&self) -> String {
        match self {
            Self::Bool(true) => "True".to_owned(),
            Self::Bool(false) => "False".to_owned(),
            Self::List(_) | Self::Either(_) => self.texts().join(" "),
            Self::Table(entries) => {
                let pairs = entries
                    .iter()
                    .map(|(key, value)| format!("{key}={}", value.joined()));
                pairs.collect::<Vec<_>>().join("&")
            }
            other => other.as_str().unwrap_or_default().to_owned(),
        }
    }

    /// Each text that it may be within a string.
    pub fn choices(&self) -> Vec<String> {
        match self {
            Self::Either(choices) => choices.iter().map(Self::joined).collect(),
            other => vec![other.joined()],
        }
    }

    /// As it is piped to a program or a file.
    pub fn printed(&self) -> String {
        self.texts().into_iter().map(|line| line + "\n").collect()
    }

    /// Nothing where it could go either way.
    pub fn truth(&self) -> Option<bool> {
        match self {
            Self::Null => Some(false),
            Self::Bool(truth) => Some(*truth),
            // The number is false, and the string true.
            Self::Text(text) if text == "0" => None,
            Self::Text(text) if is_known(text) => Some(!text.is_empty()),
            Self::Table(_) | Self::Block(_) => Some(true),
            _ => None,
        }
    }

    pub fn entry(&self, key: &str) -> Option<&Self> {
        let Self::Table(entries) = self else {
            return None;
        };
        let (_, value) = entries
            .iter()
            .rfind(|(name, _)| name.eq_ignore_ascii_case(key))?;
        Some(value)
    }

    /// What copying it costs. Each level counts double, which keeps values from nesting deeply.
    pub fn cost(&self) -> usize {
        cost::WORD
            + match self {
                Self::List(items) => items.iter().map(Self::cost).sum(),
                Self::Either(items) => 2 * items.iter().map(Self::cost).sum::<usize>(),
                Self::Table(entries) => 2 * entries.iter().map(|(_, it)| it.cost()).sum::<usize>(),
                Self::Test(_, test) => cost::EXPANSION * size(test),
                other => other.as_str().map_or(0, str::len),
            }
    }
}

pub fn size(test: &Test) -> usize {
    match test {
        Test::Not(inner) => 1 + size(inner),
        Test::All(tests) | Test::Any(tests) => 1 + tests.iter().map(size).sum::<usize>(),
        _ => 1,
    }
}
