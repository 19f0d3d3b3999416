//! Changes the findings as the config's levels, a job's grants, budgets and allowances say.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::{Case, mending, stakes};
use crate::audit::Lifted;
use crate::model::{Finding, Verdict};
use crate::policy::Policy;
use crate::policy::allowances::{self, Reach};

/// How long one call may spend making sure that no secret or history lies among what would be lost.
const TIME_TO_LOOK: Duration = Duration::from_secs(1);

impl Case<'_> {
    pub(super) fn apply_policy(&mut self) {
        if self.findings.is_empty() {
            return;
        }
        if self.findings.iter().any(mending::is_breakage)
            && mending::only_mends(&self.subject.analysis, &self.policy)
        {
            self.findings
                .retain(|finding| !mending::is_breakage(finding));
        }
        // Taken first, since a call counts against its budget even if its rule is off or lifted.
        let meters: BTreeSet<_> = self
            .findings
            .iter()
            .filter_map(|finding| finding.meter.clone())
            .collect();
        let limit = |meter| Some((self.policy.budgets.get(&meter)?.value.per_day, meter));
        self.limits = meters
            .into_iter()
            .filter_map(limit)
            .map(|(per_day, meter)| (meter, per_day))
            .collect();

        for finding in &mut self.findings {
            finding.verdict = self.policy.level_of(finding);
        }
        for ground in &mut self.grounds {
            ground.verdict =
                self.policy
                    .level_of(&Finding::new(&ground.rule, ground.verdict, "", ""));
        }
        self.findings
            .retain(|finding| finding.verdict > Verdict::Allow);
        self.lift("budget", |policy, finding| {
            let budget = finding
                .meter
                .as_ref()
                .and_then(|meter| policy.budgets.get(meter));
            let stops_asking = budget.is_some_and(|budget| budget.value.stops_asking);
            finding.verdict == Verdict::Ask
                && stops_asking
                && !policy.insists_on_asking(&finding.rule)
        });
        match self.job.as_ref().map(|job| job.grants.clone()) {
            Some(grants) => self.lift("grant", |policy, finding| {
                let is_liftable = policy.why_not_allowable(&finding.rule, false).is_none();
                is_liftable && !finding.rule.starts_with("config/") && grants.cover_finding(finding)
            }),
            None => self.apply_allowances(),
        }
    }

    /// Lifts the rules that are allowed, and notes those that `guard allow --here` would lift.
    fn apply_allowances(&mut self) {
        let mut rules = self.asking_rules();
        rules.retain(|rule| {
            self.policy
                .why_not_allowable(rule, self.subject.invocation.unattended)
                .is_none()
        });
        if rules.is_empty() {
            return;
        }
        // Allowances that cannot be read allow nothing.
        let in_force = allowances::in_force(self.machine, self.now).unwrap_or_default();
        let here = Reach::of(&self.policy.project, self.machine);
        let deadline = Instant::now() + TIME_TO_LOOK;

        for rule in rules {
            if !self.loses_only_what_is_allowable(&rule, deadline) {
                continue;
            }
            let paths = self.paths_at_stake(&rule);
            let mut reaches = Vec::new();
            let mut is_allowed_anywhere = false;
            for allowance in in_force.iter().filter(|allowance| allowance.rule == rule) {
                match &allowance.project {
                    Some(project) => reaches.push(Reach::of(project, self.machine)),
                    None => is_allowed_anywhere = true,
                }
            }
            let lies_in = |reaches: &[Reach]| match &paths {
                Some(paths) => paths
                    .iter()
                    .all(|path| reaches.iter().any(|reach| reach.holds(path))),
                None => false,
            };
            if is_allowed_anywhere || lies_in(&reaches) {
                self.lift("allowance", |_, finding| {
                    finding.verdict == Verdict::Ask && finding.rule == rule
                });
                continue;
            }
            reaches.push(here.clone());
            if lies_in(&reaches) {
                self.allowable_rules.push(rule);
            }
        }
        // Advice that would leave the call still asking is no advice.
        if self.allowable_rules.len() < self.asking_rules().len() {
            self.allowable_rules.clear();
        }
    }

    fn loses_only_what_is_allowable(&self, rule: &str, deadline: Instant) -> bool {
        self.grounds_for_asking(rule).into_iter().all(|ground| {
            match stakes::losses(ground, &self.subject, deadline) {
                Some(losses) => losses
                    .into_iter()
                    .all(|loss| allowances::may_lose(rule, loss)),
                None => false,
            }
        })
    }

    /// All that a rule asks about. Nothing, if guard cannot tell where some of it lies.
    fn paths_at_stake(&self, rule: &str) -> Option<Vec<PathBuf>> {
        let mut paths = Vec::new();
        for ground in self.grounds_for_asking(rule) {
            paths.extend(stakes::paths(ground, &self.subject)?);
        }
        if paths.is_empty() { None } else { Some(paths) }
    }

    /// Drops findings, and notes for the log what lifted them.
    pub(super) fn lift(&mut self, by: &str, is_lifted: impl Fn(&Policy, &Finding) -> bool) {
        let dropped = self
            .findings
            .extract_if(.., |finding| is_lifted(&self.policy, finding));
        self.lifted.extend(dropped.map(|finding| Lifted {
            rule: finding.rule,
            by: by.to_owned(),
        }));
        self.lifted.dedup();
    }
}
