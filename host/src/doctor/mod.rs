//! Proves that guard is live, and says how to mend it where it is not.

pub(crate) mod bundles;
mod entries;
pub(crate) mod exceptions;
mod glance;
pub(crate) mod history;
mod probe;
mod program;
pub(crate) mod saves;
mod shims;
pub(crate) mod standing;
mod summary;
pub mod switches;
pub(crate) mod time;
mod transcripts;
mod version;

use std::path::Path;
use std::time::Duration;

use rayon::prelude::*;
use serde::Serialize;

pub(crate) use self::glance::glance;
use self::history::History;
use self::standing::{Standing, State};
use crate::agents::Agent;
use crate::model::{Finding, Verdict};
use crate::policy::Policy;
use crate::system::Machine;
use crate::{audit, packs, policy};

/// A call that takes this long, shell included, is many times slower than it should be.
const SLOW: Duration = Duration::from_millis(50);
/// How many things of one kind a check names.
const MOST_NAMED: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    Ok,
    Warning,
    Problem,
}

#[derive(Clone, Debug, Serialize)]
pub struct Check {
    /// An agent's name, `agents`, `shims`, `packs`, `config`, `state`, `log`, `undo`, `allowed` or `speed`.
    pub subject: &'static str,
    pub status: Status,
    pub detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cure: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Report {
    pub protected: bool,
    pub checks: Vec<Check>,
}

/// A report, with what it comes to for each agent.
#[derive(Serialize)]
pub(crate) struct Examination {
    #[serde(flatten)]
    pub report: Report,
    pub summary: String,
    pub agents: Vec<Standing>,
}

impl Examination {
    fn new(agents: Vec<Standing>, checks: Vec<Check>) -> Self {
        Self {
            summary: summary::summary(&agents, &checks),
            agents,
            report: Report {
                protected: checks.iter().all(|check| check.status != Status::Problem),
                checks,
            },
        }
    }

    /// How good the news in the summary is.
    pub fn status(&self) -> Status {
        let is_proved = |agent: &Standing| agent.state == State::Protected;
        let is_exception = |check: &Check| check.subject == exceptions::SUBJECT;
        if !self.report.protected {
            Status::Problem
        } else if self.agents.iter().all(is_proved) && !self.report.checks.iter().any(is_exception)
        {
            Status::Ok
        } else {
            Status::Warning
        }
    }
}

impl Check {
    fn ok(subject: &'static str, detail: impl Into<String>) -> Self {
        Self {
            subject,
            status: Status::Ok,
            detail: detail.into(),
            cure: None,
        }
    }

    fn problem(subject: &'static str, detail: impl Into<String>, cure: impl Into<String>) -> Self {
        Self {
            subject,
            status: Status::Problem,
            detail: detail.into(),
            cure: Some(cure.into()),
        }
    }

