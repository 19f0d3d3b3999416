//! Compiles the lists of names. Each list becomes a constant of `src/catalogue/names.rs`.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::Path;

use anyhow::ensure;
use serde::Deserialize;

use crate::table;

/// The list that also receives every path that an entry hides.
const HIDDEN: &str = "hidden";

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
enum Entry {
    Name(String),
    Hidden { name: String, hidden: Vec<String> },
}

type Lists = BTreeMap<String, BTreeSet<String>>;

pub fn compile() -> anyhow::Result<String> {
    let mut lists = read("catalogue/secrets.toml")?;
    check_secrets(&lists)?;
    for path in ["catalogue/disposable.toml", "catalogue/aims.toml"] {
        for (list, names) in read(path)? {
            ensure!(!lists.contains_key(&list), "two lists are called {list}");
            lists.insert(list, names);
        }
    }

    let mut source = String::new();
    let mut text = String::new();
    let mut spans = Vec::new();
    for (list, names) in &lists {
        let (patterns, exact): (Vec<_>, Vec<_>) = names.iter().partition(|name| name.contains('*'));
        let start = spans.len();
        let first_pattern = start + exact.len();
        for name in exact.into_iter().chain(patterns) {
            spans.push((text.len(), text.len() + name.len()));
            text.push_str(name);
        }
        writeln!(
            source,
            "pub const {}: Names = Names {{ start: {start}, first_pattern: {first_pattern}, end: {} }};",
            list.to_uppercase(),
            spans.len()
        )?;
    }
    writeln!(source, "const TEXT: &str = {text:?};")?;
    writeln!(source, "static SPANS: [Span; {}] = {spans:?};", spans.len())?;
    Ok(source)
}

fn read(path: &str) -> anyhow::Result<Lists> {
    let file: BTreeMap<String, Vec<Entry>> = table::read(Path::new(path))?;
    let mut lists = Lists::new();
    for (list, entries) in file {
        for entry in entries {
            let name = match entry {
                Entry::Name(name) => name,
                Entry::Hidden { name, hidden } => {
                    lists.entry(HIDDEN.to_owned()).or_default().extend(hidden);
                    name
                }
            };
            ensure!(!name.is_empty(), "{path}: {list} has an empty name");
            let is_new = lists.entry(list.clone()).or_default().insert(name.clone());
            ensure!(is_new, "{path}: {list} has {name} twice");
        }
    }
    Ok(lists)
}

/// Refuses an entry that could never match.
fn check_secrets(lists: &Lists) -> anyhow::Result<()> {
    for (list, names) in lists {
        for name in names {
            if list == HIDDEN {
                ensure!(
                    (name.starts_with('/') || name.starts_with("~/")) && !name.contains('*'),
                    "the hidden path {name} must start with / or ~/, and have no *"
                );
            } else {
                ensure!(
                    *name == name.to_lowercase(),
                    "write {name} in lower case in {list}"
                );
            }
        }
    }
    Ok(())
}
