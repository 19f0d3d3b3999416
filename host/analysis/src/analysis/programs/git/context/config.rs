//! The settings that a git command works with: those given to it, and those on the disk.

use std::path::PathBuf;

use guard_base::model::Fact;
use guard_base::system::Machine;

use super::{Git, word_for};
use crate::analysis::unknown::{import, is_known};
use crate::facts::git::{Config, is_true};

impl Git<'_, '_, '_> {
    /// Gathers the settings that the call makes. A later one overrides an earlier one.
    pub(super) fn gather_settings(&mut self) {
        if !self.run.walker.git_settings.is_empty() {
            let root = self.worktree_root();
            self.settings = self.run.walker.git_settings.holding_in(root.as_deref());
        }
        let count = self.run.var("GIT_CONFIG_COUNT").unwrap_or_default();
        for number in 0..count.parse().unwrap_or(0_usize) {
            let Some(key) = self.run.var(&format!("GIT_CONFIG_KEY_{number}")) else {
                break;
            };
            let value = self
                .run
                .var_or_unknown(&format!("GIT_CONFIG_VALUE_{number}"));
            self.settings.push((key.to_lowercase(), value));
        }
        // Git hands its `-c` settings to the programs that it starts as `'key'='value'`.
        let inherited = self.run.var("GIT_CONFIG_PARAMETERS").unwrap_or_default();
        for pair in shlex::split(&inherited).unwrap_or_default() {
            self.settings.push(key_and_value(&pair));
        }
        for pair in self.args.values("--config-env") {
            if let Some((key, variable)) = pair.rsplit_once('=') {
                self.settings
                    .push((key.to_lowercase(), self.run.var_or_unknown(variable)));
            }
        }
        for pair in self.args.values("-c") {
            self.settings.push(key_and_value(pair));
        }
        for (key, value) in &self.settings {
            self.run.note(Fact::GitSetting, key, value);
        }
    }

    /// Settings are read from the disk, which does not show yet what this call writes into their files.
    pub fn require_unedited_config(&mut self) {
        let machine = self.machine_as_git_sees_it();
        let location = self.repository_location();
        let mut files = Config::files(&machine, location.as_ref());
        files.extend(location.map(|location| location.git_dir.join("config.worktree")));
        if let Some(file) = files
            .iter()
            .map(|file| word_for(file))
            .find(|file| self.run.written(file).is_some())
        {
            self.run
                .cannot_check(&format!("git's settings in {file}, which this call writes"));
        }
    }

    /// The value of a setting. Only the middle part of the key may have capital letters.
    pub fn setting(&mut self, key: &str) -> Option<String> {
        self.given_setting(key)
            .or_else(|| self.config()?.value(key).map(|value| import(&value)))
    }

    /// A setting that this call makes.
    pub fn given_setting(&self, key: &str) -> Option<String> {
        self.settings
            .iter()
            .rfind(|(given, _)| given.eq_ignore_ascii_case(key))
            .map(|(_, value)| value.clone())
    }

    /// Every value of a setting that may have several.
    pub fn all_settings(&mut self, key: &str) -> Vec<String> {
        let stored = self
            .config()
            .map(|config| config.values(key))
            .unwrap_or_default();
        let given = self
            .settings
            .iter()
            .filter(|(given, _)| given.eq_ignore_ascii_case(key));
        stored
            .iter()
            .map(|value| import(value))
            .chain(given.map(|(_, value)| value.clone()))
            .collect()
    }

    pub fn is_on(&mut self, key: &str) -> bool {
        match self.given_setting(key) {
            Some(value) => is_true(&value),
            None => self.config().is_some_and(|config| config.is_on(key)),
        }
    }

    /// The name of each remote, with those added earlier in the call.
    pub fn remotes(&mut self) -> Vec<String> {
        self.subsections("remote")
    }

    /// The middle part of each key in a section, once.
    pub fn subsections(&mut self, section: &str) -> Vec<String> {
        let stored = self
            .config()
            .map(|config| config.subsections(section))
            .unwrap_or_default();
        let mut names: Vec<_> = stored.iter().map(|name| import(name)).collect();
        for (key, _) in &self.settings {
            if let Some((start, rest)) = key.split_once('.')
                && start == section
                && let Some((name, _)) = rest.rsplit_once('.')
            {
                names.push(name.to_owned());
            }
        }
        names.sort();
        names.dedup();
        names
    }

    /// The stored settings. If they cannot be read, the command cannot be checked.
    fn config(&mut self) -> Option<&Config> {
        if self.config.is_none() && !self.run.is_remote() {
            let machine = self.machine_as_git_sees_it();
            let location = self.repository_location();
            let config = Config::read_including(&machine, location.as_ref(), self.included_files());
            if let Some(problem) = config.problem() {
                self.run.cannot_check(&import(problem));
            }
            self.config = Some(config);
        }
        self.config.as_ref()
    }

    fn included_files(&self) -> Vec<PathBuf> {
        let is_include = |key: &str| {
            key == "include.path" || (key.starts_with("includeif.") && key.ends_with(".path"))
        };
        let files = self.settings.iter().filter(|(key, _)| is_include(key));
        files
            .filter_map(|(_, file)| {
                self.run
                    .path(&word_for(&self.run.machine().expand_tilde(file)))
            })
            .collect()
    }

    /// The call may point git at other files, as `GIT_CONFIG_GLOBAL=FILE git push` does.
    fn machine_as_git_sees_it(&mut self) -> Machine {
        let mut machine = self.run.machine().clone();
        for name in Config::VARIABLES {
            let Some(mut value) = self.run.var(name).filter(|value| is_known(value)) else {
                continue;
            };
            // All the others name a file.
            if name != "GIT_CONFIG_NOSYSTEM"
                && let Some(path) = self.run.path(&value)
            {
                value = path.to_string_lossy().into_owned();
            }
            machine.env.insert(name.to_owned(), value);
        }
        machine
    }
}

/// A key without a value switches its setting on.
fn key_and_value(pair: &str) -> (String, String) {
    let (key, value) = pair.split_once('=').unwrap_or((pair, "true"));
    (key.to_lowercase(), value.to_owned())
}
