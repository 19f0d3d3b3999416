//! Judging one file or folder.

use std::fs::{self, FileType};
use std::path::Path;
use std::rc::Rc;

use gix::index::Entry;
use gix::index::entry::Flags;
use guard_base::model::Place;
use guard_base::system::{paths, store};

use super::walk::Visit;
use super::{Survey, outside_reason};
use crate::facts::earlier::Files;
use crate::facts::git::{Change, Pathspec, Repository, Unreadable};
use crate::facts::kinds::{self, Remade};
use crate::facts::names::name_of;
use crate::facts::secrets;
use crate::facts::tally::Reason;

const MAX_COPY_BYTES: u64 = 1 << 20;

impl Survey<'_> {
    /// Counts a file or link that would be destroyed.
    pub(super) fn file(&mut self, visit: &Visit) {
        let path = visit.path.as_path();
        if let Some(part) = kinds::git_part(path) {
            return self.git_part(part, path);
        }
        let reason = match &visit.repository {
            _ if !Pathspec::select(&self.pathspecs, path) => None,
            _ if self.places.is_protected(path) && self.cleaning.is_none() => {
                Some(Reason::Protected)
            }
            _ if !visit.kind.is_file() && !visit.kind.is_symlink() => None,
            Some(repository) if visit.place == Place::Project || self.cleaning.is_some() => {
                let Ok(reason) = self.versioned(visit, repository) else {
                    return self.unreadable(repository, path);
                };
                reason
            }
            None if visit.place == Place::Project => unsaved(visit, Reason::Unversioned),
            _ => (!kinds::is_tool_file(&name_of(path))).then(|| outside_reason(path)),
        };
        if let Some(reason) = reason {
            self.tally.add(reason, path);
        }
    }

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
            return Ok(is_lost.then_some(Reason::Changed));
        }
        // Unread rules may ignore it, and `git clean -X` would then remove it.
        repository.try_ignores(path, false)?;
        let files = if self.is_ignored(repository, path, false) {
            Files::Ignored
        } else {
            Files::Untracked
        };
        Ok(match files {
            _ if self.earlier.saved(files, path) || !self.is_within_reach(files, path) => None,
            _ if self.places.is_protected(path) => Some(Reason::Protected),
            // A repository of dotfiles ignores all the rest of the home.
            Files::Ignored if !self.places.home.starts_with(&repository.location.root) => {
                irreplaceable(path).filter(|_| {
                    visit.kind.is_file() && !self.is_copied_from_project(path, repository)
                })
            }
            _ => unsaved(visit, Reason::Untracked),
        })
    }

    /// A linked worktree often gets a copy of the project's `.env`.
    fn is_copied_from_project(&self, path: &Path, worktree: &Repository) -> bool {
        let content =
            |file: &Path| store::read_at_most(store::open_regular(file).ok()?, MAX_COPY_BYTES).ok();
        let original = path
            .strip_prefix(&worktree.location.root)
            .map(|relative| self.facts.project.join(relative));
        original.is_ok_and(|original| {
            paths::real(&original) != path
                && content(path).is_some_and(|copy| Some(copy) == content(&original))
        })
    }

    pub(super) fn is_unsaved(&self, entry: &Entry, change: Change, path: &Path) -> bool {
        match change {
            Change::None | Change::Deleted => false,
            Change::Unstaged if is_passed_over(entry) => true,
            Change::Staged => !self.earlier.saved(Files::Staged, path),
            Change::Unstaged | Change::Conflicted => !self.earlier.saved(Files::Tracked, path),
        }
    }

    /// Whether everything in this folder is scratch, a cache or build output.
    pub(super) fn lies_in_disposable(&self, folder: &Path) -> bool {
        self.places.locate(folder).0 == Place::Scratch
            || self.is_cache(folder)
            || self.output_around(folder).is_some()
    }

    pub(super) fn is_cache(&self, path: &Path) -> bool {
        match self.places.locate(path) {
            (Place::Home, home) => path.strip_prefix(home).is_ok_and(kinds::is_cache_in_home),
            (place, _) => place == Place::System && kinds::is_system_cache(path),
        }
    }

    /// Whether a folder above the path makes it disposable.
    pub(super) fn lies_in_output(&self, path: &Path, kind: FileType) -> bool {
        let Some(parent) = path.parent().filter(|_| self.places.locate(path).1 != path) else {
            return false;
        };
        self.output_around(parent).is_some_and(|output| {
            !(output == parent
                && kind.is_file()
                && is_shared_with_people(output)
                && irreplaceable(path).is_some())
        })
    }

    /// The folder of build output that this one is or lies in. What lies above a project or home says nothing.
    fn output_around<'p>(&self, folder: &'p Path) -> Option<&'p Path> {
        let (place, start) = self.places.locate(folder);
        let mut folders = folder.ancestors().take_while(|folder| *folder != start);
        folders
            .find(|folder| self.is_output(folder, place, || self.facts.repository_around(folder)))
    }

    /// Whether tools make this folder, going by its name and by what git says of it.
    pub(super) fn is_output(
        &self,
        folder: &Path,
        place: Place,
        repository: impl Fn() -> Option<Rc<Repository>>,
    ) -> bool {
        let Some(remade) = kinds::remade_folder(&name_of(folder)) else {
            return false;
        };
        if place == Place::System || kinds::git_part(folder).is_some() {
            return false;
        }
        if let Some(repository) =
            repository().filter(|found| !self.places.home.starts_with(&found.location.root))
        {
            if repository.ignores(folder, true) {
                return true;
            }
            if repository.location.root == folder
                || !repository.tracked(folder).is_ok_and(<[_]>::is_empty)
            {
                return false;
            }
        }
        match (remade, self.places.in_project(folder)) {
            (Remade::Always, _) => true,
            (Remade::InProjects, Some(relative)) => {
                let is_beside_a_build =
                    relative.iter().count() == 1 || folder.parent().is_some_and(has_manifest);
                !relative.iter().any(|part| part == "src")
                    && (is_beside_a_build || !holds_source(folder))
            }
            (Remade::InProjects, None) => folder
                .parent()
                .is_some_and(|up| up != self.places.home && has_manifest(up)),
            (Remade::IfIgnored, _) => false,
        }
    }
}

