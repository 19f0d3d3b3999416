//! Looking for the settings with which an agent ignores a hook that is correctly installed.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Agent;
use super::wiring::change;
use super::wiring::settings::Settings;
use crate::system::Machine;

/// One examination of an agent's settings, as they apply in a project.
pub struct Switches<'a> {
    pub problems: Vec<Problem>,
    pub(super) machine: &'a Machine,
    agent: &'a Agent,
    project: &'a Path,
}

pub struct Problem {
    pub cause: String,
    pub cure: String,
}

impl<'a> Switches<'a> {
    pub fn new(agent: &'a Agent, project: &'a Path, machine: &'a Machine) -> Self {
        Self {
            problems: Vec::new(),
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
                let cause = format!("{} sets {} to {value}", file.display(), dotted(pointer));
                self.report(cause, "Remove that setting.");
            }
        }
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

/// A JSON or TOML file's content. One that is missing or broken switches nothing off.
pub(super) fn load(file: &Path) -> Value {
    let text = change::read(file).ok().flatten().unwrap_or_default();
    if file
        .extension()
        .is_some_and(|extension| extension == "toml")
    {
        return toml::from_str(&text).unwrap_or_default();
    }
    Settings::parse(&text)
        .map(|settings| settings.value())
        .unwrap_or_default()
}

pub(super) fn dotted(pointer: &str) -> String {
    pointer.trim_start_matches('/').replace('/', ".")
}
