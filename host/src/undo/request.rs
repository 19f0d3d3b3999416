//! What `guard undo` was asked for. The command and the hook that judges it both read the words here.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use jiff::Timestamp;

use super::plan::{self, Plan};
use super::record::{Action, History, Record};
use super::snapshot::Change;
use super::store::Store;
use crate::facts;
use crate::model::{Call, Command, Invocation};
use crate::system::{Machine, paths};

/// Bring back what an agent's call destroyed
///
/// guard saves files before a call can change them. With no arguments, this shows what the latest
/// destructive call in this project took, and asks whether to bring it back. Later work is left
/// alone.
///
/// Exits with 0 when all is done, 1 if there was nothing to undo or something could not be brought
/// back, and 2 for an error.
#[derive(clap::Parser)]
pub struct Request {
    /// A call's id from --list, or the paths to bring back, or an id and then some of its paths
    #[arg(value_name = "ID|PATH")]
    pub operands: Vec<PathBuf>,
    /// Do not ask first
    #[arg(long, short)]
    pub yes: bool,
    /// List the calls that destroyed something
    #[arg(long, conflicts_with_all = ["operands", "redo", "diff", "to", "forget"])]
    pub list: bool,
    /// Reverse the latest undo
    #[arg(long, conflicts_with_all = ["operands", "conversation", "job", "to", "forget"])]
    pub redo: bool,
    /// Show how the files would change, and change nothing
    #[arg(long, conflicts_with_all = ["to", "forget"])]
    pub diff: bool,
    /// Write the saved files below this folder, and leave the originals alone
    #[arg(long, value_name = "FOLDER", conflicts_with = "forget")]
    pub to: Option<PathBuf>,
    /// Take back every call of a conversation, given by the start of its id [default: the latest here]
    #[arg(long, value_name = "ID", num_args = 0..=1, default_missing_value = "", conflicts_with = "job")]
    pub conversation: Option<String>,
    /// Take back the latest pass of a job
    #[arg(long, value_name = "NAME", num_args = 0..=1, default_missing_value = "")]
    pub job: Option<String>,
    /// Delete what was saved for the chosen calls, or for this whole project if you choose none
    #[arg(long)]
    pub forget: bool,
    /// Print JSON. Without --yes it shows the plan and changes nothing
    #[arg(long)]
    pub json: bool,
    #[arg(long, hide = true, exclusive = true)]
    pub prune: bool,
}

pub fn is_undo_command(command: &Command) -> bool {
    command.program == "guard" && command.args.first().is_some_and(|word| word.text == "undo")
}

/// The project that an agent started in this folder would have.
pub fn project_of(cwd: &Path, machine: &Machine) -> PathBuf {
    let invocation = Invocation::new("undo", "", Call::Shell(String::new()), cwd.to_owned());
    facts::project_root(&invocation, machine)
}

/// The records of the project around a folder, and of projects below it that are gone.
pub(super) fn here<'h>(
    records: impl Iterator<Item = &'h Record>,
    cwd: &Path,
    machine: &Machine,
) -> Vec<&'h Record> {
    let project = project_of(cwd, machine);
    let is_own = |record: &Record| {
        // The project may have lost its `.git`, and with it what marked its root.
        let is_around =
            cwd.starts_with(&record.project) && !machine.home.starts_with(&record.project);
        record.project == project || (is_around && !project.join(".git").exists())
    };
    let mut records: Vec<_> = records.collect();
    let has_own = records.iter().any(|record| is_own(record));
    records.retain(|record| {
        is_own(record)
            || (record.project.starts_with(cwd) && (!has_own || !record.project.exists()))
    });
    records
}

