//! The commands that take a pass back.

use std::path::Path;

use jiff::Timestamp;

use super::changes::{Branch, Changes, DETACHED};
use crate::layout::{pasteable, quoted};
use crate::runner::job::Job;
use crate::runner::worktree::branch_prefix;
use crate::system::Machine;
use crate::undo::{History, Store};

/// With more saves than this, one command takes them all back.
const MAX_SAVES_NAMED: usize = 3;

/// A report would cut a much longer command short.
const MAX_BYTES_OF_NAMES: usize = 1000;

/// `guard undo` brings back only what was destroyed, so git takes back the commits.
pub fn commands(
    job: &Job,
    worktree: Option<&Path>,
    since: Timestamp,
    changes: Option<&Changes>,
    machine: &Machine,
) -> Vec<String> {
    let mut commands = Vec::new();
    let branches = changes.iter().flat_map(|changes| &changes.branches);
    // The old commits of a rewritten branch are a loss, which `guard undo` knows of.
    for branch in branches.filter(|branch| !branch.is_rewritten) {
        let is_detached = branch.name == DETACHED;
        // Any other new branch may be one that the person made meanwhile.
        let is_dropped =
            worktree.is_some() && branch.is_new && branch.name.starts_with(&branch_prefix(job));
        let is_left_dirty = changes.is_some_and(|changes| changes.uncommitted.count > 0);
        let place = worktree.unwrap_or(&job.project);
        // A worktree with uncommitted work stays on its branch, and git deletes no branch that is in use.
        if (is_detached || (is_dropped && is_left_dirty))
            && let Some(base) = &branch.base
        {
            commands.push(format!(
                "git -C {} switch --detach {base}",
                pasteable(place, machine)
            ));
        }
        if is_detached {
            continue;
        }
        let (folder, command) = if is_dropped {
            (
                job.project.as_path(),
                format!("git branch -D {}", word(&branch.name)),
            )
        } else {
            (place, revert(branch))
        };
        commands.extend([format!("cd {}", pasteable(folder, machine)), command]);
    }
    commands.extend(for_losses(
        job,
        worktree.unwrap_or(&job.project),
        since,
        machine,
    ));
    commands
}

/// A revert is safe whether or not the commits were pushed or built upon.
fn revert(branch: &Branch) -> String {
    let Branch {
        tip, earlier_work, ..
    } = branch;
    let commits = match &branch.base {
        Some(base) => format!("{base}..{tip}"),
        None => format!("$(git rev-list --first-parent {tip})"),
    };
    let merges = if branch.has_merges {
        " -m 1 --first-parent"
    } else {
        ""
    };
    // A job can write a ref whose name reads as an option.
    let end_of_options = if branch.name.starts_with('-') {
        "-- "
    } else {
        ""
    };
    let revert = format!(
        "git switch {end_of_options}{} && git revert --no-edit{merges} {commits}",
        word(&branch.name)
    );
    // The person's own work went into those commits, and must not go with them.
    let files: Vec<_> = earlier_work.first.iter().map(|file| word(file)).collect();
    let files = files.join(" ");
    if earlier_work.count == 0 {
        revert
    } else if !earlier_work.is_inexact && files.len() <= MAX_BYTES_OF_NAMES {
        format!("{revert} && git --literal-pathspecs restore --source={tip} -- {files}")
    } else {
        // They cannot all be named, so all that the commits changed comes back uncommitted.
        format!(
            "{revert} && git diff-tree -p --binary {} {tip} | git apply",
            branch.base.as_deref().unwrap_or("HEAD")
        )
    }
}

/// Saves are named by their ids, which still mean this pass once another has run.
fn for_losses(job: &Job, project: &Path, since: Timestamp, machine: &Machine) -> Vec<String> {
    let Ok(history) = History::read(&Store::new(machine)) else {
        return Vec::new();
    };
    let mut saves: Vec<_> = history
        .calls()
        .filter(|save| save.job.as_ref() == Some(&job.custody.id) && save.time >= since)
        .collect();
    // The save of the whole pass covers all that single calls destroyed in the project.
    saves.retain(|save| {
        save.is_whole_run || save.lost.iter().any(|lost| !lost.path.starts_with(project))
    });
    if saves.len() > MAX_SAVES_NAMED {
        return vec![format!("guard undo --job {}", job.custody.id)];
    }
    saves
        .iter()
        .map(|save| format!("guard undo {}", save.id))
        .collect()
}

fn word(text: &str) -> String {
    quoted(Path::new(text))
}
