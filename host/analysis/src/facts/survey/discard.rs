//! What git's own discarding commands would lose.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use gix::ignore::Search;
use guard_base::model::{Analysis, Command, Effect, GitScope, Place, State};

use super::Survey;
use super::overwrite::Overwriting;
use super::walk::Visit;
use crate::facts::earlier::{Files, notes};
use crate::facts::git::{Location, Pathspec, Repository, Unreadable};
use crate::facts::tally::Reason;

/// What one `git clean` removes.
pub(super) struct Cleaning {
    repository: Rc<Repository>,
    /// The folder that it is run in or aimed at, which it always enters.
    start: PathBuf,
    untracked: bool,
    ignored: bool,
    directories: bool,
    nested_repositories: bool,
    excludes: Search,
    /// Only the files that earlier commands have added to the index, which a hard reset removes.
    only_staged: bool,
}

impl Survey<'_> {
    pub(super) fn discard(
        &mut self,
        analysis: &Analysis,
        command: &Command,
        effect: &Effect,
        path: &Path,
        scope: &GitScope,
    ) {
        // The target is a pathspec, so it may hold wildcards.
        let pathspec = Pathspec::new(path.to_owned(), false);
        let path = pathspec.start();
        let mut repository = self.facts.repository_of(command, path);
        // `git clean -ff FOLDER` removes a checkout there whole, and does not work inside it.
        if notes::git_subcommand(command) == Some("clean")
            && effect.noted(notes::RECURSES).is_some()
            && let Some(outer) = self.facts.repository_used_by(command)
            && path.starts_with(&outer.location.root)
        {
            repository = Some(outer);
        }
        if let Some(new_root) = self.earlier.new_repository_around(path)
            && repository
                .as_ref()
                .is_none_or(|outer| !outer.location.root.starts_with(new_root))
        {
            return self.discard_in_new_repository(command, path, scope);
        }
        let Some(repository) = repository else {
            if !path.exists() {
                self.missing(path);
            }
            return;
        };
        if self.places.locate(path).0 == Place::Scratch && !self.places.is_protected(path) {
            return;
        }
        self.pathspecs = Pathspec::excluded_from(effect)
            .chain([pathspec.clone()])
            .collect();
        let recurses = effect.noted(notes::RECURSES).is_some();
        let mut cleaning = Cleaning::of_untracked(&repository, path);
        match scope {
            GitScope::Clean {
                untracked,
                ignored,
                directories,
                excludes,
            } => {
                cleaning.untracked = *untracked;
                cleaning.ignored = *ignored;
                cleaning.directories = *directories;
                cleaning.excludes = Search::from_overrides(excludes, Default::default());
                cleaning.nested_repositories = recurses;
                if self.earlier.unstages_anything()
                    && self.newly_untracked(&repository, path, scope).is_err()
                {
                    self.unreadable(&repository, path);
                }
            }
            GitScope::Unstaged | GitScope::Uncommitted => {
                let overwriting = Overwriting::by(analysis, command, &repository, scope, recurses);
                if self.overwritten(&overwriting, path).is_err() {
                    self.unreadable(&repository, path);
                }
                cleaning.only_staged = true;
                if *scope == GitScope::Unstaged || !self.earlier.stages_untracked_files() {
                    return;
                }
            }
        }
        self.cleaning = Some(cleaning);
        self.walk(path, None);
        self.cleaning = None;
        self.pathspecs.clear();
    }

    /// A repository that the call makes has nothing to restore, and to it every file is untracked.
    fn discard_in_new_repository(&mut self, command: &Command, path: &Path, scope: &GitScope) {
        if !matches!(scope, GitScope::Clean { .. }) {
            return;
        }
        self.walk(path, None);
        if notes::git_subcommand(command) == Some("worktree")
            && let Some(file) = self.earlier.unsaved_below(path)
            && !self.facts.lies_in_disposable(path)
        {
            self.tally.add(Reason::Untracked, file);
        }
    }

    /// What git and the disk say about a path that exists outside scratch space.
    pub fn state(&mut self, path: &Path, is_folder: bool) -> Result<State, Unreadable> {
        let Some(repository) = self.facts.repository_around(path) else {
            return Ok(State::Unversioned);
        };
        if repository.tracked(path)?.is_empty() {
            return Ok(if repository.ignores(path, is_folder) {
                State::Ignored
            } else {
                State::Uncommitted
            });
        }
        self.overwritten(&Overwriting::everything(&repository), path)?;
        if is_folder && self.tally.reason().is_none() {
            self.cleaning = Some(Cleaning::of_untracked(&repository, path));
            self.walk(path, None);
        }
        match self.tally.reason() {
            None => Ok(State::Clean),
            Some(Reason::Unreadable | Reason::DamagedIndex | Reason::OutOfTime) => Err(Unreadable),
            Some(_) => Ok(State::Uncommitted),
        }
    }

    /// Whether `git clean` leaves this entry alone, with all below it.
    pub(super) fn cleaning_spares(&self, visit: &Visit) -> bool {
        let Some(cleaning) = &self.cleaning else {
            return false;
        };
        let repository = &cleaning.repository;
        let path = visit.path.as_path();
        if path.ends_with(".git") {
            return path.parent() == Some(&repository.location.root);
        }
        let is_excluded =
            repository.ruling(&cleaning.excludes, path, visit.kind.is_dir()) == Some(true);
        if is_excluded && cleaning.untracked {
            return true;
        }
        if !visit.kind.is_dir() || path == cleaning.start {
            return false;
        }
        match repository.tracked(path) {
            Ok([]) if Location::is_root(path) => {
                let stays_ignored = self.is_ignored(repository, path, true)
                    && !self.takes_ignored(cleaning, path, true);
                !cleaning.nested_repositories || stays_ignored
            }
            Ok([]) if self.is_ignored(repository, path, true) => {
                !cleaning.directories || !self.takes_ignored(cleaning, path, true)
            }
            Ok([]) => !cleaning.directories && cleaning.untracked,
            Ok([entry]) => {
                Repository::is_submodule(entry)
                    && repository.path_of(entry).is_ok_and(|found| found == path)
            }
            _ => false,
        }
    }

    /// Whether `git clean` removes this worktree or repository, which lies inside the one that it cleans.
    pub(super) fn cleaning_removes_checkout(&self, root: &Path) -> bool {
        self.cleaning.as_ref().is_some_and(|cleaning| {
            cleaning.nested_repositories
                && root != cleaning.repository.location.root
                && matches!(cleaning.repository.tracked(root), Ok([]))
        })
    }

    /// `git clean -e` adds to the ignore rules, or overrides them with `!`.
    pub(super) fn is_ignored(&self, repository: &Repository, path: &Path, is_folder: bool) -> bool {
        let ruling = self
            .cleaning
            .as_ref()
            .and_then(|cleaning| repository.ruling(&cleaning.excludes, path, is_folder));
        ruling.unwrap_or_else(|| repository.ignores(path, is_folder))
    }

    /// Whether the operation removes this kind of file that git does not track.
    pub(super) fn is_within_reach(&self, files: Files, path: &Path) -> bool {
        let Some(cleaning) = &self.cleaning else {
            return true;
        };
        let is_wanted = if files == Files::Ignored {
            self.takes_ignored(cleaning, path, false)
        } else {
            cleaning.untracked
        };
        if cleaning.only_staged {
            return is_wanted && self.earlier.may_be_staged(Files::Untracked, path);
        }
        is_wanted && !self.earlier.staged(files, path)
    }

    /// Whether the operation reaches a path that is ignored today.
    fn takes_ignored(&self, cleaning: &Cleaning, path: &Path, is_folder: bool) -> bool {
        cleaning.ignored
            || (cleaning.only_staged && self.earlier.may_add_ignored(path))
            || (cleaning.untracked && self.may_unignore(&cleaning.repository, path, is_folder))
    }
}

impl Cleaning {
    fn of_untracked(repository: &Rc<Repository>, start: &Path) -> Self {
        Self {
            repository: repository.clone(),
            start: start.to_owned(),
            untracked: true,
            ignored: false,
            directories: true,
            nested_repositories: false,
            excludes: Search::default(),
            only_staged: false,
        }
    }
}
