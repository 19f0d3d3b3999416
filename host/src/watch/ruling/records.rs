//! The calls that the hook has seen in one pane. They are read from the audit log, so the hook does no work for this.

use std::io;

use jiff::{SignedDuration, Timestamp};

use crate::agents::Agent;
use crate::audit::{self, Log, Record};
use crate::model::{Finding, Verdict};
use crate::system::Machine;
use crate::watch::prompt::{GAP, Shown, squeezed};
use crate::watch::tmux::Server;

/// How long a call may have been waiting for its answer.
const LIFE: SignedDuration = SignedDuration::from_hours(1);
/// Bounds the work on a busy log.
const MAX_READ: usize = 20_000;
const MAX_KEPT: usize = 200;

pub struct Records {
    /// Newest first.
    all: Vec<Record>,
    /// Those whose prompts have come and gone.
    settled: Vec<Timestamp>,
    /// The agents that run in the pane now, if any is known.
    agents: Vec<&'static str>,
}

impl Records {
    pub fn read(
        server: &Server,
        pane: &str,
        agents: &[&'static str],
        settled: &[Timestamp],
        machine: &Machine,
    ) -> io::Result<Self> {
        // An earlier server had other panes under the same ids.
        let since = (Timestamp::now() - LIFE).as_second().max(server.started);
        let is_from_pane = |record: &Record| {
            record.tmux_pane.as_deref() == Some(pane)
                && record
                    .tmux_socket
                    .as_ref()
                    .is_none_or(|socket| *socket == server.socket)
                && Agent::named(&record.agent).is_some()
        };
        let mut all = Vec::new();
        for record in audit::latest(&Log::new(machine))?.take(MAX_READ) {
            let record = record?;
            if record.time.as_second() < since {
                break;
            }
            if is_from_pane(&record) {
                all.push(record);
            }
            if all.len() == MAX_KEPT {
                break;
            }
        }
        Ok(Self {
            all,
            settled: settled.to_vec(),
            agents: agents.to_vec(),
        })
    }

    /// Keeps the list of settled records as short as the list of records.
    pub fn settle(settled: &mut Vec<Timestamp>, record: Timestamp) {
        settled.insert(0, record);
        settled.truncate(MAX_KEPT);
    }

    pub(super) fn is_pending(&self, record: &Record) -> bool {
        !self.settled.contains(&record.time)
    }

    /// Whether the pane's agent has a hook, and so any true prompt has a record.
    pub(super) fn has_pending(&self) -> bool {
        let is_here = |record: &Record| {
            self.agents.is_empty() || self.agents.contains(&record.agent.as_str())
        };
        self.all
            .iter()
            .any(|record| is_here(record) && self.is_pending(record))
    }

    /// Every call that the screen could be showing.
    pub(super) fn matching(&self, shown: &Shown) -> Vec<&Record> {
        self.all
            .iter()
            .filter(|record| could_be(shown, record))
            .collect()
    }
}

fn could_be(shown: &Shown, record: &Record) -> bool {
    let call = squeezed(&record.call);
    // An abridged call is sure only up to the first thing that was left out.
    let sure = if record.abridged {
        call.split(['[', '…']).next().unwrap_or_default()
    } else {
        &call
    };
    match shown {
        Shown::Command { rows, .. } => {
            let text = squeezed(&rows.concat());
            let mut pieces = text.split(GAP);
            match (rows.iter().any(|row| row.ends_with(GAP)), record.abridged) {
                (false, false) => text == call,
                (false, true) => text.starts_with(sure),
                (true, false) => text != GAP && pieces.all(|piece| call.contains(piece)),
                (true, true) => pieces
                    .next()
                    .is_some_and(|start| start.starts_with(sure) || sure.starts_with(start)),
            }
        }
        Shown::Prose(lines) => !sure.is_empty() && squeezed(&lines.concat()).contains(sure),
        Shown::Tool { verb, target } => {
            record.call.starts_with(verb) && call.ends_with(&squeezed(target))
        }
        Shown::Unknown(_) => false,
    }
}

/// What the hook had against a call.
pub(super) fn objection(record: &Record) -> Option<Finding> {
    let rule = record
        .rules
        .first()
        .map_or("watch/hook-asked", String::as_str);
    let reason = record.reason.clone().unwrap_or_default();
    if record.verdict < Verdict::Ask {
        return None;
    }
    Some(Finding::new(
        rule,
        record.verdict,
        reason,
        "Answer it yourself.",
    ))
}
