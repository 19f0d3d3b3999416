//! An administrator's settings that run guard. Any of an agent's managed files can switch the hook off, so all are kept.

use std::path::{Path, PathBuf};

use guard_base::catalogue::agents::{self, Entry};
use guard_base::model::{Class, Effect, FileTarget};
use guard_base::system::{Machine, globs, paths};

use super::guard_hook::{has_entry, read};
use super::reach::{brings, takes};

pub const CHANGES: [Class; 4] = [Class::Write, Class::Delete, Class::Move, Class::Permissions];

/// Every managed file lies in one of these.
pub fn folders(machine: &Machine) -> [PathBuf; 2] {
    ["/etc", "/Library"].map(|folder| paths::real(&machine.folders.system_wide(folder)))
}

/// Whether the effect reaches a managed file of an agent that runs guard by its managed files.
pub fn is_reached(effect: &Effect, target: &FileTarget, machine: &Machine) -> bool {
    agents::all().any(|(_, agent)| {
        let patterns = patterns(agent, machine);
        let files: Vec<_> = patterns
            .iter()
            .flat_map(|pattern| expand(pattern))
            .collect();
        let reaches = |file: &PathBuf| match effect.class {
            Class::Write => brings(effect, file),
            // An agent passes over a file in a folder that it cannot enter.
            Class::Permissions => paths::is_within(file, &target.path),
            _ => takes(target, file),
        };
        let is_named = patterns
            .iter()
            .any(|pattern| globs::covers(pattern, &target.path));
        (is_named || files.iter().any(reaches)) && files.iter().any(|file| has_entry(&read(file)))
    })
}

fn patterns(agent: &Entry, machine: &Machine) -> Vec<PathBuf> {
    let named = agent.managed_files.iter().chain(&agent.managed_hook_files);
    named
        .map(|pattern| paths::real(&machine.folders.system_wide(pattern)))
        .collect()
}

fn expand(pattern: &Path) -> Vec<PathBuf> {
    match pattern.parent() {
        Some(folder) if globs::is_glob(pattern) => globs::find_below(pattern, folder),
        _ => vec![pattern.to_owned()],
    }
}
