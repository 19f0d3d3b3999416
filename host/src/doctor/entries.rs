//! Whether an agent's files hold guard's hook, whole and for every tool.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{bail, ensure};
use serde_json::Value;

use super::Check;
use crate::agents::profile::Profile;
use crate::agents::wiring::line::{self, Form};
use crate::agents::wiring::settings::{Settings, fields};
use crate::agents::wiring::{self, change};
use crate::agents::{Agent, Wiring, programs};
use crate::system::Machine;

const EVERY_TOOL: [&str; 3] = ["", "*", ".*"];

/// The hook lines that the agent would run, and what is wrong with their entries.
pub fn examine(agent: &Agent, machine: &Machine) -> (BTreeSet<String>, Vec<Check>) {
    let (mut lines, mut checks) = (BTreeSet::new(), Vec::new());
    let rerun = format!("run `guard init {}`.", agent.name);
    for path in agent.files(machine) {
        let is_standard = change::read(&path).and_then(|text| match (text, &agent.wiring) {
            (None, _) => Ok(true),
            (Some(text), Wiring::Settings { entries, .. }) => {
                in_settings(agent, &text, *entries, &mut lines)
            }
            (Some(text), Wiring::Scripts { text: script, .. }) => {
                in_script(agent, &path, &text, *script, &mut lines)
            }
        });
        if matches!(is_standard, Ok(true)) && !lines.is_empty() {
            checks.extend(missing_notice(agent, &path, machine));
        }
        let path = path.display();
        match is_standard {
            Ok(true) => {}
            Ok(false) => checks.push(Check::warning(
                agent.name,
                format!(
                    "guard's entry in {path} was written by hand or by an older guard, \
                     and may let a call run if guard is missing or damaged"
                ),
                format!("To update it, {rerun}"),
            )),
            Err(error) => {
                checks.push(Check::problem(
                    agent.name,
                    format!("{path}: {error:#}"),
                    format!("Mend that, or {rerun}"),
                ));
            }
        }
    }
    (lines, checks)
}

/// A note if the agent could run guard after a call and does not. Calls are judged and saved all the same.
fn missing_notice(agent: &Agent, path: &Path, machine: &Machine) -> Option<Check> {
    let text = change::read(path).ok()??;
    let is_wired = match agent.wiring {
        Wiring::Settings { .. } => {
            let settings = Settings::parse(&text).ok()?;
            fields(&agent.after_hooks(""))
                .all(|(event, _)| !settings.entries(agent, event).is_empty())
        }
        Wiring::Scripts { .. } => return earlier_script(agent, path, &text),
    };
    let flag = if !is_wired {
        ""
    } else if wiring::trust_of(agent)
        .is_some_and(|trust| !(trust.covers_after_tool)(path, &text, machine))
    {
        " --trust"
    } else {
        return None;
    };
    Some(Check::warning(
        agent.name,
        "it does not run guard after a call, so nobody is told when a script deletes unsaved work",
        format!("To add that notice, run `guard init {}{flag}`.", agent.name),
    ))
}

fn earlier_script(agent: &Agent, path: &Path, text: &str) -> Option<Check> {
    let script = agent.earlier_script(text, &line::in_script(agent, text)?)?;
    Some(Check::warning(
        agent.name,
        format!(
            "{} is from an older guard: {}",
            path.display(),
            script.fault
        ),
        format!("To update it, run `guard init {}`.", agent.name),
    ))
}

/// Collects the lines, and says whether the entries are just as `guard init` writes them.
pub(super) fn in_settings(
    agent: &Agent,
    text: &str,
    entries: fn(&str) -> Value,
    lines: &mut BTreeSet<String>,
) -> anyhow::Result<bool> {
    let settings = Settings::parse(text)?;
    let earlier_matchers = Profile::named(agent.name)
        .map(|profile| profile.earlier_matchers)
        .unwrap_or_default();
    let (mut standard, mut missing) = (true, None);
    for (event, wanted) in fields(&entries("")["hooks"]) {
        let mut covered = false;
        for entry in settings.entries(agent, event) {
            let [group, hook] =
                [entry.group, entry.hook].map(|node| node.to_serde_value().unwrap_or_default());
            let matcher = group["matcher"].as_str().unwrap_or_default();
            covered |= hook["async"] != true
                && (EVERY_TOOL.contains(&matcher)
                    || earlier_matchers.contains(&matcher)
                    || wanted[0]["matcher"] == matcher);
            standard &=
                entry.form == Form::Standard && group == entries(&entry.line)["hooks"][event][0];
            lines.insert(entry.line);
        }
        if !covered && missing.is_none() {
            missing = Some(event.clone());
        }
    }
    if let Some(event) = missing
        && !lines.is_empty()
    {
        bail!("guard's hook does not hold up every tool on {event}");
    }
    Ok(standard)
}

fn in_script(
    agent: &Agent,
    path: &Path,
    text: &str,
    script: fn(&str) -> String,
    lines: &mut BTreeSet<String>,
) -> anyhow::Result<bool> {
    let Some(line) = line::in_script(agent, text) else {
        return Ok(true);
    };
    let standard = text == script(&line) || agent.is_earlier_script(text, &line);
    if text.starts_with("#!") {
        ensure!(programs::is_executable(path), "it is not executable");
        lines.insert(shlex::try_quote(&path.to_string_lossy())?.into_owned());
    } else {
        ensure!(
            standard,
            "it is not the plugin that this guard writes, and a broken plugin is skipped in silence"
        );
        lines.insert(line);
    }
    Ok(standard)
}
