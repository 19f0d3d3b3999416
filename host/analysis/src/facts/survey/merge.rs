//! Telling what git wrote in a merge, rebase or cherry-pick from what someone has done since.

use std::fs;
use std::path::Path;

use gix::index::Entry;

use super::snapshot::{Snapshot, is_stored_as};
use crate::facts::git::{Repository, Unreadable};

/// Each names the commit that is being merged, picked or reverted.
const INCOMING: [&str; 4] = [
    "MERGE_HEAD",
    "CHERRY_PICK_HEAD",
    "REVERT_HEAD",
    "REBASE_HEAD",
];

/// Names the tree that git's latest merge wrote, with its conflict markers.
const RESULT: &str = "AUTO_MERGE";

pub(super) struct Merge<'r> {
    incoming: Option<Snapshot<'r>>,
    result: Option<Snapshot<'r>>,
    /// Whether the result was made from commits alone. `git stash pop` writes one too, from work that may be nowhere
    /// else.
    can_be_repeated: bool,
}

impl<'r> Merge<'r> {
    pub fn latest(repository: &'r Repository) -> Self {
        let written = |name: &str| {
            fs::metadata(repository.location.git_dir.join(name))
                .and_then(|file| file.modified())
                .ok()
        };
        let newest = INCOMING
            .into_iter()
            .filter_map(|name| Some((written(name)?, name)))
            .max();
        // Git writes the result first, so a later one is that of another command.
        let can_be_repeated = newest
            .zip(written(RESULT))
            .is_some_and(|((stopped, _), merged)| merged <= stopped);
        let incoming = newest.and_then(|(_, name)| Snapshot::of(repository, name));
        Self {
            incoming,
            result: Snapshot::of(repository, RESULT),
            can_be_repeated,
        }
    }

    /// Whether the merge itself staged this content.
    pub fn has_staged(&self, entry: &Entry, path: &Path) -> Result<bool, Unreadable> {
        if let Some(incoming) = &self.incoming
            && incoming.id_at(path)? == Some(entry.id)
        {
            return Ok(true);
        }
        match &self.result {
            Some(result) if self.can_be_repeated => Ok(result.id_at(path)? == Some(entry.id)),
            _ => Ok(false),
        }
    }

    /// Whether a file with a conflict holds nothing that git could not write again.
    pub fn is_untouched(
        &self,
        sides: &[Entry],
        path: &Path,
        keeps_sides: bool,
    ) -> Result<bool, Unreadable> {
        if !keeps_sides && !self.can_be_repeated {
            return Ok(false);
        }
        if matches!(path.try_exists(), Ok(false))
            || sides.iter().any(|side| is_stored_as(path, side.id))
        {
            return Ok(true);
        }
        match &self.result {
            Some(result) => result.has_copy_of(path),
            None => Ok(false),
        }
    }
}
