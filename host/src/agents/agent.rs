//! An agent that guard has a hook for.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::profile::{AfterWiring, EarlierScript, Profile};
use super::{Answer, Reply, Request, after, programs, sender, wiring};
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
    /// Entries in a JSON file in the agent's folder, beside the user's own. One that lies elsewhere starts with `~/`.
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
        self.settings_with(&wiring::line::write(self, program)?, program)
    }

    /// The same, with this line to run before a call.
    pub(super) fn settings_with(
        &self,
        line: &str,
        program: &Path,
    ) -> anyhow::Result<Option<Value>> {
        let Wiring::Settings { entries, .. } = self.wiring else {
            return Ok(None);
        };
        let mut settings = entries(line);
        let after_hooks = self.after_hooks(&wiring::line::write_after(self, program)?);
        for (event, groups) in wiring::settings::fields(&after_hooks) {
            settings["hooks"][event] = groups.clone();
        }
        Ok(Some(settings))
    }

    /// The lists of hooks, by event, that make it run this line after a call. Null if it takes none.
    pub(crate) fn after_hooks(&self, after_line: &str) -> Value {
        match after::of(self).map(|after| &after.wiring) {
            Some(AfterWiring::Hooks(hooks)) => hooks(after_line),
            _ => Value::Null,
        }
    }

    /// Whether the text is the script that an earlier release wrote around this line.
    pub(crate) fn is_earlier_script(&self, text: &str, line: &str) -> bool {
        self.earlier_script(text, line).is_some()
    }

    pub(crate) fn earlier_script(&self, text: &str, line: &str) -> Option<&'static EarlierScript> {
        let earlier = Profile::named(self.name)?.earlier_scripts;
        earlier.iter().find(|script| (script.text)(line) == text)
    }

    /// The files in which its hook is wired.
    pub fn files(&self, machine: &Machine) -> Vec<PathBuf> {
        match self.wiring {
            Wiring::Settings { file, .. } => {
                vec![(self.folder)(machine).join(machine.expand_tilde(file))]
            }
            Wiring::Scripts { files, .. } => files(machine),
        }
    }

    /// Whether this user has run it, or wired it.
    pub fn is_in_use(&self, machine: &Machine) -> bool {
        (self.folder)(machine).exists() || self.files(machine).iter().any(|file| file.exists())
    }

    pub fn is_installed(&self, machine: &Machine) -> bool {
        self.is_in_use(machine)
            || (!self.entry().shares_name && programs::named(self.name, machine).next().is_some())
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
            sender::denial_for_all(self, message)
        }
    }
}
