//! The settings of the `lockdown` pack: the switches, and what it needs to know of this machine.

use std::path::{Path, PathBuf};

use toml::{Table, Value};

use super::agent_binary::{self, Standing};
use super::{Policy, Switch, mcp_servers};
use crate::catalogue::agents;
use crate::model::{Analysis, Call, Command, Fact, Invocation, Mark};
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

    /// Notes on each command that starts an agent which one it is, and whether its binary is out of place.
    pub fn note_agents(&self, analysis: &mut Analysis, machine: &Machine) {
        for command in &mut analysis.commands {
            let Some(agent) = agents::started_by(&command.program) else {
                continue;
            };
            let mut facts = vec![Fact::Agent];
            match self.standing_of(command, machine) {
                Some(Standing::Unsafe) => facts.push(Fact::UnsafeAgent),
                Some(Standing::Untrusted) => facts.push(Fact::UntrustedAgent),
                Some(Standing::Trusted) | None => {}
            }
            for fact in facts {
                if !command.has_fact(fact) {
                    command
                        .facts
                        .push((fact.into(), String::new(), agent.to_owned()));
                }
            }
        }
    }

    /// Nothing, where the command names no binary on this machine.
    fn standing_of(&self, command: &Command, machine: &Machine) -> Option<Standing> {
        // An editor is an agent too, but is installed anywhere.
        if command.marks.has(Mark::Remote) || agents::named(&command.program).is_none() {
            return None;
        }
        let spelled = command.spelled_path.as_ref().unwrap_or(&command.program);
        let cwd = command.cwd.as_ref().unwrap_or(&self.project);
        // `npx @openai/codex` names a package.
        if spelled.starts_with('@') && !cwd.join(spelled).exists() {
            return None;
        }
        let own_path = command.noted(Fact::Env, "PATH").last();
        let search_path = own_path.or(machine.var("PATH")).unwrap_or_default();
        let binary = agent_binary::locate(spelled, search_path, cwd)?;
        Some(agent_binary::standing(
            &machine.expand_tilde(binary),
            self,
            machine,
        ))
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
