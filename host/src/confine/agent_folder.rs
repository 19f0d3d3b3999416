//! A config folder of the agent's own, with guard's hook in it.
//!
//! An agent writes its state beside its settings. Were the user's folder writable, a hook planted
//! there would later run outside the sandbox.

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde_json::{Value, json};

use crate::agents::wiring::settings::Settings;
use crate::agents::wiring::{self, codex_trust};
use crate::agents::{Agent, CLAUDE, CODEX, GEMINI, programs};
use crate::system::{Machine, store};

struct Layout {
    agent: &'static Agent,
    /// Names the folder, or the one that holds `subfolder`.
    variable: &'static str,
    subfolder: &'static str,
    /// The user's instructions and extensions, which the agent only reads.
    shared: &'static [&'static str],
    /// Linked and not copied, since renewing a copy's token could sign the user out.
    logins: &'static [&'static str],
}

static LAYOUTS: [Layout; 3] = [
    Layout {
        agent: &CLAUDE,
        variable: "CLAUDE_CONFIG_DIR",
        subfolder: "",
        shared: &["CLAUDE.md", "agents", "commands", "rules", "skills"],
        logins: &[".credentials.json"],
    },
    Layout {
        agent: &CODEX,
        variable: "CODEX_HOME",
        subfolder: "",
        shared: &["AGENTS.md", "rules"],
        logins: &["auth.json"],
    },
    Layout {
        agent: &GEMINI,
        variable: "GEMINI_CLI_HOME",
        subfolder: ".gemini",
        shared: &["GEMINI.md", "commands", "policies", "skills"],
        logins: &["oauth_creds.json", "google_accounts.json"],
    },
];

pub struct AgentFolder {
    layout: &'static Layout,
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
        let layout = LAYOUTS.iter().find(|layout| layout.agent.name == agent)?;
        Some(Self {
            layout,
            root: workspace(id, machine).join(agent),
            users: (layout.agent.folder)(machine),
        })
    }

    /// The variable that moves the agent here.
    pub fn variable(&self) -> (String, String) {
        (
            self.layout.variable.to_owned(),
            self.root.to_string_lossy().into_owned(),
        )
    }

    /// The folder, and the user's login.
    pub fn writable(&self) -> Vec<PathBuf> {
        self.layout
            .logins
            .iter()
            .map(|name| self.users.join(name))
            .chain([self.path()])
            .collect()
    }

    /// The files that keep the hook switched on.
    pub fn settings_files(&self) -> Vec<PathBuf> {
        let names: &[&str] = if self.is(&CODEX) {
            &["hooks.json", "config.toml"]
        } else {
            &["settings.json"]
        };
        names.iter().map(|name| self.path().join(name)).collect()
    }

    /// Puts the user's settings there afresh, with the hook wired in and switched on.
    pub fn fill(&self, machine: &Machine) -> anyhow::Result<()> {
        let fill = || {
            store::create_private_folder(&self.path())?;
            for name in self.layout.shared.iter().chain(self.layout.logins) {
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
        let (agent, files) = (self.layout.agent, self.settings_files());
        let settings = Settings::parse(&self.users_version_of(&files[0])?)?;
        settings.remove(agent);
        settings.add(
            agent,
            &agent
                .hook_settings(&programs::stable_guard(machine)?)?
                .unwrap_or_default(),
        )?;
        let text = Some(format!("{:#}\n", self.switched_on(settings.value())));
        replace(&files[0], text.as_deref().unwrap_or_default())?;

        if let Some(trust) = wiring::trust_record(agent, &files[0], &text) {
            let mut config = codex_trust::parse(&self.users_version_of(&files[1])?)?;
            trust.add_to(&mut config)?;
            // A login shell would drop the shims from the PATH.
            config["allow_login_shell"] = toml_edit::value(false);
            replace(&files[1], &config.to_string())?;
        }
        Ok(())
    }

    fn switched_on(&self, mut settings: Value) -> Value {
        if self.is(&CLAUDE) {
            settings["disableAllHooks"] = json!(false);
        } else if self.is(&GEMINI) {
            settings["hooksConfig"] = json!({"enabled": true});
        }
        settings
    }

    fn users_version_of(&self, file: &Path) -> io::Result<String> {
        let original = self.users.join(file.file_name().unwrap_or_default());
        Ok(store::if_present(fs::read_to_string(original))?.unwrap_or_default())
    }

    fn path(&self) -> PathBuf {
        self.root.join(self.layout.subfolder).components().collect()
    }

    fn is(&self, agent: &Agent) -> bool {
        self.layout.agent.name == agent.name
    }
}

/// The agent may have left a link of this name, which must be replaced and not written through.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.with_file_name(""))?;
    file.write_all(text.as_bytes())?;
    Ok(file.persist(path).map(drop)?)
}
