//! `[program.NAME]` and `[names]`: what config files add to the catalogue.

use std::path::Path;

use super::fault::line_at;
use super::file::ConfigFile;
use super::{Fault, Origin, Policy, Setting};
use crate::catalogue::{Additions, Program, Shim};

/// A file's names are searched for every command and file of a call, so their number is bounded.
const MAX_NAMES: usize = 500;
const MAX_ENTRY_BYTES: usize = 16 << 10;

/// The entries of all config files.
#[derive(Debug, Default)]
pub struct ConfiguredCatalogue {
    pub(super) additions: Vec<Additions>,
    /// The origin of each item of `additions`.
    pub(super) origins: Vec<Origin>,
    pub(super) disposable: Vec<Setting<String>>,
}

impl Policy {
    /// The programs and secret names of each file that has any. They are never merged, so that
    /// one file cannot weaken another.
    pub fn additions(&self) -> &[Additions] {
        &self.catalogue.additions
    }

    /// Further names of what a tool makes again, from the files that may relax.
    pub fn disposable_names(&self) -> Vec<String> {
        let names = self.catalogue.disposable.iter();
        names.map(|name| name.value.clone()).collect()
    }
}

/// Finds the first entry that a config file may not hold.
pub(super) fn check(file: &ConfigFile, path: &Path, text: &str) -> Result<(), Fault> {
    let fault = |offset, cause: String| Fault::new(path, Some(line_at(text, offset)), cause);
    let mut count = 0;
    for (key, program) in &file.program {
        let name = key.get_ref();
        if let Err(cause) = check_program(name, program) {
            return Err(fault(
                key.span().start,
                format!("program `{name}`: {cause}"),
            ));
        }
        count += 1 + program.aliases.len();
        if count > MAX_NAMES {
            let cause = format!("a file may name at most {MAX_NAMES} programs, aliases included");
            return Err(fault(key.span().start, cause));
        }
    }
    for names in [&file.names.secret, &file.names.disposable] {
        if let Some(excess) = names.get(MAX_NAMES) {
            let cause = format!("a list under [names] may hold at most {MAX_NAMES} names");
            return Err(fault(excess.span().start, cause));
        }
    }
    Ok(())
}

fn check_program(name: &str, program: &Program) -> Result<(), String> {
    if let Some(key) = reserved_key(program) {
        return Err(format!(
            "`{key}` is only for guard's own entries; remove it"
        ));
    }
    let json = serde_json::to_vec(program).map_err(|error| error.to_string())?;
    if json.len() > MAX_ENTRY_BYTES {
        return Err(format!(
            "an entry may take at most {} KiB",
            MAX_ENTRY_BYTES >> 10
        ));
    }
    program.check(name)
}

fn reserved_key(program: &Program) -> Option<&'static str> {
    if program.handler.is_some() {
        Some("handler")
    } else if program.shim != Shim::Never {
        Some("shim")
    } else if program.single_files {
        Some("single_files")
    } else {
        program.subcommand.values().find_map(reserved_key)
    }
}
