//! What a pack or a config file adds to the catalogue.

use std::collections::BTreeMap;

use rules_sdk::wildcard_matches;

use super::{Program, Shim};

const MAX_PROGRAMS: usize = 200;
const MAX_SECRET_NAMES: usize = 200;
const MAX_NAME_BYTES: usize = 128;
/// The most aliases, options, effects or subcommands of one entry.
const MAX_ITEMS: usize = 256;
const MAX_SUBCOMMAND_DEPTH: usize = 4;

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
    pub fn new(
        source: String,
        programs: BTreeMap<String, Program>,
        secret_names: Vec<String>,
    ) -> Self {
        Self {
            source,
            programs,
            secret_names,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.programs.is_empty() && self.secret_names.is_empty()
    }

    /// The added entry that has this name or alias, with its main name.
    pub fn program(&self, name: &str) -> Option<(&str, &Program)> {
        for (main_name, program) in &self.programs {
            let mut names = program.aliases.iter().chain([main_name]);
            if names.any(|known| Self::program_name_matches(known, name)) {
                return Some((main_name, program));
            }
        }
        None
    }

    /// Every name and alias of the added programs, wildcards included.
    pub fn program_names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for (main_name, program) in &self.programs {
            names.push(main_name.clone());
            names.extend(program.aliases.iter().cloned());
        }
        names
    }

    /// Whether an entry's name fits a program as it was typed. Letter case and `.exe` make no difference.
    pub fn program_name_matches(pattern: &str, typed: &str) -> bool {
        let plain = |name: &str| name.to_ascii_lowercase().replace(".exe", "");
        wildcard_matches(&plain(pattern), &plain(typed))
    }

    /// Says what is wrong with these entries, or what in them only guard's own catalogue may say.
    pub fn check(&self) -> Result<(), String> {
        if self.programs.len() > MAX_PROGRAMS {
            return Err(format!("there are more than {MAX_PROGRAMS} programs"));
        }
        if self.secret_names.len() > MAX_SECRET_NAMES {
            return Err(format!(
                "there are more than {MAX_SECRET_NAMES} secret names"
            ));
        }
        for (name, program) in &self.programs {
            let explain = |mistake| format!("program {name:?}: {mistake}");
            check_added(name, program, 0).map_err(explain)?;
            program.check(name).map_err(explain)?;
        }
        for name in &self.secret_names {
            let is_sound = name.len() <= MAX_NAME_BYTES
                && !name.contains(char::is_control)
                && !name.split('/').any(|part| ["", "~"].contains(&part));
            if !is_sound {
                return Err(format!(
                    "{name:?} is not a file's name of up to {MAX_NAME_BYTES} bytes; write one such as \"*.token\" or \".acme/login\""
                ));
            }
        }
        Ok(())
    }
}

fn check_added(name: &str, program: &Program, depth: usize) -> Result<(), String> {
    if program.handler.is_some() || program.single_files || program.shim != Shim::default() {
        return Err(
            "only guard's own catalogue may use handler, shim and single_files; take them out"
                .to_owned(),
        );
    }
    if depth > MAX_SUBCOMMAND_DEPTH {
        return Err(format!(
            "subcommands are nested more than {MAX_SUBCOMMAND_DEPTH} deep"
        ));
    }
    let counts = [
        program.aliases.len(),
        program.options.len(),
        program.inert_with.len(),
        program.effects.len(),
        program.subcommand.len(),
    ];
    if counts.iter().any(|count| *count > MAX_ITEMS) {
        return Err(format!(
            "it has more than {MAX_ITEMS} aliases, options, effects or subcommands"
        ));
    }
    let mut words = program
        .aliases
        .iter()
        .chain(&program.options)
        .chain(&program.inert_with);
    if name.len() > MAX_NAME_BYTES || words.any(|word| word.len() > MAX_NAME_BYTES) {
        return Err(format!("a name or option is over {MAX_NAME_BYTES} bytes"));
    }
    for (name, subcommand) in &program.subcommand {
        check_added(name, subcommand, depth + 1)?;
    }
    Ok(())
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
