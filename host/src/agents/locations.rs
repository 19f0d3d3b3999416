//! Finding the files that the catalogue names with wildcards: an agent's transcripts and managed settings.

use std::fs;
use std::path::{Path, PathBuf};

use super::Agent;
use crate::model::Pattern;
use crate::system::{Machine, globs};

impl Agent {
    /// Its records of this user's conversations.
    pub(crate) fn transcripts(&self, machine: &Machine) -> Vec<PathBuf> {
        self.transcripts_with_suffix("", machine)
    }

    /// Codex packs its older transcripts.
    pub(crate) fn compressed_transcripts(&self, machine: &Machine) -> Vec<PathBuf> {
        self.transcripts_with_suffix(".zst", machine)
    }

    fn transcripts_with_suffix(&self, suffix: &str, machine: &Machine) -> Vec<PathBuf> {
        let folder = self.catalogued_folder(machine);
        let mut files = Vec::new();
        for pattern in &self.entry().transcripts {
            let pattern = format!("{pattern}{suffix}");
            files.extend(match pattern.strip_prefix("~/") {
                Some(below_home) => matching(&machine.home, below_home),
                None => matching(&folder, &pattern),
            });
        }
        files
    }

    /// The administrator's settings that exist, in the order in which it reads them.
    pub(crate) fn managed_files(&self, machine: &Machine) -> Vec<PathBuf> {
        let entry = self.entry();
        let variable = entry.managed_variable.as_deref();
        if let Some(moved) = variable.and_then(|name| machine.var(name)) {
            return vec![moved.into()];
        }
        system_wide(&entry.managed_files, machine)
    }

    /// The administrator's settings that exist, and that a user's own overrule.
    pub(super) fn managed_defaults(&self, machine: &Machine) -> Vec<PathBuf> {
        system_wide(&self.entry().managed_defaults, machine)
    }
}

fn system_wide(patterns: &[String], machine: &Machine) -> Vec<PathBuf> {
    // The folder above guard's own is `/etc`, except on a machine that a test has made.
    let etc = machine.folders.system.parent().unwrap_or(Path::new("/etc"));
    let mut files = Vec::new();
    for pattern in patterns {
        files.extend(match pattern.strip_prefix("/etc/") {
            Some(below_etc) => matching(etc, below_etc),
            None => matching(Path::new("/"), pattern),
        });
    }
    files
}

/// What the pattern names below the folder, sorted. As in a shell, a wildcard passes over hidden names.
fn matching(folder: &Path, pattern: &str) -> Vec<PathBuf> {
    let mut found = vec![folder.to_owned()];
    for part in pattern.split('/') {
        if !globs::is_glob(Path::new(part)) {
            found = found.iter().map(|path| path.join(part)).collect();
            continue;
        }
        let wanted = Pattern::new(part);
        let mut below = Vec::new();
        for entry in found.iter().flat_map(fs::read_dir).flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if wanted.matches(&name) && !name.starts_with('.') {
                below.push(entry.path());
            }
        }
        found = below;
    }
    // One that may not be looked at is kept, so that its reader can say so.
    found.retain(|path| path.try_exists().unwrap_or(true));
    found.sort();
    found
}
