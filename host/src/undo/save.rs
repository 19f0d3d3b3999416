//! The save before a call.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Context;

use super::entry::{Content, Entry, Reason};
use super::record::{Action, Record, Root};
use super::scan::Scanner;
use super::snapshot::Snapshot;
use super::store::{self, Store};
use super::targets::{Target, Targets};
use super::{outcome, status};
use crate::audit::{self, call_text};
use crate::facts::Facts;
use crate::facts::secrets::redact;
use crate::model::{Class, Decision, Invocation};
use crate::packs::Subject;
use crate::policy::{FullPolicy, UndoSettings};
use crate::system::{Machine, paths};

/// A call's save takes no longer, whatever the config says, to keep within the failsafe's deadline.
const LONGEST_SAVE: Duration = Duration::from_secs(3);

/// Nobody waits for the save before a job, so it may take this many times as long.
const RUN_TIME_FACTOR: u32 = 15;

/// What was saved before one call.
pub struct Saved {
    store: Store,
    file: PathBuf,
    record: Record,
    left_out: Vec<(PathBuf, Reason)>,
}

/// Saves what the call could destroy. `subjects` has each pass of its analysis. Nothing, if there was nothing to save.
pub fn before_call(
    subjects: &[&Subject],
    settings: &UndoSettings,
    job: Option<&str>,
) -> anyhow::Result<Option<Saved>> {
    let Subject {
        invocation, facts, ..
    } = subjects[0];
    let deadline = deadline(settings.time_limit.min(LONGEST_SAVE));
    let mut targets = Targets::new(facts);
    for subject in subjects {
        targets.add_call(&subject.analysis);
    }
    let targets = targets.finish();
    if !targets
        .iter()
        .any(|target| target.path.symlink_metadata().is_ok())
    {
        return Ok(None);
    }

    let project = paths::real(&facts.project);
    let no_decision = Decision::new(Class::Unknown, Vec::new());
    let logged = audit::Record::new(invocation, &project, &no_decision, &facts.machine);
    let mut record = Record::new(&project, &logged.agent, &logged.call, Action::Call);
    record.conversation = logged.conversation;
    record.job = job.map(str::to_owned);

    let store = Store::new(&facts.machine);

    let _held = store
        .hold()
        .with_context(|| format!("cannot use {}", store.root.display()))?;
    let file = running_file(&store, invocation);
    let saved = save(store, file, record, targets, facts, settings, deadline)?;
    // This call's save comes first, since the earlier calls can still be compared later.
    outcome::compare_earlier(&saved.store, invocation, &facts.machine, deadline);
    saved.record.write(&saved.store, &saved.file)?;
    Ok(Some(saved))
}

fn save(
    store: Store,
    file: PathBuf,
    mut record: Record,
    targets: Vec<Target>,
    facts: &Facts,
    settings: &UndoSettings,
    deadline: Instant,
) -> io::Result<Saved> {
    let mut scanner = Scanner::new(&store, settings, Some(facts), &targets, deadline);
    for target in targets {
        let before = scanner.scan(&target, None)?;
        record.roots.push(Root {
            target,
            before,
            after: None,
        });
    }
    let left_out = scanner.finish()?;
    status::note_left_out(&store, &record, &left_out)?;
    Ok(Saved {
        store,
        file,
        record,
        left_out,
    })
}

/// A debug build is far slower, and its failsafe far more patient.
pub(super) fn deadline(limit: Duration) -> Instant {
    let factor = if cfg!(debug_assertions) { 20 } else { 1 };
    Instant::now() + limit.min(Duration::from_secs(3600)) * factor
}

/// The name is made of what the agent repeats when the call has ended. It starts alike for a whole conversation.
pub(super) fn running_file(store: &Store, invocation: &Invocation) -> PathBuf {
    let call = store::key_of(call_text::whole(&invocation.call));
    let name = format!("{}-{call}", conversation_key(invocation));
    store.root.join(store::RUNNING).join(name)
}

