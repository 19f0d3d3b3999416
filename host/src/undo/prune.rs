//! Keeps the store within its age and size. It runs as a short process of its own, so no call waits for it.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

use walkdir::WalkDir;

use super::entry::{Entry, Stamp};
use super::outcome::written;
use super::record::Record;
use super::store::{self, Store};
use crate::policy::UndoSettings;
use crate::system::store::{if_present, lock, open_to_append};
use crate::system::{Machine, paths, versioned};

const INTERVAL: Duration = Duration::from_secs(3600);
/// A store that stays full is pruned no more often than this.
const SHORTEST_INTERVAL: Duration = Duration::from_secs(5);

/// Pruning starts at the first share of the cap, and goes down to the second.
const NEARLY_FULL_PERCENT: u64 = 85;
const PRUNED_PERCENT: u64 = 70;

/// The folders whose files keep content in the store, in the order in which a record moves through them.
const HOLDERS: [&str; 5] = [
    store::RUNNING,
    store::POSTPONED,
    store::COMPARED,
    store::LATEST,
    store::CALLS,
];

/// Starts pruning in the background if it is due. Only the guard binary may call this.
pub fn prune_later(machine: &Machine) {
    let stamp = store::folder(machine).join(store::PRUNED);
    let Ok(pruned) = fs::metadata(&stamp).and_then(|file| file.modified()) else {
        return;
    };
    if pruned.elapsed().is_ok_and(|age| age < INTERVAL)
        || set_time(&stamp, SystemTime::now()).is_err()
    {
        return;
    }
    if let Ok(guard) = paths::own_binary() {
        // The shell leaves at once, so that a caller which becomes another program hands it no child.
        let mut command = Command::new("/bin/sh");
        command
            .args(["-c", r#""$0" undo --prune &"#])
            .arg(guard)
            .env_clear()
            .envs(&machine.env)
            .current_dir("/");
        // An agent waits for whoever holds its pipes, and may end the hook's process group.
        let _ = command
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .status();
    }
}

pub(super) fn is_nearly_full(store: &Store, settings: &UndoSettings) -> bool {
    store.size() > settings.max_size / 100 * NEARLY_FULL_PERCENT
}

pub(super) fn make_due(store: &Store) {
    let stamp = store.root.join(store::PRUNED);
    if !written(&stamp)
        .elapsed()
        .is_ok_and(|age| age < SHORTEST_INTERVAL)
    {
        let _ = set_time(&stamp, SystemTime::UNIX_EPOCH);
    }
}

fn set_time(file: &Path, time: SystemTime) -> io::Result<()> {
    open_to_append(file)?.set_modified(time)
}

/// A record or a latest scan, which keeps the content that it names in the store.
struct Holder {
    file: PathBuf,
    time: SystemTime,
    project: PathBuf,
    entries: Vec<(PathBuf, Entry)>,
}

/// Drops what is too old, then the oldest until the rest fits, then all content that nothing names.
pub fn prune(store: &Store, settings: &UndoSettings) -> anyhow::Result<()> {
    let _alone = lock(&store.root.join("prune.lock"))?;
    let mut all = holders(store, &HOLDERS)?;
    all.sort_by_key(|holder| std::cmp::Reverse(holder.time));

    let mut needed = HashSet::new();
    let mut size = 0;
    let mut has_kept_a_loss = false;
    for holder in all {
        size += mark(store, &holder, &mut needed);
        let is_old = holder
            .time
            .elapsed()
            .is_ok_and(|age| age > settings.max_age);
        // The newest loss stays whatever its size, since it is the one that somebody may be about to undo.
        let is_newest_loss =
            !has_kept_a_loss && holder.file.starts_with(store.root.join(store::CALLS));
        let is_running = [store::RUNNING, store::POSTPONED]
            .iter()
            .any(|folder| holder.file.starts_with(store.root.join(folder)));
        has_kept_a_loss |= is_newest_loss;
        if is_old
            || (size > settings.max_size / 100 * PRUNED_PERCENT && !is_newest_loss && !is_running)
        {
            if_present(fs::remove_file(&holder.file))?;
        }
    }
    remove_unneeded(store)
}

/// Drops these records, and the latest scans of their projects, with all content that nothing else names.
pub fn forget(
    store: &Store,
    records: &[&Record],
    whole_project: Option<&Path>,
) -> anyhow::Result<()> {
    let _alone = lock(&store.root.join("prune.lock"))?;
    for holder in holders(store, &HOLDERS)? {
        let is_latest = holder.file.starts_with(store.root.join(store::LATEST));
        let is_chosen = records.iter().any(|record| {
            let is_its_scan = is_latest
                && record
                    .roots
                    .iter()
                    .any(|root| root.target.path == holder.project);
            is_its_scan || record.file(store) == holder.file
        });
        if is_chosen || whole_project.is_some_and(|project| holder.project.starts_with(project)) {
            if_present(fs::remove_file(&holder.file))?;
        }
    }
    remove_unneeded(store)
}

fn holders(store: &Store, folders: &[&str]) -> anyhow::Result<Vec<Holder>> {
    let mut holders = Vec::new();
    for folder in folders {
        for file in store.files_in(folder)? {
            let mut holder = Holder {
                time: written(&file),
                file,
                project: PathBuf::new(),
                entries: Vec::new(),
            };
            if *folder == store::LATEST {
                if let Some(latest) = store::read_latest(&holder.file) {
                    holder.project = latest.path.clone();
                    holder.entries.push((latest.path, latest.entry));
                }
            } else {
                add_record(&mut holder)?;
            }
            holders.push(holder);
        }
    }
    Ok(holders)
}

fn add_record(holder: &mut Holder) -> anyhow::Result<()> {
    let record = match Record::read(&holder.file) {
        Ok(Some(record)) => record,
        // What a newer guard saved must stay, and only that guard can tell what it needs.
        Err(error)
            if matches!(
                error.downcast_ref(),
                Some(versioned::Unreadable::UnknownFormat(_))
            ) =>
        {
            return Err(error);
        }
        // A damaged record stays to be named, until it is old.
        _ => return Ok(()),
    };
    holder.project = record.project;
    for root in record.roots {
        for entry in root.before.into_iter().chain(root.after) {
            holder.entries.push((root.target.path.clone(), entry));
        }
    }
    Ok(())
}

/// Adds each file that a holder needs, and gives the size of those that are new.
fn mark(store: &Store, holder: &Holder, needed: &mut HashSet<PathBuf>) -> u64 {
    let mut added = size_of(&holder.file);
    let mut pending = holder.entries.clone();
    while let Some((path, entry)) = pending.pop() {
        let Some(file) = store.file_of(&path, &entry) else {
            continue;
        };
        if needed.contains(&file) {
            continue;
        }
        added += size_of(&file);
        needed.insert(file);
        for (name, child) in store.children(Some(&entry)).unwrap_or_default() {
            pending.push((path.join(name), child));
        }
    }
    added
}

/// A hard link takes no room while the file has its other name.
fn size_of(file: &Path) -> u64 {
    match fs::symlink_metadata(file) {
        Ok(found) if found.nlink() == 1 => store::on_disk(found.len()),
        _ => 0,
    }
}

/// A save holds the store's lock, shared, while it works. So under the lock no save is half done, and any
/// later one either uses content that the holders of that moment name, or renews its time of change.
fn remove_unneeded(store: &Store) -> anyhow::Result<()> {
    let saves = open_to_append(&store.root.join(store::LOCK))?;
    saves.lock()?;
    let stamp = store.root.join(store::PRUNED);
    set_time(&stamp, SystemTime::now())?;
    let started = Stamp::of(&fs::metadata(&stamp)?).changed;
    let [moving @ .., settled] = HOLDERS;
    let moving = holders(store, &moving);
    saves.unlock()?;

    let mut needed = HashSet::new();
    let mut size = 0;
    for holder in moving?.into_iter().chain(holders(store, &[settled])?) {
        size += mark(store, &holder, &mut needed);
    }
    for folder in [store::TEMPORARY, store::OBJECTS, store::LARGE, store::GIT] {
        for found in WalkDir::new(store.root.join(folder)).into_iter().flatten() {
            if !found.file_type().is_dir() && !needed.contains(found.path()) {
                size += remove_if_older(store, &saves, found.path(), started)?;
            }
        }
    }
    Ok(store.write(
        &store.root.join(store::USAGE),
        format!("{size}\n").as_bytes(),
    )?)
}

/// Gives the file's size if it stays.
fn remove_if_older(store: &Store, saves: &File, file: &Path, started: i64) -> io::Result<u64> {
    // Removing a large file is slow, so under the lock it is only moved aside.
    let aside = store.root.join("pruning");
    saves.lock()?;
    let is_old = fs::symlink_metadata(file).is_ok_and(|found| Stamp::of(&found).changed < started);
    let moved = if is_old {
        fs::rename(file, &aside)
    } else {
        Ok(())
    };
    saves.unlock()?;
    if_present(moved)?;
    if_present(fs::remove_file(aside))?;
    Ok(size_of(file))
}
