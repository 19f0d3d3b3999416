//! What a pass did, for whoever looks in the morning.
//!
//! Reports lie beside the history and not in it, so that a history of any version stays whole.

mod changes;
mod last_words;
mod refusals;
mod text;
mod way_back;

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub(super) use self::changes::Baseline;
use self::changes::Changes;
use self::refusals::Refusal;
use super::history::{History, Outcome, Pass};
use super::job::Job;
use crate::policy::Ledger;
use crate::system::Machine;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Report {
    /// Tells which pass this is about.
    started: Timestamp,
    /// The last lines of the job's output.
    said: Vec<String>,
    /// Nothing, if the project is no repository, or the pass did not reach its end.
    changes: Option<Changes>,
    /// Where a job with `worktree = true` worked.
    worktree: Option<PathBuf>,
    pub refusals: Vec<Refusal>,
    /// Shell commands that take the pass back, in order.
    undo: Vec<String>,
}

impl Report {
    /// Of a pass that has just ended.
    pub(super) fn new(
        job: &Job,
        worktree: Option<&Path>,
        pass: &Pass,
        baseline: Option<Baseline>,
        output: &str,
        machine: &Machine,
    ) -> Self {
        let changes = baseline.map(|baseline| baseline.compare(machine));
        Self {
            started: pass.started,
            said: last_words::of(output),
            worktree: worktree.map(Path::to_owned),
            refusals: refusals::logged(&job.custody.id, pass.started, machine),
            undo: way_back::commands(job, worktree, pass.started, changes.as_ref(), machine),
            changes,
        }
    }

    /// Of a pass that is still running, or whose runner died.
    pub(super) fn unfinished(job: &Job, pass: &Pass, machine: &Machine) -> Self {
        Self {
            started: pass.started,
            refusals: refusals::logged(&job.custody.id, pass.started, machine),
            ..Self::default()
        }
    }

    /// One for each of these passes. Where none was stored, it has what the history knows.
    pub fn of_passes(job: &Job, passes: &[Pass], machine: &Machine) -> anyhow::Result<Vec<Self>> {
        let stored = ledger(job, machine).read()?;
        let report_of =
            |pass: &Pass| match stored.iter().find(|report| report.started == pass.started) {
                Some(report) => report.clone(),
                None if pass.outcome == Outcome::Running => Self::unfinished(job, pass, machine),
                None => Self {
                    started: pass.started,
                    refusals: refusals::remembered(pass),
                    ..Self::default()
                },
            };
        Ok(passes.iter().map(report_of).collect())
    }

    /// A report is kept for as long as the history keeps its pass.
    pub(super) fn store(&self, job: &Job, machine: &Machine) -> anyhow::Result<()> {
        let passes = History::of(&job.custody.id, machine).passes()?;
        ledger(job, machine).update(|reports| {
            reports.retain(|report| passes.iter().any(|pass| pass.started == report.started));
            reports.push(self.clone());
        })
    }
}

fn ledger(job: &Job, machine: &Machine) -> Ledger<Report> {
    Ledger::new(machine, &format!("jobs/{}/reports.json", job.custody.id))
}
