//! Reading the small files in which tools keep their settings.

use std::path::Path;

use configparser::ini::Ini;
use guard_base::system::{store, text};
use serde::de::DeserializeOwned;
use serde_saphyr::DuplicateKeyPolicy;

/// A kubeconfig with a thousand clusters and their certificates is smaller.
const LARGEST_FILE: u64 = 8 << 20;

pub fn read_text(path: &Path) -> Option<String> {
    let bytes = store::read_at_most(store::open_regular(path).ok()?, LARGEST_FILE).ok()?;
    Some(text::decode(&bytes))
}

/// The names and values in a file such as `.env`, in order.
pub fn variables_in(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.lines().filter_map(variable_in)
}

fn variable_in(line: &str) -> Option<(&str, &str)> {
    let line = line.trim();
    let (name, value) = line
        .strip_prefix("export ")
        .unwrap_or(line)
        .split_once('=')?;
    let (name, value) = (name.trim(), value.trim());
    if name.is_empty() || !name.chars().all(is_name_letter) {
        return None;
    }
    let value = match value.chars().next() {
        Some(quote @ ('"' | '\'')) => value[1..].split(quote).next()?,
        _ => value.split(" #").next()?.trim_end(),
    };
    Some((name, value))
}

pub fn is_name_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

pub fn ini_value(text: &str, section: &str, key: &str) -> Option<String> {
    let mut ini = Ini::new();
    ini.read(text.to_owned()).ok()?;
    ini.get(section, key)
}

/// As leniently as the tools read it: a key may be repeated, and one anchor may serve many services.
pub fn parse_yaml<T: DeserializeOwned>(text: &str) -> Option<T> {
    let options = serde_saphyr::options! {
        duplicate_keys: DuplicateKeyPolicy::LastWins,
        budget: serde_saphyr::budget! { enforce_alias_anchor_ratio: false },
    };
    serde_saphyr::from_str_with_options(text, options).ok()
}
