//! Carries a plan out. What it replaces is saved first, and each file appears whole or not at all.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, ensure};
use nix::unistd::geteuid;

use super::entry::{Content, Entry, Stamp};
use super::plan::{Plan, Step, Wanted};
use super::record::{Action, Record, Root};
use super::scan::Scanner;
use super::store::Store;
use super::targets::{Reach, Target, with_ending};
use super::{content, git, save};
use crate::policy::UndoSettings;
use crate::system::paths;
use crate::system::store::if_present;

/// A person waits for an undo, and would rather wait than lose what it replaces.
const TIME_TO_SAVE: Duration = Duration::from_secs(600);

const OWNER_MAY_ENTER_AND_WRITE: u32 = 0o700;
const SET_ID_BITS: u32 = 0o6000;
const MODE_OF_GITS_FILES: u32 = 0o644;

/// A path that could not be brought back.
pub struct Failure {
    pub path: PathBuf,
    pub cause: String,
}

pub fn restore(
    store: &Store,
    plan: &Plan,
    settings: &UndoSettings,
    conversation: Option<String>,
) -> anyhow::Result<Vec<Failure>> {
    let _held = store.hold()?;
    // The cap on the store must not keep anyone from their files. Pruning makes up for it.
    let mut settings = settings.clone();
    settings.max_size = u64::MAX;
    settings.max_file_size = u64::MAX;
    settings.min_free_disk = 0;
    let mut scanner = Scanner::new(store, &settings, None, &[], save::deadline(TIME_TO_SAVE));
    let mut record = Record::new(&plan.project, "undo", "guard undo", plan.action.clone());
    record.conversation = conversation;

    let mut failures = BTreeMap::new();
    for (path, step) in &plan.steps {
        let replaces_folder = path.is_dir() && step.is_file_or_link();
        let mut target = Target::new(
            path.clone(),
            if replaces_folder {
                Reach::Tree
            } else {
                Reach::Entry
            },
        );
        // A file is replaced by renaming another over it, which a hard link survives.
        target.is_only_deleted = !only_mode_differs(path, step);
        let before = scanner
            .scan(&target, None)
            .context("cannot save what the undo would replace")?;
        // A folder's mode is put back first, so that what it holds can be saved in turn.
        if let Wanted::Saved(entry) = &step.wanted
            && before.as_ref().is_some_and(Entry::is_folder)
            && entry.is_folder()
        {
            let _ = set_mode(path, entry.permissions() | OWNER_MAY_ENTER_AND_WRITE);
        }
        if let Some((unsaved, reason)) = scanner.left_out.pop()
            && !only_mode_differs(path, step)
        {
            let cause = format!(
                "{} would be lost, and cannot be saved first: {}",
                unsaved.display(),
                reason.explanation()
            );
            failures.insert(path.clone(), cause);
        }
        scanner.left_out.clear();
        record.roots.push(Root {
            target,
            after: None,
            before,
        });
    }
    // Written before any change too, so that a kill leaves what was replaced within reach.
    let action = std::mem::replace(&mut record.action, Action::Undo(Vec::new()));
    record
        .write(store, &record.file(store))
        .context("cannot save what the undo would replace")?;

    let steps = plan
        .steps
        .iter()
        .filter(|(path, _)| !failures.contains_key(*path));
    let steps: Vec<_> = steps
        .map(|(path, step)| (path.as_path(), path.clone(), step))
        .collect();
    failures.extend(take_steps(store, &steps));

    for (root, step) in record.roots.iter_mut().zip(plan.steps.values()) {
        root.after = match &step.wanted {
            _ if failures.contains_key(&root.target.path) => root.before.clone(),
            Wanted::Saved(entry) if !entry.is_folder() => Some(entry.clone()),
            _ => scanner.scan(&Target::new(root.target.path.clone(), Reach::Entry), None)?,
        };
    }
    scanner.finish()?;
    // A call of which nothing came back is still the one that the next undo is about.
    if failures.len() < plan.steps.len() {
        record.action = action;
        record.write(store, &record.file(store))?;
    } else {
        fs::remove_file(record.file(store))?;
    }
    Ok(listed(failures))
}

