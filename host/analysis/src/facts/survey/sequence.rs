//! Work that is safe on today's disk, and that earlier commands of the call put at risk.

use std::fs;
use std::path::{Path, PathBuf};

use gix::index::entry::Flags;
use guard_base::model::{
    Analysis, Class, Command, Effect, Extent, FileTarget, GitScope, Place, State,
};

use super::Survey;
use super::overwrite::Overwriting;
use super::snapshot::Snapshot;
use crate::facts::earlier::{Earlier, Files, notes, possibly_before};
use crate::facts::git::{Change, Pathspec, Repository, Unreadable};
use crate::facts::names::name_of;
use crate::facts::tally::Reason;
use crate::facts::{Facts, kinds};

impl Facts {
    /// The path of a stash that the call has made, if it may hold work that is not sure to have been applied again.
    pub(in crate::facts) fn fresh_stash(
        &self,
        analysis: &Analysis,
        command: &Command,
    ) -> Option<String> {
        for other in possibly_before(analysis, command).iter().rev() {
            if notes::has(other, notes::APPLIES) && has_succeeded(analysis, other, command) {
                return None;
            }
            if let Some(path) = other.noted(notes::STASHES, "").next()
                && self.survey(|mut survey| survey.may_stash_work(analysis, other).unwrap_or(true))
            {
                return Some(path.to_owned());
            }
        }
        None
    }
}

impl<'a> Survey<'a> {
    /// Whether the command waits for the success of a step that git is sure to refuse.
    pub(super) fn is_never_reached(&self, analysis: &Analysis, command: &Command) -> bool {
        // Only the first change of a call is sure to meet the repository as it is now.
        let Some(first) = self
            .earlier
            .commands
            .iter()
            .find(|other| may_change_something(other))
        else {
            return false;
        };
        has_succeeded(analysis, first, command) && self.is_sure_to_fail(first)
    }

    fn is_sure_to_fail(&self, command: &Command) -> bool {
        let Some(repository) = self.facts.repository_used_by(command) else {
            return false;
        };
        if super::refusals::is_refused(command, &repository, &self.facts.machine) {
            return true;
        }
        let root = &repository.location.root;
        if command
            .noted(notes::APPLIES, "")
            .any(|stash| stash == "stash")
        {
            return repository.has_no_stash();
        }
        // Git stashes nothing during a conflict, or while a file is only marked for adding.
        let stashes_all = command
            .noted(notes::STASHES, Files::Tracked.into())
            .any(|path| root == Path::new(path));
        let is_refused = |entry: &gix::index::Entry| {
            entry.stage_raw() != 0 || entry.flags.contains(Flags::INTENT_TO_ADD)
        };
        stashes_all
            && repository
                .tracked(root)
                .is_ok_and(|entries| entries.iter().any(is_refused))
    }

    fn may_stash_work(
        &mut self,
        analysis: &'a Analysis,
        stash: &'a Command,
    ) -> Result<bool, Unreadable> {
        self.earlier = Earlier::before(analysis, stash);
        let takes = |files: Files| stash.noted(notes::STASHES, files.into()).next().is_some();
        if takes(Files::Ignored) || self.earlier.commands.iter().any(may_change_something) {
            return Ok(true);
        }
        if self.is_sure_to_fail(stash) {
            return Ok(false);
        }
        let repository = self.facts.repository_used_by(stash).ok_or(Unreadable)?;
        let root = &repository.location.root;
        if takes(Files::Untracked) && self.state(root, true)? != State::Clean {
            return Ok(true);
        }
        self.overwritten(&Overwriting::everything(&repository), root)?;
        self.in_the_way(
            &repository,
            &Snapshot::of(&repository, "HEAD").ok_or(Unreadable)?,
            root,
        )?;
        Ok(self.tally.reason().is_some())
    }

    /// A plain stash also takes a file that `HEAD` has and the index lacks.
    pub(super) fn is_stashed_from_head(
        &self,
        repository: &Repository,
        path: &Path,
    ) -> Result<bool, Unreadable> {
        if !self.earlier.stashed(path) {
            return Ok(false);
        }
        Ok(Snapshot::of(repository, "HEAD")
            .ok_or(Unreadable)?
            .id_at(path)?
            .is_some())
    }

    /// Counts the files that the call takes out of the index, and that `git clean` then removes.
    /// `HEAD` still has the unchanged ones.
    pub(super) fn newly_untracked(
        &mut self,
        repository: &Repository,
        below: &Path,
        scope: &GitScope,
    ) -> Result<(), Unreadable> {
        let GitScope::Clean {
            untracked, ignored, ..
        } = *scope
        else {
            return Ok(());
        };
        for entry in repository.tracked(below)? {
            if self.must_stop(below) {
                break;
            }
            let path = repository.path_of(entry)?;
            if !self.earlier.unstages(&path) || !Pathspec::select(&self.pathspecs, &path) {
                continue;
            }
            let is_new = repository.is_new(entry)?;
            let is_removed = untracked || (ignored && repository.ignores(&path, false));
            if !is_removed
                || !self.earlier.may_untrack(&path, is_new)
                || kinds::is_tool_file(&name_of(&path))
            {
                continue;
            }
            let files = match repository.change(entry, &path)? {
                Change::None | Change::Deleted => continue,
                Change::Staged => Files::Staged,
                Change::Unstaged | Change::Conflicted => Files::Tracked,
            };
            if is_new && !self.earlier.saved_as_new(files, &path) {
                self.tally.add(Reason::Untracked, &path);
            } else if !is_new && !self.earlier.saved(files, &path) {
                self.tally.add(Reason::Changed, &path);
            }
        }
        Ok(())
    }

