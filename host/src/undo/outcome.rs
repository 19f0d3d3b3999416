//! Finds out what a call destroyed, by scanning its targets again.
//!
//! The after-tool event says when to look. Without it, the next save or an undo looks, and keeps the record
//! in case the event still comes.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use super::entry::Content;
use super::losses::note_losses;
use super::notice::notice;
use super::record::Record;
use super::save;
use super::scan::Scanner;
use super::snapshot::{self, Changes, Snapshot};
use super::store::{self, Store};
use super::targets::Target;
use crate::model::Invocation;
use crate::policy::FullPolicy;
use crate::system::Machine;
use crate::system::store::{create_private_folder, if_present};

/// A call of another conversation that has waited this long for its end is compared without it.
const LONGEST_CALL: Duration = Duration::from_secs(600);

/// How many compared calls are kept in case their end is still reported.
const MAX_COMPARED: usize = 32;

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
    let files = [store::RUNNING, store::POSTPONED, store::COMPARED]
        .map(|folder| place_in(store, folder, running));
    let found = files.iter().find_map(|file| Record::read(file).transpose());
    let Some(mut record) = found.transpose()? else {
        return Ok(None);
    };
    let _held = store.hold()?;
    record.saw_end = true;
    let changes = compare(store, &mut record, machine, None)?;
    for file in files {
        if_present(fs::remove_file(file))?;
    }
    Ok(notice(store, &record, &changes, machine))
}

/// A call's record has the same name in each of the folders that it passes through.
fn place_in(store: &Store, folder: &str, record: &Path) -> PathBuf {
    let name = record.file_name().unwrap_or_default();
    store.root.join(folder).join(name)
}

fn move_to(store: &Store, folder: &str, record: &Path) -> io::Result<()> {
    create_private_folder(&store.root.join(folder))?;
    if_present(fs::rename(record, place_in(store, folder, record)))?;
    Ok(())
}

fn has_waited_long(record: &Path) -> bool {
    written(record)
        .elapsed()
        .is_ok_and(|age| age > LONGEST_CALL)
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
        if !is_ours && !has_waited_long(&file) {
            continue;
        }
        if Instant::now() >= deadline {
            return;
        }
        // One that fails stays for a while, so that an undo can try again or say why, but must not slow every save.
        if compare_without_end(store, &file, machine, Some(deadline)).is_err() {
            let _ = move_to(store, store::POSTPONED, &file);
        }
    }
}

/// Gives each postponed call that has waited long its last try. It goes with pruning, so that no call waits for it.
pub(crate) fn compare_postponed(store: &Store, machine: &Machine) -> io::Result<()> {
    for file in store.files_in(store::POSTPONED)? {
        let _held = store.hold()?;
        if has_waited_long(&file) && compare_without_end(store, &file, machine, None).is_err() {
            set_aside(store, &file)?;
        }
    }
    Ok(())
}

/// Compares every call whose end was never reported. Gives the files of those that could not be, with the cause.
pub fn compare_waiting(
    store: &Store,
    machine: &Machine,
) -> io::Result<Vec<(PathBuf, anyhow::Error)>> {
    let mut failures = Vec::new();
    let mut waiting = store.files_in(store::POSTPONED)?;
    waiting.extend(store.files_in(store::RUNNING)?);
    for file in waiting {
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
    move_to(store, store::COMPARED, running)?;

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
