//! Why a config file cannot be used, in words that lead to the fix.

use std::fmt;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::BROKEN_CONFIG;
use super::FormatVersion;
use super::additions::FurtherTables;
use super::file;
use crate::facts::secrets::redact;
use crate::model::{Finding, Verdict};
use crate::system::text::printable;

#[derive(Clone, Debug)]
pub struct Fault {
    pub path: PathBuf,
    pub line: Option<usize>,
    pub cause: String,
}

impl Fault {
    pub fn new(path: &Path, line: Option<usize>, cause: impl fmt::Display) -> Self {
        Self {
            path: path.to_owned(),
            line,
            cause: printable(&redact(&cause.to_string()), 400),
        }
    }

    pub fn in_toml(path: &Path, text: &str, error: &toml::de::Error) -> Self {
        // A file of a later version may hold anything, and is not at fault for that.
        let version = text
            .parse::<toml::Table>()
            .ok()
            .and_then(|keys| keys.get("version")?.as_integer());
        if let Some(Err(cause)) = version
            .and_then(|version| u32::try_from(version).ok())
            .map(FormatVersion::try_from)
        {
            let line = text
                .lines()
                .position(|row| row.trim_start().starts_with("version"));
            return Self::new(path, line.map(|index| index + 1), cause);
        }
        let line = error.span().map(|span| line_at(text, span.start));
        let row = line
            .and_then(|line| text.lines().nth(line - 1))
            .unwrap_or_default();
        let pasted = PASTED.iter().find(|(signs, _)| row.contains(*signs));
        let remark = pasted
            .map(|(_, name)| format!("; retype the {name} in this line"))
            .unwrap_or_default();
        Self::new(path, line, with_suggestion(error.message()) + &remark)
    }

    pub(super) fn finding(&self) -> Finding {
        let cure = "A person must mend that file; `guard config check` says when it is right.";
        Finding::new(
            BROKEN_CONFIG,
            Verdict::Ask,
            format!("the config is broken: {self}"),
            cure,
        )
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        write!(
            formatter,
            "{}{line}: {}",
            printable(&self.path.to_string_lossy(), 300),
            self.cause
        )
    }
}

impl std::error::Error for Fault {}

pub(super) fn line_at(text: &str, offset: usize) -> usize {
    text.bytes()
        .take(offset)
        .filter(|&byte| byte == b'\n')
        .count()
        + 1
}

const MIN_SIMILARITY: f64 = 0.6;

/// The known name that a mistyped one most likely stands for.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.chars().take(100).collect::<String>().to_lowercase();
    let scored = known
        .into_iter()
        .map(|name| (strsim::normalized_damerau_levenshtein(&typed, name), name));
    scored
        .filter(|(score, _)| *score >= MIN_SIMILARITY)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}

/// What comes along when config is copied from a page or a chat.
const PASTED: [(&[char], &str); 2] = [
    (&['\u{a0}', '\u{200b}'], "invisible space"),
    (&['“', '”', '‘', '’'], "curly quotes"),
];

/// serde's and toml's words, and plainer ones.
const PLAINER: [(&str, &str); 7] = [
    (
        "expected a boolean",
        "expected true or false, with no quotes",
    ),
    ("expected a sequence", "expected a list, in square brackets"),
    ("expected a map", "expected a table"),
    ("expected u32", "expected a whole number, 0 or more"),
    (
        "expected a nonzero u32",
        "expected a whole number, 1 or more",
    ),
    (
        "wanted string or table",
        "expected a level in quotes, such as `off` or `deny`",
    ),
    ("invalid unquoted key", "put this key in quotes"),
];

/// serde words an unknown name as "unknown field `typed`, expected one of `a`, `b`".
fn with_suggestion(message: &str) -> String {
    if !message.starts_with("unknown ") {
        return in_plain_words(message);
    }
    let mut quoted = message.split('`').skip(1).step_by(2);
    let Some(typed) = quoted.next() else {
        return in_plain_words(message);
    };
    let is_key = message.starts_with("unknown field");
    let mut known: Vec<_> = quoted.collect();
    // At the top of a config file, serde does not know of these.
    if known.contains(&"danger_patterns") {
        known.extend(FurtherTables::KEYS);
    }
    let advice = if typed.contains("floor") {
        "; nothing can change the floor".to_owned()
    } else if typed == "shadow" && !is_key {
        "; only [rules] takes it, as in `\"config/ID\" = \"shadow\"`".to_owned()
    } else if is_key && let Some(place) = place_of(typed) {
        format!("; it belongs {place}")
    } else if let Some(name) = nearest(typed, known) {
        format!("; did you mean `{name}`?")
    } else {
        // What follows the name lists the known ones.
        message.splitn(3, '`').nth(2).unwrap_or_default().to_owned()
    };
    format!(
        "unknown {} `{typed}`{advice}",
        if is_key { "key" } else { "value" }
    )
}

fn in_plain_words(message: &str) -> String {
    if message.contains("escape") {
        return format!("{message}; put text that holds a backslash in single quotes");
    }
    let mut text = message.to_owned();
    for (theirs, ours) in PLAINER {
        text = text.replace(theirs, ours);
    }
    text
}

/// Where a file has a key of this name.
fn place_of(key: &str) -> Option<String> {
    let schema = file::schema();
    let has_key = |table: &Value| table["properties"].get(key).is_some();
    let holds_key = |field: &Value| {
        schema
            .pointer(field["$ref"].as_str()?.strip_prefix('#')?)
            .map(has_key)
    };
    for (table, field) in schema["properties"].as_object()? {
        if holds_key(field) == Some(true) {
            return Some(format!("under [{table}]"));
        }
    }
    if has_key(&schema) {
        return Some("above the first [table]".to_owned());
    }
    None
}
