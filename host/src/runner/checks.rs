//! The four checks that are made before anything starts.

use std::fs::File;
use std::path::Path;
use std::time::Duration;

use anyhow::Context;
use jiff::Timestamp;
use serde::Serialize;

use super::history::History;
use super::job::Job;
use crate::audit::{self, Log, Record};
use crate::facts::git::Location;
use crate::system::{Machine, paths, store};

/// The agent that the log names for what `guard watch` answers. It is no person.
pub(crate) const WATCHER: &str = "watch";

/// Who has asked for a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Starter {
    Scheduler,
    /// With `--now`. The pass does not give way to a person, since one wants it.
    Person,
}

/// In the order in which they are made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Check {
    KillSwitch,
    Lock,
    Person,
    DailyCap,
}

#[derive(Debug, Serialize)]
pub struct Obstacle {
    pub check: Check,
    pub reason: String,
}

/// Makes the checks, and gives the job's lock if all of them pass. `once_locked` runs after the second.
pub fn admit(
    job: &Job,
    machine: &Machine,
    once_locked: impl FnOnce() -> anyhow::Result<()>,
) -> anyhow::Result<Result<File, Obstacle>> {
    admit_for(Starter::Scheduler, job, machine, once_locked)
}

pub(super) fn admit_for(
    starter: Starter,
    job: &Job,
    machine: &Machine,
    once_locked: impl FnOnce() -> anyhow::Result<()>,
) -> anyhow::Result<Result<File, Obstacle>> {
    if let Some(obstacle) = kill_switch(job) {
        // Whoever sets a switch wants no process of a crashed pass to go on either.
        if job.custody.roster().exists()
            && let Ok(Some(_lock)) = job.custody.lock()
        {
            once_locked()?;
        }
        return Ok(Err(obstacle));
    }
    let Some(lock) = job
        .custody
        .lock()
        .with_context(|| format!("cannot lock {}", job.custody.folder.display()))?
    else {
        return Ok(Err(locked()));
    };
    once_locked()?;
    match person_or_cap(starter, job, machine)? {
        Some(obstacle) => Ok(Err(obstacle)),
        None => Ok(Ok(lock)),
    }
}

/// What [`admit`] would find. This leaves no trace.
pub fn foresee(job: &Job, machine: &Machine) -> anyhow::Result<Option<Obstacle>> {
    foresee_for(Starter::Scheduler, job, machine)
}

pub(crate) fn foresee_for(
    starter: Starter,
    job: &Job,
    machine: &Machine,
) -> anyhow::Result<Option<Obstacle>> {
    if let Some(obstacle) = kill_switch(job) {
        return Ok(Some(obstacle));
    }
    if job.custody.is_running() {
        return Ok(Some(locked()));
    }
    person_or_cap(starter, job, machine)
}

pub fn kill_switch(job: &Job) -> Option<Obstacle> {
    let (kind, file) = [("stop", &job.stop_file), ("disable", &job.disable_file)]
        .into_iter()
        .find(|it| is_set(it.1))?;
    Some(Obstacle {
        check: Check::KillSwitch,
        reason: format!("the {kind} file {} exists", file.display()),
    })
}

/// A switch that cannot be looked at counts as set, and so does a link that leads nowhere.
pub fn is_set(switch: &Path) -> bool {
    !matches!(store::if_present(switch.symlink_metadata()), Ok(None))
}

fn locked() -> Obstacle {
    Obstacle {
        check: Check::Lock,
        reason: "another instance is running, and holds the job's lock".to_owned(),
    }
}

fn person_or_cap(
    starter: Starter,
    job: &Job,
    machine: &Machine,
) -> anyhow::Result<Option<Obstacle>> {
    if starter == Starter::Scheduler
        && let Some(obstacle) = person(job, machine)?
    {
        return Ok(Some(obstacle));
    }
    let started = History::of(&job.custody.id, machine).started_today()?;
    if started < job.daily_cap as usize {
        return Ok(None);
    }
    let reason = format!(
        "the daily cap is reached: {started} of {} passes started today",
        job.daily_cap
    );
    Ok(Some(Obstacle {
        check: Check::DailyCap,
        reason,
    }))
}

pub fn person(job: &Job, machine: &Machine) -> anyhow::Result<Option<Obstacle>> {
    let now = Timestamp::now();
    let age = |time: Timestamp| now.duration_since(time).unsigned_abs();
    let ago = |time| humantime::format_duration(Duration::from_secs(age(time).as_secs()));
    let found = |sign| {
        Some(Obstacle {
            check: Check::Person,
            reason: format!("a person is active in this project: {sign}"),
        })
    };

    let touched = job
        .ownership_file
        .metadata()
        .and_then(|file| file.modified())
        .ok();
    if let Some(touched) = touched
        .and_then(|time| time.try_into().ok())
        .filter(|&time| age(time) < job.idle_after)
    {
        return Ok(found(format!(
            "the ownership file {} was touched {} ago",
            job.ownership_file.display(),
            ago(touched)
        )));
    }

    let mut roots = Location::at(&job.project).map_or_else(Vec::new, |at| at.worktrees());
    roots.push(job.project.clone());
    let is_here = |folder: &String| {
        roots
            .iter()
            .any(|root| paths::real(Path::new(folder)).starts_with(root))
    };
    let is_attended_here = |record: &Record| {
        !record.unattended
            && record.job.is_none()
            && record.agent != WATCHER
            && [&record.project, &record.cwd].into_iter().any(is_here)
    };
    let records = audit::latest(&Log::new(machine))
        .context("cannot read the audit log")?
        .map_while(Result::ok);
    let call = records
        .take_while(|record| record.time > now || age(record.time) < job.idle_after)
        .find(is_attended_here);
    let recent = call.filter(|call| age(call.time) < job.idle_after);
    Ok(recent.and_then(|call| {
        found(format!(
            "{} made an attended call {} ago",
            call.agent,
            ago(call.time)
        ))
    }))
}
