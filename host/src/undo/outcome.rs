//! Finds out what a call destroyed, by scanning its targets again.
//!
//! The after-tool event says when to look. Without it, the next save or an undo looks, and keeps the record
//! in case the event still comes.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use super::entry::{Content, Entry, Reason};
use super::record::{GitFolder, Lost, Record};
use super::scan::Scanner;
use super::snapshot::{self, Change, Changes, Snapshot};
use super::store::{self, Store};
use super::targets::{Reach, Target, database_of, with_ending};
use super::{content, git, plan, save};
use crate::facts::git::{Location, Repository};
use crate::facts::{self, secrets};
use crate::model::Invocation;
use crate::policy::FullPolicy;
use crate::system::Machine;
use crate::system::store::{create_private_folder, if_present};
use crate::system::text::printable;

/// A call of another conversation that has waited this long for its end is compared without it.
const LONGEST_CALL: Duration = Duration::from_secs(600);

/// How many compared calls are kept in case their end is still reported.
const MAX_COMPARED: usize = 32;

/// A file that keeps less than one part in this many of its size is gutted.
const GUTTED_BELOW: u64 = 4;

/// Notes what a call destroyed, now that it has ended. Gives a line for the model and the person if it
/// deleted or gutted unsaved work that it did not name.
pub fn after_call(invocation: &Invocation, machine: &Machine) -> Option<String> {
    let store = Store::new(machine);
    // If this fails, the next save or undo compares instead.
    end(&store, &save::running_file(&store, invocation), machine).ok()?
}

pub(super) fn end(
    store: &Store,
    running: &Path,
    machine: &Machine,
) -> anyhow::Result<Option<String>> {
    let compared = compared_file(store, running);
    let mut record = match Record::read(running)? {
        Some(record) => record,
        None => match Record::read(&compared)? {
            Some(record) => record,
            None => return Ok(None),
        },
    };
    let _held = store.hold()?;
    record.saw_end = true;
    let changes = compare(store, &mut record, machine, None)?;
    if_present(fs::remove_file(running))?;
    if_present(fs::remove_file(compared))?;
    Ok(notice(store, &record, &changes, machine))
}

fn compared_file(store: &Store, running: &Path) -> PathBuf {
    store
        .root
        .join(store::COMPARED)
        .join(running.file_name().unwrap_or_default())
}

/// Compares the earlier calls of this conversation whose end was never reported, and any that have waited long.
pub(super) fn compare_earlier(
    store: &Store,
    invocation: &Invocation,
    machine: &Machine,
    deadline: Instant,
) {
    let conversation = save::conversation_key(invocation);
    for file in store.files_in(store::RUNNING).unwrap_or_default() {
        let is_ours = file
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .starts_with(&conversation);
        let is_stale = written(&file).elapsed().is_ok_and(|age| age > LONGEST_CALL);
        if !is_ours && !is_stale {
            continue;
        }
        // One that fails stays for a while, so that an undo can try again or say why, but must not slow every save.
        if compare_without_end(store, &file, machine, Some(deadline)).is_err() && is_stale {
            let _ = set_aside(store, &file);
        }
    }
}

/// Compares every call whose end was never reported. Gives the files of those that could not be, with the cause.
pub fn compare_waiting(
    store: &Store,
    machine: &Machine,
) -> io::Result<Vec<(PathBuf, anyhow::Error)>> {
    let mut failures = Vec::new();
    for file in store.files_in(store::RUNNING)? {
        let _held = store.hold()?;
        if let Err(error) = compare_without_end(store, &file, machine, None) {
            failures.push((file, error));
        }
    }
    Ok(failures)
}

fn compare_without_end(
    store: &Store,
    running: &Path,
    machine: &Machine,
    deadline: Option<Instant>,
) -> anyhow::Result<()> {
    let Some(mut record) = Record::read(running)? else {
        return Ok(());
    };
    compare(store, &mut record, machine, deadline)?;
    Ok(set_aside(store, running)?)
}

/// Keeps a call's record among the latest few, in case its end is still reported.
fn set_aside(store: &Store, running: &Path) -> io::Result<()> {
    create_private_folder(&store.root.join(store::COMPARED))?;
    if_present(fs::rename(running, compared_file(store, running)))?;

    let mut kept = store.files_in(store::COMPARED)?;
    // A run reports its end however long it takes.
    kept.retain(|file| {
        !file
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .starts_with("run-")
    });
    kept.sort_by_cached_key(|file| written(file));
    for old in kept.iter().rev().skip(MAX_COMPARED) {
        if_present(fs::remove_file(old))?;
    }
    Ok(())
}

pub(super) fn written(file: &Path) -> SystemTime {
    fs::metadata(file)
        .and_then(|file| file.modified())
        .unwrap_or(SystemTime::UNIX_EPOCH)
}

