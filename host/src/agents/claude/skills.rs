//! The shell text that a skill or slash command runs as it loads. No hook sees it as a call of its own.

use std::path::Path;

use anyhow::{Context, ensure};
use regex::{Captures, Regex};
use serde_json::Value;

use super::skill_files::{self, Skill};
use crate::agents::payload::{Fields, in_separate_shells};
use crate::model::{Call, Invocation};
use crate::system::Machine;

const MAX_FILLED_BYTES: usize = 16 << 20;

const PLACEHOLDER: &str = r"\$(?:ARGUMENTS\[([0-9]+)\]|\{(CLAUDE_[A-Z_]+)\}|([A-Za-z0-9_]+))";
const FENCED: &str = r"(?s)```!(.*?)```";
const INLINE: &str = r"(?:^|\s)!`([^`]+)`";

/// Turns a call of the `Skill` tool into the shell text that it will run, if there is any.
pub fn reveal(invocation: &mut Invocation, machine: &Machine) -> anyhow::Result<()> {
    let Call::Other(input) = &invocation.call else {
        return Ok(());
    };
    let (name, arguments) = match invocation.tool.as_str() {
        "Skill" | "SlashCommand" => name_and_arguments(input)?,
        _ => return Ok(()),
    };
    let project = invocation.started_in.as_ref().unwrap_or(&invocation.cwd);
    let mut commands = Vec::new();
    for skill in skill_files::named(name, &[&invocation.cwd, project], machine)? {
        if skill.body.contains('!') || arguments.contains('!') {
            commands.extend(commands_of(&skill, arguments, project)?);
        }
    }
    if !commands.is_empty() {
        invocation.call = Call::Shell(in_separate_shells(&commands)?);
    }
    Ok(())
}

/// Older releases send both as one `command`.
fn name_and_arguments(input: &Value) -> anyhow::Result<(&str, &str)> {
    let line = match input.optional_text("command")? {
        Some(line) if input["skill"].is_null() => line,
        _ => input.text("skill")?,
    };
    let line = line.trim().trim_start_matches('/');
    match input.optional_text("args")? {
        Some(arguments) => Ok((line, arguments)),
        None => Ok(line.split_once(' ').unwrap_or((line, ""))),
    }
}

fn commands_of(skill: &Skill, arguments: &str, project: &Path) -> anyhow::Result<Vec<String>> {
    let text = filled(skill, arguments, project)?;
    let mut commands = Vec::new();
    for pattern in [FENCED, INLINE] {
        for found in Regex::new(pattern)?.captures_iter(&text) {
            let command = found[1].trim();
            if command.lines().all(is_blank) {
                continue;
            }
            commands.push(if skill.header["shell"] == "powershell" {
                format!("pwsh -Command {}", shlex::try_quote(command)?)
            } else {
                command.to_owned()
            });
        }
    }
    Ok(commands)
}

fn is_blank(line: &str) -> bool {
    line.trim().is_empty() || line.trim_start().starts_with('#')
}

/// The body with its placeholders filled in. They are plain text to Claude Code, which quotes nothing.
fn filled(skill: &Skill, arguments: &str, project: &Path) -> anyhow::Result<String> {
    let placeholders = skill.body.matches('$').count();
    ensure!(
        placeholders.saturating_mul(arguments.len()) <= MAX_FILLED_BYTES,
        "the skill and its arguments are over the limit of {MAX_FILLED_BYTES} bytes"
    );
    let words = shlex::split(arguments)
        .unwrap_or_else(|| arguments.split_whitespace().map(str::to_owned).collect());
    let names: Vec<_> = match &skill.header["arguments"] {
        Value::Array(names) => names.iter().filter_map(Value::as_str).collect(),
        names => names
            .as_str()
            .unwrap_or_default()
            .split_whitespace()
            .collect(),
    };
    let folder = skill.file.parent().context("a skill has no folder")?;
    let spelled = |path: &Path| path.to_string_lossy().into_owned();
    let value = |name: &str| match name {
        "ARGUMENTS" => Some(arguments.to_owned()),
        "CLAUDE_SKILL_DIR" => Some(spelled(folder)),
        "CLAUDE_PLUGIN_ROOT" => Some(spelled(&skill.root)),
        "CLAUDE_PROJECT_DIR" => Some(spelled(project)),
        _ => match names.iter().position(|listed| *listed == name) {
            Some(index) => Some(words.get(index).cloned().unwrap_or_default()),
            None => words.get(name.parse::<usize>().ok()?).cloned(),
        },
    };
    let fill = |found: &Captures| {
        let name = found.iter().skip(1).flatten().next();
        name.and_then(|name| value(name.as_str()))
            .unwrap_or_else(|| found[0].to_owned())
    };
    let text = Regex::new(PLACEHOLDER)?.replace_all(&skill.body, fill);
    // Arguments that have no place are added at the end, where they may hold commands too.
    if text == skill.body {
        return Ok(format!("{text}\n\nARGUMENTS: {arguments}"));
    }
    Ok(text.into_owned())
}
