//! What a repository's commits say.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::index::Entry;

use super::{Repository, Unreadable};

/// How far back a search for one commit goes.
const LONGEST_WALK: usize = 2000;

/// The folders of `HEAD` that have been read, by their path.
pub(super) type HeadFolders = RefCell<HashMap<Vec<u8>, Rc<HeadFolder>>>;

pub(super) enum HeadFolder {
    /// The index records that it holds this very tree, so nothing below needs to be read.
    SameAsIndex,
    Entries(HashMap<Vec<u8>, ObjectId>),
}

impl Repository {
    /// The commit that a revision names.
    pub fn commit(&self, revision: &str) -> Option<ObjectId> {
        if searches_messages(revision) {
            return None;
        }
        let revision = self.without_reftable_names(revision).ok()?;
        let named = self
            .objects()
            .ok()?
            .rev_parse_single(revision.as_str())
            .ok()?;
        let commit = named.object().ok()?.peel_to_commit().ok()?;
        Some(commit.id)
    }

    /// The library reads no reftable, so there `main~2` is given to it with an id in place of `main`.
    fn without_reftable_names(&self, revision: &str) -> Result<String, Unreadable> {
        if !self.location.has_reftable() {
            return Ok(revision.to_owned());
        }
        let (name, steps) = revision.split_at(revision.find(['~', '^']).unwrap_or(revision.len()));
        let name = match name.trim_end_matches("@{0}") {
            "@" | "" => "HEAD",
            name => name,
        };
        Ok(match self.location.object_in_reftable(name)? {
            Some(id) => format!("{id}{steps}"),
            None => revision.to_owned(),
        })
    }

    /// The tree of `HEAD`. A branch with no commit yet has none.
    fn head_tree(&self) -> Result<Option<ObjectId>, Unreadable> {
        let objects = self.objects()?;
        if !self.location.has_reftable() {
            return Ok(Some(
                objects
                    .head_tree_id_or_empty()
                    .map_err(|_| Unreadable)?
                    .detach(),
            ));
        }
        let Some(head) = self.location.object_in_reftable("HEAD")? else {
            return Ok(None);
        };
        let commit = objects.find_commit(head).map_err(|_| Unreadable)?;
        Ok(Some(commit.tree_id().map_err(|_| Unreadable)?.detach()))
    }

    /// Whether one commit is among the recent ancestors of another, or is that commit.
    pub fn leads_to(&self, ancestor: ObjectId, tip: ObjectId) -> bool {
        let walk = self
            .objects()
            .ok()
            .and_then(|objects| objects.rev_walk([tip]).all().ok());
        walk.is_some_and(|walk| {
            walk.take(LONGEST_WALK)
                .flatten()
                .any(|commit| commit.id == ancestor)
        })
    }

    /// False if there is a stash, or if that cannot be told.
    pub fn has_no_stash(&self) -> bool {
        let folder = &self.location.common_dir;
        if folder.join("reftable").exists() || folder.join("logs/refs/stash").exists() {
            return false;
        }
        self.objects()
            .is_ok_and(|objects| matches!(objects.try_find_reference("refs/stash"), Ok(None)))
    }

    /// The commit of a detached `HEAD`, unless it is found among the recent commits of a branch, tag or other ref.
    pub fn head_on_no_ref(&self) -> Option<ObjectId> {
        if self.location.branch().is_some() {
            return None;
        }
        let head = self.commit("HEAD")?;
        if self.is_on_a_ref(head) == Some(true) {
            None
        } else {
            Some(head)
        }
    }

    fn is_on_a_ref(&self, commit: ObjectId) -> Option<bool> {
        let objects = self.objects().ok()?;
        let references = objects.references().ok()?;
        let mut tips = Vec::new();
        for mut reference in references.all().ok()?.flatten() {
            tips.extend(reference.peel_to_commit().ok().map(|tip| tip.id));
        }
        let most = tips.len() + LONGEST_WALK;
        let walk = objects.rev_walk(tips).all().ok()?;
        Some(walk.take(most).flatten().any(|found| found.id == commit))
    }

    pub(super) fn is_in_head(&self, entry: &Entry) -> Result<bool, Unreadable> {
        let (folder, name) = split(entry.path(self.index()?));
        Ok(match &*self.head_folder(folder)? {
            HeadFolder::SameAsIndex => true,
            HeadFolder::Entries(entries) => entries.get(name) == Some(&entry.id),
        })
    }

    /// Whether `HEAD` has no file of this name.
    pub fn is_new(&self, entry: &Entry) -> Result<bool, Unreadable> {
        let (folder, name) = split(entry.path(self.index()?));
        Ok(
            matches!(&*self.head_folder(folder)?, HeadFolder::Entries(entries) if !entries.contains_key(name)),
        )
    }

    fn head_folder(&self, path: &[u8]) -> Result<Rc<HeadFolder>, Unreadable> {
        if let Some(known) = self.head.borrow().get(path) {
            return Ok(known.clone());
        }
        let (parent, name) = split(path);
        let folder = if path.is_empty() {
            self.read_folder(path, self.head_tree()?)?
        } else {
            match &*self.head_folder(parent)? {
                HeadFolder::SameAsIndex => HeadFolder::SameAsIndex,
                HeadFolder::Entries(entries) => {
                    self.read_folder(path, entries.get(name).copied())?
                }
            }
        };
        let folder = Rc::new(folder);
        self.head
            .borrow_mut()
            .insert(path.to_owned(), folder.clone());
        Ok(folder)
    }

    fn read_folder(&self, path: &[u8], id: Option<ObjectId>) -> Result<HeadFolder, Unreadable> {
        let mut names = path.split_str("/").filter(|name| !name.is_empty());
        let recorded = self.index()?.tree().and_then(|root| {
            names.try_fold(root, |tree, name| {
                tree.children
                    .iter()
                    .find(|child| child.name.as_slice() == name)
            })
        });
        if recorded.is_some_and(|tree| tree.num_entries.is_some() && Some(tree.id) == id) {
            return Ok(HeadFolder::SameAsIndex);
        }
        let objects = self.objects()?;
        let Some(tree) = id.and_then(|id| objects.find_tree(id).ok()) else {
            return Ok(HeadFolder::Entries(HashMap::new()));
        };
        let entries = tree.decode().map_err(|_| Unreadable)?.entries;
        Ok(HeadFolder::Entries(
            entries
                .iter()
                .map(|entry| (entry.filename.to_vec(), entry.oid.to_owned()))
                .collect(),
        ))
    }

    /// Opened in isolation: the library reads no variable and asks no `git` for its settings.
    pub fn objects(&self) -> Result<&gix::Repository, Unreadable> {
        let open = || {
            gix::open::Options::isolated()
                .open_path_as_is(true)
                .open(&self.location.git_dir)
                .ok()
        };
        self.objects.get_or_init(open).as_ref().ok_or(Unreadable)
    }
}

/// A search by message, as in `:/text`, could read the whole history.
pub(in crate::facts) fn searches_messages(revision: &str) -> bool {
    revision.contains(":/") || revision.contains("{/")
}

/// The folder and the name of a path in the index.
fn split(path: &[u8]) -> (&[u8], &[u8]) {
    path.rsplit_once_str("/").unwrap_or((b"", path))
}
