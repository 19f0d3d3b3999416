//! Judging one file or folder.

use std::path::Path;

use gix::index::Entry;
use gix::index::entry::Flags;
use guard_base::model::Place;
use guard_base::system::{paths, store};

use super::Survey;
use super::walk::Visit;
use crate::facts::earlier::Files;
use crate::facts::git::{Change, Pathspec, Repository, Unreadable};
use crate::facts::kinds;
use crate::facts::names::name_of;

use crate::facts::tally::Reason;

const MAX_COPY_BYTES: u64 = 1 << 20;

impl Survey<'_> {
    /// Counts a file or link that would be destroyed.
    pub(super) fn file(&mut self, visit: &Visit) {
        let path = visit.path.as_path();
        if let Some(part) = kinds::git_part(path) {
            return self.git_part(part, path);
        }
        if !Pathspec::select(&self.pathspecs, path) {
            return;
        }
        if self.places.is_protected(path) && self.cleaning.is_none() {
            return self.tally.add(Reason::Protected, path);
        }
        if !visit.kind.is_file() && !visit.kind.is_symlink() {
            return;
        }
        let reason = match &visit.repository {
            Some(repository) if visit.place == Place::Project || self.cleaning.is_some() => {
                let Ok(reason) = self.versioned(visit, repository) else {
                    return self.unreadable(repository, path);
                };
                reason
            }
            None if visit.place == Place::Project => self.unsaved(visit, Reason::Unversioned),
            _ if kinds::is_tool_file(&name_of(path)) => None,
            _ => Some(self.outside_reason(path)),
        };
        if let Some(reason) = reason {
            self.tally.add(reason, path);
        }
    }

    /// Why a file in a repository would be missed, if it would.
    fn versioned(
        &self,
        visit: &Visit,
        repository: &Repository,
    ) -> Result<Option<Reason>, Unreadable> {
        let path = visit.path.as_path();
        if kinds::is_tool_file(&name_of(path)) {
            return Ok(None);
        }
        if let Some(entry) = repository.tracked(path)?.first() {
            let is_lost = self.cleaning.is_none()
                && self.is_unsaved(entry, repository.change(entry, path)?, path);
            return Ok(if is_lost { Some(Reason::Changed) } else { None });
        }
        // Unread rules may ignore it, and `git clean -X` would then remove it.
        repository.try_ignores(path, false)?;
        let files = if self.is_ignored(repository, path, false) {
            Files::Ignored
        } else {
            Files::Untracked
        };
        if self.earlier.saved(files, path) || !self.is_within_reach(files, path) {
            return Ok(None);
        }
        if self.places.is_protected(path) {
            return Ok(Some(Reason::Protected));
        }
        // A repository of dotfiles ignores all the rest of the home, so there it means nothing.
        if files == Files::Untracked || self.places.home.starts_with(&repository.location.root) {
            return Ok(self.unsaved(visit, Reason::Untracked));
        }
        if self.spares_ignored {
            return Ok(None);
        }
        let root = &repository.location.root;
        let reason = match self.facts.why_irreplaceable(path) {
            Some(Reason::Data) if kinds::is_remade_data(root, path) => return Ok(None),
            Some(reason) => reason,
            None if kinds::is_kept_data(root, path) => Reason::Data,
            None => return Ok(None),
        };
        if !visit.kind.is_file() || self.is_copied_from_project(path, repository) {
            return Ok(None);
        }
        Ok(Some(reason))
    }

    /// Why a file that git has no copy of would be missed, if it would.
    fn unsaved(&self, visit: &Visit, otherwise: Reason) -> Option<Reason> {
        let path = visit.path.as_path();
        if !visit.kind.is_file() {
            None
        } else if self.facts.is_secret_file(path) {
            Some(Reason::Secret)
        } else if self.is_leftover(path) || kinds::is_compiled(path) {
            None
        } else {
            Some(otherwise)
        }
    }

    /// `main.py.bak` is left over from an edit, and `backups/shop.bak` is a backup.
    fn is_leftover(&self, path: &Path) -> bool {
        let is_backup = path.extension().is_some_and(|ending| ending == "bak")
            && !kinds::is_source(&name_of(&path.with_extension("")))
            && kinds::is_kept_data(self.places.locate(path).1, path);
        kinds::is_leftover(&name_of(path)) && !is_backup
    }

    /// A linked worktree often gets a copy of the project's `.env`.
    fn is_copied_from_project(&self, path: &Path, worktree: &Repository) -> bool {
        let content =
            |file: &Path| store::read_at_most(store::open_regular(file).ok()?, MAX_COPY_BYTES).ok();
        let Ok(relative) = path.strip_prefix(&worktree.location.root) else {
            return false;
        };
        let original = self.facts.project.join(relative);
        paths::real(&original) != path
            && content(path).is_some_and(|copy| Some(copy) == content(&original))
    }

    pub(super) fn is_unsaved(&self, entry: &Entry, change: Change, path: &Path) -> bool {
        match change {
            Change::None | Change::Deleted => false,
            Change::Unstaged if is_passed_over(entry) => true,
            Change::Staged => !self.earlier.saved(Files::Staged, path),
            Change::Unstaged | Change::Conflicted => !self.earlier.saved(Files::Tracked, path),
        }
    }
}

/// Whether `git add`, `git stash` and `git commit -a` take no notice of changes to the file.
pub(super) fn is_passed_over(entry: &Entry) -> bool {
    entry
        .flags
        .intersects(Flags::ASSUME_VALID | Flags::SKIP_WORKTREE)
}
