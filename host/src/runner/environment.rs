//! The variables that a job gets. All others are withheld.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::job::Job;
use crate::model::Pattern;
use crate::policy;
use crate::shim::Mode;
use crate::system::Machine;

/// None of these holds a secret.
const INHERITED: [&str; 11] = [
    "USER",
    "LOGNAME",
    "SHELL",
    "LANG",
    "LANGUAGE",
    "LC_*",
    "TZ",
    "CARGO_HOME",
    "RUSTUP_HOME",
    "GOPATH",
    "JAVA_HOME",
];

/// Where agents and their settings lie. A scheduler must pass these on too.
pub const AGENT_PLACES: [&str; 4] = [
    "OMC_TRUSTED_CLI_DIRS",
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "GEMINI_CLI_HOME",
];

/// Agents are installed in these, which cron's PATH lacks.
const FURTHER_PATH: [&str; 6] = [
    "~/.local/bin",
    "~/.cargo/bin",
    "/opt/homebrew/bin",
    "/usr/local/bin",
    "/usr/bin",
    "/bin",
];

/// Whether the runner alone sets this variable.
pub fn is_reserved(name: &str, machine: &Machine) -> bool {
    let is_guards = name.starts_with("GUARD_") && !policy::STRICT_VARIABLES.contains(&name);
    is_guards
        || name == "TMPDIR"
        || folders(machine)
            .iter()
            .any(|(variable, _)| *variable == name)
}

/// The job's environment, still without its shims, its `TMPDIR` and its agent's folder.
pub fn of(job: &Job, machine: &Machine) -> BTreeMap<String, String> {
    let asked = job.file.pass_env.iter().map(|name| name.0.as_str());
    let passed: Vec<_> = INHERITED
        .into_iter()
        .chain(AGENT_PLACES)
        .chain(asked)
        .map(Pattern::new)
        .collect();
    let mut env = machine.env.clone();
    env.retain(|name, _| passed.iter().any(|pattern| pattern.matches(name)));
    env.insert("HOME".to_owned(), text(&machine.home));
    env.insert("PATH".to_owned(), search_path(machine));
    env.extend(
        job.file
            .env
            .iter()
            .map(|(name, value)| (name.0.clone(), value.clone())),
    );
    env.retain(|name, _| !is_reserved(name, machine));

    env.extend(folders(machine).map(|(variable, folder)| (variable.to_owned(), text(folder))));
    // Strict mode holds inside a job if either the job file or the runner's environment asks for it.
    for name in policy::STRICT_VARIABLES {
        if policy::asks_for_strict_mode(name, machine) {
            env.insert(name.to_owned(), "strict".to_owned());
        }
    }
    env.insert(policy::Job::VARIABLE.to_owned(), job.custody.id.clone());
    env.insert("GUARD_UNATTENDED".to_owned(), "1".to_owned());
    env
}

/// The runner's PATH without any shims, and then the usual folders.
pub fn search_path(machine: &Machine) -> String {
    let further = FURTHER_PATH.map(|folder| machine.expand_tilde(folder));
    let mut folders: Vec<PathBuf> = Vec::new();
    for folder in crate::agents::programs::folders_on_path(machine).chain(further) {
        if folder.is_dir() && !Mode::is_in(&folder) && !folders.contains(&folder) {
            folders.push(folder);
        }
    }
    folders
        .iter()
        .map(|folder| text(folder))
        .collect::<Vec<_>>()
        .join(":")
}

/// Spelled out, so that guard finds its folders inside the job whatever becomes of `HOME`.
fn folders(machine: &Machine) -> [(&'static str, &Path); 4] {
    let own = &machine.folders;
    [
        ("XDG_CONFIG_HOME", &own.config),
        ("XDG_DATA_HOME", &own.data),
        ("XDG_CACHE_HOME", &own.cache),
        ("XDG_STATE_HOME", &own.state),
    ]
    .map(|(variable, folder)| (variable, folder.parent().unwrap_or(folder)))
}

pub fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
