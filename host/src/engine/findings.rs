//! Gathers every objection to a call, before the policy changes or lifts any.
//!
//! Knowing more about a program can remove a finding: `cat .env | mytool` asks, and would pass if an
//! entry said that `mytool` does nothing. So the call is always judged with the built-in catalogue
//! alone, and then once more for each pack or config file that has an entry for it. No pass sees the
//! entries of two sources, and findings are only ever added.

use std::collections::BTreeSet;

use super::pass::{Context, Pass};
use crate::model::{Finding, Invocation, Verdict};
use crate::packs::AddedNames;
use crate::system::text::printable;

const MAX_SOURCE_CHARS: usize = 200;

/// The pass with the built-in catalogue, and then one for each source of entries that concern the call.
pub(super) fn run_passes(invocation: Invocation, context: &Context) -> Vec<Pass> {
    let mut built_in = context.run_pass(invocation, None);
    if built_in.is_refused_outright() {
        return vec![built_in];
    }
    let mut sources = std::mem::take(&mut built_in.offered_by_packs);
    for additions in context.policy.additions() {
        if AddedNames::of(additions).concern(&built_in.subject.analysis) {
            sources.push(additions.clone());
        }
    }

    let mut passes = vec![built_in];
    for additions in sources {
        let invocation = passes[0].subject.invocation.clone();
        passes.push(context.run_pass(invocation, Some(additions)));
    }
    passes
}

/// The findings of all passes, each once. One that the built-in catalogue did not give names its source.
pub(super) fn unite(passes: &[Pass]) -> Vec<Finding> {
    let mut united = Vec::new();
    let mut seen = BTreeSet::new();
    for pass in passes {
        for finding in &pass.findings {
            if seen.contains(&identity(finding)) {
                continue;
            }
            let mut finding = finding.clone();
            if let Some(additions) = &pass.additions {
                let source = printable(&additions.source, MAX_SOURCE_CHARS);
                finding
                    .reason
                    .push_str(&format!(" (according to {source})"));
            }
            if seen.insert(identity(&finding)) {
                united.push(finding);
            }
        }
    }
    united
}

fn identity(finding: &Finding) -> (String, Verdict, String) {
    (
        finding.rule.clone(),
        finding.verdict,
        finding.reason.clone(),
    )
}
