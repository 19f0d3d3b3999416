//! Following one file through the adds, commits, stashes and resets of a call.

use std::path::Path;

use guard_base::model::Command;

use super::{Files, notes};
use crate::facts::git::Location;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Action {
    // These make a loss smaller, so they are recorded only if they are sure to have succeeded.
    Stage(Files),
    Commit(Files),
    Stash(Files),
    ResetIndex,
    // These add to a loss, and are recorded if they may have run.
    MayStage(Files),
    Unstage,
    Untrack,
    Uncommit,
    Unstash,
    /// The call's own stash comes back with its new files in the index, and other changes only in the worktree.
    UnstageChanges,
}

/// What git has done so far, in order, each with the path at and below which it did so.
#[derive(Default)]
pub(super) struct Steps<'a> {
    actions: Vec<(Action, &'a Path)>,
    may_have_stashed: bool,
}

/// Where one file's content is after the steps.
pub(in crate::facts) struct Progress {
    /// What git would now take the file for, at worst.
    kind: Files,
    pub is_staged: bool,
    pub may_be_staged: bool,
    pub is_stashed: bool,
    is_committed: bool,
}

impl<'a> Steps<'a> {
    pub fn add(&mut self, command: &'a Command, is_sure: bool) {
        for (name, key, path) in &command.facts {
            self.may_have_stashed |= *name == notes::STASHES;
            let files = key.parse().unwrap_or(Files::Staged);
            let action = match *name {
                notes::STAGES if is_sure => Action::Stage(files),
                notes::COMMITS if is_sure => Action::Commit(files),
                notes::STASHES if is_sure => Action::Stash(files),
                notes::RESETS_INDEX if is_sure => Action::ResetIndex,
                notes::MAY_STAGE => Action::MayStage(files),
                notes::UNSAVES if files == Files::Tracked => Action::Unstash,
                notes::UNSAVES => Action::Unstage,
                notes::UNTRACKS => Action::Untrack,
                notes::UNCOMMITS => Action::Uncommit,
                _ => continue,
            };
            self.actions.push((action, Path::new(path)));
            if action == Action::Unstash && self.may_have_stashed {
                self.actions.push((Action::UnstageChanges, Path::new(path)));
            }
        }
    }

    /// Where any of these actions took place.
    pub fn paths(&self, actions: &[Action]) -> impl Iterator<Item = &'a Path> {
        self.actions
            .iter()
            .filter(|(action, _)| actions.contains(action))
            .map(|(_, path)| *path)
    }

    pub fn after_last(&self, action: Action) -> Self {
        let start = self
            .actions
            .iter()
            .rposition(|(other, _)| *other == action)
            .map_or(0, |position| position + 1);
        Self {
            actions: self.actions[start..].to_vec(),
            may_have_stashed: self.may_have_stashed,
        }
    }

    /// Follows a file that is now of this kind. `is_new` says that the index has it and `HEAD` does not.
    pub fn follow(&self, kind: Files, is_new: bool, path: &Path) -> Progress {
        let mut file = Progress {
            kind,
            is_staged: false,
            may_be_staged: false,
            is_stashed: false,
            is_committed: false,
        };
        for &(action, start) in &self.actions {
            if !path.starts_with(start) {
                continue;
            }
            match action {
                Action::Stage(_) | Action::MayStage(_) | Action::Commit(_) | Action::Stash(_)
                    if is_in_inner_repository(path, start) => {}
                Action::Stage(files) => file.is_staged |= file.is_among(files),
                Action::MayStage(files) => file.may_be_staged |= file.is_among(files),
                Action::Commit(files) => file.is_committed |= file.is_taken_with(files),
                Action::Stash(files) => file.is_stashed |= file.is_taken_with(files),
                Action::ResetIndex => file.may_be_staged = false,
                Action::Unstage => file.unstage(is_new),
                Action::Untrack => file.unstage(true),
                Action::Uncommit => file.is_committed = false,
                Action::Unstash => file.is_stashed = false,
                Action::UnstageChanges if is_new => {}
                Action::UnstageChanges => file.unstage(false),
            }
        }
        if file.is_saved() {
            file.is_staged = false;
            file.may_be_staged = false;
        }
        file
    }
}

impl Progress {
    pub fn is_saved(&self) -> bool {
        self.is_stashed || self.is_committed
    }

    pub fn is_untracked(&self) -> bool {
        self.kind == Files::Untracked && !self.is_staged
    }

    fn is_among(&self, files: Files) -> bool {
        files == self.kind || (files, self.kind) == (Files::Tracked, Files::Staged)
    }

    /// A commit or stash also takes whatever is in the index.
    fn is_taken_with(&self, files: Files) -> bool {
        self.is_staged || self.is_among(files)
    }

    fn unstage(&mut self, leaves_index: bool) {
        self.is_staged = false;
        if matches!(self.kind, Files::Staged | Files::Tracked) {
            self.kind = if leaves_index {
                Files::Untracked
            } else {
                Files::Tracked
            };
        }
    }
}

/// A repository saves nothing of a submodule.
fn is_in_inner_repository(path: &Path, start: &Path) -> bool {
    let mut folders = path
        .ancestors()
        .skip(1)
        .take_while(|folder| folder.starts_with(start) && *folder != start);
    folders.any(Location::is_root)
}
