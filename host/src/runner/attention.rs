//! Which jobs need a person.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::Serialize;

use super::history::{Outcome, Pass};
use super::{Job, known_jobs, recent_passes};
use crate::facts::secrets::redact;
use crate::system::Machine;
use crate::system::text::printable;

const MAX_REASON_CHARS: usize = 200;

/// A job whose latest pass went wrong or had calls refused, or that cannot run any more.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TroubledJob {
    pub name: String,
    pub file: PathBuf,
    /// When that pass began. A job that cannot be read has none.
    pub time: Option<Timestamp>,
    /// One printable line, such as "3 calls were refused".
    pub reason: String,
}

/// This changes nothing. A job whose file is gone was retired, and is left out.
pub fn needing_a_look(machine: &Machine) -> Vec<TroubledJob> {
    let mut troubled = Vec::new();
    for file in known_jobs(machine) {
        if !file.exists() {
            continue;
        }
        let read =
            Job::load(&file, machine).and_then(|job| Ok((recent_passes(&job, machine)?, job.name)));
        let (name, time, reason) = match read {
            Ok((passes, name)) => {
                let has_ended =
                    |pass: &&Pass| !matches!(pass.outcome, Outcome::Skipped | Outcome::Running);
                let Some(pass) = passes.iter().rfind(has_ended) else {
                    continue;
                };
                let Some(reason) = pass.why_it_needs_a_person() else {
                    continue;
                };
                (name, Some(pass.started), reason)
            }
            Err(cause) => {
                let stem = file.file_stem().unwrap_or_default().to_string_lossy();
                (printable(&stem, 64), None, format!("cannot run: {cause:#}"))
            }
        };
        troubled.push(TroubledJob {
            name,
            file,
            time,
            reason: printable(&redact(&reason), MAX_REASON_CHARS),
        });
    }
    troubled
}

impl Pass {
    /// An exit code of 0 does not show that the work was done, so a refused call counts as well.
    pub fn why_it_needs_a_person(&self) -> Option<String> {
        if self.outcome.is_bad_news() {
            return Some(self.reason.clone());
        }
        match self.blocked_count {
            0 => None,
            1 => Some("1 call was refused".to_owned()),
            count => Some(format!("{count} calls were refused")),
        }
    }
}
