//! Lists of names, written as text with white space between the entries.

use std::borrow::Cow;
use std::path::Path;

use rules_sdk::wildcard_matches;

/// Whether the name is in the list, whose entries may use `*`.
pub(super) fn listed(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace()
        .any(|entry| wildcard_matches(entry, name))
}

pub(super) fn below_listed(list: &str, path: &Path) -> bool {
    list.split_ascii_whitespace()
        .any(|entry| path.starts_with(entry))
}

/// The last component, or nothing for `/`.
pub(super) fn name_of(path: &Path) -> Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

/// The words of a file's name, as `prod`, `key` and `pem` in `prod-key.pem`.
pub(super) fn words_of(name: &str) -> impl Iterator<Item = &str> {
    name.split(['.', '-', '_'])
}
