//! Changes the findings as the config's levels, a job's grants, budgets and allowances say.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::case::Case;
use super::{repair_mode, stakes};
use crate::audit::Lifted;
use crate::model::{Finding, Source, Verdict};
use crate::packs;
use crate::policy::allowances::{self, Reach};
use crate::policy::{Grants, Policy};
use crate::system::Machine;

/// How long one call may spend making sure that no secret or history lies among what would be lost.
const TIME_TO_LOOK: Duration = Duration::from_secs(1);

impl Case<'_> {
    pub(super) fn apply_policy(&mut self) {
        if self.findings.is_empty() {
            return;
        }
        if self.findings.iter().any(repair_mode::is_breakage)
            && repair_mode::only_repairs(&self.subject().analysis, &self.policy)
        {
            self.findings
                .retain(|finding| !repair_mode::is_breakage(finding));
        }
        // This comes first, since a call counts against its budget even if its rule is off or lifted.
        self.note_limits();
        self.apply_levels();
        self.lift("budget", is_lifted_by_budget);
        if let Some(job) = &self.job {
            let grants = job.grants.clone();
            let machine = self.machine;
            self.lift("grant", |policy, finding| {
                is_granted(finding, &grants, policy, machine)
            });
        } else {
            self.apply_allowances();
        }
    }

    fn note_limits(&mut self) {
        let meters: BTreeSet<_> = self
            .findings
            .iter()
            .filter_map(|finding| finding.meter.clone())
            .collect();
        for meter in meters {
            if let Some(budget) = self.policy.budgets.get(&meter) {
                self.limits.push((meter, budget.value.per_day));
            }
        }
    }

    fn apply_levels(&mut self) {
        for finding in &mut self.findings {
            finding.verdict = self.policy.level_of(finding);
        }
        self.findings
            .retain(|finding| finding.verdict > Verdict::Allow);
        for pass in &mut self.passes {
            for ground in &mut pass.grounds {
                let as_finding = Finding::new(&ground.rule, ground.verdict, "", "");
                ground.verdict = self.policy.level_of(&as_finding);
            }
        }
    }

    /// Lifts the rules that are allowed, and notes those that `guard allow --here` would lift.
    fn apply_allowances(&mut self) {
        let mut rules = self.asking_rules();
        rules.retain(|rule| {
            self.policy
                .why_not_allowable(rule, self.subject().invocation.unattended)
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
        for (ground, subject) in self.grounds_for_asking(rule) {
            let Some(losses) = stakes::losses(ground, subject, deadline) else {
                return false;
            };
            if !losses
                .into_iter()
                .all(|loss| allowances::may_lose(rule, loss))
            {
                return false;
            }
        }
        true
    }

    /// All that a rule asks about. Nothing, if guard cannot tell where some of it lies.
    fn paths_at_stake(&self, rule: &str) -> Option<Vec<PathBuf>> {
        if !self.is_explained_by_grounds(rule) {
            return None;
        }
        let mut paths = Vec::new();
        for pass in &self.passes {
            let paths_before = paths.len();
            let mut asks = false;
            for ground in &pass.grounds {
                if ground.rule == rule && ground.verdict == Verdict::Ask {
                    asks = true;
                    paths.extend(stakes::paths(ground, &pass.subject)?);
                }
            }
            // Another pass's paths must not stand in for those that this one could not name.
            if asks && paths.len() == paths_before {
                return None;
            }
        }
        Some(paths)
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

fn is_lifted_by_budget(policy: &Policy, finding: &Finding) -> bool {
    let Some(budget) = finding
        .meter
        .as_ref()
        .and_then(|meter| policy.budgets.get(meter))
    else {
        return false;
    };
    finding.verdict == Verdict::Ask
        && budget.value.stops_asking
        && !policy.insists_on_asking(&finding.rule)
}

fn is_granted(finding: &Finding, grants: &Grants, policy: &Policy, machine: &Machine) -> bool {
    if grants.rules.is_empty()
        || finding.source() == Source::Config
        || policy.why_not_allowable(&finding.rule, false).is_some()
    {
        return false;
    }
    if grants.cover_finding(finding) {
        return true;
    }
    let narrower_rules = packs::rules_whose_grant_lifts(finding, machine);
    narrower_rules.into_iter().any(|rule| {
        grants.cover_finding(&Finding {
            rule,
            ..finding.clone()
        })
    })
}