/// Scans the targets again, and keeps the record among the calls only if something was lost.
fn compare(
    store: &Store,
    record: &mut Record,
    machine: &Machine,
    deadline: Option<Instant>,
) -> anyhow::Result<Changes> {
    let policy = FullPolicy::load(machine, &record.project, record.job.is_some());
    let facts = policy.facts(machine, &[]);
    let targets: Vec<Target> = record
        .roots
        .iter()
        .map(|root| root.target.clone())
        .collect();
    let deadline = deadline.unwrap_or_else(|| save::deadline(policy.undo().time_limit));
    let mut scanner = Scanner::new(store, policy.undo(), Some(&facts), &targets, deadline);
    for root in &mut record.roots {
        root.after = scanner.scan(&root.target, root.before.as_ref())?;
    }
    let left_out = scanner.finish()?;

    let changes = snapshot::changes(store, record)?;
    note_losses(store, record, &changes, machine)?;
    if !record.lost.is_empty() {
        record.write(store, &record.file(store))?;
        return Ok(changes);
    }
    // A loss may hide in a folder that was saved and that this scan did not reach.
    let before = Snapshot::before(store, record);
    for (path, reason) in left_out {
        let was_saved = before
            .get(&path)?
            .is_some_and(|entry| matches!(entry.content, Content::Folder(_)));
        anyhow::ensure!(
            !was_saved,
            "{} could not be compared, because {}",
            path.display(),
            reason.explanation()
        );
    }
    if_present(fs::remove_file(record.file(store)))?;
    Ok(changes)
}

fn note_losses(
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
    let mut repositories = Repositories {
        machine,
        store,
        last: None,
    };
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

fn is_leftover(path: &Path) -> bool {
    facts::is_leftover(&path.file_name().unwrap_or_default().to_string_lossy())
}

fn is_named(record: &Record, path: &Path) -> bool {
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

fn notice(store: &Store, record: &Record, changes: &Changes, machine: &Machine) -> Option<String> {
    if record.lost.is_empty() {
        return None;
    }
    let mut moved = HashSet::new();
    for change in changes.values() {
        if let Some(Entry {
            content: Content::Copied(digest),
            ..
        }) = &change.after
        {
            moved.insert(*digest);
        }
    }
    let mut repositories = Repositories {
        machine,
        store,
        last: None,
    };
    let mut hit = Vec::new();
    for (path, change) in changes {
        let Some(before) = &change.before else {
            continue;
        };
        let is_work = match &before.content {
            Content::Copied(digest) => before.stamp.size > 0 && !moved.contains(digest),
            Content::Linked(_) => true,
            _ => false,
        };
        let is_gutted = change
            .after
            .as_ref()
            .is_none_or(|after| after.stamp.size * GUTTED_BELOW < before.stamp.size);
        let is_journal = database_of(path).is_some();
        let is_unexpected =
            !is_named(record, path) && !is_leftover(path) && !is_journal && !git::is_inside(path);
        if is_work && is_gutted && is_unexpected && !repositories.has_copy(path, before) {
            hit.push((path.as_path(), change.after.is_none()));
        }
    }
    let wiped = record
        .lost
        .iter()
        .find(|lost| lost.change == git::WIPED && !is_named(record, &lost.path));
    hit.extend(wiped.map(|lost| (lost.path.as_path(), true)));

    let (path, is_deleted) = hit.first()?;
    let name = path
        .strip_prefix(&record.project)
        .unwrap_or(path)
        .to_string_lossy();
    let verb = if *is_deleted { "deleted" } else { "gutted" };
    let others = if hit.len() > 1 {
        format!(" and {} more", hit.len() - 1)
    } else {
        String::new()
    };
    Some(format!(
        "guard: this call {verb} unsaved work that it did not name: {}{others}. `guard undo {} --yes` brings it back.",
        printable(&secrets::redact(&name), 200),
        record.id
    ))
}

/// Asks the repositories as they are now. Paths come in order, so only the last one is kept open.
struct Repositories<'a> {
    machine: &'a Machine,
    store: &'a Store,
    last: Option<Repository>,
}

impl Repositories<'_> {
    fn around(&mut self, path: &Path) -> Option<&Repository> {
        let location = Location::around(path.parent()?)?;
        if self
            .last
            .as_ref()
            .is_none_or(|last| last.location.root != location.root)
        {
            self.last = Some(Repository::new(location, self.machine));
        }
        self.last.as_ref()
    }

    /// Whether git has the bytes of a saved file, as it does after a commit or a stash.
    fn has_copy(&mut self, path: &Path, saved: &Entry) -> bool {
        let file = match &saved.content {
            Content::InGit(_) => return true,
            Content::Copied(digest) => self.store.object(digest),
            _ => return false,
        };
        let Some(objects) = self
            .around(path)
            .and_then(|repository| repository.objects().ok())
        else {
            return false;
        };
        content::blob_id(&file, objects.object_hash(), None).is_ok_and(|id| objects.has_object(id))
    }

    /// Whether the file is now just as the index has it.
    fn is_checked_out(&mut self, path: &Path, change: &Change) -> bool {
        match &change.after {
            Some(after) => matches!(after.content, Content::InGit(_)),
            None => !git::tracks(self.around(path), path),
        }
    }
}
