//! Finding the files that the catalogue names with wildcards: an agent's transcripts and managed settings.

use std::fs;
use std::path::{Path, PathBuf};

use super::Agent;
use super::wiring::change;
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

    /// The file into which `guard init --system` puts its hook, if it has such a place.
    pub(crate) fn managed_hook_file(&self) -> Option<&'static str> {
        let files = &self.entry().managed_hook_files;
        let file = if cfg!(target_os = "macos") {
            files.last()
        } else {
            files.first()
        };
        file.map(String::as_str)
    }

    /// The text of the administrator's settings that run guard, if the user's do too.
    pub(super) fn managed_text_if_wired_twice(&self, machine: &Machine) -> Option<String> {
        let mention = format!(" hook {}", self.name);
        let text_with_hook = |file: &PathBuf| {
            let text = change::read(file).ok()?;
            text.filter(|text| text.contains(&mention))
        };
        let mut managed = self.managed_files(machine);
        managed.extend(
            self.managed_hook_file()
                .map(|file| machine.folders.system_wide(file)),
        );
        let text = managed.iter().find_map(text_with_hook)?;
        self.files(machine).iter().find_map(text_with_hook)?;
        Some(text)
    }

    /// The administrator's settings that exist, and that a user's own overrule.
    pub(super) fn managed_defaults(&self, machine: &Machine) -> Vec<PathBuf> {
        system_wide(&self.entry().managed_defaults, machine)
    }
}

fn system_wide(patterns: &[String], machine: &Machine) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for pattern in patterns {
        let (folder, name) = pattern.rsplit_once('/').unwrap_or_default();
        files.extend(matching(&machine.folders.system_wide(folder), name));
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
