//! One call on its way to a decision.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::rc::Rc;

use jiff::Timestamp;

use super::pass::{Context, Pass};
use super::{APPROVED, Asking, findings};
use crate::audit::{Lifted, Shadowed, call_text};
use crate::facts;
use crate::model::{Class, Decision, Finding, Ground, Invocation, Stakes, Verdict};
use crate::packs::{self, Subject};
use crate::policy::allowances::Scoped;
use crate::policy::approvals::Request;
use crate::policy::budgets::Limit;
use crate::policy::{FullPolicy, Grants, Job};
use crate::system::Machine;
use crate::system::text::printable;

pub(super) struct Case<'a> {
    pub machine: &'a Machine,
    pub policy: Rc<FullPolicy>,
    pub job: Option<Job>,
    /// Every pass over the call. The first is the one with the built-in catalogue.
    pub passes: Vec<Pass>,
    /// The findings of all passes.
    pub findings: Vec<Finding>,
    pub lifted: Vec<Lifted>,
    /// What the rules in shadow would have done. Only the log and a replay learn of it.
    pub shadow: Vec<Shadowed>,
    /// The budgets that the call counts against.
    pub limits: Vec<Limit>,
    /// The allowances that lifted an ask.
    pub used_allowances: Vec<Scoped>,
    /// The asking rules, if `guard allow --here` would lift them all.
    pub allowable_rules: Vec<String>,
    /// The narrowest `guard allow` for each asking rule, if each has one. They are quoted and printable.
    pub suggested_allowances: Vec<String>,
    pub now: Timestamp,
    /// What is at stake, once somebody has needed to know.
    pub measured: OnceCell<Stakes>,
}

impl<'a> Case<'a> {
    pub fn open(invocation: Invocation, machine: &'a Machine) -> Self {
        let project = facts::project_root(&invocation, machine);
        let policy = FullPolicy::load(machine, &project, invocation.unattended);
        Self::open_under(Rc::new(policy), invocation, machine)
    }

    pub fn open_under(
        policy: Rc<FullPolicy>,
        invocation: Invocation,
        machine: &'a Machine,
    ) -> Self {
        let job = Job::current(machine);
        let grants = match &job {
            Ok(Some(job)) => &job.grants,
            _ => &Grants::default(),
        };
        let context = Context {
            policy: &policy,
            grants,
            machine,
        };
        let passes = findings::run_passes(invocation, &context);
        let mut findings = findings::unite(&passes);
        if let Err(error) = &job {
            findings.push(Finding::new(
                "guard/broken-job",
                Verdict::Deny,
                format!("belongs to a job that guard does not know: {error:#}"),
                "Start the job with `guard run`.",
            ));
        }

        let mut case = Self {
            machine,
            policy,
            job: job.unwrap_or_default(),
            passes,
            findings,
            lifted: Vec::new(),
            shadow: Vec::new(),
            limits: Vec::new(),
            used_allowances: Vec::new(),
            allowable_rules: Vec::new(),
            suggested_allowances: Vec::new(),
            now: Timestamp::now(),
            measured: OnceCell::new(),
        };
        case.apply_policy();
        case
    }

    /// The call as the built-in catalogue describes it.
    pub fn subject(&self) -> &Subject {
        &self.passes[0].subject
    }

    /// The digest of the config and the packs that the call was judged under.
    pub fn policy_digest(&self) -> String {
        match self.passes[0].packs.as_slice() {
            [] => self.policy.digest(&packs::listed(self.machine)),
            asked => self.policy.digest(asked),
        }
    }

    pub fn verdict(&self) -> Verdict {
        let verdicts = self.findings.iter().map(|finding| finding.verdict);
        verdicts.max().unwrap_or(Verdict::Allow)
    }

    fn asks(&self) -> impl Iterator<Item = &Finding> {
        self.findings
            .iter()
            .filter(|finding| finding.verdict == Verdict::Ask)
    }

    pub fn asks_mut(&mut self) -> impl Iterator<Item = &mut Finding> {
        self.findings
            .iter_mut()
            .filter(|finding| finding.verdict == Verdict::Ask)
    }

