//! `[rules]`: packs and rules that are off or at another level, and which rules nothing may lift.

use super::egress::UNLISTED_HOST;
use super::{Level, Origin, Policy, Switch};
use crate::model::{Finding, Verdict};
use crate::packs;

#[derive(Clone, Debug)]
pub struct RuleLevel {
    /// A pack, or `pack/rule`.
    pub selector: String,
    pub level: Level,
    pub origin: Origin,
    pub locked: bool,
    /// Otherwise it applies only where it is stricter.
    pub may_relax: bool,
}

pub(super) fn pack_of(rule: &str) -> &str {
    rule.split_once('/').map_or(rule, |(pack, _)| pack)
}

/// Whether a pack's name or a rule's id picks this rule.
pub fn selects(selector: &str, rule: &str) -> bool {
    selector == rule || selector == pack_of(rule)
}

/// No config or allowance relaxes these rules while nobody attends.
pub(super) fn is_bundled(rule: &str) -> bool {
    packs::bundled_names().any(|name| name == pack_of(rule))
}

/// Why `[rules]` cannot name this, since no pack provides it.
pub(super) fn out_of_reach(selector: &str) -> Option<&'static str> {
    match pack_of(selector) {
        "floor" => Some("nothing can change the floor"),
        "guard" => Some("guard's own failures always count"),
        "config" => Some("change a rule of the config where it is written"),
        _ => None,
    }
}

impl Policy {
    /// The one entry of each file that speaks of a rule: the rule's own, or else its pack's.
    pub(super) fn levels_of(&self, rule: &str) -> impl Iterator<Item = &RuleLevel> {
        self.levels
            .chunk_by(|a, b| a.origin == b.origin)
            .filter_map(move |file| {
                file.iter()
                    .filter(|entry| selects(&entry.selector, rule))
                    .max_by_key(|entry| entry.selector.len())
            })
    }

    /// The verdict that a pack's finding has under this config.
    pub fn level_of(&self, finding: &Finding) -> Verdict {
        // Whoever turned a switch on is not overruled by a file that could not have turned it off.
        let switch =
            Switch::enforced_by(&finding.rule).and_then(|switch| self.switches.get(&switch));
        let is_held = |entry: &RuleLevel| {
            switch.is_some_and(|on| {
                entry.origin != on.origin && (on.locked || on.origin == Origin::Project)
            })
        };
        let mut verdict = finding.verdict;
        let mut locked = false;
        for entry in self.levels_of(&finding.rule) {
            let may_relax = entry.may_relax && !locked && !is_held(entry);
            verdict = if may_relax {
                entry.level.verdict()
            } else {
                verdict.max(entry.level.verdict())
            };
            locked |= entry.locked;
        }
        verdict
    }

    /// The packs and rules that need not run: all that concerns them says "off", and no budget counts their calls.
    pub fn switched_off(&self) -> Vec<String> {
        if !self.budgets.is_empty() {
            return Vec::new();
        }
        let is_off = |entry: &RuleLevel| entry.level.verdict() == Verdict::Allow;
        let is_undisputed = |entry: &&RuleLevel| {
            let mut same_pack = self
                .levels
                .iter()
                .filter(|other| pack_of(&other.selector) == pack_of(&entry.selector));
            pack_of(&entry.selector) != "lockdown"
                && same_pack.all(|other| is_off(other) && other.may_relax)
        };
        let off = self.levels.iter().filter(is_undisputed);
        off.map(|entry| entry.selector.clone()).collect()
    }

    /// Whether some file says in so many words that this rule asks, which a budget then leaves alone.
    pub fn insists_on_asking(&self, rule: &str) -> bool {
        self.why_fixed(rule).is_some()
            || self.levels_of(rule).any(|entry| entry.level >= Level::Ask)
    }

    /// Why no approval, allowance or grant lifts this rule.
    pub fn why_fixed(&self, rule: &str) -> Option<&'static str> {
        let is_locked = self.levels_of(rule).any(|entry| entry.locked)
            || self
                .custom_rules
                .iter()
                .any(|custom| custom.locked && custom.value.rule() == rule)
            || (rule == UNLISTED_HOST && (self.egress.unlisted.locked || self.egress.allow.locked));
        match pack_of(rule) {
            "floor" => Some("nothing lifts the floor"),
            _ if Switch::enforced_by(rule).is_some() => Some("it is a switch of strict mode"),
            _ if is_locked => Some("the system's config or a bundle locks it"),
            _ => None,
        }
    }

    /// Why `guard allow` does not lift this rule.
    pub fn why_not_allowable(&self, rule: &str, unattended: bool) -> Option<&'static str> {
        self.why_fixed(rule).or(match pack_of(rule) {
            "guard" => out_of_reach(rule),
            _ if unattended && is_bundled(rule) => Some("nobody is attending"),
            _ => None,
        })
    }

    /// Whether a file has tried to set a level for this rule of the floor.
    pub fn tries_to_change(&self, rule: &str) -> bool {
        let mut selectors = self
            .ignored
            .iter()
            .filter_map(|ignored| ignored.key.strip_prefix("rules."));
        selectors.any(|selector| selects(selector.trim_matches('"'), rule))
    }
}
