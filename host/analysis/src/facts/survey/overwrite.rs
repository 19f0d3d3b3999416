//! What is lost when git writes stored files over the worktree, as a reset or checkout does.

use std::cell::OnceCell;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use gix::index::Entry;
use gix::index::entry::Flags;
use guard_base::catalogue::names;
use guard_base::model::{Analysis, Command, GitScope};
use guard_base::system::store;

use super::Survey;
use super::entry::is_passed_over;
use super::merge::Merge;
use super::snapshot::Snapshot;
use crate::facts::earlier::{Files, notes, possibly_before};
use crate::facts::git::{Change, Pathspec, Repository, Unreadable};
use crate::facts::kinds;
use crate::facts::names::name_of;
use crate::facts::tally::Reason;

/// The subcommands that can take the skip-worktree mark off a file.
const UNMARKING: [&str; 5] = ["update-index", "read-tree", "rm", "mv", "sparse-checkout"];

/// How one command overwrites the files of one worktree.
pub(super) struct Overwriting<'r> {
    repository: &'r Repository,
    /// It has the facts that [`GitScope`] lists.
    command: Option<&'r Command>,
    keeps_index: bool,
    recurses: bool,
    heeds_skip_worktree: bool,
    source: OnceCell<Option<Snapshot<'r>>>,
    merge: OnceCell<Merge<'r>>,
}

impl<'r> Overwriting<'r> {
    /// Every change goes, in submodules too.
    pub fn everything(repository: &'r Repository) -> Self {
        Self {
            repository,
            command: None,
            keeps_index: false,
            recurses: true,
            heeds_skip_worktree: false,
            source: OnceCell::new(),
            merge: OnceCell::new(),
        }
    }

    pub fn by(
        analysis: &Analysis,
        command: &'r Command,
        repository: &'r Repository,
        scope: &GitScope,
        recurses: bool,
    ) -> Self {
        let keeps_index = *scope == GitScope::Unstaged;
        let mut overwriting = Self {
            command: Some(command),
            keeps_index,
            recurses,
            ..Self::everything(repository)
        };
        let may_unmark = |other: &Command| {
            notes::git_subcommand(other).is_some_and(|name| UNMARKING.contains(&name))
        };
        // In a sparse checkout, git itself takes the mark off any file that is there.
        overwriting.heeds_skip_worktree = overwriting.has(GitScope::HEEDS_SKIP_WORKTREE)
            && !repository
                .location
                .git_dir
                .join("info/sparse-checkout")
                .exists()
            && !possibly_before(analysis, command).iter().any(may_unmark);
        overwriting
    }

    fn has(&self, fact: &'static str) -> bool {
        self.command
            .is_some_and(|command| notes::has(command, fact))
    }

    fn revision(&self) -> Option<&'r str> {
        self.command?.noted(GitScope::SOURCE, "").next()
    }

    fn source(&self) -> Option<&Snapshot<'r>> {
        let read = || {
            let revision = self.revision()?;
            // A branch that only the remote has is checked out by its short name.
            Snapshot::of(self.repository, revision)
                .or_else(|| Snapshot::of(self.repository, &format!("origin/{revision}")))
        };
        self.source.get_or_init(read).as_ref()
    }

    fn merge(&self) -> &Merge<'r> {
        self.merge.get_or_init(|| Merge::latest(self.repository))
    }

    /// Whether what is written at this path is what the index has there now.
    fn writes_same_entry(&self, entry: &Entry, path: &Path) -> Result<bool, Unreadable> {
        match self.source() {
            Some(source) => Ok(source.id_at(path)? == Some(entry.id)),
            None => Ok(self.keeps_index && self.revision().is_none()),
        }
    }

    /// Whether a change to this file is no work: a tool has made it, and can make it again.
    fn discards_freely(&self, path: &Path) -> bool {
        let name = name_of(path);
        kinds::is_tool_file(&name) || (self.command.is_some() && names::LOCK_FILES.matches(&name))
    }

    /// Whether git leaves this changed file as it is.
    fn passes_over(&self, entry: &Entry, change: Change, path: &Path) -> Result<bool, Unreadable> {
        if self.has(GitScope::KEEPS_NOTICED) {
            return Ok(match change {
                Change::Conflicted => !self.has(GitScope::OVERWRITES_CONFLICTS),
                Change::Unstaged => !entry.flags.contains(Flags::ASSUME_VALID),
                _ => true,
            });
        }
        if self.heeds_skip_worktree && entry.flags.contains(Flags::SKIP_WORKTREE) {
            return self.writes_same_entry(entry, path);
        }
        match self.source() {
            Some(source) if self.has(GitScope::OVERLAYS) => Ok(source.id_at(path)?.is_none()),
            _ => Ok(false),
        }
    }
}

