//! The commands that take a pass back.

use std::path::Path;

use jiff::Timestamp;

use super::changes::{Branch, Changes, DETACHED};
use crate::runner::job::Job;
use crate::system::Machine;
use crate::undo::{History, Store};

/// With more saves than this, one command takes them all back.
const MAX_SAVES_NAMED: usize = 3;

/// `guard undo` brings back only what was destroyed, so git takes back the commits.
pub fn commands(
    job: &Job,
    since: Timestamp,
    changes: Option<&Changes>,
    machine: &Machine,
) -> Vec<String> {
    let mut commands = Vec::new();
    for branch in changes.iter().flat_map(|changes| &changes.branches) {
        commands.extend(for_commits(branch, job));
    }
    if !commands.is_empty() {
        commands.insert(0, format!("cd {}", path_word(&job.project, machine)));
    }
    commands.extend(for_losses(job, since, machine));
    commands
}

/// A revert is safe whether or not the commits were pushed or built upon. The old commits of a
/// rewritten branch are a loss, which `guard undo` knows of.
fn for_commits(branch: &Branch, job: &Job) -> Vec<String> {
    if branch.is_rewritten {
        return Vec::new();
    }
    let name = word(&branch.name);
    if branch.name == DETACHED {
        return Vec::from_iter(
            branch
                .base
                .iter()
                .map(|base| format!("git switch --detach {base}")),
        );
    }
    if job.file.worktree && branch.is_new {
        return vec![format!("git branch -D {name}")];
    }
    let commits = match &branch.base {
        Some(base) => format!("{base}..{}", branch.tip),
        None => format!("$(git rev-list --first-parent {})", branch.tip),
    };
    let merges = if branch.has_merges {
        " -m 1 --first-parent"
    } else {
        ""
    };
    vec![format!(
        "git switch {name} && git revert --no-edit{merges} {commits}"
    )]
}

/// Saves are named by their ids, which still mean this pass once another has run.
fn for_losses(job: &Job, since: Timestamp, machine: &Machine) -> Vec<String> {
    let Ok(history) = History::read(&Store::new(machine)) else {
        return Vec::new();
    };
    let mut saves: Vec<_> = history
        .calls()
        .filter(|save| save.job.as_ref() == Some(&job.custody.id) && save.time >= since)
        .collect();
    // The save of the whole pass covers all that single calls destroyed in the project.
    saves.retain(|save| {
        save.is_whole_run
            || save
                .lost
                .iter()
                .any(|lost| !lost.path.starts_with(&job.project))
    });
    if saves.len() > MAX_SAVES_NAMED {
        return vec![format!("guard undo --job {}", job.custody.id)];
    }
    saves
        .iter()
        .map(|save| format!("guard undo {}", save.id))
        .collect()
}

fn path_word(path: &Path, machine: &Machine) -> String {
    match path.strip_prefix(&machine.home) {
        Ok(rest) => format!("~/{}", word(&rest.to_string_lossy())),
        Err(_) => word(&path.to_string_lossy()),
    }
}

/// Quoting fails only on a NUL, which no path or branch has.
fn word(text: &str) -> String {
    shlex::try_quote(text).unwrap_or_default().into_owned()
}