impl Request {
    /// The calls that the request is about, newest first, and the paths that it narrows them to.
    pub fn calls<'h>(
        &self,
        history: &'h History,
        cwd: &Path,
        machine: &Machine,
    ) -> anyhow::Result<(Vec<&'h Record>, Vec<PathBuf>)> {
        let first = self
            .operands
            .first()
            .and_then(|word| word.to_str())
            .unwrap_or_default();
        let by_id = history.records.iter().find(|record| record.id == first);
        let names = self.operands.iter().skip(usize::from(by_id.is_some()));
        let only: Vec<_> = names
            .map(|name| paths::real_but_last(&cwd.join(name)))
            .collect();

        let calls = if let Some(record) = by_id {
            vec![record]
        } else if let Some(start) = &self.conversation {
            of_conversation(history, start, cwd, machine)?
        } else if let Some(name) = &self.job {
            of_latest_pass(history, name, self.list, cwd, machine)
        } else if only.is_empty() {
            here(history.calls(), cwd, machine)
        } else {
            history.calls().collect()
        };
        Ok((calls, only))
    }

    /// Whether it names calls, and does not leave the choice to guard.
    pub fn names_calls(&self, only: &[PathBuf]) -> bool {
        self.conversation.is_some() || self.job.is_some() || only.len() < self.operands.len()
    }

    /// What the request would write. A plan with no steps means that there is nothing to undo.
    pub fn plan(
        &self,
        store: &Store,
        history: &History,
        cwd: &Path,
        machine: &Machine,
    ) -> anyhow::Result<Plan> {
        let nothing = Plan::new(Action::Undo(Vec::new()), &project_of(cwd, machine));
        if self.redo {
            return match here(history.standing_undos(), cwd, machine).first() {
                Some(undo) => reversal(store, undo),
                None => Ok(nothing),
            };
        }
        let (calls, only) = self.calls(history, cwd, machine)?;
        if self.names_calls(&only) {
            return match calls.first() {
                Some(undo) if undo.action != Action::Call => reversal(store, undo),
                Some(_) => self.plan_calls(store, &calls, &only, machine),
                None => Ok(nothing),
            };
        }
        if !only.is_empty() {
            return self.plan_paths(store, history, &only, nothing, machine);
        }

        let undone = history.undone();
        for call in calls.into_iter().filter(|call| !undone.contains(&&call.id)) {
            check_nothing_newer_is_damaged(history, call.time)?;
            let plan = self.plan_calls(store, &[call], &[], machine)?;
            if !plan.steps.is_empty() {
                return Ok(plan);
            }
        }
        check_nothing_newer_is_damaged(history, Timestamp::MIN)?;
        Ok(nothing)
    }

    fn plan_calls(
        &self,
        store: &Store,
        calls: &[&Record],
        only: &[PathBuf],
        machine: &Machine,
    ) -> anyhow::Result<Plan> {
        let whole = if only.is_empty() { calls } else { &[] };
        let action = Action::Undo(whole.iter().map(|call| call.id.clone()).collect());
        let mut plan = Plan::new(action, &calls[0].project);
        plan.add_calls(store, calls, only, self.to.is_some(), machine)?;
        Ok(plan)
    }

    /// Each path comes from the latest call that destroyed it, or else from the latest scan that saw it otherwise.
    fn plan_paths(
        &self,
        store: &Store,
        history: &History,
        only: &[PathBuf],
        mut plan: Plan,
        machine: &Machine,
    ) -> anyhow::Result<Plan> {
        for path in only {
            let steps = plan.steps.len();
            let took_it = |call: &&Record| call.lost.iter().any(|lost| lost.path.starts_with(path));
            if let Some(call) = history.calls().find(took_it) {
                plan.add_calls(
                    store,
                    &[call],
                    std::slice::from_ref(path),
                    self.to.is_some(),
                    machine,
                )?;
                if plan.steps.len() > steps || path.symlink_metadata().is_ok() {
                    continue;
                }
            }
            let versions = plan::versions(store, &Vec::from_iter(&history.records), path)?;
            let newest = versions.into_iter().next().with_context(|| {
                format!("{} is neither the id of a call nor a path that was saved; see `guard undo --list`", path.display())
            })?;
            for (path, entry) in newest {
                plan.add(
                    path,
                    Change {
                        before: Some(entry),
                        after: None,
                    },
                    self.to.is_some(),
                );
            }
        }
        Ok(plan)
    }
}

/// Going on to an older call would undo what nobody asked for.
fn check_nothing_newer_is_damaged(history: &History, time: Timestamp) -> anyhow::Result<()> {
    // A file's time is coarser than the clock's, and may lag behind it.
    let is_newer = |written: &Timestamp| written.as_second() + 1 >= time.as_second();
    if let Some((file, _)) = history
        .damaged
        .iter()
        .find(|(_, written)| is_newer(written))
    {
        bail!(
            "the latest call may be the one in {}, which is damaged. Name a call that `guard undo --list` shows, or move that file away",
            file.display()
        );
    }
    Ok(())
}

fn reversal(store: &Store, undo: &Record) -> anyhow::Result<Plan> {
    let mut plan = Plan::new(Action::Redo(undo.id.clone()), &undo.project);
    plan.add_reversal(store, undo)?;
    Ok(plan)
}

fn of_conversation<'h>(
    history: &'h History,
    start: &str,
    cwd: &Path,
    machine: &Machine,
) -> anyhow::Result<Vec<&'h Record>> {
    let latest = here(history.calls(), cwd, machine)
        .into_iter()
        .find_map(|call| call.conversation.as_deref());
    let is_meant = |id: &str| {
        if start.is_empty() {
            Some(id) == latest
        } else {
            id.starts_with(start)
        }
    };
    let mut calls: Vec<_> = history
        .calls()
        .filter(|call| call.conversation.as_deref().is_some_and(is_meant))
        .collect();
    if calls
        .iter()
        .any(|call| call.conversation.as_deref() == Some(start))
    {
        calls.retain(|call| call.conversation.as_deref() == Some(start));
    }
    ensure!(
        calls
            .iter()
            .all(|call| call.conversation == calls[0].conversation),
        "several conversations start with {start}; give more of the id"
    );
    Ok(calls)
}

/// `name` is the job's whole id, or empty for the latest job here. A pass begins with the runner's own save.
fn of_latest_pass<'h>(
    history: &'h History,
    name: &str,
    every_pass: bool,
    cwd: &Path,
    machine: &Machine,
) -> Vec<&'h Record> {
    let latest = here(history.calls(), cwd, machine)
        .into_iter()
        .find_map(|call| call.job.as_deref());
    let is_meant = |id: &str| {
        if name.is_empty() {
            Some(id) == latest
        } else {
            id == name
        }
    };
    let mut calls = Vec::new();
    for call in history
        .calls()
        .filter(|call| call.job.as_deref().is_some_and(is_meant))
    {
        calls.push(call);
        if call.is_whole_run && !every_pass {
            break;
        }
    }
    calls
}