/// Writes the plan's files below another folder, and replaces nothing.
pub fn copy_to(store: &Store, plan: &Plan, folder: &Path) -> Vec<Failure> {
    let mut failures = BTreeMap::new();
    let mut steps = Vec::new();
    for (path, step) in plan.steps.iter().filter(|(_, step)| !step.removes()) {
        let destination = plan.place_in(folder, path);
        match destination.symlink_metadata() {
            Ok(found) if found.is_dir() && !step.is_file_or_link() => {}
            Ok(_) => drop(failures.insert(destination, "something is there already".to_owned())),
            Err(_) => steps.push((path.as_path(), destination, step)),
        }
    }
    failures.extend(take_steps(store, &steps));
    listed(failures)
}

fn listed(failures: BTreeMap<PathBuf, String>) -> Vec<Failure> {
    failures
        .into_iter()
        .map(|(path, cause)| Failure { path, cause })
        .collect()
}

/// Each step comes with the path that was saved, and the path to write.
fn take_steps(store: &Store, steps: &[(&Path, PathBuf, &Step)]) -> BTreeMap<PathBuf, String> {
    let mut failures = BTreeMap::new();
    let mut broken_repositories = BTreeSet::new();
    // git's objects go first, so that no ref leads to one that is missing.
    let (objects, others): (Vec<_>, Vec<_>) = steps
        .iter()
        .partition(|(path, _, step)| !step.is_file_or_link() || git::object_file(path).is_some());
    for (path, destination, step) in objects.into_iter().chain(others) {
        let is_held_back = git::is_inside(path)
            && broken_repositories
                .iter()
                .any(|folder| path.starts_with(folder));
        let outcome = if is_held_back && git::object_file(path).is_none() {
            Err(anyhow::anyhow!(
                "some of the repository's objects are damaged"
            ))
        } else {
            in_writable_folder(destination, || put(store, path, destination, step))
        };
        if let Err(error) = outcome {
            if git::object_file(path).is_some() {
                broken_repositories.extend(path.ancestors().nth(3).map(Path::to_owned));
            }
            failures.insert(destination.clone(), format!("{error:#}"));
        }
    }
    // Folders get their modes last, innermost first, since one may forbid writing.
    for (_, destination, step) in steps.iter().rev() {
        let outcome = match &step.wanted {
            _ if failures.contains_key(destination) => Ok(()),
            Wanted::Saved(entry) if entry.is_folder() => set_mode(destination, entry.permissions()),
            Wanted::Nothing => remove(destination),
            _ => Ok(()),
        };
        if let Err(error) = outcome {
            failures.insert(destination.clone(), error.to_string());
        }
    }
    failures
}

/// A file can be overwritten in a folder that allows no new one, and a file comes back as a new one.
fn in_writable_folder(
    path: &Path,
    write: impl FnOnce() -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let folder = path.parent().unwrap_or(path);
    let mode = match fs::symlink_metadata(folder) {
        Ok(found)
            if found.is_dir()
                && found.permissions().readonly()
                && paths::real(folder) == folder =>
        {
            found.permissions().mode()
        }
        _ => return write(),
    };
    set_mode(folder, mode | OWNER_MAY_ENTER_AND_WRITE)?;
    let written = write();
    set_mode(folder, mode)?;
    written
}

