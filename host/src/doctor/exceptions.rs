//! What the user has told guard not to ask about. Each is a warning, so that none is forgotten.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::Check;
use super::time::left;
use crate::model::{Finding, Verdict};
use crate::policy::{Policy, allowances};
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
    for (selector, verdict) in lowered(policy) {
        let cure =
            "To end that, take it out of [rules]. `guard config show` says which file holds it.";
        checks.push(Check::warning(SUBJECT, describe(&selector, verdict), cure));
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

pub fn describe(selector: &str, verdict: Verdict) -> String {
    let kind = if selector.contains('/') {
        "rule"
    } else {
        "pack"
    };
    match verdict {
        Verdict::Allow => format!("the config switches off the {kind} {selector}"),
        _ => format!("the config lets the {kind} {selector} only warn"),
    }
}
