//! Reading a live prompt off the bottom of a screen.
//!
//! An agent's model writes much of what the screen shows, the command above all. So each dialog is
//! found by what its client alone can draw, such as a border in the first column.

mod boxed;
mod claude;
mod codex;
mod menu;
pub mod opencode;
pub mod plain;
#[cfg(test)]
mod tests;

use super::tmux::Screen;
use crate::agents::message::ASK_OPENING;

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

type Dialect = fn(&[&str], &Screen) -> Option<Prompt>;

const DIALECTS: [Dialect; 4] = [claude::read, codex::read, boxed::read, opencode::read];

impl Prompt {
    pub fn on(screen: &Screen, plain: &plain::Patterns) -> Option<Self> {
        let dialog = |rows: &[String]| {
            let rows: Vec<_> = rows.iter().map(String::as_str).collect();
            DIALECTS.iter().find_map(|read| read(&rows, screen))
        };
        dialog(&screen.rows)
            .or_else(|| dialog(&screen.lines))
            .or_else(|| plain.read(screen))
    }

    /// What stays the same when the pane is resized or the selection moves.
    pub fn identity(&self) -> String {
        let call = match &self.shown {
            Shown::Command { rows, .. } | Shown::Prose(rows) | Shown::Unknown(rows) => {
                rows.concat()
            }
            Shown::Tool { verb, target } => [*verb, target].concat(),
        };
        squeezed(&format!("{call}{}{}", self.line, self.is_from_hook))
    }

    /// AgentSentinel's name for its type.
    pub fn kind(&self) -> &'static str {
        let line = self.line.to_lowercase();
        let kinds = [
            ("tool request", "ToolRequest"),
            ("allow", "Allow"),
            ("proceed", "Proceed"),
            ("approve", "Approve"),
            ("confirm", "Confirm"),
        ];
        kinds
            .into_iter()
            .find(|(word, _)| line.contains(word))
            .map_or("Allow", |(_, kind)| kind)
    }
}

/// The text without white space, which wrapping adds and drops.
pub fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

fn has_guards_ask(rows: &[&str]) -> bool {
    let letters = |text: &str| text.replace(|character: char| !character.is_ascii_alphabetic(), "");
    letters(&rows.concat()).contains(&letters(ASK_OPENING))
}

fn owned(rows: &[&str]) -> Vec<String> {
    rows.iter().map(|row| (*row).to_owned()).collect()
}

fn without_trailing_blanks<'a, 'b>(rows: &'a [&'b str]) -> &'a [&'b str] {
    &rows[..rows
        .iter()
        .rposition(|row| !row.is_empty())
        .map_or(0, |last| last + 1)]
}

/// The rows without their margin, if each has it or is blank.
fn inside<'a>(rows: &[&'a str], margin: &str) -> Option<Vec<&'a str>> {
    rows.iter()
        .map(|row| {
            row.strip_prefix(margin)
                .or((*row == margin.trim_end() || row.is_empty()).then_some(""))
        })
        .collect()
}