impl Survey<'_> {
    /// Counts what is lost at and below a path.
    pub(super) fn overwritten(
        &mut self,
        overwriting: &Overwriting,
        below: &Path,
    ) -> Result<(), Unreadable> {
        let repository = overwriting.repository;
        if overwriting.has(GitScope::STOPS_AT_CONFLICT) && self.has_conflict(repository, below)? {
            return Ok(());
        }
        self.changes(overwriting, below)?;

        if let Some(source) = overwriting.source() {
            self.in_the_way(repository, source, below)?;
        }
        // Where an earlier command may move `HEAD` or reset the index, the files of today's `HEAD` may be written.
        let may_write_head = match overwriting.revision() {
            Some(revision) => {
                overwriting.source().is_none()
                    || revision.starts_with("HEAD")
                    || revision.starts_with('@')
            }
            None => overwriting.keeps_index && self.earlier.unstages_anything(),
        };
        if may_write_head
            && self.tally.reason().is_none()
            && let Some(head) = Snapshot::of(repository, "HEAD")
            && overwriting
                .source()
                .is_none_or(|source| source.root != head.root)
        {
            self.in_the_way(repository, &head, below)?;
        }
        Ok(())
    }

    fn has_conflict(&self, repository: &Repository, below: &Path) -> Result<bool, Unreadable> {
        for entry in repository.tracked(below)? {
            if entry.stage_raw() != 0
                && Pathspec::select(&self.pathspecs, &repository.path_of(entry)?)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Counts the changes to files that the index has.
    fn changes(&mut self, overwriting: &Overwriting, below: &Path) -> Result<(), Unreadable> {
        let repository = overwriting.repository;
        let renames = self.earlier.renames_in_the_index();
        let only_unnoticed = overwriting.has(GitScope::KEEPS_NOTICED);
        let names_all = self
            .pathspecs
            .iter()
            .all(|pathspec| !pathspec.excludes && below.starts_with(&pathspec.path));
        // A conflicted file has an entry for each side.
        let is_same_file =
            |one: &Entry, next: &Entry| one.stage_raw() != 0 && one.stage_raw() < next.stage_raw();
        for sides in repository.tracked(below)?.chunk_by(is_same_file) {
            let entry = &sides[0];
            if only_unnoticed
                && entry.stage_raw() == 0
                && !entry.flags.contains(Flags::ASSUME_VALID)
            {
                continue;
            }
            if self.must_stop(below) {
                break;
            }
            let path = repository.path_of(entry)?;
            let is_named = names_all || Pathspec::select(&self.pathspecs, &path);
            if !is_named || (self.earlier.moved_away(&path) && !renames) {
                continue;
            }
            if overwriting.recurses
                && Repository::is_submodule(entry)
                && let Some(inner) = self.facts.repository_around(&path)
                && inner.location.root == path
            {
                self.changes(&Overwriting::everything(&inner), &path)?;
            }
            let change = repository.change(entry, &path)?;
            if self.is_unsaved(entry, change, &path)
                && !overwriting.discards_freely(&path)
                && !overwriting.passes_over(entry, change, &path)?
                && !self.survives(overwriting, sides, change, &path)?
            {
                self.tally.add(Reason::Changed, &path);
            }
        }
        Ok(())
    }

    /// Whether a changed file's content stays in the index or on disk, or can be made again from commits.
    fn survives(
        &self,
        overwriting: &Overwriting,
        sides: &[Entry],
        change: Change,
        path: &Path,
    ) -> Result<bool, Unreadable> {
        let entry = &sides[0];
        let is_added = self.earlier.staged(Files::Tracked, path) && !is_passed_over(entry);
        if overwriting.keeps_index && is_added {
            return Ok(true);
        }
        // Once it is unstaged, a new file is untracked, and the index has nothing to write over it.
        let is_untracked =
            self.earlier.surely_unstaged(path) && overwriting.repository.is_new(entry)?;
        if overwriting.keeps_index
            && overwriting.revision().is_none()
            && is_untracked
            && change != Change::Conflicted
        {
            return Ok(true);
        }
        let stays_in_index = overwriting.keeps_index && !self.earlier.unstages(path);
        Ok(match change {
            Change::Unstaged => overwriting.has(GitScope::KEEPS_UNSTAGED) && !is_added,
            Change::Conflicted
                if stays_in_index && !overwriting.has(GitScope::OVERWRITES_CONFLICTS) =>
            {
                true
            }
            Change::Conflicted => overwriting
                .merge()
                .is_untouched(sides, path, stays_in_index)?,
            _ => {
                stays_in_index
                    || (overwriting.revision().is_some()
                        && overwriting.writes_same_entry(entry, path)?)
                    || overwriting.merge().has_staged(entry, path)?
            }
        })
    }

    /// Counts the files that the index lacks, and that stand where the revision has something else.
    pub(super) fn in_the_way(
        &mut self,
        repository: &Repository,
        source: &Snapshot,
        below: &Path,
    ) -> Result<(), Unreadable> {
        // The index records the trees that it holds unchanged, and those need not be read.
        let mut pending = vec![(
            repository.location.root.clone(),
            source.root,
            repository.index()?.tree(),
        )];
        while let Some((folder, id, recorded)) = pending.pop() {
            if recorded.is_some_and(|tree| tree.num_entries.is_some() && tree.id == id) {
                continue;
            }
            for (name, (mode, id)) in source.folder(id)?.iter() {
                if self.must_stop(below) {
                    return Ok(());
                }
                let path = folder.join(name);
                let is_reached = path.starts_with(below) || below.starts_with(&path);
                if !is_reached
                    || mode.is_commit()
                    || (!mode.is_tree() && is_in_index(repository, &path)?)
                {
                    continue;
                }
                let found = match store::if_present(fs::symlink_metadata(&path)) {
                    Ok(Some(found)) => found,
                    Ok(None) => continue,
                    Err(_) => return Err(Unreadable),
                };
                if found.is_dir() && mode.is_tree() {
                    let children = recorded
                        .map(|tree| tree.children.as_slice())
                        .unwrap_or_default();
                    pending.push((
                        path,
                        *id,
                        children
                            .iter()
                            .find(|child| child.name.as_slice() == name.as_bytes()),
                    ));
                } else if found.is_dir() {
                    // Git removes the whole folder to make room for the file.
                    self.walk(&path, None);
                } else if found.is_file()
                    && !is_in_index(repository, &path)?
                    && self.would_be_missed(repository, &path, found.file_type())
                    && !source.has_copy_of(&path)?
                    && !self.is_stashed_from_head(repository, &path)?
                {
                    self.tally.add(
                        self.facts
                            .why_irreplaceable(&path)
                            .unwrap_or(Reason::Untracked),
                        &path,
                    );
                }
            }
        }
        Ok(())
    }

    /// A file that some commit tracks is taken for work even if it is ignored today.
    fn would_be_missed(&self, repository: &Repository, path: &Path, kind: fs::FileType) -> bool {
        let files = if repository.ignores(path, false) {
            Files::Ignored
        } else {
            Files::Untracked
        };
        Pathspec::select(&self.pathspecs, path)
            && !self.earlier.saved(files, path)
            && !self.earlier.moved_away(path)
            && !kinds::is_tool_file(&name_of(path))
            && !self.facts.lies_in_output(path, kind)
    }
}

/// Whether the index has a file of this name, and not merely files below it.
fn is_in_index(repository: &Repository, path: &Path) -> Result<bool, Unreadable> {
    match repository.tracked(path)?.first() {
        Some(entry) => {
            Ok(repository.path_of(entry)?.components().count() == path.components().count())
        }
        None => Ok(false),
    }
}
