//! Which of a call's changes are losses, and so belong in its record.

use std::io;
use std::path::Path;

use super::entry::{Content, Entry, Reason};
use super::record::{GitFolder, Lost, Record};
use super::repositories::Repositories;
use super::snapshot::{Change, Changes, Snapshot};
use super::store::Store;
use super::targets::{Reach, database_of, with_ending};
use super::{git, plan};
use crate::facts;
use crate::system::Machine;

pub(super) fn note_losses(
    store: &Store,
    record: &mut Record,
    changes: &Changes,
    machine: &Machine,
) -> io::Result<()> {
    let (before, after) = (
        Snapshot::before(store, record),
        Snapshot::after(store, record),
    );
    let (files, git_folders) = git::sort_by_folder(changes, &before)?;
    let mut repositories = Repositories::new(store, machine);
    let mut lost = Vec::new();
    let mut taken_back = Vec::new();
    let mut otherwise_changed = Vec::new();
    let mut moved_head = false;
    for (folder, changes) in &git_folders {
        let effect = git::effect_on(folder, changes, &before, &after, machine)?;
        if !effect.losses.is_empty() {
            taken_back.push(GitFolder(folder.clone()));
        } else {
            otherwise_changed.push(GitFolder(folder.clone()));
            moved_head |= effect.moved_head;
        }
        for change in effect.losses {
            lost.push(Lost {
                path: folder.clone(),
                change,
                saved: None,
            });
        }
    }

    let mut is_destructive = !lost.is_empty();
    let mut replaced_committed_file = false;
    for (path, change) in &files {
        let Some(old) = &change.before else {
            if is_new_write_ahead_log(path, change, &before)? {
                is_destructive = true;
                lost.push(Lost {
                    path: path.clone(),
                    change: "changes the database".to_owned(),
                    saved: None,
                });
            }
            continue;
        };
        if !old.is_folder() && !otherwise_changed.is_empty() && repositories.has_copy(path, old) {
            replaced_committed_file = true;
            is_destructive |= !(moved_head && repositories.is_checked_out(path, change));
        } else if old.is_folder() && change.after.is_none() && moved_head {
            // A checkout removes the folders that it empties, so their files decide.
        } else {
            is_destructive |= !is_routine(record, path, change);
        }
        let holds_files =
            old.is_folder() && change.after.is_none() && !store.children(Some(old))?.is_empty();
        if !holds_files {
            lost.push(describe(store, path, old, change.after.as_ref()));
        }
    }
    // Files from another commit make sense only with the branch and the index that they belong to.
    if replaced_committed_file {
        taken_back.extend(otherwise_changed);
    }
    record.lost = if is_destructive { lost } else { Vec::new() };
    record.repositories = taken_back;
    Ok(())
}

/// SQLite may keep a change in a new journal, and leave the database's own file as it was.
fn is_new_write_ahead_log(path: &Path, change: &Change, before: &Snapshot) -> io::Result<bool> {
    let has_changes = change.after.as_ref().is_some_and(|new| new.stamp.size > 0);
    match database_of(path) {
        Some(database) if has_changes && path == with_ending(&database, "-wal") => {
            plan::is_database(&database, before)
        }
        _ => Ok(false),
    }
}

/// Whether a program merely wrote to a log or the like, as nearly every run does.
fn is_routine(record: &Record, path: &Path, change: &Change) -> bool {
    let is_untracked = |entry: &Entry| !matches!(entry.content, Content::InGit(_));
    is_leftover(path)
        && change.after.is_some()
        && change.before.as_ref().is_some_and(is_untracked)
        && !is_named(record, path)
}

pub(super) fn is_leftover(path: &Path) -> bool {
    facts::is_leftover(&path.file_name().unwrap_or_default().to_string_lossy())
}

pub(super) fn is_named(record: &Record, path: &Path) -> bool {
    let mut targets = record.roots.iter().map(|root| &root.target);
    targets.any(|it| it.reach != Reach::Project && !it.is_indirect && path.starts_with(&it.path))
}

fn describe(store: &Store, path: &Path, before: &Entry, after: Option<&Entry>) -> Lost {
    let change = match after {
        None => "deleted",
        Some(after) if !before.is_same_kind(after.mode) => "replaced",
        Some(after) if before.is_folder() || before.content == after.content => "mode changed",
        Some(after) if after.left_out() == Some(Reason::Unreadable) => "mode changed",
        Some(after) if after.stamp.size == 0 => "emptied",
        Some(_) => "changed",
    };
    let saved = match &before.content {
        Content::InGit(id) => Some(id.to_string()),
        Content::Folder(_) => None,
        _ => store
            .file_of(path, before)
            .and_then(|file| Some(file.strip_prefix(&store.root).ok()?.display().to_string())),
    };
    Lost {
        path: path.to_owned(),
        change: change.to_owned(),
        saved,
    }
}