pub(super) fn conversation_key(invocation: &Invocation) -> String {
    store::key_of(format!(
        "{} {:?}",
        invocation.agent, invocation.conversation
    ))
}

impl Saved {
    /// Whether all that would be missed at or below a path can be brought back.
    pub fn covers(&self, path: &Path, survives_a_link: bool) -> bool {
        let Ok(tree) = Snapshot::before(&self.store, &self.record).tree(path) else {
            return false;
        };
        let is_kept = |entry: &Entry| match entry.content {
            Content::LeftOut(reason) => reason.is_harmless(),
            Content::Linked(_) => survives_a_link,
            _ => true,
        };
        // A committed file is only as safe as git's objects.
        let has_history = !self
            .left_out
            .iter()
            .any(|(path, _)| super::git::is_inside(path));
        let is_there = tree
            .first()
            .is_some_and(|(_, entry)| entry.left_out() != Some(Reason::Disposable));
        has_history && is_there && tree.iter().all(|(_, entry)| is_kept(entry))
    }

    /// Whether each of the call's targets below a path is covered, for a search that picks only some.
    pub fn covers_picked(&self, path: &Path, survives_a_link: bool) -> bool {
        let mut picked = self
            .record
            .roots
            .iter()
            .map(|root| &root.target.path)
            .filter(|picked| picked.starts_with(path))
            .peekable();
        picked.peek().is_some() && picked.all(|picked| self.covers(picked, survives_a_link))
    }

    /// What was left out for want of room or time. What is left out for good is for `guard doctor` to list.
    pub fn shortfall(&self) -> Option<String> {
        let (path, reason) = self
            .left_out
            .iter()
            .find(|(_, reason)| matches!(reason, Reason::NoRoom | Reason::NoTime))?;
        Some(format!(
            "{} was not saved, because {}",
            path.display(),
            reason.explanation()
        ))
    }

    /// Drops the record of a call that will not run after all.
    pub fn cancel(self) {
        let _ = fs::remove_file(self.file);
    }
}

/// The save of a whole project before a job or a sandboxed agent.
pub struct Run(Saved);

impl Run {
    /// Nothing, if saving is off or the folder is no project.
    pub fn save(
        project: &Path,
        agent: &str,
        text: &str,
        job: Option<&str>,
        machine: &Machine,
    ) -> anyhow::Result<Option<Self>> {
        let run = Self::try_save(project, agent, text, job, machine);
        if let Err(error) = &run {
            status::note_failure(machine, Some(&redact(&format!("{error:#}"))));
        }
        run
    }

    fn try_save(
        project: &Path,
        agent: &str,
        text: &str,
        job: Option<&str>,
        machine: &Machine,
    ) -> anyhow::Result<Option<Self>> {
        let project = paths::real(project);
        let policy = FullPolicy::load(machine, &project, job.is_some());
        let (settings, facts) = (policy.undo(), policy.facts(machine, &[]));
        let mut targets = Targets::new(&facts);
        targets.add_project();
        let targets = targets.finish();
        if !settings.enabled || targets.is_empty() {
            return Ok(None);
        }
        let mut record = Record::new(&project, agent, &redact(text), Action::Call);
        record.job = job.map(str::to_owned);
        record.is_whole_run = true;

        let store = Store::new(machine);
        let _held = store
            .hold()
            .with_context(|| format!("cannot use {}", store.root.display()))?;
        let file = store
            .root
            .join(store::RUNNING)
            .join(format!("run-{}", record.id));
        let deadline = deadline(settings.time_limit.saturating_mul(RUN_TIME_FACTOR));
        let saved = save(store, file, record, targets, &facts, settings, deadline)?;
        saved.record.write(&saved.store, &saved.file)?;
        Ok(Some(Self(saved)))
    }

    /// What was left out for want of room or time.
    pub fn shortfall(&self) -> Option<String> {
        self.0.shortfall()
    }

    /// Notes what the run destroyed. If that fails, the next undo finds out by comparing.
    pub fn finish(self, machine: &Machine) {
        let _ = outcome::end(&self.0.store, &self.0.file, machine);
    }
}
