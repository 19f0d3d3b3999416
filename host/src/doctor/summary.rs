//! The report's first line.

use super::standing::{Standing, State};
use super::{Check, Status};

/// One sentence that claims no more than the checks have shown.
pub fn summary(agents: &[Standing], checks: &[Check]) -> String {
    let count = |state| agents.iter().filter(|agent| agent.state == state).count();
    let (proved, unproved, all) = (
        count(State::Protected),
        count(State::Unproved),
        agents.len(),
    );
    let wired = proved + unproved;
    let problems: Vec<_> = checks
        .iter()
        .filter(|check| check.status == Status::Problem)
        .collect();
    let concerns_one_agent =
        |check: &&Check| agents.iter().any(|agent| agent.name == check.subject);

    if !problems.is_empty() && (wired == 0 || !problems.iter().all(concerns_one_agent)) {
        return match problems.len() {
            1 => "Not protected: 1 problem.".to_owned(),
            count => format!("Not protected: {count} problems."),
        };
    }
    if proved == all {
        "Protected.".to_owned()
    } else if wired == 0 {
        "Protected by shims alone.".to_owned()
    } else if unproved == all {
        "Ready, but not proved: no real call shows yet that guard is live.".to_owned()
    } else if unproved == 0 {
        format!("Partly protected: {proved} of {all} agents.")
    } else if wired == all {
        format!("Ready, and proved for {proved} of {all} agents.")
    } else {
        format!("Partly protected: {wired} of {all} agents ({unproved} not proved yet).")
    }
}
