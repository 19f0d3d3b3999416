//! Changes the findings as the config's levels, a job's grants, budgets and allowances say.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::case::Case;
use super::repair_mode;
use crate::audit::{Lifted, Shadowed};
use crate::model::{Finding, Source, Verdict};
use crate::packs;
use crate::policy::{Grants, Policy};
use crate::system::Machine;

impl Case<'_> {
    pub(super) fn apply_policy(&mut self) {
        if self.findings.is_empty() && self.tried().next().is_none() {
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
        self.note_shadow();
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

    fn tried(&self) -> impl Iterator<Item = &Finding> {
        self.passes.iter().flat_map(|pass| &pass.tried)
    }

    fn note_limits(&mut self) {
        let meters: BTreeSet<_> = self
            .findings
            .iter()
            .chain(self.tried())
            .filter_map(|finding| finding.meter.clone())
            .collect();
        for meter in meters {
            if let Some(budget) = self.policy.budgets.get(&meter) {
                self.limits.push((meter, budget.value.per_day));
            }
        }
    }

    /// Notes the strictest finding of each rule in shadow. Their level then drops them.
    fn note_shadow(&mut self) {
        let mut findings: Vec<_> = self.findings.iter().collect();
        findings.retain(|finding| self.policy.is_in_shadow(&finding.rule));
        findings.extend(self.tried());
        findings.sort_by_key(|finding| Reverse(finding.verdict));
        let mut shadow: Vec<Shadowed> = Vec::new();
        for finding in findings {
            if !shadow.iter().any(|noted| noted.rule == finding.rule) {
                shadow.push(Shadowed::new(finding));
            }
        }
        self.shadow = shadow;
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
