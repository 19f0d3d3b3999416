//! `guard run`: one pass of an unattended job.
//!
//! A pass makes its `checks`, works out a `plan`, sets a `stage`, and has a `keeper` run the job while it
//! `supervise`s. Whatever happens goes to the `history` and the `log`, what it did to a `report`, and bad
//! news to the operator by `ping`.

mod attention;
pub mod checks;
mod custody;
mod environment;
mod headless;
pub mod history;
mod job;
mod job_file;
pub mod keeper;
mod log;
mod one_pass;
mod ping;
mod plan;
mod report;
mod repository;
mod roster;
pub mod schedule;
mod signals;
mod stage;
mod supervise;
mod tree;
mod worktree;

use std::path::{Path, PathBuf};
use std::time::Duration;

pub use self::attention::{TroubledJob, needing_a_look};
use self::checks::Starter;
use self::custody::Custody;
use self::history::{History, Outcome, Pass};
pub use self::job::Job;
use self::one_pass::Runner;
pub use self::plan::Plan;
pub(crate) use self::report::Report;
use self::worktree::Worktree;
use crate::system::Machine;

/// The time between two looks at whatever is being waited for.
const TICK: Duration = Duration::from_millis(20);

const CRASH: &str = "the runner was killed, or the machine went down";

/// Makes one pass, and gives its record.
pub fn run(job: &Job, machine: &Machine) -> anyhow::Result<Pass> {
    let (pass, _) = run_for(Starter::Scheduler, job, machine)?;
    Ok(pass)
}

/// The same, with the report of a pass that started.
pub(crate) fn run_for(
    starter: Starter,
    job: &Job,
    machine: &Machine,
) -> anyhow::Result<(Pass, Option<Report>)> {
    let runner = Runner::new(job, machine)?;
    let (pass, report) = runner
        .attempt(starter)
        .unwrap_or_else(|cause| (runner.refusal(&cause), None));
    runner.announce(&pass, report.as_ref());
    Ok((pass, report))
}

/// Where a job with `worktree = true` works. An error says why it cannot.
pub(crate) fn worktree_of(job: &Job, machine: &Machine) -> anyhow::Result<Option<PathBuf>> {
    Ok(Worktree::of(job, machine)?.map(|worktree| worktree.location.root))
}

/// Tells the operator of a job file that does not load, since a scheduler shows its error to nobody.
pub fn report_broken(file: &Path, cause: &anyhow::Error, machine: &Machine) {
    if let Some(job) = Job::salvage(file, machine)
        && let Ok(runner) = Runner::new(&job, machine)
    {
        runner.announce(&runner.refusal(cause), None);
    }
}

/// The file of every job that has been run on this machine.
pub fn known_jobs(machine: &Machine) -> Vec<PathBuf> {
    let folders = std::fs::read_dir(custody::root(machine))
        .into_iter()
        .flatten()
        .flatten();
    let last_pass =
        |id: std::ffi::OsString| History::of(id.to_str()?, machine).passes().ok()?.pop();
    let mut files: Vec<_> = folders
        .filter_map(|folder| Some(last_pass(folder.file_name())?.file))
        .collect();
    files.sort();
    files
}

/// A test of whether an id in the audit log is the job that a person means by its id or by its file's name.
pub fn is_job_named(wanted: &str, machine: &Machine) -> impl Fn(&str) -> bool + use<> {
    let name = wanted.rsplit('/').next().unwrap_or(wanted);
    let name = name.strip_suffix(".toml").unwrap_or(name);
    let stem = custody::id_stem(name);
    // An id holds only the start of a long name, so the files of known jobs tell such names apart.
    let mut lookalikes = Vec::new();
    if stem != name {
        let (named, others): (Vec<_>, Vec<_>) = known_jobs(machine)
            .into_iter()
            .partition(|file| file.file_stem().is_some_and(|known| known == name));
        if !named.is_empty() {
            lookalikes.extend(others.iter().map(|file| Custody::of(file, machine).id));
        }
    }
    let wanted = wanted.to_owned();
    move |id| {
        let has_stem = id
            .rsplit_once('-')
            .is_some_and(|(start, _digest)| start == stem);
        id == wanted || (has_stem && !lookalikes.iter().any(|other| other == id))
    }
}

/// The job's recent passes as they stand now, oldest first.
pub fn recent_passes(job: &Job, machine: &Machine) -> anyhow::Result<Vec<Pass>> {
    let is_running = job.custody.is_running();
    let mut passes = History::of(&job.custody.id, machine).passes()?;
    for pass in passes
        .iter_mut()
        .filter(|pass| pass.outcome == Outcome::Running)
    {
        pass.note_blocked_calls(&job.custody.id, machine);
        if !is_running {
            pass.outcome = Outcome::Crashed;
            pass.reason = CRASH.to_owned();
            let survivors = roster::survivors(&job.custody.roster())?.members().len();
            if survivors > 0 {
                pass.reason +=
                    &format!("; the next pass will end {survivors} of its processes that lived on");
            }
        }
    }
    Ok(passes)
}
