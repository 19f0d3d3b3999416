//! Works out the changes that wire guard into an agent, or take it out again.

pub mod change;

pub mod line;
pub(crate) mod managed;
pub(crate) mod overriding;
pub(crate) mod root;
pub mod settings;
mod toml_settings;

use std::path::Path;

use anyhow::ensure;

use self::change::{Change, Text};
use self::settings::Settings;
// These two paths were released here.
pub use super::codex::trust::{self as codex_trust, trust_record};
use super::profile::{Profile, Trust};
use super::{Agent, Wiring};
use crate::system::Machine;
use crate::system::search_path::is_executable;

/// How long an agent waits for the hook. guard's own deadline comes well before, since most agents then run the call.
pub(super) const TIMEOUT_SECONDS: u32 = 30;

/// Every script that guard writes says so with these words.
const SIGNATURE: &str = "Written by `guard init";

/// The changes that make the agent run guard at `program`; none if it does already.
/// With `trust`, they include the record of trust that some agents need before they run a hook.
pub fn connect(
    agent: &Agent,
    program: &Path,
    trust: bool,
    machine: &Machine,
) -> anyhow::Result<Vec<Change>> {
    let mut changes = Vec::new();
    let line = line::write(agent, program)?;
    for path in agent.files(machine) {
        let wire = |text: &str| with_guard(agent, program, &line, text);
        let mut change = Change::wiring(&path, machine, wire, |text| without_guard(agent, text))?;
        change.executable = change
            .after
            .as_ref()
            .is_some_and(|text| text.starts_with("#!"));
        let record = match trust_of(agent) {
            Some(needed) => (needed.on_connect)(&change, trust, machine)?,
            None => None,
        };
        changes.push(change);
        changes.extend(record);
    }
    changes.extend(overriding::connect(agent, program, machine)?);
    changes.retain(|change| {
        change.before != change.after || (change.executable && !is_executable(&change.path))
    });
    Ok(changes)
}

/// The changes that take guard out of the agent's files.
pub fn disconnect(agent: &Agent, machine: &Machine) -> anyhow::Result<Vec<Change>> {
    let mut changes = Vec::new();
    for path in agent.files(machine) {
        let change = Change::unwiring(&path, machine, |text| without_guard(agent, text))?;
        let is_shared =
            |text: &str| Settings::parse(text).is_ok_and(|settings| settings.shares_a_line(agent));
        ensure!(
            !change.after.as_deref().is_some_and(is_shared),
            "a hook in {} runs your own commands beside guard; take guard out of that line by hand",
            change.path.display()
        );
        let record = trust_of(agent).and_then(|needed| (needed.on_disconnect)(&change, machine));
        changes.push(change);
        changes.extend(record);
    }
    changes.extend(overriding::disconnect(agent, machine)?);
    changes.retain(|change| change.before != change.after);
    // A folder can go only after the files that were put into it later.
    changes.reverse();
    Ok(changes)
}

pub(crate) fn trust_of(agent: &Agent) -> Option<&'static Trust> {
    Profile::named(agent.name)?.trust.as_ref()
}

/// `line` runs guard at `program` before a call.
fn with_guard(agent: &Agent, program: &Path, line: &str, old: &str) -> anyhow::Result<String> {
    match agent.wiring {
        Wiring::Settings { entries, .. } => {
            let settings = Settings::parse(old)?;
            // `--undo` refuses a file with a shared line, so it could not take a further entry out again.
            let wanted = if settings.shares_a_line(agent) {
                entries(line)
            } else {
                agent.settings_with(line, program)?.unwrap_or_default()
            };
            settings.add(agent, &wanted)?;
            Ok(settings.text())
        }
        Wiring::Scripts { text, .. } => {
            ensure!(
                old.is_empty() || old.contains(SIGNATURE),
                "it is not guard's; move it away, or have it run: {line}"
            );
            Ok(text(line))
        }
    }
}

fn without_guard(agent: &Agent, text: &str) -> anyhow::Result<Text> {
    match agent.wiring {
        Wiring::Settings { .. } => Ok(Some(Settings::parse(text)?.without(agent, text))),
        Wiring::Scripts { .. } if !text.contains(SIGNATURE) => Ok(Some(text.to_owned())),
        Wiring::Scripts { text: script, .. } => {
            let is_untouched = line::in_script(agent, text)
                .is_some_and(|line| script(&line) == text || agent.is_earlier_script(text, &line));
            ensure!(
                is_untouched,
                "it has changed since guard wrote it; keep what is yours, and delete the file"
            );
            Ok(None)
        }
    }
}
