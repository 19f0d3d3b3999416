//! What a pack or a config file adds to the catalogue.

use std::collections::BTreeMap;

use rules_sdk::wildcard_matches;

use super::Program;

/// The entries of one pack or one config file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Additions {
    /// Where they came from, as a message says it: "the pack acme", or a file's path.
    pub source: String,
    pub programs: BTreeMap<String, Program>,
    /// Names of files that hold secrets. A name may use `*`.
    pub secret_names: Vec<String>,
}

/// The catalogue with which one pass of the analysis works: the built-in entries, and perhaps one source's.
///
/// More knowledge can remove a finding. So a call is always judged with the built-in entries alone, then
/// once more for each source, and sources are never combined.
#[derive(Clone, Copy, Debug, Default)]
pub struct Catalogue<'a> {
    pub additions: Option<&'a Additions>,
}

impl Additions {
    /// The added entry that has this name or alias, with its main name.
    pub fn program(&self, name: &str) -> Option<(&str, &Program)> {
        for (main_name, program) in &self.programs {
            if program
                .aliases
                .iter()
                .chain([main_name])
                .any(|known| wildcard_matches(known, name))
            {
                return Some((main_name, program));
            }
        }
        None
    }
}

impl<'a> Catalogue<'a> {
    /// The entry for a program, with its main name.
    pub fn program(self, name: &str) -> Option<(&'a str, &'a Program)> {
        match self.additions.and_then(|additions| additions.program(name)) {
            Some((main_name, added)) if added.is_described() => Some((main_name, added)),
            // An entry that only gives further names leads to the built-in one.
            Some((main_name, added)) => super::program(main_name).or(Some((main_name, added))),
            None => super::program(name),
        }
    }
}
