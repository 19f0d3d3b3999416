//! A job's recent passes. Today's count is taken from them, and a pass is entered before it starts.

use std::fmt;
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use serde::{Deserialize, Serialize};

use super::job::Job;
use crate::audit::{self, Log};
use crate::model::Verdict;
use crate::policy::Ledger;
use crate::system::Machine;

/// Longer than any calendar day. Of older passes, only the last few are kept.
const KEPT_FOR: SignedDuration = SignedDuration::from_hours(26);
const KEPT_ANYWAY: usize = 20;
const MAX_BLOCKED_CALLS: usize = 10;
pub(super) const MAX_CALL_CHARS: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Outcome {
    /// One of the four checks kept it from starting.
    Skipped,
    /// It could not be started as it is written.
    Refused,
    Running,
    Succeeded,
    /// A job that repeats gave way to the disable file or a person.
    Yielded,
    Failed,
    TimedOut,
    /// By a signal or the stop file.
    Stopped,
    /// The runner died before it could say.
    Crashed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pass {
    pub file: PathBuf,
    pub started: Timestamp,
    pub ended: Option<Timestamp>,
    pub outcome: Outcome,
    pub reason: String,
    /// Skips in a row, and refusals in a row, share the entry of the last one.
    pub times: u32,
    pub iterations: u32,
    pub blocked_count: usize,
    /// The last of the calls that guard denied.
    pub blocked: Vec<BlockedCall>,
    pub log: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BlockedCall {
    pub time: Timestamp,
    pub rules: Vec<String>,
    pub call: String,
}

impl fmt::Display for Pass {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{}: {}",
            self.outcome.to_string().replace('-', " "),
            self.reason
        )?;
        match (
            self.blocked_count,
            self.blocked.last().and_then(|call| call.rules.first()),
        ) {
            (_, None) => Ok(()),
            (1, Some(rule)) => write!(formatter, "; 1 call was blocked, by {rule}"),
            (count, Some(rule)) => write!(
                formatter,
                "; {count} calls were blocked, the last by {rule}"
            ),
        }
    }
}

impl Outcome {
    pub fn is_bad_news(self) -> bool {
        !matches!(
            self,
            Self::Skipped | Self::Running | Self::Succeeded | Self::Yielded
        )
    }

    fn counts(self) -> bool {
        !matches!(self, Self::Skipped | Self::Refused)
    }
}

impl Pass {
    pub fn new(job: &Job, outcome: Outcome, reason: String, log: PathBuf) -> Self {
        let started = Timestamp::now();
        let ended = if outcome == Outcome::Running {
            None
        } else {
            Some(started)
        };
        Self {
            file: job.path.clone(),
            started,
            ended,
            outcome,
            reason,
            times: 1,
            iterations: 0,
            blocked_count: 0,
            blocked: Vec::new(),
            log,
        }
    }

    /// Reads from the audit log what was denied to the job since this pass began.
    pub fn note_blocked_calls(&mut self, id: &str, machine: &Machine) {
        let records = audit::latest(&Log::new(machine))
            .into_iter()
            .flatten()
            .map_while(Result::ok);
        let started = self.started;
        let mut denied = records
            .take_while(|record| record.time >= started)
            .filter(|record| record.verdict == Verdict::Deny && record.job.as_deref() == Some(id))
            .map(|record| BlockedCall {
                time: record.time,
                rules: record.rules,
                call: record.call.chars().take(MAX_CALL_CHARS).collect(),
            });
        self.blocked = denied.by_ref().take(MAX_BLOCKED_CALLS).collect();
        self.blocked.reverse();
        self.blocked_count = self.blocked.len() + denied.count();
    }
}

pub struct History(Ledger<Pass>);

impl History {
    pub fn of(id: &str, machine: &Machine) -> Self {
        Self(Ledger::new(machine, &format!("jobs/{id}/passes.json")))
    }

    /// Oldest first.
    pub fn passes(&self) -> anyhow::Result<Vec<Pass>> {
        self.0.read()
    }

    /// Since midnight on this machine's clock.
    pub fn started_today(&self) -> anyhow::Result<usize> {
        let midnight = ZonedDateTime::now().start_of_day()?.timestamp();
        Ok(self
            .passes()?
            .iter()
            .filter(|pass| pass.outcome.counts() && pass.started >= midnight)
            .count())
    }

    /// Gives how many times in a row this has now happened, for a pass that did not start.
    pub fn add(&self, mut pass: Pass) -> anyhow::Result<u32> {
        self.0.update(|passes| {
            let repeated =
                passes.pop_if(|last| last.outcome == pass.outcome && !pass.outcome.counts());
            pass.times = repeated.map_or(1, |last| last.times.saturating_add(1));
            let old = passes
                .iter()
                .take_while(|old| pass.started.duration_since(old.started) > KEPT_FOR)
                .count();
            passes.drain(..old.min(passes.len().saturating_sub(KEPT_ANYWAY)));
            let times = pass.times;
            passes.push(pass);
            times
        })
    }

    /// Replaces the entry that was made when the pass began.
    pub fn complete(&self, pass: &Pass) -> anyhow::Result<()> {
        self.0.update(|passes| {
            for begun in passes {
                if begun.outcome == Outcome::Running && begun.started == pass.started {
                    begun.clone_from(pass);
                }
            }
        })
    }
}
