//! How an agent stands, going by its files and the log. This starts no program, so any command can afford it.

use std::collections::BTreeSet;
use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use super::history::{Calls, History};
use super::time::ago;
use super::{Check, Status, entries, first_few, switches, transcripts, version};
use crate::agents::Agent;
use crate::system::Machine;

/// A transcript may record a call somewhat later than the log does.
const LAG: SignedDuration = SignedDuration::from_mins(5);
/// So many calls that guard never saw are no accident. Fewer can be: an agent drops a malformed call before any hook.
const TELLING_CALLS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// Its calls reach guard.
    Protected,
    /// It is wired and no fault was found, but no real call shows that it runs the hook.
    Unproved,
    /// It is wired, and a problem keeps the hook from working.
    Broken,
    NotWired,
}

#[derive(Serialize)]
pub struct Standing {
    pub name: &'static str,
    pub title: &'static str,
    pub state: State,
    pub version: Option<String>,
    /// Whether guard was tested with that version's line.
    pub tested: bool,
    pub last_call: Option<Timestamp>,
    pub unknown_tools: BTreeSet<String>,
    /// The hook lines that it would run.
    #[serde(skip)]
    pub lines: BTreeSet<String>,
    /// The grounds for `state`, unless it is not wired.
    #[serde(skip)]
    pub checks: Vec<Check>,
}

impl Standing {
    /// `version` is the agent's, if the caller has taken the time to ask it.
    pub fn of(
        agent: &Agent,
        version: Option<String>,
        history: &anyhow::Result<History>,
        project: &Path,
        machine: &Machine,
    ) -> Self {
        let (mut lines, checks) = entries::examine(agent, machine);
        lines.extend(switches::managed_lines(agent, machine));
        let known = history.as_ref().ok();
        let calls = known.and_then(|history| history.by_agent.get(agent.name));
        let mut standing = Self {
            name: agent.name,
            title: agent.title,
            state: State::NotWired,
            tested: version
                .as_deref()
                .is_some_and(|version| version::is_tested(agent, version)),
            version,
            last_call: calls.map(|calls| calls.last),
            unknown_tools: calls
                .map(|calls| calls.unknown_tools.clone())
                .unwrap_or_default(),
            lines,
            checks,
        };
        if standing.lines.is_empty() && standing.checks.is_empty() {
            return standing;
        }

        let version = standing.version.as_deref();
        let checks = &mut standing.checks;
        checks.extend(switches::examine_version(agent, version, project, machine));
        checks.extend(switches::unreadable(agent, machine));
        let is_sound = checks.iter().all(|check| check.status != Status::Problem);
        let use_check = match history {
            Ok(history) => real_use(agent, history, machine),
            Err(error) => Check::warning(
                agent.name,
                format!("whether its calls reach guard is unknown, since {error:#}"),
                "Make the log an ordinary file that you can read and write.",
            ),
        };
        standing.state = match use_check.status {
            Status::Ok if is_sound => State::Protected,
            Status::Warning if is_sound => State::Unproved,
            _ => State::Broken,
        };
        // Beside a known problem, the mere lack of proof is no news.
        if is_sound || use_check.status != Status::Warning {
            checks.push(use_check);
        }
        checks.extend(calls.and_then(|calls| unknown_tools(agent.name, "it", calls)));
        standing
    }
}

/// Whether the agent really calls the hook. Only an `ok` says that it does.
fn real_use(agent: &Agent, history: &History, machine: &Machine) -> Check {
    let calls = history.by_agent.get(agent.name);
    let seen = match (calls, history.horizon) {
        (Some(calls), _) => format!("its last call reached guard {}", ago(calls.last)),
        (None, Some(horizon)) => {
            format!("no call from it has reached guard since {}", ago(horizon))
        }
        (None, None) => "it is wired, but has never called guard".to_owned(),
    };
    let try_it = format!(
        "Start {} anew, have it run any command, then run `guard doctor` again.",
        agent.title
    );

    // What it did before its hook was last written says nothing about that hook.
    let files = agent
        .files(machine)
        .into_iter()
        .chain(agent.managed_files(machine));
    let since = files
        .filter_map(|file| transcripts::modified(&file))
        .chain(calls.and_then(|calls| calls.last.checked_add(LAG).ok()))
        .chain(history.horizon)
        .max();
    if let Some(growth) = since.and_then(|since| transcripts::growth(agent, since, machine)) {
        let (surely, perhaps) = match calls {
            Some(_) => (
                "its hook has gone quiet: ",
                "its hook may have gone quiet: ",
            ),
            None => ("", ""),
        };
        match growth.new_calls {
            Some(0) => {}
            Some(count) if count >= TELLING_CALLS => {
                let detail =
                    format!("{surely}{seen}, yet its transcripts show {count} newer tool calls");
                let cure = format!(
                    "{try_it} If that fails, look for a flag or alias that switches its hooks off."
                );
                return Check::problem(agent.name, detail, cure);
            }
            _ => {
                let detail = format!(
                    "{perhaps}{seen}, yet its transcripts grew {}",
                    ago(growth.time)
                );
                return Check::warning(agent.name, detail, try_it);
            }
        }
    }
    match calls.map(|calls| &calls.fault) {
        None => Check::warning(agent.name, seen, try_it),
        Some(None) => Check::ok(agent.name, seen),
        Some(Some(fault)) => Check::warning(
            agent.name,
            format!("{seen}, and was denied as unreadable: {fault}"),
            "If that happens to every call, the agent has changed: upgrade guard.",
        ),
    }
}

/// The unknown tools of senders that have no hook of their own, such as an editor that loads another agent's.
pub(super) fn other_senders(history: &History) -> Vec<Check> {
    let mut checks = Vec::new();
    for (sender, calls) in &history.by_agent {
        if Agent::named(sender).is_none() {
            checks.extend(unknown_tools("log", sender, calls));
        }
    }
    checks
}

fn unknown_tools(subject: &'static str, sender: &str, calls: &Calls) -> Option<Check> {
    if calls.unknown_tools.is_empty() {
        return None;
    }
    let names = first_few(calls.unknown_tools.iter().cloned());
    Some(Check::warning(
        subject,
        format!(
            "{sender} used unknown tools, which guard judged by the shape of their input alone: {names}"
        ),
        "A newer guard may know them. `guard log` shows the calls.",
    ))
}
