//! One compiled part of the catalogue. `build/table.rs` writes these.

use std::sync::OnceLock;

use rules_sdk::matches_any;
use serde::de::DeserializeOwned;

/// The start and end of a piece of the table's text.
type Span = (u32, u32);

pub(super) struct Table<Entry: 'static> {
    pub text: &'static str,
    /// Every name in order, with the position of its entry.
    pub names: &'static [(Span, u16)],
    /// The same for the names that have a wildcard.
    pub patterns: &'static [(Span, u16)],
    /// Each entry's main name and its JSON.
    pub entries: &'static [(Span, Span)],
    /// An entry is read when its name first matches.
    pub read: &'static [OnceLock<Box<Entry>>],
}

impl<Entry: DeserializeOwned> Table<Entry> {
    /// The entry that has this name or alias, with its main name.
    pub fn find(&self, name: &str) -> Option<(&'static str, &'static Entry)> {
        let (_, position) = match self
            .names
            .binary_search_by_key(&name, |(span, _)| self.slice(*span))
        {
            Ok(row) => self.names[row],
            Err(_) => *self
                .patterns
                .iter()
                .find(|(span, _)| matches_any(&[self.slice(*span)], name))?,
        };
        Some(self.entry(position.into()))
    }

    pub fn all(&'static self) -> impl Iterator<Item = (&'static str, &'static Entry)> {
        (0..self.entries.len()).map(|position| self.entry(position))
    }

    #[allow(
        clippy::expect_used,
        reason = "the build script wrote the JSON from this same type"
    )]
    fn entry(&self, position: usize) -> (&'static str, &'static Entry) {
        let (name, json) = self.entries[position];
        let read: &'static [OnceLock<Box<Entry>>] = self.read;
        let entry = read[position]
            .get_or_init(|| serde_json::from_str(self.slice(json)).expect("a compiled entry"));
        (self.slice(name), entry)
    }

    fn slice(&self, (start, end): Span) -> &'static str {
        &self.text[start as usize..end as usize]
    }
}
