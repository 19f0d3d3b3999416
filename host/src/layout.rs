//! Text that fits a terminal of 80 columns.

use std::path::Path;

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use crate::doctor::Status;
use crate::system::Machine;
use crate::system::text::printable;

pub const COLUMNS: usize = 80;

/// Breaks text that starts at the column `indent` into lines, and indents the later ones as far.
pub fn wrapped(text: &str, indent: usize) -> String {
    let mut lines = String::new();
    let mut column = indent;
    for word in words(text) {
        if column > indent && column + 1 + word.width() > COLUMNS {
            lines.push('\n');
            lines.push_str(&" ".repeat(indent));
            column = indent;
        } else if column > indent {
            lines.push(' ');
            column += 1;
        }
        lines.push_str(word);
        column += word.width();
    }
    lines
}

/// A command in backticks counts as one word, so that it can be copied.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut is_in_command = false;
    text.split(move |character: char| {
        is_in_command ^= character == '`';
        character == ' ' && !is_in_command
    })
}

/// Cuts text that starts at the column `indent` to one line.
pub fn shortened(text: &str, indent: usize) -> String {
    let room = COLUMNS.saturating_sub(indent);
    if text.width() <= room {
        return text.to_owned();
    }
    let mut line: String = text.chars().take(room).collect();
    while !line.is_empty() && line.width() >= room {
        line.pop();
    }
    line + "…"
}

/// The path from `~`, if it lies there.
pub fn from_home(path: &Path, machine: &Machine) -> String {
    let path = match path.strip_prefix(&machine.home) {
        Ok(rest) => Path::new("~").join(rest),
        Err(_) => path.to_owned(),
    };
    printable(&path.to_string_lossy(), 500)
}

/// The same, as it can be pasted into a shell.
pub fn pasteable(path: &Path, machine: &Machine) -> String {
    match path.strip_prefix(&machine.home) {
        Ok(rest) => format!("~/{}", quoted(rest)),
        Err(_) => quoted(path),
    }
}

/// A path as one word of a shell.
pub fn quoted(path: &Path) -> String {
    let text = printable(&path.to_string_lossy(), 4096);
    shlex::try_quote(&text).unwrap_or_default().into_owned()
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn style(status: Status) -> Style {
    let colour = match status {
        Status::Ok => AnsiColor::Green,
        Status::Warning => AnsiColor::Yellow,
        Status::Problem => AnsiColor::Red,
    };
    colour.on_default().bold()
}
