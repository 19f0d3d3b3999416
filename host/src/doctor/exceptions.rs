//! What the user has told guard not to ask about. Each is a warning, so that none is forgotten.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::Check;
use super::time::left;
use crate::model::{Finding, Verdict};
use crate::policy::{FullPolicy, Policy, allowances};
use crate::system::Machine;

pub const SUBJECT: &str = "allowed";

pub(super) fn examine(policy: &Policy, machine: &Machine) -> Vec<Check> {
    let mut checks = Vec::new();
    // If they cannot be read they allow nothing, and the check of the state says so.
    for allowance in allowances::all_in_force(machine, Timestamp::now()).unwrap_or_default() {
        let detail = format!(
            "{} does not ask {}; {}",
            allowance.rule,
            allowance.scope.describe(&machine.home),
            left(allowance.expires)
        );
        let cure = format!(
            "To end that, run `guard allow --revoke {}`.",
            allowance.rule
        );
        checks.push(Check::warning(SUBJECT, detail, cure));
    }
    let full = FullPolicy::load(machine, &policy.project, false);
    for (selector, verdict) in lowered(policy) {
        let detail = describe(&selector, verdict, full.is_in_shadow(&selector));
        let cure =
            "To end that, take it out of [rules]. `guard config show` says which file holds it.";
        checks.push(Check::warning(SUBJECT, detail, cure));
    }
    checks
}

/// The packs and rules that config keeps from asking, each with the verdict that is left to it.
pub fn lowered(policy: &Policy) -> BTreeMap<String, Verdict> {
    let mut lowered = BTreeMap::new();
    for level in &policy.levels {
        // Another file may overrule this one, so it is the outcome that counts.
        let verdict = policy.level_of(&Finding::new(&level.selector, Verdict::Ask, "", ""));
        if verdict < Verdict::Ask {
            lowered.insert(level.selector.clone(), verdict);
        }
    }
    lowered
}

pub fn describe(selector: &str, verdict: Verdict, is_in_shadow: bool) -> String {
    let kind = if selector.contains('/') {
        "rule"
    } else {
        "pack"
    };
    match verdict {
        _ if is_in_shadow => format!("the {kind} {selector} is in shadow, and only logs"),
        Verdict::Allow => format!("the config switches off the {kind} {selector}"),
        _ => format!("the config lets the {kind} {selector} only warn"),
    }
}
