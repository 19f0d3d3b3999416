//! Lines on standard output: the time, a level, a message, and `key=value` pairs.

use std::io::Write;

use anstyle::{AnsiColor, Style};

use crate::facts::secrets::redact;
use crate::system::text::printable;

const MAX_VALUE_CHARACTERS: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Level {
    Debug,
    Info,
    #[value(alias = "warning")]
    Warn,
    Error,
}

type Fields<'a> = &'a [(&'a str, &'a str)];

/// Shows this level and those above it.
#[derive(Clone, Copy)]
pub struct Console(pub Level);

impl Console {
    pub fn debug(self, message: &str, fields: Fields) {
        self.say(Level::Debug, message, fields);
    }

    pub fn info(self, message: &str, fields: Fields) {
        self.say(Level::Info, message, fields);
    }

    pub fn warn(self, message: &str, fields: Fields) {
        self.say(Level::Warn, message, fields);
    }

    pub fn say(self, level: Level, message: &str, fields: Fields) {
        if level < self.0 {
            return;
        }
        let (name, colour) = match level {
            Level::Debug => ("DEBUG", AnsiColor::BrightBlack),
            Level::Info => ("INFO", AnsiColor::Green),
            Level::Warn => ("WARN", AnsiColor::Yellow),
            Level::Error => ("ERROR", AnsiColor::Red),
        };
        let time = jiff::ZonedDateTime::now().strftime("%H:%M:%S");
        let style = Style::new().fg_color(Some(colour.into()));
        let fields: String = fields
            .iter()
            .map(|(key, value)| format!(" {key}={}", quoted(value)))
            .collect();
        print(&format!("{time} {style}{name}{style:#} {message}{fields}"));
    }
}

/// The watcher goes on when nobody reads what it says.
pub fn print(text: &str) {
    let _ = writeln!(anstream::stdout(), "{text}");
}

fn quoted(value: &str) -> String {
    let text = printable(&redact(value), MAX_VALUE_CHARACTERS);
    if text.is_empty() || text.contains([' ', '"', '=']) {
        return format!("\"{}\"", text.replace('"', "\\\""));
    }
    text
}
