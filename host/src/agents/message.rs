//! What the agent's model is told. The words for a person are in `prompt`.

use std::cmp::Reverse;

use super::prompt;
use crate::engine::Briefing;
use crate::facts::secrets::redact;
use crate::model::{Decision, Finding, Source, Stakes, Verdict};
use crate::system::text::printable;

const MAX_FINDINGS: usize = 4;
const MAX_STAKES: usize = 6;
const MAX_SENTENCE: usize = 500;

/// The rule id of a call that guard could not judge.
pub const FAULT: &str = "guard/fault";

/// How the message of every ask begins.
pub const ASK_OPENING: &str = "guard asks for a person's approval of this call.";

pub(super) const WARNING_OPENING: &str = "guard let this call through, with a warning.";

/// The rules that objected, what each would lose, the safer ways, and what to do next.
pub fn explain(decision: &Decision) -> String {
    let rules = decision.allowable_rules.iter();
    let briefing = Briefing {
        allowances: rules
            .map(|rule| format!("guard allow {} --here", clean(rule)))
            .collect(),
        ..Briefing::default()
    };
    for_model(decision, &briefing)
}

/// The same, with all that is at stake and the narrowest allowances.
pub(crate) fn for_model(decision: &Decision, briefing: &Briefing) -> String {
    let (opening, closing) = match decision.verdict() {
        Verdict::Allow | Verdict::Warn => (WARNING_OPENING, None),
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
    lines.extend(at_stake(&briefing.stakes));
    lines.extend(closing.map(str::to_owned));
    if let Some(code) = &decision.approval_code {
        lines.push(format!(
            "Your user can let it through once by running `guard approve {code}` in their own terminal."
        ));
    }
    if !briefing.allowances.is_empty() {
        lines.push(format!(
            "To stop being asked, your user can run `{}`.",
            briefing.allowances.join(" && ")
        ));
    }
    lines.join("\n")
}

/// Where an agent cannot ask, this line is also how its user first learns of the whole loss.
fn at_stake(stakes: &Stakes) -> Option<String> {
    let measured = Vec::from_iter(stakes.items.iter().filter(|item| !item.is_wording()));
    if measured.is_empty() {
        return None;
    }
    let mut phrases = Vec::new();
    for item in measured.iter().take(MAX_STAKES) {
        phrases.push(printable(&prompt::in_words(item), MAX_SENTENCE));
    }
    if measured.len() > MAX_STAKES {
        phrases.push(format!("and {} more", measured.len() - MAX_STAKES));
    }
    Some(format!("At stake: {}.", phrases.join("; ")))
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
