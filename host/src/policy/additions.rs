//! `[program.NAME]` and `[names]`: what config files add to the catalogue.

use std::path::Path;

use super::fault::line_at;
use super::file::ConfigFile;
use super::{Fault, Origin, Policy, Setting};
use crate::catalogue::Additions;

const MAX_DISPOSABLE_NAMES: usize = 200;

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

/// A file's programs and secret names.
pub(super) fn of_file(file: &ConfigFile, path: &Path) -> Additions {
    let mut additions = Additions::default();
    additions.source = path.display().to_string();
    for (name, program) in &file.program {
        additions
            .programs
            .insert(name.get_ref().clone(), program.clone());
    }
    for name in &file.names.secret {
        additions.secret_names.push(name.get_ref().clone());
    }
    additions
}

/// Finds the first entry that a config file may not hold. Each is checked alone, so that the fault has a line.
pub(super) fn check(file: &ConfigFile, path: &Path, text: &str) -> Result<(), Fault> {
    let fault = |offset, cause: String| Fault::new(path, Some(line_at(text, offset)), cause);
    let mut last_offset = 0;
    for (name, program) in &file.program {
        let mut alone = Additions::default();
        alone
            .programs
            .insert(name.get_ref().clone(), program.clone());
        last_offset = name.span().start;
        alone.check().map_err(|cause| fault(last_offset, cause))?;
    }
    for name in &file.names.secret {
        let mut alone = Additions::default();
        alone.secret_names.push(name.get_ref().clone());
        last_offset = name.span().start;
        alone.check().map_err(|cause| fault(last_offset, cause))?;
    }
    if let Some(excess) = file.names.disposable.get(MAX_DISPOSABLE_NAMES) {
        let cause = format!("there are more than {MAX_DISPOSABLE_NAMES} disposable names");
        return Err(fault(excess.span().start, cause));
    }
    // Only their number can still be wrong.
    of_file(file, path)
        .check()
        .map_err(|cause| fault(last_offset, cause))
}
