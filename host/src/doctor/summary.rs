//! The report's first line.

use super::standing::{Standing, State};
use super::{Check, Status, exceptions};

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
    let is_exception = |check: &&Check| check.subject == exceptions::SUBJECT;
    let caveat = match checks.iter().filter(is_exception).count() {
        0 => String::new(),
        1 => ", with 1 exception".to_owned(),
        count => format!(", with {count} exceptions"),
    };
    if proved == all {
        format!("Protected{caveat}.")
    } else if wired == 0 {
        format!("Protected by shims alone{caveat}.")
    } else if unproved == all {
        "Ready, but not proved: no real call shows yet that guard is live.".to_owned()
    } else if unproved == 0 {
        format!("Partly protected: {proved} of {all} agents{caveat}.")
    } else if wired == all {
        format!("Ready, and proved for {proved} of {all} agents{caveat}.")
    } else {
        format!("Partly protected: {wired} of {all} agents ({unproved} not proved yet){caveat}.")
    }
}
