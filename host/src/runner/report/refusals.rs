//! The calls that a pass was refused, with repeats folded.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::audit::{self, Entry, Log};
use crate::model::Verdict;
use crate::policy::Permit;
use crate::runner::history::{MAX_CALL_CHARS, Pass};
use crate::system::Machine;

const MAX_DISTINCT: usize = 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Refusal {
    pub times: usize,
    pub call: String,
    /// Strictest first.
    pub rules: Vec<String>,
    /// Nothing, if guard did not find out.
    pub permit: Option<Permit>,
}

/// From the audit log, in the order in which each was last made.
pub fn logged(job: &str, since: Timestamp, machine: &Machine) -> Vec<Refusal> {
    let entries = audit::latest_entries(&Log::new(machine), None)
        .into_iter()
        .flatten()
        .map_while(Result::ok)
        .take_while(|entry| entry.record.time >= since);
    let is_refusal = |entry: &Entry| {
        entry.record.verdict == Verdict::Deny && entry.record.job.as_deref() == Some(job)
    };
    folded(entries.filter(is_refusal).map(|entry| Refusal {
        times: 1,
        call: entry.record.call.chars().take(MAX_CALL_CHARS).collect(),
        rules: entry.record.rules,
        permit: entry.permit,
    }))
}

/// From the few that the history keeps.
pub fn remembered(pass: &Pass) -> Vec<Refusal> {
    folded(pass.blocked.iter().rev().map(|blocked| Refusal {
        times: 1,
        call: blocked.call.clone(),
        rules: blocked.rules.clone(),
        permit: None,
    }))
}

fn folded(newest_first: impl Iterator<Item = Refusal>) -> Vec<Refusal> {
    let mut distinct: Vec<Refusal> = Vec::new();
    for refusal in newest_first {
        let same = distinct
            .iter()
            .position(|seen| seen.call == refusal.call && seen.rules == refusal.rules);
        match same {
            Some(position) => distinct[position].times += 1,
            None if distinct.len() < MAX_DISTINCT => distinct.push(refusal),
            None => {}
        }
    }
    distinct.reverse();
    distinct
}
