//! Text that is only partly known.
//!
//! Words stay plain strings. Each part that cannot be known is one character from Unicode's private
//! planes, which indexes a table here. So an unknown part survives joining, option parsing and even
//! being parsed again by `sh -c`, and still says where it came from.

use std::collections::HashMap;
use std::mem;
use std::path::PathBuf;
use std::rc::Rc;

use guard_base::model::{Extent, Mark, Marks, Word};

use crate::facts::secrets::settings::Format;

const FIRST: u32 = 0xF_0000;

/// Stands for bytes that are not UTF-8, and for private characters in outside text.
const ILLEGIBLE: char = '\u{F0000}';

/// Stands for text that could be known, and is left out for being past a limit. So does all that is made from it.
pub const ABRIDGED: char = '\u{F0001}';

#[derive(Clone, Debug, Default)]
pub struct Unknown {
    /// How to show it, such as `$DIR`.
    pub spelling: String,
    pub empty: Empty,
    pub shape: Shape,
    /// What produced it, and so what is marked when it flows somewhere.
    pub source: Option<Source>,
    /// The text that it was computed from.
    pub made_from: String,
    pub flowed: Marks,
    /// Set if it is a secret file's text, or some of its lines.
    pub settings: Option<Settings>,
}

/// What lets a filter tell whether it prints a secret. It is never shown.
#[derive(Clone, Debug)]
pub enum Settings {
    Read(Format, Rc<str>),
    /// The file is in UTF-16 or has NUL bytes, so some filters see these lines and others do not.
    Wide(Format, Rc<str>),
    /// The file is missing, of another format, or may have changed since the call began.
    Unread,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Empty {
    #[default]
    Never,
    /// It is a variable that is set nowhere that we can see.
    Unset,
    /// It comes from something that can fail, or is set on some paths only.
    Possibly,
}

#[derive(Clone, Debug, Default)]
pub enum Shape {
    #[default]
    Opaque,
    /// It is this text, unless it is empty.
    Probably(String),
    /// The content of a file that we have not read.
    FileText(PathBuf),
    /// The names of some files.
    Listing(Listing),
    /// The value of a variable whose name says that it is a secret.
    SecretVariable,
    /// What `ps` says of the processes that fit this pattern.
    Processes(String),
}

#[derive(Clone, Debug)]
pub struct Listing {
    pub root: PathBuf,
    pub extent: Extent,
    /// The names lack the root, as those from `ls` do.
    pub bare: bool,
}

/// A command, or one of its effects, by position.
#[derive(Clone, Copy, Debug)]
pub struct Source {
    pub command: usize,
    pub effect: Option<usize>,
}

/// Supposes that some unknown values are empty.
#[derive(Clone, Debug, PartialEq)]
pub struct Assumption {
    /// One of them, such as `$DIR`.
    pub spelling: String,
    /// All are variables that the submitted text never assigns.
    pub unassigned: bool,
}

/// All the unknown values of one call.
pub struct Unknowns {
    table: Vec<Unknown>,
    /// The unknown that stands for each unseen variable, so that a test of it holds for later uses.
    variables: HashMap<(String, Empty), String>,
    /// Set while a command is walked a second time, with its unknown values empty.
    assumption: Option<Assumption>,
}

pub fn is_unknown(character: char) -> bool {
    character >= ILLEGIBLE
}

pub fn is_known(text: &str) -> bool {
    text.is_ascii() || !text.contains(is_unknown)
}

/// The unknown parts of a text.
pub fn parts(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|&character| is_unknown(character))
}

/// Every outside text passes through here, so that none can pose as an unknown part.
pub fn import(text: &str) -> String {
    if text.is_ascii() {
        return text.to_owned();
    }
    text.replace(
        |character| is_unknown(character) || character == char::REPLACEMENT_CHARACTER,
        "\u{F0000}",
    )
}

impl Unknown {
    pub fn new(spelling: impl Into<String>, empty: Empty) -> Self {
        Self {
            spelling: spelling.into(),
            empty,
            ..Self::default()
        }
    }
}

impl Unknowns {
    pub fn new() -> Self {
        let abridged = Unknown {
            made_from: ABRIDGED.into(),
            ..Unknown::new("…", Empty::Never)
        };
        Self {
            table: vec![
                Unknown::new(char::REPLACEMENT_CHARACTER, Empty::Never),
                abridged,
            ],
            variables: HashMap::new(),
            assumption: None,
        }
    }

    pub fn assumption(&self) -> Option<&Assumption> {
        self.assumption.as_ref()
    }

    /// Returns what was assumed before.
    pub fn assume(&mut self, assumption: Option<Assumption>) -> Option<Assumption> {
        mem::replace(&mut self.assumption, assumption)
    }

    /// The text that already stands for a variable whose value we cannot see.
    pub fn of_variable(&self, name: &str, empty: Empty) -> Option<&String> {
        self.variables.get(&(name.to_owned(), empty))
    }

    pub fn remember_variable(&mut self, name: &str, empty: Empty, text: String) {
        self.variables.insert((name.to_owned(), empty), text);
    }

    /// The character for a new unknown, unless the private planes are used up.
    pub fn add(&mut self, unknown: Unknown) -> Option<char> {
        if unknown.made_from.contains(ABRIDGED) {
            return Some(ABRIDGED);
        }
        let character = char::from_u32(FIRST + self.table.len() as u32)?;
        self.table.push(unknown);
        Some(character)
    }

    pub fn get(&self, character: char) -> Option<&Unknown> {
        self.table
            .get((character as u32).checked_sub(FIRST)? as usize)
    }

    pub fn set_settings(&mut self, unknown: &str, settings: Settings) {
        // The first two stand for many texts at once.
        if let Some(character) = parts(unknown).find(|character| *character > ABRIDGED)
            && let Some(unknown) = self.table.get_mut((character as u32 - FIRST) as usize)
        {
            unknown.settings = Some(settings);
        }
    }

    /// The unknown that the text consists of.
    pub fn sole(&self, text: &str) -> Option<&Unknown> {
        self.get(text.parse().ok()?)
    }

    /// The text with each unknown part replaced, or kept where `replacement` gives nothing.
    pub fn substitute(
        &self,
        text: &str,
        mut replacement: impl FnMut(char, &Unknown) -> Option<String>,
    ) -> String {
        if is_known(text) {
            return text.to_owned();
        }
        let mut result = String::with_capacity(text.len());
        for character in text.chars() {
            match self
                .get(character)
                .and_then(|unknown| replacement(character, unknown))
            {
                Some(text) => result.push_str(&text),
                None => result.push(character),
            }
        }
        result
    }

    pub fn show(&self, text: &str) -> String {
        self.substitute(text, |_, unknown| Some(unknown.spelling.clone()))
    }

    pub fn word(&self, text: &str) -> Word {
        Word {
            text: self.show(text),
            known: is_known(text),
        }
    }

    /// Everything that the text was made from and that has not flowed this way before.
    pub fn newly_flowing(&mut self, text: &str, mark: Mark) -> Vec<Source> {
        let mut sources = Vec::new();
        let mut pending: Vec<char> = parts(text).collect();
        while let Some(character) = pending.pop() {
            let unknown = self.table.get_mut((character as u32 - FIRST) as usize);
            if let Some(unknown) = unknown
                && !unknown.flowed.has(mark)
            {
                unknown.flowed |= mark;
                sources.extend(unknown.source);
                pending.extend(parts(&unknown.made_from));
            }
        }
        sources
    }
}
