//! What a person needs to know to answer an ask. None of it is worked out for a call that does not ask.

use std::collections::HashSet;
use std::ptr;
use std::time::{Duration, Instant};

use super::case::Case;
use super::saving::Coverage;
use super::{is_breakage, stakes};
use crate::facts::Inventory;
use crate::facts::secrets::redact;
use crate::model::{Aim, AtStake, Finding, Ground, StakeKind, Stakes, Verdict};
use crate::packs::Subject;
use crate::system::text::printable;

const TIME_TO_MEASURE: Duration = Duration::from_millis(500);
const LONGEST_OBJECTION: usize = 500;

#[derive(Default)]
pub(crate) struct Briefing {
    pub stakes: Stakes,
    pub coverage: Coverage,
    /// The `guard allow` commands that together would end the ask.
    pub allowances: Vec<String>,
}

impl Case<'_> {
    pub(super) fn briefing(&self, coverage: Coverage) -> Briefing {
        if self.verdict() != Verdict::Ask {
            return Briefing::default();
        }
        Briefing {
            stakes: self.stakes().clone(),
            coverage,
            allowances: self.suggested_allowances.clone(),
        }
    }

    /// All that the call puts at stake. It is measured once, so ask before the asks are lifted or settled.
    pub(super) fn stakes(&self) -> &Stakes {
        self.measured.get_or_init(|| {
            let deadline = Instant::now() + TIME_TO_MEASURE;
            let mut items = self.services();
            let losses = self.losses(deadline);
            // The rules had longer to look, and may have found what this measurement did not reach.
            let are_measured = !losses.is_empty() && Instant::now() < deadline;
            items.extend(self.objections(are_measured));
            items.extend(losses);
            let mut seen = HashSet::new();
            // The inventory counts no file twice, but all else may repeat.
            items.retain(|item| item.files > 0 || seen.insert((item.kind, item.name.clone())));
            Stakes::new(items)
        })
    }

    /// A yes lets the whole call run, so a target counts even if no rule objects to it.
    fn losses(&self, deadline: Instant) -> Vec<AtStake> {
        let mut inventory = Inventory::until(deadline);
        for pass in &self.passes {
            let subject = &pass.subject;
            let mut named = HashSet::new();
            for ground in &pass.grounds {
                named.extend(ground.named_effect(&subject.analysis).map(ptr::from_ref));
            }
            // What the rules named comes first, in case the time runs out.
            let mut destructions = stakes::destructions(subject);
            destructions.sort_by_key(|(_, effect)| !named.contains(&ptr::from_ref(*effect)));
            for (command, effect) in destructions {
                inventory.add(&subject.facts, &subject.analysis, command, effect);
            }
        }
        inventory.items
    }

    /// The clusters, accounts and databases that the commands in question are aimed at.
    fn services(&self) -> Vec<AtStake> {
        let mut services = Vec::new();
        for (ground, subject) in self.grounds() {
            let (facts, analysis) = (&subject.facts, &subject.analysis);
            let command = ground.command(analysis);
            if ground.verdict == Verdict::Ask
                && let Some(name) = facts.aim_name(analysis, command, "")
            {
                let kind = if facts.aim(analysis, command, "") == Aim::Production {
                    StakeKind::Production
                } else {
                    StakeKind::Service
                };
                services.push(AtStake::new(kind, name));
            }
        }
        services
    }

    /// Each rule's first objection comes before any rule's second, so that one rule cannot crowd out the others.
    fn objections(&self, losses_are_measured: bool) -> Vec<AtStake> {
        let mut told_by_losses = self.asking_rules();
        told_by_losses.retain(|rule| losses_are_measured && self.only_names_a_loss(rule));
        let mut rules = HashSet::new();
        let (mut firsts, mut others) = (Vec::new(), Vec::new());
        for finding in &self.findings {
            if told_by_losses.contains(&finding.rule) {
                continue;
            }
            let kind = if finding.verdict == Verdict::Ask {
                StakeKind::Objection
            } else {
                StakeKind::Warning
            };
            let mut words = bare_reason(finding).to_owned();
            // Only a person can mend guard's set-up, so the cure is theirs to read.
            if is_breakage(finding) {
                words = format!("{words}. {}", finding.safer).replace("?. ", "? ");
            }
            let words = printable(&redact(&words), LONGEST_OBJECTION);
            if rules.insert(&finding.rule) {
                firsts.push(AtStake::new(kind, words));
            } else {
                others.push(AtStake::new(kind, words));
            }
        }
        firsts.extend(others);
        firsts
    }

    /// Whether the rule's message is of the form "would delete {loss}", which the measured losses say better.
    fn only_names_a_loss(&self, rule: &str) -> bool {
        let grounds = self.grounds_for_asking(rule);
        let is_on_a_file = |(ground, subject): &(&Ground, &Subject)| {
            ground
                .named_effect(&subject.analysis)
                .is_some_and(|effect| effect.file().is_some() && stakes::destroys(effect))
        };
        let Some((ground, subject)) = grounds.first() else {
            return false;
        };
        let Some((command, effect)) = ground.effect else {
            return false;
        };
        if !grounds.iter().all(is_on_a_file) {
            return false;
        }
        let command = &subject.analysis.commands[command];
        let stake = subject
            .facts
            .stake(&subject.analysis, command, &command.effects[effect]);
        let loss = printable(&redact(&stake.description), usize::MAX);
        self.findings
            .iter()
            .any(|finding| finding.rule == rule && bare_reason(finding).ends_with(&loss))
    }
}

/// The reason without its word on undo, which a prompt says once for the whole call.
fn bare_reason(finding: &Finding) -> &str {
    for coverage in Coverage::ALL {
        if let Some(reason) = finding.reason.strip_suffix(coverage.ending()) {
            return reason;
        }
    }
    &finding.reason
}
