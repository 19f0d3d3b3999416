//! A config folder of the agent's own, with guard's hook in it.
//!
//! An agent writes its state beside its settings. Were the user's folder writable, a hook planted
//! there would later run outside the sandbox.

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::agents::profile::{OwnFolder, Profile};
use crate::agents::wiring::settings::Settings;
use crate::agents::{Agent, programs};
use crate::system::{Machine, store};

pub struct AgentFolder {
    agent: &'static Agent,
    setup: &'static OwnFolder,
    /// Names `root` to the agent.
    variable: &'static str,
    root: PathBuf,
    users: PathBuf,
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
        Some(Self {
            agent: profile.agent,
            setup: profile.own_folder.as_ref()?,
            variable: profile.agent.entry().variable.as_deref()?,
            root: workspace(id, machine).join(agent),
            users: (profile.agent.folder)(machine),
        })
    }

    /// The variable that moves the agent here.
    pub fn variable(&self) -> (String, String) {
        (
            self.variable.to_owned(),
            self.root.to_string_lossy().into_owned(),
        )
    }

    /// The folder, and the user's login.
    pub fn writable(&self) -> Vec<PathBuf> {
        self.agent
            .entry()
            .logins
            .iter()
            .map(|name| self.users.join(name))
            .chain([self.path()])
            .collect()
    }

    /// The files that keep the hook switched on.
    pub fn settings_files(&self) -> Vec<PathBuf> {
        let entry = self.agent.entry();
        let names = entry.hook_files.iter().chain(&entry.switch_files);
        names.map(|name| self.path().join(name)).collect()
    }

    /// Puts the user's settings there afresh, with the hook wired in and switched on.
    pub fn fill(&self, machine: &Machine) -> anyhow::Result<()> {
        let fill = || {
            store::create_private_folder(&self.path())?;
            // A login is linked and not copied, since renewing a copy's token could sign the user out.
            let entry = self.agent.entry();
            for name in entry.instructions.iter().chain(&entry.logins) {
                let (original, link) = (self.users.join(name), self.path().join(name));
                if original.exists() && link.symlink_metadata().is_err() {
                    symlink(original, link)?;
                }
            }
            self.wire(machine)
        };
        fill().with_context(|| {
            format!(
                "cannot copy the settings in {} to {}",
                self.users.display(),
                self.path().display()
            )
        })
    }

    fn wire(&self, machine: &Machine) -> anyhow::Result<()> {
        let entry = self.agent.entry();
        let hook_name = entry
            .hook_files
            .first()
            .context("the agent has no file for hooks")?;
        let hook = self
            .agent
            .hook_settings(&programs::stable_guard(machine)?)?;
        let settings = Settings::parse(&self.users_version_of(hook_name)?)?;
        settings.remove(self.agent);
        settings.add(self.agent, &hook.unwrap_or_default())?;
        let mut settings = settings.value();
        (self.setup.switch_on)(&mut settings);
        let hook_file = self.path().join(hook_name);
        let hook_text = format!("{settings:#}\n");
        replace(&hook_file, &hook_text)?;

        if let Some(switch_file) = self.setup.switch_file
            && let Some(name) = entry.switch_files.first()
        {
            let text = switch_file(&self.users_version_of(name)?, &hook_file, &hook_text)?;
            replace(&self.path().join(name), &text)?;
        }
        Ok(())
    }

    fn users_version_of(&self, name: &str) -> io::Result<String> {
        Ok(store::if_present(fs::read_to_string(self.users.join(name)))?.unwrap_or_default())
    }

    fn path(&self) -> PathBuf {
        self.root
            .join(&self.agent.entry().subfolder)
            .components()
            .collect()
    }
}

/// The agent may have left a link of this name, which must be replaced and not written through.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.with_file_name(""))?;
    file.write_all(text.as_bytes())?;
    Ok(file.persist(path).map(drop)?)
}
