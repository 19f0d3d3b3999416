//! Works out what an undo would write. Planning changes nothing.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::entry::{Content, Entry};
use super::record::{Action, GitFolder, Record};
use super::snapshot::{self, Change, Changes, Snapshot};
use super::store::{self, Store};
use super::targets::{JOURNAL_ENDINGS, database_of, with_ending};
use super::{content, git};
use crate::facts::{self, secrets};
use crate::model::{self, Class, Effect, Extent, FileTarget, Mark, Marks};
use crate::system::{Machine, paths};

pub struct Plan {
    pub(super) action: Action,
    pub project: PathBuf,
    /// What is taken back, newest first.
    pub records: Vec<Record>,
    /// By path, so that a folder comes before what it holds.
    pub steps: BTreeMap<PathBuf, Step>,
    pub notes: Vec<String>,
}

pub struct Step {
    pub(super) wanted: Wanted,
    /// What stands there now is neither what the call found nor what it left.
    pub has_changed_since: bool,
}

pub(super) enum Wanted {
    Saved(Entry),
    Bytes(Vec<u8>),
    Nothing,
}

impl Plan {
    pub(super) fn new(action: Action, project: &Path) -> Self {
        Self {
            action,
            project: project.to_owned(),
            records: Vec::new(),
            steps: BTreeMap::new(),
            notes: Vec::new(),
        }
    }

    /// Takes back what these calls destroyed, at or below `only` if that names any path.
    /// `is_copy` plans for a copy elsewhere, which needs even the files that are back already.
    pub(super) fn add_calls(
        &mut self,
        store: &Store,
        calls: &[&Record],
        only: &[PathBuf],
        is_copy: bool,
        machine: &Machine,
    ) -> io::Result<()> {
        let is_wanted =
            |path: &Path| only.is_empty() || only.iter().any(|wanted| path.starts_with(wanted));
        let mut files = Changes::new();
        let mut git_folders = BTreeMap::<PathBuf, Span>::new();
        for call in calls {
            let before = Snapshot::before(store, call);
            let (own_files, own_folders) =
                git::sort_by_folder(&snapshot::changes(store, call)?, &before)?;
            add_older(
                &mut files,
                with_journals(own_files, &before, &Snapshot::after(store, call))?,
            );
            for GitFolder(folder) in call
                .repositories
                .iter()
                .filter(|folder| is_wanted(&folder.0))
            {
                let span = git_folders.entry(folder.clone()).or_insert(Span {
                    oldest: call,
                    newest: call,
                    changes: Changes::new(),
                });
                span.oldest = call;
                add_older(
                    &mut span.changes,
                    own_folders.get(folder).cloned().unwrap_or_default(),
                );
            }
            self.records.push((*call).clone());
        }
        files.retain(|path, _| {
            is_wanted(database_of(path).as_deref().unwrap_or(path)) || is_wanted(path)
        });

        for (folder, span) in git_folders {
            let (before, after) = (
                Snapshot::before(store, span.oldest),
                Snapshot::after(store, span.newest),
            );
            let repair = git::repair(
                &folder,
                &span.changes,
                &before,
                &after,
                &span.oldest.id,
                machine,
            )?;
            files.extend(repair.saved);
            self.notes.extend(repair.notes);
            for (path, bytes) in repair.written {
                self.steps.insert(
                    path,
                    Step {
                        wanted: Wanted::Bytes(bytes),
                        has_changed_since: false,
                    },
                );
            }
        }
        for (path, change) in files {
            self.add(path, change, is_copy);
        }
        Ok(())
    }

    /// Reverses an undo, which also removes what it brought back.
    pub(super) fn add_reversal(&mut self, store: &Store, undo: &Record) -> io::Result<()> {
        for (path, change) in snapshot::changes(store, undo)? {
            let has_moved =
                || !stands(&path, change.after.as_ref()) && !stands(&path, change.before.as_ref());
            if git::is_ref(&path) && path.is_file() && has_moved() {
                let cause = format!(
                    "{} has moved since the undo, so a redo would drop later commits",
                    path.display()
                );
                return Err(io::Error::other(cause));
            }
            self.add(path, change, false);
        }
        self.records.push(undo.clone());
        Ok(())
    }

    /// Adds the step that makes a path as it was before a change, unless it is so already.
    pub(super) fn add(&mut self, path: PathBuf, change: Change, even_if_back: bool) {
        if stands(&path, change.before.as_ref()) && !even_if_back {
            return;
        }
        let has_changed_since = path
            .symlink_metadata()
            .is_ok_and(|now| !now.is_dir() || change.after.is_none())
            && !stands(&path, change.after.as_ref());
        let wanted = change.before.map_or(Wanted::Nothing, Wanted::Saved);
        self.steps.insert(
            path,
            Step {
                wanted,
                has_changed_since,
            },
        );
    }

    /// Where a copy into another folder puts a path: as it lies in the project, or else with its whole path.
    pub fn place_in(&self, folder: &Path, path: &Path) -> PathBuf {
        let relative = path
            .strip_prefix(&self.project)
            .or_else(|_| path.strip_prefix("/"));
        folder.join(relative.unwrap_or(path))
    }

