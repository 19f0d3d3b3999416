//! The one way through: analysis, floor, packs, policy.
//!
//! [`judge`] works out the findings and leaves no trace. [`decide`] goes on to approvals, saving, budgets and the log.

mod allowing;
mod batch;
mod briefing;
mod case;
pub(crate) mod consent;
mod findings;
mod lifting;
mod pass;
mod permit;
mod repair_mode;
mod saving;
mod stakes;
mod undo_command;

use std::rc::Rc;
use std::time::Instant;

pub(crate) use self::batch::Batch;
pub(crate) use self::briefing::Briefing;
use self::case::Case;
use self::consent::Consent;
pub use self::pass::Pass;
pub(crate) use self::repair_mode::is_breakage;
use self::saving::Coverage;
use crate::audit::{Entry, Log, Record, Stamp};
use crate::model::{Call, Decision, Invocation, Verdict};
use crate::packs::{self, Subject};
use crate::policy::budgets::{self, Limit};
use crate::policy::{FullPolicy, Job, allowances};
use crate::system::Machine;
use crate::{analysis, facts};

/// The warning that stands in for the asks of a call that a person has approved.
pub const APPROVED: &str = "guard/approved";

/// A decision, with the analysis behind it.
pub struct Judgement {
    pub decision: Decision,
    /// The call as the built-in catalogue describes it.
    pub subject: Rc<Subject>,
    /// The budgets that the call would count against.
    pub limits: Vec<Limit>,
}

/// What a front end can do with an ask.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Asking {
    /// It puts the question to a person.
    Possible,
    /// It cannot, so an ask becomes a denial that carries an approval code.
    Impossible,
    /// It has already put every question and charged the call, so an ask is logged and let through.
    AlreadyDone,
}

/// Judges a call and leaves no trace: nothing is logged, spent or used up.
pub fn judge(invocation: Invocation, machine: &Machine) -> Judgement {
    let (judgement, _) = judge_with_passes(invocation, machine);
    judgement
}

/// The same, with every pass over the call: first the built-in catalogue's, then one for each pack or
/// config file that has an entry for it.
pub fn judge_with_passes(invocation: Invocation, machine: &Machine) -> (Judgement, Vec<Pass>) {
    let mut case = open_case(invocation, machine);
    case.consult_budgets(budgets::check);
    conclude(case)
}

/// The same, with what a person would be told. Nothing is saved, so nothing counts as undoable.
pub(crate) fn judge_with_briefing(
    invocation: Invocation,
    machine: &Machine,
) -> (Judgement, Vec<Pass>, Briefing) {
    let mut case = open_case(invocation, machine);
    case.consult_budgets(budgets::check);
    let briefing = case.briefing(Coverage::Nothing);
    let (judgement, passes) = conclude(case);
    (judgement, passes, briefing)
}

fn conclude(mut case: Case) -> (Judgement, Vec<Pass>) {
    case.settle_asks(Asking::Possible);
    let judgement = Judgement {
        decision: case.decision(),
        subject: Rc::clone(&case.passes[0].subject),
        limits: case.limits,
    };
    (judgement, case.passes)
}

fn open_case(mut invocation: Invocation, machine: &Machine) -> Case<'_> {
    invocation.unattended |= is_unattended(machine);
    Case::open(invocation, machine)
}

/// Judges a call that is about to run: uses up approvals, saves what it could destroy, charges budgets and writes the log.
pub fn decide(invocation: Invocation, machine: &Machine, asking: Asking) -> Decision {
    decide_with_id(invocation, machine, asking, None)
}

/// The same, and logs the caller's own id for the call.
pub(crate) fn decide_with_id(
    invocation: Invocation,
    machine: &Machine,
    asking: Asking,
    call_id: Option<&str>,
) -> Decision {
    let nothing_settled = |_: &Invocation| Consent::default();
    let (decision, ..) = decide_and_log(invocation, machine, asking, call_id, nothing_settled);
    decision
}

/// The same for a call that may be part of a larger one, for which `settled` gives what is already settled.
/// Also gives what this call settles if it goes on to run, and what a person should know of an ask.
pub(crate) fn decide_with_consent(
    invocation: Invocation,
    machine: &Machine,
    asking: Asking,
    settled: impl FnOnce(&Invocation) -> Consent,
) -> (Decision, Consent, Briefing) {
    decide_and_log(invocation, machine, asking, None, settled)
}