    pub fn asking_rules(&self) -> BTreeSet<String> {
        self.asks().map(|ask| ask.rule.clone()).collect()
    }

    /// The grounds of all passes. Each is a position in its own pass's analysis, so that comes with it.
    pub fn grounds(&self) -> Vec<(&Ground, &Subject)> {
        let mut grounds = Vec::new();
        for pass in &self.passes {
            for ground in &pass.grounds {
                grounds.push((ground, &*pass.subject));
            }
        }
        grounds
    }

    /// Each command that the rule asks about, however its findings were folded.
    pub fn grounds_for_asking(&self, rule: &str) -> Vec<(&Ground, &Subject)> {
        let mut grounds = self.grounds();
        grounds.retain(|(ground, _)| ground.rule == rule && ground.verdict == Verdict::Ask);
        grounds
    }

    /// Whether grounds say what the rule asks about. One pass's grounds cannot speak for another's finding.
    pub fn is_explained_by_grounds(&self, rule: &str) -> bool {
        for pass in &self.passes {
            let objects = pass.findings.iter().any(|finding| finding.rule == rule);
            if objects && !pass.grounds.iter().any(|ground| ground.rule == rule) {
                return false;
            }
        }
        !self.grounds_for_asking(rule).is_empty()
    }

    /// A denied call costs nothing.
    pub fn consult_budgets(
        &mut self,
        consult: fn(&Machine, &[Limit], Timestamp) -> Option<Finding>,
    ) {
        if !self.limits.is_empty() && self.verdict() < Verdict::Deny {
            self.findings
                .extend(consult(self.machine, &self.limits, self.now));
        }
    }

    /// Uses up the call's approval if it has one. Otherwise gives a code, where nobody can be asked.
    pub fn seek_approval(&mut self, asking: Asking) -> Option<String> {
        let asks: Vec<_> = self.asks().collect();
        let is_fixed = asks
            .iter()
            .any(|ask| self.policy.why_fixed(&ask.rule).is_some());
        if self.verdict() != Verdict::Ask || is_fixed || self.job.is_some() {
            return None;
        }
        let invocation = &self.subject().invocation;
        let text = call_text::for_approval(&invocation.call);
        let request =
            Request::new(invocation, &text, &asks, self.now).with_stakes(self.stakes().clone());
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
        if asking != Asking::Impossible && !invocation.unattended {
            return None;
        }
        if request.has_lapsed(self.machine, self.now)
            && let Some(ask) = self.asks_mut().next()
        {
            ask.reason
                .push_str(" (the approval has lapsed, since more is at stake than was shown)");
        }
        match request.submit(self.machine, self.now) {
            Ok(code) => Some(code),
            Err(cause) => {
                let cause = printable(&format!("{cause:#}"), 300);
                if let Some(ask) = self.asks_mut().next() {
                    ask.reason
                        .push_str(&format!(" (there is no approval code: {cause})"));
                }
                None
            }
        }
    }

    /// Turns each ask into what this front end can do with it.
    pub fn settle_asks(&mut self, asking: Asking) {
        let unattended = self.subject().invocation.unattended;
        if self.verdict() != Verdict::Ask {
            self.allowable_rules.clear();
            self.suggested_allowances.clear();
        }
        self.findings
            .sort_by_key(|finding| Reverse(finding.verdict));
        for ask in self.asks_mut() {
            if unattended {
                ask.reason
                    .push_str(" (denied, since nobody is there to ask)");
                ask.verdict = Verdict::Deny;
            } else {
                ask.verdict = match asking {
                    Asking::Possible => Verdict::Ask,
                    Asking::Impossible => Verdict::Deny,
                    Asking::AlreadyDone => Verdict::Warn,
                };
            }
        }
    }

    pub fn decision(&self) -> Decision {
        let mut findings = self.findings.clone();
        findings.sort_by_key(|finding| Reverse(finding.verdict));
        let classes = self.passes.iter().map(|pass| pass.subject.analysis.class());
        Decision {
            allowable_rules: self.allowable_rules.clone(),
            ..Decision::new(classes.max().unwrap_or(Class::Read), findings)
        }
    }
}