fn put(store: &Store, path: &Path, destination: &Path, step: &Step) -> anyhow::Result<()> {
    if step.removes() {
        return Ok(());
    }
    let folder = destination.parent().context("it has no folder")?;
    ensure!(
        paths::real(folder) == folder,
        "a link now stands in place of a folder above it; use --to"
    );
    ensure!(
        !git::is_inside(destination) || !with_ending(destination, ".lock").exists(),
        "git is using it; try again when git has finished"
    );
    fs::create_dir_all(folder)?;
    let now = if_present(fs::symlink_metadata(destination))?;

    let (entry, mode) = match &step.wanted {
        Wanted::Saved(entry) => (Some(entry), entry.permissions()),
        _ => (
            None,
            now.as_ref()
                .map_or(MODE_OF_GITS_FILES, |now| now.mode() & 0o777),
        ),
    };
    if let Some(entry) = entry
        && entry.is_folder()
    {
        if let Some(reason) = entry.left_out() {
            ensure!(
                reason.is_harmless() || now.is_some(),
                "it was not saved, because {}",
                reason.explanation()
            );
        }
        if !now.as_ref().is_some_and(fs::Metadata::is_dir) {
            if_present(fs::remove_file(destination))?;
            fs::create_dir(destination)?;
        }
        return Ok(set_mode(destination, mode | OWNER_MAY_ENTER_AND_WRITE)?);
    }
    if only_mode_differs(destination, step) {
        return Ok(set_mode(destination, mode)?);
    }

    let mut builder = tempfile::Builder::new();
    builder.prefix(".guard-undo-");
    let finished = if let Some(Entry {
        content: Content::Symlink(target),
        ..
    }) = entry
    {
        builder
            .make_in(folder, |temporary| symlink(target, temporary))?
            .into_temp_path()
    } else {
        let mut file = builder.tempfile_in(folder)?;
        step.write_content(store, path, file.as_file_mut())?;
        let is_own_folder = fs::metadata(folder)?.uid() == geteuid().as_raw();
        file.as_file()
            .set_permissions(Permissions::from_mode(mode_for_copy(mode, is_own_folder)))?;
        // A linked file has no digest, and is known by its size and this time.
        if let Some(Entry {
            content: Content::Linked(_),
            stamp,
            ..
        }) = entry
        {
            file.as_file().set_modified(
                SystemTime::UNIX_EPOCH + Duration::from_nanos(stamp.modified.max(0) as u64),
            )?;
        }
        file.into_temp_path()
    };
    if now.is_some_and(|now| now.is_dir()) {
        // All that it holds has just been saved.
        fs::remove_dir_all(destination)?;
    }
    Ok(finished.persist(destination)?)
}

/// A file comes back as ours, so another user's program must not come back to run with our rights.
fn mode_for_copy(mode: u32, is_own_folder: bool) -> u32 {
    if is_own_folder {
        mode
    } else {
        mode & !SET_ID_BITS
    }
}

/// Whether the file has the wanted bytes. One that cannot be read is judged by its size and time.
fn only_mode_differs(path: &Path, step: &Step) -> bool {
    let (Wanted::Saved(entry), Ok(now)) = (&step.wanted, fs::symlink_metadata(path)) else {
        return false;
    };
    let is_unreadable_twin =
        || fs::File::open(path).is_err() && entry.stamp.resembles(&Stamp::of(&now));
    now.is_file()
        && now.mode() != entry.mode
        && (content::holds(path, &now, entry, None) || is_unreadable_twin())
}

/// A folder that holds later work stays.
fn remove(path: &Path) -> io::Result<()> {
    match if_present(fs::symlink_metadata(path))? {
        Some(_) if paths::real_but_last(path) != path => Ok(()),
        Some(found) if found.is_dir() => match fs::remove_dir(path) {
            Err(error) if error.kind() == io::ErrorKind::DirectoryNotEmpty => Ok(()),
            removed => removed,
        },
        Some(_) => fs::remove_file(path),
        None => Ok(()),
    }
}

fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode))
}

impl Step {
    fn is_file_or_link(&self) -> bool {
        match &self.wanted {
            Wanted::Saved(entry) => !entry.is_folder(),
            Wanted::Bytes(_) => true,
            Wanted::Nothing => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::mode_for_copy;

    #[test]
    fn a_program_in_another_users_folder_loses_its_set_id_bits() {
        assert_eq!(mode_for_copy(0o6755, false), 0o755);
        assert_eq!(mode_for_copy(0o4755, true), 0o4755);
    }
}
