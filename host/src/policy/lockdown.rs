//! The settings of the `lockdown` pack: the switches, and what it needs to know of this machine.

use std::path::{Path, PathBuf};

use toml::{Table, Value};

use super::{Policy, Switch, mcp_servers};

use crate::model::{Analysis, Call, Invocation};
use crate::system::{Machine, paths, process};

impl Policy {
    pub fn is_on(&self, switch: Switch) -> bool {
        self.switches
            .get(&switch)
            .is_some_and(|setting| setting.value)
    }

    /// Empty for an ordinary call with every switch off. Only what this call needs is looked up.
    pub fn lockdown_settings(
        &self,
        invocation: &Invocation,
        analysis: &Analysis,
        machine: &Machine,
    ) -> Table {
        let switched_on = self.switches.iter().filter(|(_, setting)| setting.value);
        let mut settings: Table = switched_on
            .map(|(switch, _)| (switch.to_string(), Value::from(true)))
            .collect();
        if self.is_on(Switch::DisableExternalLlm) {
            settings.insert("calling_agent".into(), calling_agent(invocation).into());
        }
        if self.is_on(Switch::RestrictToolPaths) && calling_agent(invocation) == "claude" {
            let started_in = invocation.started_in.as_ref().unwrap_or(&self.project);
            settings.insert(
                "agent_scratch".into(),
                claude_scratch(started_in, machine).to_vec().into(),
            );
        }
        if let Call::Mcp { server, .. } = &invocation.call
            && self.is_on(Switch::DisableRemoteMcp)
            && mcp_servers::is_remote(server, machine, &self.project)
        {
            settings.insert("remote_mcp_servers".into(), vec![server.as_str()].into());
        }
        if self.is_on(Switch::DisableRemoteMcp) {
            let gaining = analysis
                .effects()
                .filter(|(_, effect)| mcp_servers::adds_remote(effect));
            let files: Vec<_> = gaining
                .map(|(_, effect)| effect.target.to_string())
                .collect();
            settings.insert("files_gaining_servers".into(), files.into());
        }
        settings
    }
}

/// Where Claude Code has its model write plans, and read this project's notes and long tool results.
fn claude_scratch(started_in: &Path, machine: &Machine) -> [String; 2] {
    let folder = machine
        .var("CLAUDE_CONFIG_DIR")
        .map_or_else(|| machine.home.join(".claude"), PathBuf::from);
    let project = started_in
        .to_string_lossy()
        .replace(|character: char| !character.is_ascii_alphanumeric(), "-");
    ["plans".to_owned(), format!("projects/{project}")]
        .map(|name| paths::real(&folder).join(name).display().to_string())
}

/// guard's own front ends are no agent. `guard check` judges as Claude Code's hook would.
fn calling_agent(invocation: &Invocation) -> &str {
    match invocation.agent.as_str() {
        "check" => "claude",
        "shim" => process::agent_above().unwrap_or("shim"),
        agent => agent,
    }
}
