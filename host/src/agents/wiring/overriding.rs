//! Hook files that override an agent's settings, such as Droid's `hooks.json`.
//!
//! Such a file has the events at its top level, and each list there takes the place of the list in the settings.
//! So guard joins the lists that the file has. It starts none, since that would hide the user's own hooks.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::change::{Change, Text};
use super::line;
use super::settings::{Settings, fields};
use crate::agents::Agent;
use crate::system::Machine;

/// Those that exist.
pub fn files(agent: &Agent, machine: &Machine) -> Vec<PathBuf> {
    let mut files = agent
        .entry()
        .overriding_paths(&machine.home, |name| machine.var(name));
    files.retain(|file| file.exists());
    files
}

/// Whether a file with this content keeps guard from judging every call.
pub fn hides_hook(agent: &Agent, content: &Value) -> bool {
    let Some(groups) = content["PreToolUse"].as_array() else {
        return false;
    };
    let judges = |hook: &Value| {
        let command = hook["command"].as_str().unwrap_or_default();
        line::recognise(agent, command).is_some() && !line::is_after(command)
    };
    !groups.iter().any(|group| {
        matches!(group["matcher"].as_str(), None | Some("" | "*" | ".*"))
            && group["hooks"]
                .as_array()
                .is_some_and(|hooks| hooks.iter().any(judges))
    })
}

pub fn connect(agent: &Agent, program: &Path, machine: &Machine) -> anyhow::Result<Vec<Change>> {
    let mut changes = Vec::new();
    for path in files(agent, machine) {
        let wire = |text: &str| with_guard(agent, program, text);
        changes.push(Change::wiring(&path, machine, wire, |text| {
            without_guard(agent, text)
        })?);
    }
    Ok(changes)
}

pub fn disconnect(agent: &Agent, machine: &Machine) -> anyhow::Result<Vec<Change>> {
    let mut changes = Vec::new();
    for path in files(agent, machine) {
        changes.push(Change::unwiring(&path, machine, |text| {
            without_guard(agent, text)
        })?);
    }
    Ok(changes)
}

fn with_guard(agent: &Agent, program: &Path, text: &str) -> anyhow::Result<String> {
    let settings = Settings::parse_events(text)?;
    let present = settings.value();
    let all = agent.hook_settings(program)?.unwrap_or_default();
    let mut wanted = Map::new();
    for (event, groups) in fields(&all["hooks"]) {
        if present[event].is_array() {
            wanted.insert(event.clone(), groups.clone());
        }
    }
    if wanted.is_empty() {
        return Ok(text.to_owned());
    }
    settings.add(agent, &json!({"hooks": wanted}))?;
    Ok(settings.text())
}

fn without_guard(agent: &Agent, text: &str) -> anyhow::Result<Text> {
    Ok(Some(Settings::parse_events(text)?.without(agent, text)))
}
