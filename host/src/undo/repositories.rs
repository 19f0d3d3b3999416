//! What git still has of the files that a call changed.

use std::path::Path;

use super::entry::{Content, Entry};
use super::snapshot::Change;
use super::store::Store;
use super::{content, git};
use crate::facts::git::{Location, Repository};
use crate::system::Machine;

/// Asks the repositories as they are now. Paths come in order, so only the last one is kept open.
pub(super) struct Repositories<'a> {
    machine: &'a Machine,
    store: &'a Store,
    last: Option<Repository>,
}

impl<'a> Repositories<'a> {
    pub fn new(store: &'a Store, machine: &'a Machine) -> Self {
        Self {
            machine,
            store,
            last: None,
        }
    }

    fn around(&mut self, path: &Path) -> Option<&Repository> {
        let location = Location::around(path.parent()?)?;
        if self
            .last
            .as_ref()
            .is_none_or(|last| last.location.root != location.root)
        {
            self.last = Some(Repository::new(location, self.machine));
        }
        self.last.as_ref()
    }

    /// Whether git has the bytes of a saved file, as it does after a commit or a stash.
    pub fn has_copy(&mut self, path: &Path, saved: &Entry) -> bool {
        let file = match &saved.content {
            Content::InGit(_) => return true,
            Content::Copied(digest) => self.store.object(digest),
            _ => return false,
        };
        let Some(objects) = self
            .around(path)
            .and_then(|repository| repository.objects().ok())
        else {
            return false;
        };
        content::blob_id(&file, objects.object_hash(), None).is_ok_and(|id| objects.has_object(id))
    }

    /// Whether the file is now just as the index has it.
    pub fn is_checked_out(&mut self, path: &Path, change: &Change) -> bool {
        match &change.after {
            Some(after) => matches!(after.content, Content::InGit(_)),
            None => !git::tracks(self.around(path), path),
        }
    }
}
