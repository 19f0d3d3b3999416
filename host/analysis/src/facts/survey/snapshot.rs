//! What git has stored: the files of one revision.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::rc::Rc;

use gix::ObjectId;

use gix::objs::tree::EntryMode;
use guard_base::system::store;

use crate::facts::git::{Repository, Unreadable, has_id, searches_messages};

/// A larger file is not compared, and counts as different.
const LARGEST_COMPARED: u64 = 16 << 20;

/// The entries of one stored folder, by name.
pub(super) type Folder = BTreeMap<OsString, (EntryMode, ObjectId)>;

/// The files of one revision. Each folder is read when it is first needed.
pub(super) struct Snapshot<'r> {
    repository: &'r Repository,
    pub root: ObjectId,
    folders: RefCell<HashMap<ObjectId, Rc<Folder>>>,
}

impl<'r> Snapshot<'r> {
    /// Nothing, if the revision names no commit or tree.
    pub fn of(repository: &'r Repository, revision: &str) -> Option<Self> {
        let objects = repository.objects().ok()?;
        let id = match repository.commit(revision) {
            Some(commit) => commit,
            None if searches_messages(revision) => return None,
            None => objects.rev_parse_single(revision).ok()?.detach(),
        };
        let root = objects.find_object(id).ok()?.peel_to_tree().ok()?.id;
        Some(Self {
            repository,
            root,
            folders: RefCell::default(),
        })
    }

    pub fn folder(&self, id: ObjectId) -> Result<Rc<Folder>, Unreadable> {
        if let Some(known) = self.folders.borrow().get(&id) {
            return Ok(known.clone());
        }
        let tree = self
            .repository
            .objects()?
            .find_tree(id)
            .map_err(|_| Unreadable)?;
        let mut folder = Folder::new();
        for entry in tree.decode().map_err(|_| Unreadable)?.entries {
            folder.insert(
                OsStr::from_bytes(entry.filename).to_owned(),
                (entry.mode, entry.oid.to_owned()),
            );
        }
        let folder = Rc::new(folder);
        self.folders.borrow_mut().insert(id, folder.clone());
        Ok(folder)
    }

    /// What the revision has at this path of the worktree. A file that stands in place of a folder above it counts.
    pub fn id_at(&self, path: &Path) -> Result<Option<ObjectId>, Unreadable> {
        let mut id = self.root;
        for name in path
            .strip_prefix(&self.repository.location.root)
            .map_err(|_| Unreadable)?
        {
            let Some(&(mode, found)) = self.folder(id)?.get(name) else {
                return Ok(None);
            };
            id = found;
            if !mode.is_tree() {
                break;
            }
        }
        Ok(Some(id))
    }

    /// Whether the file on disk is just as the revision has it.
    pub fn has_copy_of(&self, path: &Path) -> Result<bool, Unreadable> {
        Ok(self.id_at(path)?.is_some_and(|id| is_stored_as(path, id)))
    }
}

/// Whether the file's content has this id, with or without CRLF line ends.
pub(super) fn is_stored_as(path: &Path, id: ObjectId) -> bool {
    let content =
        store::open_regular(path).and_then(|file| store::read_at_most(file, LARGEST_COMPARED));
    content.is_ok_and(|bytes| has_id(&bytes, id))
}
