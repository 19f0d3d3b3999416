//! Writes the source of a `Table`, which `src/catalogue/table.rs` reads.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub fn read<File: DeserializeOwned>(path: &Path) -> anyhow::Result<File> {
    let context = || format!("cannot read {}", path.display());
    toml::from_str(&fs::read_to_string(path).with_context(context)?).with_context(context)
}

#[derive(Default)]
pub struct Table {
    /// Each entry as JSON, by its main name.
    entries: BTreeMap<String, String>,
    /// The main name behind each name.
    names: BTreeMap<String, String>,
}

impl Table {
    pub fn add(
        &mut self,
        main_name: &str,
        aliases: &[String],
        entry: &impl Serialize,
    ) -> anyhow::Result<()> {
        for name in aliases.iter().map(String::as_str).chain([main_name]) {
            let earlier = self.names.insert(name.to_owned(), main_name.to_owned());
            ensure!(earlier.is_none(), "{name} is in the catalogue twice");
        }
        self.entries
            .insert(main_name.to_owned(), serde_json::to_string(entry)?);
        Ok(())
    }

    /// The Rust source of a static with this name, whose entries have this type.
    pub fn source(&self, table: &str, entry_type: &str) -> String {
        let mut text = String::new();
        let mut append = |part: &str| {
            text.push_str(part);
            (text.len() - part.len(), text.len())
        };

        // The names come first and side by side, so that a search touches few pages.
        let main_names: Vec<_> = self.entries.keys().collect();
        let (mut exact, mut patterns, mut spans) = (Vec::new(), Vec::new(), BTreeMap::new());
        for (name, main_name) in &self.names {
            let span = append(name);
            spans.insert(name, span);
            let row = (span, main_names.partition_point(|other| *other < main_name));
            if name.contains('*') {
                patterns.push(row);
            } else {
                exact.push(row);
            }
        }
        let entries: Vec<_> = self
            .entries
            .iter()
            .map(|(name, json)| (spans[name], append(json)))
            .collect();

        let count = entries.len();
        format!(
            "static {table}_READ: [OnceLock<Box<{entry_type}>>; {count}] = [const {{ OnceLock::new() }}; {count}];\n\
             static {table}: Table<{entry_type}> = Table {{ text: {text:?}, names: &{exact:?}, \
             patterns: &{patterns:?}, entries: &{entries:?}, read: &{table}_READ }};\n"
        )
    }
}
