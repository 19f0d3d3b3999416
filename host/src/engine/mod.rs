//! The one way through: analysis, floor, packs, policy.
//!
//! [`judge`] works out the findings and leaves no trace. [`decide`] goes on to approvals, budgets and the log.

pub(crate) mod consent;
mod findings;
mod lifting;
mod mending;
mod stakes;

use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::Instant;

use jiff::Timestamp;

use self::consent::Consent;
use crate::audit::{Lifted, Log, Record, call_text};
use crate::facts;
use crate::model::{Call, Decision, Finding, Ground, Invocation, Verdict};
use crate::packs::Subject;
use crate::policy::approvals::Request;
use crate::policy::budgets::{self, Limit};
use crate::policy::{Job, Policy};
use crate::system::Machine;
use crate::system::text::printable;

/// The warning that stands in for the asks of a call that a person has approved.
pub const APPROVED: &str = "guard/approved";

/// A decision, with the analysis behind it.
pub struct Judgement {
    pub decision: Decision,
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
    let mut case = Case::open(invocation, machine);
    case.consult_budgets(budgets::check);
    case.settle_asks(Asking::Possible);
    Judgement {
        decision: case.decision(),
        subject: case.subject,
        limits: case.limits,
    }
}

/// Judges a call that is about to run: uses up approvals, charges budgets and writes the log.
pub fn decide(invocation: Invocation, machine: &Machine, asking: Asking) -> Decision {
    decide_with_consent(invocation, machine, asking, Consent::default).0
}

/// The same for a call that may be part of a larger one, for which `settled` gives what is already settled.
/// Also gives what this call settles if it goes on to run.
pub(crate) fn decide_with_consent(
    invocation: Invocation,
    machine: &Machine,
    asking: Asking,
    settled: impl FnOnce() -> Consent,
) -> (Decision, Consent) {
    let started = Instant::now();
    let mut case = Case::open(invocation, machine);
    if asking == Asking::AlreadyDone {
        case.limits.clear();
    }
    if case.verdict() == Verdict::Ask || !case.limits.is_empty() {
        case.apply_consent(&settled());
    }
    // Looked at before the charge too, so that a call which is denied anyway uses up no approval.
    case.consult_budgets(budgets::check);
    let sought = case.consent_sought();
    let approval_code = case.seek_approval(asking);
    case.settle_asks(asking);
    case.consult_budgets(budgets::charge);

    let decision = Decision {
        approval_code,
        ..case.decision()
    };
    let record = Record {
        lifted: case.lifted,
        job: case.job.map(|job| job.name),
        duration_us: started.elapsed().as_micros().try_into().unwrap_or(u64::MAX),
        ..Record::new(
            &case.subject.invocation,
            &case.policy.project,
            &decision,
            machine,
        )
    };
    log(&record, machine);
    let consent = if decision.verdict() == Verdict::Deny {
        Consent::default()
    } else {
        sought
    };
    (decision, consent)
}

/// Logs the refusal of input that never became a call.
pub fn record_failure(agent: &str, decision: &Decision, machine: &Machine) {
    let cwd = std::env::current_dir().unwrap_or_default();
    let mut invocation = Invocation::new(agent, "", Call::Shell(String::new()), cwd);
    invocation.unattended = is_unattended(machine);
    log(
        &Record::new(
            &invocation,
            &facts::project_root(&invocation, machine),
            decision,
            machine,
        ),
        machine,
    );
}

/// A log that cannot be written changes no verdict; `guard doctor` reports it.
fn log(record: &Record, machine: &Machine) {
    drop(Log::new(machine).append(record));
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

/// One call on its way to a decision.
struct Case<'a> {
    machine: &'a Machine,
    policy: Policy,
    job: Option<Job>,
    subject: Rc<Subject>,
    findings: Vec<Finding>,
    /// What the findings of the packs and of the config's rules are about. guard's own failures have none.
    grounds: Vec<Ground>,
    lifted: Vec<Lifted>,
    /// The budgets that the call counts against.
    limits: Vec<Limit>,
    allowable_rules: Vec<String>,
    now: Timestamp,
}

