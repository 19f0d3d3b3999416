//! Judges past calls again, from transcripts or from guard's log. Nothing is run, saved, logged or charged.
//!
//! The calls are judged in child processes, under a hook's limits on time and memory. So a call that would
//! crash a hook costs one child, and the replay goes on.

mod logged;
mod reading;
mod report;
mod sources;
mod trial;
mod worker;

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

use anyhow::anyhow;

use self::reading::Calls;
pub use self::report::{Example, Report};
pub use self::sources::{find_files, log_files};
pub use self::trial::Trial;
use self::worker::Worker;
pub use self::worker::serve;

/// Each takes some 40 MB, and a replay must fit in 100 MB.
const MAX_WORKERS: usize = 2;

/// Judges every call in the files. `progress` is told of the bytes that are read, as they are.
pub fn run(
    files: Vec<PathBuf>,
    trial: &Trial,
    progress: &(dyn Fn(u64) + Sync),
) -> anyhow::Result<Report> {
    let calls = Mutex::new(Calls::new(files, progress));
    let report = Mutex::new(Report::default());
    let work = || -> anyhow::Result<()> {
        let mut worker = Worker::new(trial);
        loop {
            let Some(call) = locked(&calls).next() else {
                return Ok(());
            };
            let outcome = worker.judge(&call)?;
            locked(&report).add(outcome);
        }
    };
    let cores = thread::available_parallelism().map_or(1, usize::from);
    thread::scope(|scope| -> anyhow::Result<()> {
        let threads: Vec<_> = (0..cores.min(MAX_WORKERS))
            .map(|_| scope.spawn(work))
            .collect();
        for thread in threads {
            thread
                .join()
                .map_err(|_| anyhow!("the replay hit an internal error"))??;
        }
        Ok(())
    })?;
    let mut report = report.into_inner().unwrap_or_else(PoisonError::into_inner);
    report.finish(&locked(&calls).counts);
    Ok(report)
}

/// A thread that has panicked fails the replay when it is joined.
fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
