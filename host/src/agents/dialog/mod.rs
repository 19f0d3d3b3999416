//! The dialogs with which agents ask for permission, as a terminal shows them.
//!
//! An agent's model writes much of what the screen shows, the command above all. So each dialog is
//! found by what its client alone can draw, such as a border in the first column.

pub(super) mod boxed;
pub(super) mod menu;

use super::prompt::OPENING;

/// Stands in a command's rows for a part that the screen does not show.
pub const GAP: &str = "…";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Prompt {
    /// Whose dialog it is. A plain prompt is anyone's.
    pub agent: Option<&'static str>,
    /// The row that asks.
    pub line: String,
    pub shown: Shown,
    /// The keys that approve it once. There are none while no such choice can be picked.
    pub keys: Vec<String>,
    /// A hook wants a person's answer.
    pub is_from_hook: bool,
}

/// What a prompt shows of its call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shown {
    /// A shell command, wrapped at `width`.
    Command { rows: Vec<String>, width: usize },
    /// Lines that may hold a command anywhere.
    Prose(Vec<String>),
    /// A file or fetch tool, with the start and the end that its call has in the audit log.
    Tool { verb: &'static str, target: String },
    /// A kind of call that cannot be read off the screen.
    Unknown(Vec<String>),
}

#[derive(Clone, Copy)]
pub struct ScreenSize {
    pub width: usize,
    pub height: usize,
}

/// Finds a dialog at the bottom of these rows.
type Read = fn(&[&str], ScreenSize) -> Option<Prompt>;

/// How to read one agent's dialogs.
pub struct Dialog {
    pub read: Read,
    /// If only colour shows which choice its keys would pick: whether that is "once" on this coloured screen.
    pub has_once_selected: Option<fn(&str) -> bool>,
}

impl Dialog {
    pub(super) const fn new(read: Read) -> Self {
        Self {
            read,
            has_once_selected: None,
        }
    }
}

/// The text without white space, which wrapping adds and drops.
pub fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

pub fn has_guards_ask(rows: &[&str]) -> bool {
    let letters = |text: &str| text.replace(|character: char| !character.is_ascii_alphabetic(), "");
    letters(&rows.concat()).contains(&letters(OPENING))
}

pub(super) fn owned(rows: &[&str]) -> Vec<String> {
    rows.iter().map(|row| (*row).to_owned()).collect()
}

pub(super) fn without_trailing_blanks<'a, 'b>(rows: &'a [&'b str]) -> &'a [&'b str] {
    match rows.iter().rposition(|row| !row.is_empty()) {
        Some(last) => &rows[..=last],
        None => &[],
    }
}

/// The rows without their margin, if each has it or is blank.
pub(super) fn inside<'a>(rows: &[&'a str], margin: &str) -> Option<Vec<&'a str>> {
    let mut inner = Vec::new();
    for row in rows {
        if row.is_empty() || *row == margin.trim_end() {
            inner.push("");
        } else {
            inner.push(row.strip_prefix(margin)?);
        }
    }
    Some(inner)
}