fn decide_and_log(
    invocation: Invocation,
    machine: &Machine,
    asking: Asking,
    call_id: Option<&str>,
    settled: impl FnOnce(&Invocation) -> Consent,
) -> (Decision, Consent, Briefing) {
    let started = Instant::now();
    let mut case = open_case(invocation, machine);
    if asking == Asking::AlreadyDone {
        case.limits.clear();
    }
    if case.verdict() == Verdict::Ask || !case.limits.is_empty() {
        let settled = settled(&case.subject().invocation);
        case.apply_consent(&settled);
    }
    // Looked at before the charge too, so that a call which is denied anyway uses up no approval.
    case.consult_budgets(budgets::check);
    let sought = case.consent_sought();
    let mut approval_code = case.seek_approval(asking);
    // Also before an ask, since a hook never learns the answer.
    let saved = case.save();
    let coverage = case.tell_what_can_be_undone(saved.as_ref());
    let briefing = if asking == Asking::AlreadyDone {
        Briefing::default()
    } else {
        case.briefing(coverage)
    };
    if case.verdict() != Verdict::Ask {
        approval_code = None;
    }
    case.settle_asks(asking);
    case.consult_budgets(budgets::charge);
    if let Some(saved) = saved
        && case.verdict() == Verdict::Deny
    {
        saved.cancel();
    }

    let decision = Decision {
        approval_code,
        ..case.decision()
    };
    if decision.verdict() != Verdict::Deny {
        allowances::count_use(machine, &case.used_allowances, case.now);
    }
    let mut record = Record::new(
        &case.subject().invocation,
        &case.policy.project,
        &decision,
        machine,
    );
    let unknown_tool = analysis::is_unknown_tool(&case.subject().invocation);
    record.abridged |= case.policy.hide_written_matches(&mut record.call);
    record.lifted = std::mem::take(&mut case.lifted);
    record.job = case.job.as_ref().map(|job| job.name.clone());
    record.duration_us = started.elapsed().as_micros().try_into().unwrap_or(u64::MAX);
    let entry = Entry {
        record,
        stamp: Stamp::new(case.policy_digest(), call_id, machine),
        shadow: std::mem::take(&mut case.shadow),
        unknown_tool,
        waits: decision.approval_code.is_some(),
        permit: case.find_permit(started),
    };
    log(&entry, machine);
    let consent = if decision.verdict() == Verdict::Deny {
        Consent::default()
    } else {
        sought
    };
    (decision, consent, briefing)
}

/// Saves what a call could destroy, for a front end that has its verdict from elsewhere.
pub fn save_before(invocation: Invocation, machine: &Machine) {
    open_case(invocation, machine).save();
}

/// Logs the refusal of input that never became a call.
pub fn record_failure(agent: &str, decision: &Decision, machine: &Machine) {
    let cwd = std::env::current_dir().unwrap_or_default();
    let mut invocation = Invocation::new(agent, "", Call::Shell(String::new()), cwd);
    invocation.unattended = is_unattended(machine);
    let project = facts::project_root(&invocation, machine);
    let policy = FullPolicy::load(machine, &project, invocation.unattended);
    let entry = Entry {
        record: Record::new(&invocation, &project, decision, machine),
        stamp: Stamp::new(policy.digest(&packs::listed(machine)), None, machine),
        shadow: Vec::new(),
        unknown_tool: false,
        waits: false,
        permit: None,
    };
    log(&entry, machine);
}

/// A log that cannot be written changes no verdict; `guard doctor` reports it.
fn log(entry: &Entry, machine: &Machine) {
    drop(Log::new(machine).append_entry(entry));
}

pub fn is_unattended(machine: &Machine) -> bool {
    let is_no = |value: &str| {
        ["0", "false", "no", "off"]
            .iter()
            .any(|no| value.eq_ignore_ascii_case(no))
    };
    machine.var(Job::VARIABLE).is_some()
        || machine
            .var("GUARD_UNATTENDED")
            .is_some_and(|value| !is_no(value))
}