impl<'a> Case<'a> {
    fn open(mut invocation: Invocation, machine: &'a Machine) -> Self {
        invocation.unattended |= is_unattended(machine);
        let policy = Policy::load(
            machine,
            &facts::project_root(&invocation, machine),
            invocation.unattended,
        );
        let (job, job_fault) =
            Job::current(machine).map_or_else(|error| (None, Some(error)), |job| (job, None));
        let grants = job
            .as_ref()
            .map(|job| job.grants.clone())
            .unwrap_or_default();
        let (subject, mut findings, grounds) =
            findings::gather(invocation, &policy, &grants, machine);
        findings.extend(job_fault.map(|error| {
            let reason = format!("belongs to a job that guard does not know: {error:#}");
            Finding::new(
                "guard/broken-job",
                Verdict::Deny,
                reason,
                "Start the job with `guard run`.",
            )
        }));
        let (lifted, limits, allowable_rules, now) =
            (Vec::new(), Vec::new(), Vec::new(), Timestamp::now());
        let mut case = Self {
            machine,
            policy,
            job,
            subject,
            findings,
            grounds,
            lifted,
            limits,
            allowable_rules,
            now,
        };
        case.apply_policy();
        case
    }

    fn verdict(&self) -> Verdict {
        self.findings
            .iter()
            .map(|finding| finding.verdict)
            .max()
            .unwrap_or(Verdict::Allow)
    }

    fn asking_rules(&self) -> BTreeSet<String> {
        self.findings
            .iter()
            .filter(|finding| finding.verdict == Verdict::Ask)
            .map(|ask| ask.rule.clone())
            .collect()
    }

    /// Each command that the rule asks about, however its findings were folded. See [`stakes`] for the effects.
    fn grounds_for_asking(&self, rule: &str) -> Vec<&Ground> {
        self.grounds
            .iter()
            .filter(|ground| ground.rule == rule && ground.verdict == Verdict::Ask)
            .collect()
    }

    /// A denied call costs nothing.
    fn consult_budgets(&mut self, consult: fn(&Machine, &[Limit], Timestamp) -> Option<Finding>) {
        if !self.limits.is_empty() && self.verdict() < Verdict::Deny {
            self.findings
                .extend(consult(self.machine, &self.limits, self.now));
        }
    }

    /// Uses up the call's approval if it has one. Otherwise gives a code, where nobody can be asked.
    fn seek_approval(&mut self, asking: Asking) -> Option<String> {
        let asks: Vec<_> = self
            .findings
            .iter()
            .filter(|finding| finding.verdict == Verdict::Ask)
            .collect();
        let is_fixed = asks
            .iter()
            .any(|ask| self.policy.why_fixed(&ask.rule).is_some());
        if self.verdict() != Verdict::Ask || is_fixed || self.job.is_some() {
            return None;
        }
        let invocation = &self.subject.invocation;
        let request = Request::new(
            invocation,
            &call_text::for_approval(&invocation.call),
            &asks,
            self.now,
        );
        if request.redeem(self.machine, self.now) {
            self.lift("approval", |_, finding| finding.verdict == Verdict::Ask);
            self.findings.push(Finding::new(
                APPROVED,
                Verdict::Warn,
                "was approved, this once",
                "Go ahead.",
            ));
            return None;
        }
        let needs_code = asking == Asking::Impossible || invocation.unattended;
        let code = needs_code.then(|| request.submit(self.machine, self.now))?;
        if let (Err(cause), Some(ask)) = (
            &code,
            self.findings
                .iter_mut()
                .find(|it| it.verdict == Verdict::Ask),
        ) {
            ask.reason.push_str(&format!(
                " (there is no approval code: {})",
                printable(&format!("{cause:#}"), 300)
            ));
        }
        code.ok()
    }

    /// Turns each ask into what this front end can do with it.
    fn settle_asks(&mut self, asking: Asking) {
        let unattended = self.subject.invocation.unattended;
        if self.verdict() != Verdict::Ask {
            self.allowable_rules.clear();
        }
        self.findings
            .sort_by_key(|finding| std::cmp::Reverse(finding.verdict));
        for ask in self
            .findings
            .iter_mut()
            .filter(|finding| finding.verdict == Verdict::Ask)
        {
            ask.verdict = match asking {
                _ if unattended => {
                    ask.reason
                        .push_str(" (denied, since nobody is there to ask)");
                    Verdict::Deny
                }
                Asking::Possible => Verdict::Ask,
                Asking::Impossible => Verdict::Deny,
                Asking::AlreadyDone => Verdict::Warn,
            };
        }
    }

    fn decision(&self) -> Decision {
        let mut findings = self.findings.clone();
        findings.sort_by_key(|finding| std::cmp::Reverse(finding.verdict));
        Decision {
            allowable_rules: self.allowable_rules.clone(),
            ..Decision::new(self.subject.analysis.class(), findings)
        }
    }
}