    /// Counts what comes out of an older stash, once the call may have removed that stash too.
    pub(super) fn unstashed(&mut self, command: &Command, effect: &Effect, target: &FileTarget) {
        let earlier = self.earlier.commands;
        if notes::has(command, GitScope::KEEPS_NOTICED)
            || !earlier.iter().any(|other| notes::has(other, notes::DROPS))
        {
            return;
        }
        let applies = earlier
            .iter()
            .filter_map(|other| Some((other, other.noted(notes::APPLIES, "").next()?)));
        for (count, (applier, named)) in applies.enumerate() {
            let Some(repository) = self.facts.repository_used_by(applier) else {
                continue;
            };
            let root = &repository.location.root;
            let is_near = target.path.starts_with(root) || root.starts_with(&target.path);
            if !is_near || self.places.locate(root).0 == Place::Scratch || repository.has_no_stash()
            {
                continue;
            }
            // Each pop may uncover the next stash.
            let mut stashes = vec![named.to_owned()];
            if count > 0 {
                stashes.push(format!("stash@{{{count}}}"));
            }
            for stash in stashes {
                if self.must_stop(root) {
                    return;
                }
                if self
                    .count_stash(&repository, &stash, effect, target)
                    .is_err()
                {
                    self.tally.add(Reason::Unreadable, root);
                }
            }
        }
    }

    fn count_stash(
        &mut self,
        repository: &Repository,
        stash: &str,
        effect: &Effect,
        target: &FileTarget,
    ) -> Result<(), Unreadable> {
        let Some(commit) = repository.commit(stash) else {
            // There is a latest stash, so failing to find it means that it cannot be read.
            return if stash == "stash" {
                Err(Unreadable)
            } else {
                Ok(())
            };
        };
        let snapshot = |suffix: &str| Snapshot::of(repository, &format!("{commit}{suffix}"));
        let worktree = snapshot("").ok_or(Unreadable)?;
        let base = snapshot("^1").ok_or(Unreadable)?;
        // A third parent holds the untracked files.
        let mut parts = vec![(Files::Tracked, Reason::Changed, worktree)];
        if let Some(untracked) = snapshot("^3") {
            parts.push((Files::Untracked, Reason::Untracked, untracked));
        }

        for (files, reason, part) in parts {
            for path in self.differences(&repository.location.root, &part, &base)? {
                let since = self.earlier.since_unstashing(files, &path);
                let is_destroyed = match &target.extent {
                    Extent::Git(GitScope::Clean { untracked, .. }) => {
                        *untracked && files == Files::Untracked && !since.is_staged
                    }
                    Extent::Git(GitScope::Unstaged) => files == Files::Tracked && !since.is_staged,
                    Extent::Git(GitScope::Uncommitted) => {
                        files == Files::Tracked || since.may_be_staged
                    }
                    _ => true,
                };
                let is_disposable = kinds::is_tool_file(&name_of(&path))
                    || path
                        .parent()
                        .is_some_and(|parent| self.facts.lies_in_disposable(parent));
                if is_destroyed
                    && reaches(effect, target, &path)
                    && !since.is_saved()
                    && !is_disposable
                {
                    self.tally.add(reason, &path);
                }
            }
        }
        Ok(())
    }

    /// The files that a snapshot has, and the base lacks or has with other content.
    fn differences(
        &mut self,
        root: &Path,
        snapshot: &Snapshot,
        base: &Snapshot,
    ) -> Result<Vec<PathBuf>, Unreadable> {
        let mut files = Vec::new();
        let mut pending = vec![(root.to_owned(), snapshot.root)];
        while let Some((folder, id)) = pending.pop() {
            if self.must_stop(root) {
                break;
            }
            for (name, &(mode, id)) in snapshot.folder(id)?.iter() {
                let path = folder.join(name);
                if base.id_at(&path)? == Some(id) {
                    continue;
                }
                if mode.is_tree() {
                    pending.push((path, id));
                } else {
                    files.push(path);
                }
            }
        }
        Ok(files)
    }
}

/// Whether the file is among those that the effect's target names.
pub(super) fn reaches(effect: &Effect, target: &FileTarget, file: &Path) -> bool {
    match &target.extent {
        Extent::Entry => file == target.path,
        Extent::Tree | Extent::Unknown(_) => file.starts_with(&target.path),
        Extent::Git(_) => {
            let mut pathspecs: Vec<_> = Pathspec::excluded_from(effect).collect();
            pathspecs.push(Pathspec::new(target.path.clone(), false));
            Pathspec::select(&pathspecs, file)
        }
        Extent::Selected(selection) => {
            let Ok(relative) = file.strip_prefix(&target.path) else {
                return false;
            };
            let is_picked = |step: &Path| match fs::symlink_metadata(target.path.join(step)) {
                Ok(found) => selection.choose(step, found.file_type()).picked,
                Err(_) => selection.takes_everything(),
            };
            is_picked(relative)
                || (selection.takes_trees && relative.ancestors().skip(1).any(is_picked))
        }
    }
}

fn may_change_something(command: &Command) -> bool {
    command
        .effects
        .iter()
        .any(|effect| effect.class != Class::Read)
}

fn has_succeeded(analysis: &Analysis, step: &Command, later: &Command) -> bool {
    notes::must_succeed(step)
        && analysis
            .surely_before(later)
            .any(|sure| std::ptr::eq(sure, step))
}
