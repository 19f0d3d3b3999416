//! Looking for the settings with which an agent ignores a hook that is correctly installed.

use std::path::{Path, PathBuf};

use anyhow::Context;
use serde_json::Value;

use super::Agent;
use super::wiring::change;
use super::wiring::settings::Settings;
use crate::system::Machine;

const MANAGED_CURE: &str = "Ask your administrator to remove that setting.";

/// One examination of an agent's settings, as they apply in a project.
pub struct Switches<'a> {
    pub problems: Vec<Problem>,
    /// The agent's version, if it is known.
    pub version: Option<&'a str>,
    /// The managed settings run guard's hook themselves.
    pub has_managed_hook: bool,
    pub(super) managed: Vec<PathBuf>,
    pub(super) machine: &'a Machine,
    pub(super) project: &'a Path,
    agent: &'a Agent,
}

pub struct Problem {
    pub cause: String,
    pub cure: String,
}

impl<'a> Switches<'a> {
    pub fn new(agent: &'a Agent, project: &'a Path, machine: &'a Machine) -> Self {
        Self {
            problems: Vec::new(),
            version: None,
            has_managed_hook: false,
            managed: agent.managed_files(machine),
            machine,
            agent,
            project,
        }
    }

    pub(super) fn report(&mut self, cause: String, cure: impl Into<String>) {
        self.problems.push(Problem {
            cause,
            cure: cure.into(),
        });
    }

    /// The paths of these files in the user's folder and in the project.
    pub(super) fn files(&self, users: &[&str], projects: &[&str]) -> Vec<PathBuf> {
        let folder = (self.agent.folder)(self.machine);
        let mut files: Vec<_> = users.iter().map(|file| folder.join(file)).collect();
        files.extend(projects.iter().map(|file| self.project.join(file)));
        files.sort();
        files.dedup();
        files
    }

    /// The same with the administrator's files, in the order in which each overrules those before it.
    pub(super) fn layers(&self, users: &[&str], projects: &[&str]) -> Vec<PathBuf> {
        let folder = (self.agent.folder)(self.machine);
        let mut files = self.agent.managed_defaults(self.machine);
        files.extend(users.iter().map(|file| folder.join(file)));
        files.extend(projects.iter().map(|file| self.project.join(file)));
        files.extend(self.managed.iter().cloned());
        files.dedup();
        files
    }

    /// The path and text of the file that carries guard's hook, if it can be read.
    pub(super) fn hook_file(&self) -> Option<(PathBuf, String)> {
        let file = self.agent.files(self.machine).pop()?;
        let text = change::read(&file).ok()??;
        Some((file, text))
    }

    /// Reports each file in which the setting at this JSON pointer has this value.
    pub(super) fn forbid_setting(&mut self, pointer: &str, value: bool, files: &[PathBuf]) {
        for file in files {
            if load(file).pointer(pointer) == Some(&Value::Bool(value)) {
                self.report_setting(file, pointer, value);
            }
        }
    }

    /// Reports the last file that has this setting, if it has this value there.
    pub(super) fn forbid_outcome(&mut self, pointer: &str, value: bool, layers: &[PathBuf]) {
        if let Some((file, outcome)) = last_to_set(pointer, layers)
            && outcome == value
        {
            self.report_setting(file, pointer, value);
        }
    }

    /// Reports the two locks that Claude Code and Copilot have on the hooks in a user's settings.
    pub(super) fn forbid_users_hooks(&mut self, managed: &[PathBuf]) {
        self.forbid_outcome("/allowManagedHooksOnly", true, managed);
        let key = "strictPluginOnlyCustomization";
        for file in managed {
            let locked = &load(file)[key];
            let lists_hooks = locked
                .as_array()
                .is_some_and(|kinds| kinds.contains(&"hooks".into()));
            if *locked == true || lists_hooks {
                self.report(
                    format!("{} sets {key} for hooks", file.display()),
                    MANAGED_CURE,
                );
            }
        }
    }

    fn report_setting(&mut self, file: &Path, pointer: &str, value: bool) {
        let cause = format!("{} sets {} to {value}", file.display(), dotted(pointer));
        let cure = if self.managed.iter().any(|managed| managed == file) {
            MANAGED_CURE
        } else {
            "Remove that setting."
        };
        self.report(cause, cure);
    }

    pub(super) fn forbid_variables(&mut self, names: &[&str]) {
        for name in names {
            if matches!(self.machine.var(name), Some("1" | "true")) {
                self.report(format!("{name} is set"), "Unset that variable.");
            }
        }
    }

    /// Reports settings that guard can read and a strict JSON parser cannot.
    pub(super) fn require_plain_json(&mut self, file: &Path, text: &str) {
        if Settings::parse(text).is_ok()
            && let Err(error) = serde_json::from_str::<Value>(text)
        {
            let cause = format!(
                "it reads {} as plain JSON, which fails on line {}",
                file.display(),
                error.line()
            );
            self.report(
                cause,
                "Remove the comment, trailing comma or byte order mark.",
            );
        }
    }
}

/// The last of the files to set this switch, and what it sets it to.
pub(super) fn last_to_set<'a>(pointer: &str, layers: &'a [PathBuf]) -> Option<(&'a Path, bool)> {
    let mut layers = layers.iter().rev();
    layers.find_map(|file| Some((file.as_path(), load(file).pointer(pointer)?.as_bool()?)))
}

/// A JSON or TOML file's content. One that is missing or broken switches nothing off.
pub fn load(file: &Path) -> Value {
    try_load(file).unwrap_or_default()
}

pub fn try_load(file: &Path) -> anyhow::Result<Value> {
    let text = change::read(file)?.unwrap_or_default();
    if file
        .extension()
        .is_some_and(|extension| extension == "toml")
    {
        return toml::from_str(&text).ok().context("it is not valid TOML");
    }
    Ok(Settings::parse(&text)?.value())
}

pub(super) fn dotted(pointer: &str) -> String {
    pointer.trim_start_matches('/').replace('/', ".")
}
