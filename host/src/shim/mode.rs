//! The file beside the shims. An agent controls the environment of its commands, so guard's folders and mode
//! come from here, and the environment can only tighten them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::{Deserialize, Serialize};

use crate::system::{Machine, paths, store, versioned};

pub(super) const FILE: &str = ".guard-shims.json";
const VERSION: u32 = 1;
const MAX_BYTES: u64 = 1 << 20;

/// Variables that name a folder or file on which verdicts depend, with their defaults below the home.
const PLACES: [(&str, &str); 12] = [
    ("HOME", ""),
    ("TMPDIR", "/tmp"),
    ("XDG_CONFIG_HOME", ".config"),
    ("XDG_DATA_HOME", ".local/share"),
    ("XDG_CACHE_HOME", ".cache"),
    ("XDG_STATE_HOME", ".local/state"),
    ("CLAUDE_CONFIG_DIR", ".claude"),
    ("CODEX_HOME", ".codex"),
    ("COPILOT_HOME", ".copilot"),
    ("GEMINI_CLI_HOME", ""),
    ("QWEN_HOME", ".qwen"),
    ("FACTORY_HOME_OVERRIDE", ""),
];

/// The values of guard's own variables that a command may set for itself.
const TIGHTENING: [(&str, &str); 3] = [
    ("GUARD_UNATTENDED", "1"),
    ("GUARD_SECURITY", "strict"),
    ("OMC_SECURITY", "strict"),
];

/// What the shims of one folder judge by.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mode {
    version: u32,
    /// The variables of [`PLACES`] and guard's own, as they were when the folder was made.
    env: BTreeMap<String, String>,
    /// Where the agent was started, if the folder serves only one.
    pub project: Option<PathBuf>,
    /// Further files that the floor protects.
    pub own_files: Vec<PathBuf>,
}

fn is_pinned(name: &str) -> bool {
    name.starts_with("GUARD_")
        || name.starts_with("OMC_")
        || PLACES.iter().any(|place| place.0 == name)
}

impl Mode {
    /// The folders, mode and protected files of this machine.
    pub fn of(machine: &Machine) -> Self {
        let mut env = machine.env.clone();
        env.retain(|name, _| is_pinned(name));
        env.insert(
            "HOME".to_owned(),
            machine.home.to_string_lossy().into_owned(),
        );
        Self {
            version: VERSION,
            env,
            project: None,
            own_files: machine.own_files.clone(),
        }
    }

    /// The variables on which verdicts depend.
    pub fn variables(&self) -> &BTreeMap<String, String> {
        &self.env
    }

    pub fn is_in(folder: &Path) -> bool {
        folder.join(FILE).symlink_metadata().is_ok()
    }

    pub fn load(folder: &Path) -> anyhow::Result<Self> {
        let file = folder.join(FILE);
        let read = || -> anyhow::Result<Self> {
            let bytes = store::read_at_most(store::open_trusted(&file)?, MAX_BYTES)?;
            Ok(versioned::parse(&bytes, VERSION)?)
        };
        read().with_context(|| {
            format!(
                "cannot use {}, which `guard shim install` writes",
                file.display()
            )
        })
    }

    /// The machine on which a command with this environment is judged.
    pub fn machine(&self, mut env: BTreeMap<String, String>) -> Machine {
        let theirs: BTreeMap<_, _> = env.extract_if(.., |name, _| is_pinned(name)).collect();
        env.extend(self.env.clone());
        let home = PathBuf::from(env.get("HOME").cloned().unwrap_or_default());
        for (name, default) in PLACES {
            if !theirs.contains_key(name) {
                continue;
            }
            // Left unset, `$TMPDIR/*` would be read as `/*`.
            env.entry(name.to_owned())
                .or_insert_with(|| paths::lexical(&home.join(default)).to_string_lossy().into());
        }
        for (name, value) in TIGHTENING {
            // Unset is the most lenient that any of these can be.
            if let Some(asked) = theirs
                .get(name)
                .filter(|asked| *asked == value || !self.env.contains_key(name))
            {
                env.insert(name.to_owned(), asked.clone());
            }
        }
        Machine {
            own_files: self.own_files.clone(),
            ..Machine::with_env(env)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::PLACES;
    use crate::catalogue::agents::folder_variables;

    #[test]
    fn every_variable_that_moves_an_agents_settings_is_pinned() {
        for place in folder_variables() {
            assert!(PLACES.contains(&place), "{place:?}");
        }
    }
}
