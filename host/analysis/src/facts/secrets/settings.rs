//! Telling a secret from a plain setting by its value, in `.env` files and in agents' own config.

use std::fs;
use std::path::Path;

use guard_base::catalogue::names;
use guard_base::system::{store, text};
use serde_json::Value;

use super::names::spaced;
use super::{holds_token, is_env_file, is_secret_name, redact};
use crate::facts::names::words_of;

/// A larger file is not looked into, and is taken to hold a secret.
const MAX_BYTES: u64 = 4 << 20;

/// A longer run of letters and digits may be random.
const LONGEST_PLAIN_WORD: usize = 15;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// `NAME=value` lines, where anything that is not plainly harmless is a secret.
    Env,
    /// An agent's config, where only what can be recognised as a secret is one.
    AgentConfig,
}

impl Format {
    pub fn of(path: &Path) -> Option<Self> {
        if is_env_file(path) {
            Some(Self::Env)
        } else if names::AGENT_CONFIGS.ends(&path.to_string_lossy().to_lowercase()) {
            Some(Self::AgentConfig)
        } else {
            None
        }
    }

    pub fn holds_secret(self, text: &str) -> bool {
        match self {
            Self::Env => !text.lines().all(is_plain_line),
            Self::AgentConfig => redact(text) != text,
        }
    }
}

/// The file's text, unless it is missing, too long or not text.
pub fn read(path: &Path) -> Option<String> {
    let (text, is_wide) = read_in_any_encoding(path)?;
    // A filter finds other lines in UTF-16 than we would.
    (!is_wide).then_some(text)
}

/// The file's text, and whether it is in UTF-16 or has NUL bytes.
pub(crate) fn read_in_any_encoding(path: &Path) -> Option<(String, bool)> {
    let bytes = store::read_at_most(store::open_regular(path).ok()?, MAX_BYTES).ok()?;
    Some((text::decode(&bytes), bytes.contains(&0)))
}

/// Whether this is an agent's config with a token in it. Most hold none, so the name alone says too little.
pub fn is_config_with_secret(path: &Path) -> bool {
    if Format::of(path) != Some(Format::AgentConfig) {
        return false;
    }
    match read(path) {
        Some(text) => Format::AgentConfig.holds_secret(&text),
        None => fs::metadata(path).is_ok_and(|found| found.is_file()),
    }
}

/// What lies at a path of keys in a JSON config, under its own key, since the key tells a secret.
pub fn json_part(text: &str, keys: &[&str]) -> Option<String> {
    let whole: Value = serde_json::from_str(text).ok()?;
    let mut part = &whole;
    for key in keys {
        part = &part[*key];
    }
    Some(format!("\"{}\": {part:#}", keys.last()?))
}

/// Whether a setting of this name is harmless whatever its value, as `PORT` is.
pub fn is_plain_name(name: &str) -> bool {
    let words = format!(" {}", spaced(name));
    let ends_plainly = |ending: &str| words.ends_with(&format!(" {}", spaced(ending)));
    name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && names::PLAIN_SETTINGS.iter().any(ends_plainly)
}

fn is_plain_line(line: &str) -> bool {
    let line = line.trim();
    let is_comment = line.starts_with('#');
    let setting = line.trim_start_matches(['#', ' ']);
    match setting.trim_start_matches("export ").split_once('=') {
        Some((name, value)) => is_plain_setting(name.trim(), value) && !holds_token(line),
        // Any other line may be a row of a key.
        None => setting.is_empty() || (is_comment && has_only_short_words(setting)),
    }
}

fn is_plain_setting(name: &str, value: &str) -> bool {
    let value = value.trim().trim_matches(['"', '\'']);
    if !has_only_short_words(name) {
        return false;
    }
    if ["", "true", "false", "null"].contains(&value.to_lowercase().as_str()) {
        return true;
    }
    if !has_only_short_words(value) || redact(value) != value {
        return false;
    }
    // Even `DATABASE_URL` gives nothing away if it has no login, query or random part.
    if value.contains("://") {
        return !value.contains(['@', '?']) && !value.contains("hook");
    }
    let has_secret_word = words_of(&name.to_lowercase()).any(|it| names::SECRET_WORDS.matches(it));
    is_plain_name(name) || !(has_secret_word || is_secret_name(name) || looks_random(value))
}

fn has_only_short_words(text: &str) -> bool {
    let mut words = text.split(|c: char| !c.is_ascii_alphanumeric());
    words.all(|word| word.len() <= LONGEST_PLAIN_WORD)
}

/// A word of some length that mixes letters and digits, as passwords and ids do.
fn looks_random(value: &str) -> bool {
    value
        .split(['-', '_', '.', '/', ':', ',', ' '])
        .any(|word| {
            word.len() >= 8
                && word.contains(|c: char| c.is_ascii_digit())
                && word.contains(|c: char| c.is_ascii_alphabetic())
        })
}

#[cfg(test)]
mod tests {
    use super::Format;

    #[test]
    fn a_line_is_judged_by_its_name_and_its_value() {
        for line in [
            "PORT=3000\r",
            "export LOG_LEVEL = \"debug\"",
            "# The port to listen on",
            "API_KEY=",
            "AUTH_ENABLED=true",
            "DATABASE_URL=postgres://localhost:5432/shop",
            "AWS_REGION=eu-west-1",
        ] {
            assert!(!Format::Env.holds_secret(line), "{line}");
        }
        for line in [
            "MARKET_KEY=placeholder",
            "# OLD_TOKEN=abc",
            "DATABASE_URL=postgres://app:pw@localhost/shop",
            "ACME=x7Kp2mQ9",
            "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC=",
            "placeholder",
        ] {
            assert!(Format::Env.holds_secret(line), "{line}");
        }
    }
}