    /// What the plan would do, for the floor and the rules to judge. `copy` is the folder of `--to`.
    pub fn effects(&self, store: &Store, copy: Option<&Path>) -> Vec<Effect> {
        let on = |class, path: &Path| {
            let file = FileTarget {
                path: paths::real_but_last(path),
                extent: Extent::Entry,
            };
            let mut effect = Effect::new(class, model::Target::File(file));
            effect.mark(Marks::when(secrets::is_secret_file(path), Mark::Secret));
            effect
        };
        let mut effects = Vec::new();
        for (path, step) in &self.steps {
            let destination = copy.map_or(path.clone(), |folder| self.place_in(folder, path));
            let mut effect = on(Class::Write, &destination);
            match &step.wanted {
                Wanted::Saved(entry) if entry.content == Content::GitObject => continue,
                Wanted::Saved(entry) if entry.is_folder() && destination.is_dir() => {
                    effect.class = Class::Permissions
                }
                Wanted::Saved(Entry {
                    content: Content::Copied(digest),
                    ..
                }) => {
                    effect.content = Some(model::Content::CopiedFrom(store.object(digest)));
                }
                Wanted::Nothing => effect.class = Class::Delete,
                _ => {}
            }
            if secrets::is_secret_file(path) && !secrets::is_secret_file(&destination) {
                let mut leak = on(Class::Read, path);
                leak.mark(Mark::Saved);
                effects.push(leak);
            }
            effects.push(effect);
        }
        effects
    }
}

impl Step {
    pub fn removes(&self) -> bool {
        matches!(self.wanted, Wanted::Nothing)
    }

    /// The size of the file that it writes. A folder, a link and a removal have none.
    pub fn file_size(&self) -> Option<u64> {
        match &self.wanted {
            Wanted::Saved(entry)
                if entry.is_folder() || matches!(entry.content, Content::Symlink(_)) =>
            {
                None
            }
            Wanted::Saved(entry) => Some(entry.stamp.size),
            Wanted::Bytes(bytes) => Some(bytes.len() as u64),
            Wanted::Nothing => None,
        }
    }

    /// Writes the bytes that the file at this path would get.
    pub fn write_content(
        &self,
        store: &Store,
        path: &Path,
        out: &mut impl Write,
    ) -> io::Result<()> {
        match &self.wanted {
            Wanted::Saved(entry) => content::write_saved(store, path, entry, out),
            Wanted::Bytes(bytes) => out.write_all(bytes),
            Wanted::Nothing => Ok(()),
        }
    }
}

/// The calls that changed one repository.
struct Span<'a> {
    oldest: &'a Record,
    newest: &'a Record,
    changes: Changes,
}

/// Joins an earlier call's changes to those of later ones: the oldest version is wanted.
fn add_older(joined: &mut Changes, older: Changes) {
    for (path, change) in older {
        match joined.get_mut(&path) {
            Some(later) if change.before.is_some() => later.before = change.before,
            Some(_) => {}
            None => drop(joined.insert(path, change)),
        }
    }
}

/// The changes that destroyed something. A database goes back together with its journals, since SQLite
/// would apply a newer journal to the older file.
fn with_journals(changes: Changes, before: &Snapshot, after: &Snapshot) -> io::Result<Changes> {
    let mut wanted = Changes::new();
    for (path, change) in changes {
        let database = database_of(&path).unwrap_or_else(|| path.clone());
        if change.before.is_some() {
            wanted.insert(path, change);
        }
        if !is_database(&database, before)? {
            continue;
        }
        let journals = JOURNAL_ENDINGS.map(|ending| with_ending(&database, ending));
        for file in journals.into_iter().chain([database]) {
            let change = Change {
                before: before.get(&file)?,
                after: after.get(&file)?,
            };
            wanted.insert(file, change);
        }
    }
    Ok(wanted)
}

pub(super) fn is_database(path: &Path, before: &Snapshot) -> io::Result<bool> {
    const SQLITE: &[u8; 16] = b"SQLite format 3\0";
    let Some(entry) = before.get(path)? else {
        return Ok(false);
    };
    let Some(saved) = before.store.file_of(path, &entry) else {
        return Ok(facts::is_irreplaceable(path) && !entry.is_folder());
    };
    let mut start = [0; SQLITE.len()];
    let read =
        fs::File::open(saved).and_then(|mut file| io::Read::read_exact(&mut file, &mut start));
    Ok(read.is_ok() && start == *SQLITE)
}

/// Whether this entry, or with none nothing at all, is what stands at a path now.
pub(super) fn stands(path: &Path, entry: Option<&Entry>) -> bool {
    // What is reached through a link above it does not stand at this path.
    let is_direct = paths::real_but_last(path) == path;
    match (fs::symlink_metadata(path), entry) {
        (Ok(now), Some(entry)) => {
            is_direct && now.mode() == entry.mode && content::holds(path, &now, entry, None)
        }
        (Ok(_), None) => !is_direct,
        (Err(_), entry) => entry.is_none(),
    }
}

/// Each saved version of a path, newest first.
pub(super) fn versions(
    store: &Store,
    records: &[&Record],
    path: &Path,
) -> io::Result<Vec<Vec<(PathBuf, Entry)>>> {
    let mut snapshots: Vec<_> = records
        .iter()
        .flat_map(|record| {
            [
                Snapshot::after(store, record),
                Snapshot::before(store, record),
            ]
        })
        .collect();
    let latest = store
        .files_in(store::LATEST)?
        .into_iter()
        .filter_map(|file| store::read_latest(&file));
    snapshots.insert(
        0,
        Snapshot::new(
            store,
            latest.map(|latest| (latest.path, latest.entry)).collect(),
        ),
    );
    let mut versions = Vec::new();
    for snapshot in snapshots {
        let mut tree = snapshot.tree(path)?;
        tree.retain(|(_, entry)| entry.left_out().is_none());
        if !tree.is_empty() {
            versions.push(tree);
        }
    }
    Ok(versions)
}
