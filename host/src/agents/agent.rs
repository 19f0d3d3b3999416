//! An agent that guard has a hook for.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Answer, Reply, Request, programs, wiring};
use crate::catalogue;
use crate::system::Machine;

/// An agent's hook: how it is wired in, what it sends, and what it must be answered.
pub struct Agent {
    /// As in `guard hook claude`.
    pub name: &'static str,
    pub title: &'static str,
    /// Where it keeps the user's settings.
    pub folder: fn(&Machine) -> PathBuf,
    pub wiring: Wiring,
    /// Understands its hook payload.
    pub read: fn(Value, &Machine) -> anyhow::Result<Request>,
    /// The payload with which it would announce a shell command, for `guard doctor` to send.
    pub shell_payload: fn(command: &str) -> Value,
    /// Answers in its dialect. A denial in the wrong shape lets the call run.
    pub reply: fn(Answer) -> Reply,
    /// Whether it blocks a call when the hook exits with 2, and shows what the hook wrote on standard error.
    pub heeds_exit_two: bool,
}

/// How an agent is told to run a hook line.
pub enum Wiring {
    /// Entries in a JSON file in the agent's folder, beside the user's own.
    Settings {
        file: &'static str,
        entries: fn(line: &str) -> Value,
    },
    /// Files that are wholly guard's.
    Scripts {
        files: fn(&Machine) -> Vec<PathBuf>,
        text: fn(line: &str) -> String,
    },
}

impl Agent {
    /// The settings that make it run guard at `program`, if it takes its hooks from JSON.
    pub fn hook_settings(&self, program: &Path) -> anyhow::Result<Option<Value>> {
        Ok(match self.wiring {
            Wiring::Settings { entries, .. } => Some(entries(&wiring::line::write(self, program)?)),
            Wiring::Scripts { .. } => None,
        })
    }

    /// The files in which its hook is wired.
    pub fn files(&self, machine: &Machine) -> Vec<PathBuf> {
        match self.wiring {
            Wiring::Settings { file, .. } => vec![(self.folder)(machine).join(file)],
            Wiring::Scripts { files, .. } => files(machine),
        }
    }

    /// Whether this user has run it, or wired it.
    pub fn is_in_use(&self, machine: &Machine) -> bool {
        (self.folder)(machine).exists() || self.files(machine).iter().any(|file| file.exists())
    }

    pub fn is_installed(&self, machine: &Machine) -> bool {
        self.is_in_use(machine) || programs::named(self.name, machine).next().is_some()
    }

    /// Its names, folders and files.
    #[expect(
        clippy::expect_used,
        reason = "a test finds every registered agent in the catalogue"
    )]
    pub(crate) fn entry(&self) -> &'static catalogue::agents::Entry {
        let (_, entry) = catalogue::agents::find(self.name).expect("an agent in the catalogue");
        entry
    }

    pub(super) fn catalogued_folder(&self, machine: &Machine) -> PathBuf {
        self.entry().folder(&machine.home, |name| machine.var(name))
    }

    pub(super) fn catalogued_hook_files(&self, machine: &Machine) -> Vec<PathBuf> {
        self.entry()
            .hook_paths(&machine.home, |name| machine.var(name))
    }

    /// The surest way to block a call when guard itself has failed.
    pub fn failure(&self, message: &str) -> Reply {
        if self.heeds_exit_two {
            Reply::Blocked(message.to_owned())
        } else {
            (self.reply)(Answer::Deny(message))
        }
    }
}