fn holds_source(folder: &Path) -> bool {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .any(|entry| kinds::is_source(&name_of(&entry.path())))
}

/// Whether `git add`, `git stash` and `git commit -a` take no notice of changes to the file.
pub(super) fn is_passed_over(entry: &Entry) -> bool {
    entry
        .flags
        .intersects(Flags::ASSUME_VALID | Flags::SKIP_WORKTREE)
}

/// Why a file that git has no copy of would be missed, if it would.
fn unsaved(visit: &Visit, otherwise: Reason) -> Option<Reason> {
    match visit.path.as_path() {
        _ if !visit.kind.is_file() => None,
        path if secrets::is_secret_file(path) => Some(Reason::Secret),
        path => {
            (!kinds::is_leftover(&name_of(path)) && !kinds::is_compiled(path)).then_some(otherwise)
        }
    }
}

/// Why a file matters although git ignores it, if it does.
pub(super) fn irreplaceable(path: &Path) -> Option<Reason> {
    secrets::is_secret_file(path)
        .then_some(Reason::Secret)
        .or_else(|| kinds::is_data(&name_of(path)).then_some(Reason::Data))
}

pub(super) fn is_shared_with_people(output: &Path) -> bool {
    kinds::remade_folder(&name_of(output)) != Some(Remade::Always)
}

pub(super) fn has_manifest(folder: &Path) -> bool {
    kinds::MANIFESTS
        .split_ascii_whitespace()
        .any(|manifest| folder.join(manifest).exists())
}
