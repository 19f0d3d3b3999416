//! Works out the changes that wire guard into an agent, or take it out again.

pub mod change;
pub mod codex_trust;
pub mod line;
pub mod settings;

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use self::change::{Change, Text};
use self::settings::Settings;
use super::{Agent, CODEX, Wiring, programs};
use crate::system::Machine;
use crate::system::text::with_line_ends_of;

/// Every script that guard writes says so with these words.
const SIGNATURE: &str = "Written by `guard init";

/// The changes that make the agent run guard at `program`; none if it does already.
/// With `trust`, they include Codex's record of trust in the hook.
pub fn connect(
    agent: &Agent,
    program: &Path,
    trust: bool,
    machine: &Machine,
) -> anyhow::Result<Vec<Change>> {
    let line = line::write(agent, program)?;
    let mut changes = Vec::new();
    for path in agent.files(machine) {
        let unwire = |text: &str| without_guard(agent, text);
        let mut change = plan(
            path,
            machine,
            Some(&|text| with_guard(agent, &line, text)),
            &unwire,
        )?;
        change.executable = change
            .after
            .as_ref()
            .is_some_and(|text| text.starts_with("#!"));
        let record = trust_record(agent, &change.path, &change.after);
        // Codex would silently skip an updated line, so trust in the old one carries over.
        let trust = trust || is_trusted(agent, &change, machine);
        changes.push(change);
        if trust && let Some(record) = record {
            changes.push(plan_trust(&record, true, machine)?);
        }
    }
    changes.retain(|change| {
        change.before != change.after || change.executable && !programs::is_executable(&change.path)
    });
    Ok(changes)
}

/// The changes that take guard out of the agent's files.
pub fn disconnect(agent: &Agent, machine: &Machine) -> anyhow::Result<Vec<Change>> {
    let mut changes = Vec::new();
    for path in agent.files(machine) {
        let change = plan(path, machine, None, &|text| without_guard(agent, text))?;
        let is_shared =
            |text: &str| Settings::parse(text).is_ok_and(|settings| settings.shares_a_line(agent));
        ensure!(
            !change.after.as_deref().is_some_and(is_shared),
            "a hook in {} runs your own commands beside guard; take guard out of that line by hand",
            change.path.display()
        );
        let record = trust_record(agent, &change.path, &change.before);
        changes.push(change);
        // A record that is left behind does no harm, so a broken config must not stand in the way.
        changes.extend(record.and_then(|record| plan_trust(&record, false, machine).ok()));
    }
    changes.retain(|change| change.before != change.after);
    // A folder can go only after the files that were put into it later.
    changes.reverse();
    Ok(changes)
}

type Wire<'a> = &'a dyn Fn(&str) -> anyhow::Result<String>;
type Unwire<'a> = &'a dyn Fn(&str) -> anyhow::Result<Text>;

/// Plans to `wire` a file, or without that to restore it.
fn plan(
    path: PathBuf,
    machine: &Machine,
    wire: Option<Wire>,
    unwire: Unwire,
) -> anyhow::Result<Change> {
    let planned = || -> anyhow::Result<Change> {
        let before = change::read(&path)?;
        let original = match (change::original(&path, &before, machine), &before) {
            (Some(original), _) => original,
            (None, Some(text)) => unwire(text)?,
            (None, None) => None,
        };
        let (after, original) = match wire {
            Some(wire) => (
                Some(wire(before.as_deref().unwrap_or_default())?),
                Some(original),
            ),
            None => (original, None),
        };
        Ok(Change {
            path: path.clone(),
            before,
            after,
            original,
            executable: false,
        })
    };
    planned().with_context(|| format!("left {} as it is", path.display()))
}

fn with_guard(agent: &Agent, line: &str, old: &str) -> anyhow::Result<String> {
    match agent.wiring {
        Wiring::Settings { entries, .. } => {
            let settings = Settings::parse(old)?;
            settings.add(agent, &entries(line))?;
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
        Wiring::Settings { .. } => {
            let settings = Settings::parse(text)?;
            let untouched = settings.text();
            settings.remove(agent);
            Ok(Some(if settings.text() == untouched {
                text.to_owned()
            } else {
                settings.text()
            }))
        }
        Wiring::Scripts { .. } if !text.contains(SIGNATURE) => Ok(Some(text.to_owned())),
        Wiring::Scripts { text: script, .. } => {
            let is_untouched =
                line::in_script(agent, text).is_some_and(|line| script(&line) == text);
            ensure!(
                is_untouched,
                "it has changed since guard wrote it; keep what is yours, and delete the file"
            );
            Ok(None)
        }
    }
}

/// The record that Codex needs for guard's entry in this text. Other agents need none.
pub fn trust_record(agent: &Agent, path: &Path, text: &Text) -> Option<codex_trust::Record> {
    let text = text.as_deref().filter(|_| agent.name == CODEX.name)?;
    codex_trust::Record::needed(path, &Settings::parse(text).ok()?)
}

/// Whether Codex trusts guard's entry as it stood before the change.
fn is_trusted(agent: &Agent, change: &Change, machine: &Machine) -> bool {
    let Some(record) = trust_record(agent, &change.path, &change.before) else {
        return false;
    };
    let Ok(Some(config)) = change::read(&codex_trust::config_file(machine)) else {
        return false;
    };
    codex_trust::parse(&config).is_ok_and(|config| record.is_in(&config))
}

fn plan_trust(
    record: &codex_trust::Record,
    trusted: bool,
    machine: &Machine,
) -> anyhow::Result<Change> {
    let add = |text: &str| {
        let mut config = codex_trust::parse(text)?;
        if record.is_in(&config) {
            return Ok(text.to_owned());
        }
        record.add_to(&mut config)?;
        Ok(with_line_ends_of(text, config.to_string()))
    };
    let remove = |text: &str| {
        let mut config = codex_trust::parse(text)?;
        Ok(Some(record.remove_from(&mut config).map_or_else(
            || text.to_owned(),
            |_| with_line_ends_of(text, config.to_string()),
        )))
    };
    plan(
        codex_trust::config_file(machine),
        machine,
        trusted.then_some(&add),
        &remove,
    )
}
