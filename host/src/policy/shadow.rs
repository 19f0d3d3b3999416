//! The level `shadow`: a rule runs, and what it would have done is only logged.
//!
//! Among a policy's `levels` such an entry is `off`, so it relaxes exactly where `off` would.
//!
//! Several files may state one `config/` rule, and a level would silence them all. So what a file puts in shadow is
//! then taken out of that file, and becomes a *trial*: a policy of its own, which only logs.

use std::mem::take;

use super::additions::FurtherTables;
use super::egress::{DENIED_HOST, UNLISTED_HOST};
use super::file::ConfigFile;
use super::layer::FullLayer;
use super::levels::pack_of;
use super::newer_forms::RuleSetting;
use super::own_rules::{DANGER_PATTERN, PROJECT_FILE_RULE, PROTECTED_PATH};
use super::{FullPolicy, Grants, Layer, Origin, RuleLevel};
use crate::facts::Facts;
use crate::model::{Analysis, Finding, Verdict};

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

    /// What the trials would have said of a call. `text` gives its text.
    pub(crate) fn check_trials(
        &self,
        analysis: &Analysis,
        facts: &Facts,
        text: impl Fn() -> String,
        grants: &Grants,
    ) -> Vec<Finding> {
        let mut findings = Vec::new();
        for trial in &self.trials {
            let mut found = trial.check(analysis, &text, grants);
            found.extend(trial.check_conditions(analysis, facts).0);
            found.retain(|finding| trial.is_in_shadow(&finding.rule));
            findings.extend(found);
        }
        findings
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

/// The `config/` rules that more than one file states.
pub(super) fn shared_rules<'a>(layers: impl Iterator<Item = &'a Layer>) -> Vec<String> {
    let mut stated: Vec<String> = layers.flat_map(|layer| own_rules(&layer.file)).collect();
    stated.sort();
    let same_rules = stated.chunk_by(|one, other| one == other);
    same_rules
        .filter(|same| same.len() > 1)
        .map(|same| same[0].clone())
        .collect()
}

/// Takes out of a file those of the `shared` rules that it states and puts in shadow, as a file of their own.
pub(super) fn take_trial(from: &mut FullLayer, shared: &[String]) -> Option<FullLayer> {
    let FullLayer { layer, tables } = from;
    let mut tried = shared.to_vec();
    tried.retain(|rule| {
        tables.rules.get(rule) == Some(&RuleSetting::Shadow)
            && own_rules(&layer.file).contains(rule)
    });
    if tried.is_empty() {
        return None;
    }
    let (mut file, mut further) = (ConfigFile::default(), FurtherTables::default());
    let source = &mut layer.file;
    for rule in &tried {
        match rule.as_str() {
            DANGER_PATTERN => file.danger_patterns = take(&mut source.danger_patterns),
            PROTECTED_PATH => file.paths.protected = take(&mut source.paths.protected),
            DENIED_HOST => file.egress.deny = take(&mut source.egress.deny),
            UNLISTED_HOST => {
                file.egress.allow = source.egress.allow.take();
                file.egress.unlisted = source.egress.unlisted.take();
            }
            _ => {}
        }
        further.rules.extend(tables.rules.remove_entry(rule));
    }
    let is_tried = |id: &str| tried.contains(&format!("config/{id}"));
    file.rule = Vec::from_iter(source.rule.extract_if(.., |rule| is_tried(&rule.id.0)));
    further.rule = Vec::from_iter(tables.rule.extract_if(.., |rule| is_tried(&rule.id.0)));
    let levels = source
        .rules
        .extract_if(.., |selector, _| tried.contains(selector.get_ref()));
    file.rules = levels.collect();
    Some(FullLayer {
        layer: Layer {
            origin: layer.origin,
            path: layer.path.clone(),
            text: String::new(),
            file,
            trusted: layer.trusted,
        },
        tables: further,
    })
}

/// The id of each rule that the file states. It may put those in shadow, whatever else it may do, since it could
/// as well leave them out.
pub(super) fn own_rules(file: &ConfigFile) -> Vec<String> {
    let egress = &file.egress;
    let by_key = [
        (DANGER_PATTERN, !file.danger_patterns.is_empty()),
        (PROTECTED_PATH, !file.paths.protected.is_empty()),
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
    // guard states this one itself, so a `[[rule]]` that takes its id must not silence it.
    rules.retain(|rule| rule != PROJECT_FILE_RULE);
    rules.sort();
    rules.dedup();
    rules
}
