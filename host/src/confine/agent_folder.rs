//! A config folder of the agent's own, with guard's hook in it.
//!
//! An agent writes its state beside its settings. Were the user's folder writable, a hook planted
//! there would later run outside the sandbox.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::caches;
use super::moved_folder::MovedFolder;
use crate::agents::profile::{OwnFolder, Profile};
use crate::agents::wiring::line;
use crate::agents::wiring::settings::Settings;
use crate::agents::{Agent, Wiring, programs};
use crate::system::{Machine, store};

pub struct AgentFolder {
    agent: &'static Agent,
    setup: &'static OwnFolder,
    settings: MovedFolder,
    others: Vec<MovedFolder>,
}

/// Holds what one job or project keeps between runs. It lies beside guard's state, which no agent may change.
pub fn workspace(id: &str, machine: &Machine) -> PathBuf {
    machine
        .folders
        .state
        .with_file_name("guard-agents")
        .join(id)
}

impl AgentFolder {
    /// `None` for an agent that guard cannot move to another folder.
    pub fn new(agent: &str, id: &str, machine: &Machine) -> Option<Self> {
        let profile = Profile::named(agent)?;
        let entry = profile.agent.entry();
        let workspace = workspace(id, machine);
        let others = entry.other_folders.iter().map(|other| {
            let base = machine.var(&other.variable).unwrap_or(&other.base);
            MovedFolder {
                variable: &other.variable,
                root: workspace.join(format!("{agent}-{}", other.variable)),
                subfolder: &entry.subfolder,
                users: machine.home.join(base).join(&entry.subfolder),
                logins: &other.logins,
            }
        });
        Some(Self {
            agent: profile.agent,
            setup: profile.own_folder.as_ref()?,
            settings: MovedFolder {
                variable: entry.variable.as_deref()?,
                root: workspace.join(agent),
                subfolder: &entry.subfolder,
                users: (profile.agent.folder)(machine),
                logins: &entry.logins,
            },
            others: others.collect(),
        })
    }

    /// The variable that moves the agent's settings here.
    pub fn variable(&self) -> (String, String) {
        self.settings.variable()
    }

    /// The variables that move its settings, its data and its cache.
    pub fn variables(&self) -> Vec<(String, String)> {
        self.folders().map(MovedFolder::variable).collect()
    }

    /// The folders, and the user's login.
    pub fn writable(&self) -> Vec<PathBuf> {
        self.folders().flat_map(MovedFolder::writable).collect()
    }

    /// The files that keep the hook switched on.
    pub fn settings_files(&self) -> Vec<PathBuf> {
        let entry = self.agent.entry();
        let names = entry.hook_files.iter().chain(&entry.switch_files);
        names.map(|name| self.settings.path().join(name)).collect()
    }

    /// Puts the user's settings there afresh, with the hook wired in and switched on.
    pub fn fill(&self, machine: &Machine) -> anyhow::Result<()> {
        let fill = || {
            if self.folders().any(MovedFolder::is_shared) {
                // A cache must exist to be linked.
                caches::prepare(machine);
            }
            for folder in self.folders() {
                folder.create()?;
            }
            let entry = self.agent.entry();
            self.settings.link(&entry.instructions)?;
            for name in &entry.copied_files {
                let settings = Settings::parse(&self.users_version_of(name)?)?;
                self.replace(name, &self.switched_on(&settings))?;
            }
            for (name, text) in &entry.fixed_files {
                self.replace(name, text)?;
            }
            self.wire(machine)
        };
        fill().with_context(|| {
            format!(
                "cannot copy the settings in {} to {}",
                self.settings.users.display(),
                self.settings.path().display()
            )
        })
    }

    fn wire(&self, machine: &Machine) -> anyhow::Result<()> {
        let entry = self.agent.entry();
        let hook_name = entry
            .hook_files
            .first()
            .context("the agent has no file for hooks")?;
        let guard = programs::stable_guard(machine)?;
        let hook_text = match self.agent.wiring {
            Wiring::Scripts { text, .. } => text(&line::write(self.agent, &guard)?),
            Wiring::Settings { .. } => {
                let hook = self.agent.hook_settings(&guard)?;
                let settings = Settings::parse(&self.users_version_of(hook_name)?)?;
                settings.remove(self.agent);
                settings.add(self.agent, &hook.unwrap_or_default())?;
                self.switched_on(&settings)
            }
        };
        self.replace(hook_name, &hook_text)?;

        if let Some(switch_file) = self.setup.switch_file
            && let Some(name) = entry.switch_files.first()
        {
            let hook_file = self.settings.path().join(hook_name);
            let text = switch_file(&self.users_version_of(name)?, &hook_file, &hook_text)?;
            self.replace(name, &text)?;
        }
        Ok(())
    }

    fn switched_on(&self, settings: &Settings) -> String {
        let mut settings = settings.value();
        (self.setup.switch_on)(&mut settings);
        format!("{settings:#}\n")
    }

    fn users_version_of(&self, name: &str) -> io::Result<String> {
        let text = fs::read_to_string(self.settings.users.join(name));
        Ok(store::if_present(text)?.unwrap_or_default())
    }

    /// The agent may have left a link in place of the file or of a folder on the way to it.
    /// That must be replaced and not written through.
    fn replace(&self, name: &str, text: &str) -> io::Result<()> {
        let mut folder = self.settings.path();
        for step in Path::new(name).parent().into_iter().flatten() {
            folder.push(step);
            if folder.symlink_metadata().is_ok_and(|found| !found.is_dir()) {
                fs::remove_file(&folder)?;
            }
            store::create_private_folder(&folder)?;
        }
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(text.as_bytes())?;
        Ok(file.persist(self.settings.path().join(name)).map(drop)?)
    }

    fn folders(&self) -> impl Iterator<Item = &MovedFolder> {
        [&self.settings].into_iter().chain(&self.others)
    }
}
