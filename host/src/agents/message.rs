//! What the agent and its user are told.

use std::cmp::Reverse;

use crate::facts::secrets::redact;
use crate::model::{Decision, Finding, Source, Verdict};
use crate::system::text::printable;

const MAX_FINDINGS: usize = 4;
const MAX_SENTENCE: usize = 500;

/// The rule id of a call that guard could not judge.
pub const FAULT: &str = "guard/fault";

/// How the message of every ask begins, and so how a prompt that guard raised is recognised.
pub const ASK_OPENING: &str = "guard asks for a person's approval of this call.";

/// The rules that objected, what each would lose, the safer ways, and what to do next.
pub fn explain(decision: &Decision) -> String {
    let (opening, closing) = match decision.verdict() {
        Verdict::Allow | Verdict::Warn => ("guard let this call through, with a warning.", None),
        Verdict::Ask => (
            ASK_OPENING,
            Some(
                "If it is not approved, take the safer way or ask your user, and try no other way.",
            ),
        ),
        Verdict::Deny => (
            "guard blocked this call deliberately.",
            Some("Take the safer way or ask your user, and try no other way to the same effect."),
        ),
    };
    let mut findings: Vec<_> = decision.findings.iter().collect();
    findings.sort_by_key(|finding| Reverse(finding.verdict));

    let mut lines = vec![opening.to_owned()];
    lines.extend(
        findings
            .iter()
            .take(MAX_FINDINGS)
            .map(|finding| describe(finding)),
    );
    if findings.len() > MAX_FINDINGS {
        lines.push(format!("And {} more.", findings.len() - MAX_FINDINGS));
    }
    lines.extend(closing.map(str::to_owned));
    if let Some(code) = &decision.approval_code {
        lines.push(format!(
            "Your user can let it through once by running `guard approve {code}` in their own terminal."
        ));
    }
    if !decision.allowable_rules.is_empty() {
        let rules = decision.allowable_rules.iter();
        let commands: Vec<_> = rules
            .map(|rule| format!("`guard allow {} --here --for 8h`", clean(rule)))
            .collect();
        lines.push(format!(
            "To stop being asked, your user can run {}.",
            commands.join(" and ")
        ));
    }
    lines.join("\n")
}

/// Why a call is blocked that guard could not judge.
pub fn fault(cause: &str) -> String {
    format!(
        "guard blocked this call because it could not judge it ({FAULT}): {cause}.\n\
         Send it once more, smaller or simpler. If that fails too, ask your user to run `guard doctor`, \
         and try no other way."
    )
}

fn describe(finding: &Finding) -> String {
    let reason = clean(&finding.reason);
    // guard's own findings come with a cure, which is no safer way to the same end.
    let label = if finding.source() == Source::Guard {
        ""
    } else {
        "Safer: "
    };
    format!(
        "{}: {}. {label}{}",
        clean(&finding.rule),
        reason.trim_end_matches('.'),
        clean(&finding.safer)
    )
}

/// Other people's text as one bounded line with no secrets.
pub fn clean(text: &str) -> String {
    printable(&redact(text), MAX_SENTENCE)
}
