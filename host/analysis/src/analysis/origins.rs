//! How each expanded word was last spelled, which the word's text no longer shows.

use std::collections::HashMap;

/// How a word was spelled before it was expanded.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Origin {
    pub variable: bool,
    pub globbed: bool,
    /// It is the unquoted output of a filter, and so may be many names.
    pub is_list: bool,
    /// The glob's last step takes every name.
    pub every_entry: bool,
}

#[derive(Default)]
pub struct Origins(HashMap<String, Origin>);

impl Origins {
    pub fn of(&self, word: &str) -> Origin {
        self.0.get(word).copied().unwrap_or_default()
    }

    pub fn note(&mut self, word: &str, mut origin: Origin) {
        // A name that a glob put into a variable is still one of many.
        origin.globbed |= origin.variable && self.of(word).globbed;
        if origin == Origin::default() {
            self.0.remove(word);
        } else {
            self.0.insert(word.to_owned(), origin);
        }
    }

    pub fn note_one_of_many(&mut self, word: &str) {
        self.0.entry(word.to_owned()).or_default().globbed = true;
    }
}