    fn warning(subject: &'static str, detail: impl Into<String>, cure: impl Into<String>) -> Self {
        Self {
            status: Status::Warning,
            ..Self::problem(subject, detail, cure)
        }
    }
}

/// Examines these agents, the shims and guard's own files, as they apply in the folder `project`.
pub fn examine(
    agents: &[&'static Agent],
    required: bool,
    project: &Path,
    machine: &Machine,
) -> Report {
    examine_fully(agents, required, project, machine).report
}

pub(crate) fn examine_fully(
    agents: &[&'static Agent],
    required: bool,
    project: &Path,
    machine: &Machine,
) -> Examination {
    let own = examine_own_files(project, machine);
    let history = History::read(machine);
    let versions: Vec<_> = agents
        .par_iter()
        .map(|agent| version::installed(agent, machine))
        .collect();

    let (mut checks, mut standings, mut times) = (Vec::new(), Vec::new(), Vec::new());
    for (agent, version) in agents.iter().zip(versions) {
        let mut standing = Standing::of(agent, version, &history, project, machine);
        if standing.state == State::NotWired {
            checks.push(not_wired(agent, &standing, required, machine));
        } else {
            checks.push(version::check(agent, standing.version.as_deref()));
            times.extend(try_lines(agent, &mut standing, project, machine));
            checks.append(&mut standing.checks);
        }
        standings.push(standing);
    }
    checks.extend(shims::examine(machine));
    checks.extend(no_front_end(&standings, &checks));
    checks.extend(own);
    let policy = Policy::load(machine, project, false);
    checks.extend(exceptions::examine(&policy, machine));
    checks.extend(history.iter().flat_map(standing::other_senders));
    checks.extend(times.into_iter().min().map(speed));
    Examination::new(standings, checks)
}

/// The problem that nothing at all sends calls to guard, unless one of `checks` explains it.
fn no_front_end(agents: &[Standing], checks: &[Check]) -> Option<Check> {
    if checks.iter().any(|check| check.status != Status::Warning)
        || agents.iter().any(|agent| agent.state != State::NotWired)
    {
        return None;
    }
    Some(Check::problem(
        "agents",
        "no agent runs guard's hook, and no shims are on the PATH",
        "Run `guard init`, or start your agent with `guard exec -- AGENT`.",
    ))
}

fn examine_own_files(project: &Path, machine: &Machine) -> Vec<Check> {
    let mut pack_faults = packs::examine(machine);
    pack_faults.extend(cache_fault(project, machine));
    let mut own = reported(
        "packs",
        "every signature verifies, and the compiled cache is sound",
        pack_faults,
    );
    own.extend(settings(project, machine));
    own.extend(reported(
        "log",
        "it can be written",
        audit::examine(machine),
    ));
    own.extend(saves::examine(project, machine));
    own
}

/// The config, and the consents and counts that guard keeps.
fn settings(project: &Path, machine: &Machine) -> Vec<Check> {
    let mut checks = reported(
        "config",
        "every file is valid",
        policy::examine(machine, project),
    );
    checks.extend(reported(
        "state",
        "approvals, allowances and budgets can be read",
        policy::examine_state(machine),
    ));
    checks.extend(bundles::examine(machine));
    checks
}

fn not_wired(agent: &Agent, standing: &Standing, required: bool, machine: &Machine) -> Check {
    let detail = match &standing.version {
        Some(version) => format!("{} {version} does not run guard's hook", agent.title),
        None => format!("{} does not run guard's hook", agent.title),
    };
    let cure = format!("Run `guard init {}`.", agent.name);
    if required || agent.is_in_use(machine) {
        Check::problem(agent.name, detail, cure)
    } else {
        Check::warning(agent.name, detail, cure)
    }
}

/// Runs the agent's hook lines, adds what came of it to its standing, and gives the time of a call.
fn try_lines(
    agent: &Agent,
    standing: &mut Standing,
    project: &Path,
    machine: &Machine,
) -> Option<Duration> {
    let mut time = None;
    for line in &standing.lines {
        match probe::run(agent, line, project, machine) {
            Ok(taken) => time = Some(taken),
            Err(error) => {
                let cure = format!(
                    "Mend any other problem listed here, then run `guard init {}`.",
                    agent.name
                );
                standing
                    .checks
                    .insert(0, Check::problem(agent.name, format!("{error:#}"), cure));
                standing.state = State::Broken;
            }
        }
    }
    if standing.state != State::Broken {
        let detail =
            "in a trial, its hook line blocked a forbidden call and let an ordinary one through";
        standing.checks.insert(0, Check::ok(agent.name, detail));
    }
    time
}

fn cache_fault(project: &Path, machine: &Machine) -> Option<Finding> {
    let (packs, _) = packs::inventory(machine);
    let cause = packs::Runner::for_project(machine, project)
        .ensure_cached(&packs)
        .err()?;
    let reason = format!(
        "the cache {} is of no use: {cause:#}. Each call that needs a pack compiles it anew, which is slow, \
         and many at once may be denied for missing their deadline",
        machine.folders.cache.display()
    );
    let cure =
        "Make that folder writable and free some disk space, or point XDG_CACHE_HOME at another.";
    Some(Finding::new("guard/cache", Verdict::Warn, reason, cure))
}

fn reported(subject: &'static str, when_sound: &str, faults: Vec<Finding>) -> Vec<Check> {
    if faults.is_empty() {
        return vec![Check::ok(subject, when_sound)];
    }
    let check = |fault: Finding| match fault.verdict {
        Verdict::Allow | Verdict::Warn => Check::warning(subject, fault.reason, fault.safer),
        Verdict::Ask | Verdict::Deny => Check::problem(subject, fault.reason, fault.safer),
    };
    faults.into_iter().map(check).collect()
}

fn first_few(items: impl ExactSizeIterator<Item = String>) -> String {
    let further = items.len().saturating_sub(MOST_NAMED);
    let named = items.take(MOST_NAMED).collect::<Vec<_>>().join(", ");
    if further == 0 {
        return named;
    }
    format!("{named} and {further} more")
}

fn speed(time: Duration) -> Check {
    let detail = format!(
        "a call takes {:.1} ms, its shell included",
        time.as_secs_f64() * 1000.0
    );
    if time < SLOW {
        return Check::ok("speed", detail);
    }
    Check::warning(
        "speed",
        detail,
        "Use a release build, and keep guard's cache writable and local.",
    )
}
