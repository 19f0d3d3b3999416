//! What `guard status` knows. This is also its JSON.

use std::collections::BTreeMap;
use std::path::Path;

use jiff::Timestamp;
use serde::Serialize;

use crate::agents::message::clean;
use crate::audit::{Counts, Log};
use crate::bundle;
use crate::doctor::standing::{Standing, State};
use crate::doctor::{self, Check, Status, exceptions, switches};
use crate::model::Verdict;
use crate::policy::{FullPolicy, allowances, approvals};
use crate::runner::{self, TroubledJob};
use crate::system::{Machine, paths};
use crate::undo;

/// A part that cannot be read is `None`, and one of `checks` says why.
#[derive(Serialize)]
pub struct Overview {
    pub summary: String,
    #[serde(skip)]
    pub status: Status,
    pub project: String,
    pub agents: Vec<AgentState>,
    pub bundles: Vec<bundle::Standing>,
    pub allowances: Option<Vec<Allowance>>,
    /// The packs and rules that config keeps from asking.
    pub lowered: BTreeMap<String, Verdict>,
    /// Those of them that log what they would have done.
    pub shadow: Vec<String>,
    pub waiting: Option<Vec<WaitingCall>>,
    pub today: Option<Today>,
    pub undo: Undo,
    pub jobs: Vec<TroubledJob>,
    /// The problems and warnings, gravest first.
    pub checks: Vec<Check>,
}

#[derive(Serialize)]
pub struct AgentState {
    pub name: &'static str,
    pub state: State,
    pub last_call: Option<Timestamp>,
    /// The command that mends it, or says how to.
    pub next: Option<String>,
}

#[derive(Serialize)]
pub struct Allowance {
    pub rule: String,
    pub scope: String,
    pub expires: Timestamp,
    pub uses: u64,
}

#[derive(Serialize)]
pub struct WaitingCall {
    pub code: String,
    pub agent: String,
    pub since: Timestamp,
    pub call: String,
    pub reasons: Vec<String>,
}

#[derive(Serialize)]
pub struct Today {
    pub calls: u64,
    /// With the calls that waited for an approval.
    pub asked: u64,
    pub denied: u64,
    pub by_allowance: u64,
}

#[derive(Serialize)]
pub struct Undo {
    pub enabled: bool,
    /// The calls in this project that can be undone, newest first.
    pub calls: Option<Vec<SavedCall>>,
}

#[derive(Serialize)]
pub struct SavedCall {
    pub id: String,
    pub time: Timestamp,
    pub call: String,
}

impl Overview {
    pub fn read(machine: &Machine) -> Self {
        let now = Timestamp::now();
        let cwd = paths::real(&std::env::current_dir().unwrap_or_else(|_| machine.home.clone()));
        let project = undo::project_of(&cwd, machine);
        let policy = FullPolicy::load(machine, &project, false);
        let found = doctor::glance(&policy, machine);
        let status = found.status();

        let mut checks = found.report.checks;
        checks.retain(|check| check.status != Status::Ok);
        checks.sort_by_key(|check| check.status != Status::Problem);
        for check in &mut checks {
            check.detail = clean(&check.detail);
            check.cure = check.cure.as_deref().map(clean);
        }
        let lowered = exceptions::lowered(&policy);
        let mut shadow: Vec<_> = lowered.keys().cloned().collect();
        shadow.retain(|selector| policy.is_in_shadow(selector));
        Self {
            summary: found.summary,
            status,
            project: project.to_string_lossy().into_owned(),
            agents: found.agents.iter().map(agent_state).collect(),
            bundles: bundle::Standing::of_all(machine),
            allowances: allowances_in_force(machine, now),
            lowered,
            shadow,
            waiting: waiting_calls(machine, now),
            today: today(machine, now),
            undo: Undo {
                enabled: policy.undo().enabled,
                calls: saved_calls(&cwd, machine),
            },
            jobs: runner::needing_a_look(machine),
            checks,
        }
    }
}

fn agent_state(standing: &Standing) -> AgentState {
    let name = standing.name;
    let next = match standing.state {
        State::Protected => None,
        State::NotWired => Some(format!("guard init {name}")),
        State::Broken if standing.checks.iter().any(switches::is_lack_of_trust) => {
            Some(format!("guard init {name} --trust"))
        }
        State::Broken | State::Unproved => Some(format!("guard doctor {name}")),
    };
    AgentState {
        name,
        state: standing.state,
        last_call: standing.last_call,
        next,
    }
}

fn allowances_in_force(machine: &Machine, now: Timestamp) -> Option<Vec<Allowance>> {
    let uses = allowances::Uses::read(machine);
    let mut all = Vec::new();
    for allowance in allowances::all_in_force(machine, now).ok()? {
        all.push(Allowance {
            scope: allowance.scope.describe(&machine.home),
            expires: allowance.expires,
            uses: uses.of(&allowance),
            rule: allowance.rule,
        });
    }
    Some(all)
}

/// Newest first.
fn waiting_calls(machine: &Machine, now: Timestamp) -> Option<Vec<WaitingCall>> {
    let mut calls = Vec::new();
    for request in approvals::waiting(machine, now).ok()?.into_iter().rev() {
        let objections = request.objections.iter();
        calls.push(WaitingCall {
            code: request.code().to_owned(),
            since: request.since(),
            reasons: objections
                .map(|objection| clean(&objection.reason))
                .collect(),
            agent: request.agent,
            call: request.call,
        });
    }
    Some(calls)
}

fn today(machine: &Machine, now: Timestamp) -> Option<Today> {
    let counts = Counts::today(&Log::new(machine), now).ok()?;
    Some(Today {
        calls: counts.total,
        asked: counts.ask + counts.waited,
        denied: counts.deny.saturating_sub(counts.waited),
        by_allowance: counts.by_allowance,
    })
}

fn saved_calls(cwd: &Path, machine: &Machine) -> Option<Vec<SavedCall>> {
    let records = undo::undoable(cwd, machine).ok()?.into_iter();
    let calls = records.map(|record| SavedCall {
        id: record.id,
        time: record.time,
        call: record.call,
    });
    Some(calls.collect())
}
