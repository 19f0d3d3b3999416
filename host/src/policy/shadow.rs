//! The level `shadow`: a rule runs, and what it would have done is only logged.
//!
//! Among a policy's `levels` such an entry is `off`, so it relaxes exactly where `off` would.

use super::egress::{DENIED_HOST, UNLISTED_HOST};
use super::file::ConfigFile;
use super::levels::pack_of;
use super::{FullPolicy, Layer, Origin, RuleLevel};
use crate::model::{Finding, Verdict};

impl FullPolicy {
    /// Whether the file wrote `shadow` for this entry.
    pub(super) fn says_shadow(&self, entry: &RuleLevel) -> bool {
        self.says_shadow_in(entry.origin, &entry.selector)
    }

    pub(super) fn says_shadow_in(&self, origin: Origin, selector: &str) -> bool {
        self.shadows
            .iter()
            .any(|shadow| shadow.origin == origin && shadow.value == selector)
    }

    /// Whether this rule or pack objects to nothing, and logs what it would have done.
    pub fn is_in_shadow(&self, rule: &str) -> bool {
        let mut in_shadow = false;
        let mut locked = false;
        for entry in self.levels_of(rule) {
            if self.says_shadow(entry) {
                in_shadow = true;
            } else if entry.may_relax && !locked {
                in_shadow = false;
            }
            locked |= entry.locked;
        }
        in_shadow && self.level_of(&Finding::new(rule, Verdict::Deny, "", "")) == Verdict::Allow
    }

    /// The packs and rules that need not run. A pack with a rule in shadow must.
    pub fn switched_off(&self) -> Vec<String> {
        let mut off = self.policy.switched_off();
        off.retain(|selector| {
            let mut shadows = self.shadows.iter();
            !shadows.any(|shadow| pack_of(&shadow.value) == pack_of(selector))
        });
        off
    }
}

/// The `config/` rules that only one file states. That file may put them in shadow, whatever else it may do,
/// since it could as well leave them out.
pub(super) fn rules_stated_once<'a>(layers: impl Iterator<Item = &'a Layer>) -> Vec<String> {
    let mut stated: Vec<String> = layers.flat_map(|layer| own_rules(&layer.file)).collect();
    // guard states this one itself, so a `[[rule]]` that takes its id is not alone.
    stated.retain(|rule| rule != "config/project-file");
    stated.sort();
    let same_rules = stated.chunk_by(|one, other| one == other);
    same_rules
        .filter(|same| same.len() == 1)
        .map(|same| same[0].clone())
        .collect()
}

/// The id of each rule that the file states.
pub(super) fn own_rules(file: &ConfigFile) -> Vec<String> {
    let egress = &file.egress;
    let by_key = [
        ("config/danger-pattern", !file.danger_patterns.is_empty()),
        ("config/protected-path", !file.paths.protected.is_empty()),
        (DENIED_HOST, !egress.deny.is_empty()),
        (
            UNLISTED_HOST,
            egress.allow.is_some() || egress.unlisted.is_some(),
        ),
    ];
    let mut rules: Vec<_> = file.rule.iter().map(|custom| custom.rule()).collect();
    for (rule, is_stated) in by_key {
        if is_stated {
            rules.push(rule.to_owned());
        }
    }
    rules.sort();
    rules.dedup();
    rules
}
