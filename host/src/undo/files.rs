//! Saves one regular file, in the cheapest way that can bring it back.

use std::fs::{self, File, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, Instant};

use gix::ObjectId;

use super::content;
use super::entry::{Content, Entry, Reason, Stamp};
use super::store::{self, Room, Store};
use crate::facts::git::Repository;
use crate::policy::UndoSettings;
use crate::system::store::open_regular;

/// From this size on a file may be linked instead of copied. git's blobs are read whole, so none larger is used.
const LARGE_BYTES: u64 = 16 << 20;

/// Once a save has copied this much, it links each further file that is only deleted. That is quick at any size.
const COPIED_BEFORE_LINKING: u64 = 64 << 20;

/// How fast a slow disk copies, to tell whether a copy would be done in time.
const COPIED_BYTES_A_SECOND: f64 = 200e6;

pub struct Keeper<'a> {
    pub store: &'a Store,
    pub settings: &'a UndoSettings,
    pub deadline: Instant,
    pub room: Room,
    /// The call only deletes or moves the file, which a hard link survives.
    pub is_only_deleted: bool,
    /// git still has each blob that an earlier scan found in it.
    pub trusts_earlier_blobs: bool,
}

impl<'a> Keeper<'a> {
    pub fn new(store: &'a Store, settings: &'a UndoSettings, deadline: Instant) -> Self {
        Self {
            store,
            settings,
            deadline,
            room: Room::new(),
            is_only_deleted: false,
            trusts_earlier_blobs: true,
        }
    }

    pub fn take_room(&mut self, bytes: u64) -> bool {
        self.room.take(bytes, self.store, self.settings)
    }

    /// An error is the store's. A file that cannot be saved for a reason of its own is left out.
    pub fn file(
        &mut self,
        path: &Path,
        metadata: &Metadata,
        earlier: Option<&Entry>,
        repository: Option<&Repository>,
    ) -> io::Result<Content> {
        if let Some(earlier) = earlier
            && earlier.left_out().is_none()
            && (self.trusts_earlier_blobs || !matches!(earlier.content, Content::InGit(_)))
            && self
                .store
                .file_of(path, earlier)
                .is_none_or(|saved| saved.exists())
            && content::holds(path, metadata, earlier, Some(self.deadline))
        {
            return Ok(earlier.content.clone());
        }
        if Instant::now() > self.deadline {
            return Ok(Content::LeftOut(Reason::NoTime));
        }
        if let Some(saved) = self.store.git_object(path) {
            return self.git_object(path, metadata, &saved);
        }
        if metadata.len() >= LARGE_BYTES.min(self.settings.max_file_size) {
            return self.large(path, metadata);
        }
        match repository.and_then(|repository| self.blob_of(path, metadata, repository)) {
            Some(id) => Ok(Content::InGit(id)),
            None if self.is_only_deleted && self.room.added > COPIED_BEFORE_LINKING => {
                self.large(path, metadata)
            }
            None => self.copy(path, metadata),
        }
    }

    /// The blob in the index, if it is there and has this file's very bytes.
    fn blob_of(
        &self,
        path: &Path,
        metadata: &Metadata,
        repository: &Repository,
    ) -> Option<ObjectId> {
        let [entry] = repository.tracked(path).ok()? else {
            return None;
        };
        // A filter or a change of line ends makes the file differ from its blob, though git calls it unchanged.
        let stored_size = repository
            .objects()
            .ok()?
            .find_header(entry.id)
            .ok()?
            .size();
        if stored_size != metadata.len() {
            return None;
        }
        let is_same = repository.is_untouched(entry, metadata)
            || content::blob_id(path, entry.id.kind(), Some(self.deadline)).ok()? == entry.id;
        if is_same { Some(entry.id) } else { None }
    }

    fn copy(&mut self, path: &Path, metadata: &Metadata) -> io::Result<Content> {
        let Ok(source) = open_regular(path) else {
            return Ok(Content::LeftOut(Reason::Unreadable));
        };
        if !self.take_room(metadata.len()) {
            return Ok(Content::LeftOut(Reason::NoRoom));
        }
        let mut copy = self.store.temporary()?;
        let digest = match content::copy(&source, metadata.len(), &mut copy, Some(self.deadline)) {
            Err(error) if error.kind() == io::ErrorKind::TimedOut => {
                return Ok(Content::LeftOut(Reason::NoTime));
            }
            copied => copied?,
        };
        let saved = self.store.object(&digest);
        if saved.exists() {
            self.room.added -= store::on_disk(metadata.len());
        }
        // An older copy is replaced, in case it is damaged.
        self.store.keep(copy, &saved)?;
        Ok(Content::Copied(digest))
    }

    fn large(&mut self, path: &Path, metadata: &Metadata) -> io::Result<Content> {
        let stamp = Stamp::of(metadata);
        let identity = format!(
            "{} {} {} {}",
            metadata.dev(),
            stamp.inode,
            stamp.size,
            stamp.modified
        );
        let digest = store::digest_of(identity.as_bytes());
        let saved = self.store.large(&digest);
        if self.reflink(path, metadata, &saved).is_ok() {
            return Ok(Content::Linked(digest));
        }
        if self.is_only_deleted && link(path, &saved).is_ok() {
            return Ok(Content::Linked(digest));
        }

        let time_to_copy = Duration::from_secs_f64(stamp.size as f64 / COPIED_BYTES_A_SECOND);
        let copied = if stamp.size > self.settings.max_file_size {
            Content::LeftOut(Reason::NoRoom)
        } else if Instant::now() + time_to_copy > self.deadline {
            Content::LeftOut(Reason::NoTime)
        } else {
            self.copy(path, metadata)?
        };
        // A hard link does not survive a write in place, so it is the last resort.
        if matches!(copied, Content::LeftOut(_)) && link(path, &saved).is_ok() {
            return Ok(Content::Linked(digest));
        }
        Ok(copied)
    }

    /// A reflink takes no room until the file changes, and survives anything. Few file systems have them.
    fn reflink(&self, path: &Path, metadata: &Metadata, saved: &Path) -> io::Result<()> {
        let clone = self.store.temporary()?;
        fs::remove_file(clone.path())?;
        reflink_copy::reflink(path, clone.path())?;
        File::open(clone.path())?.set_modified(metadata.modified()?)?;
        self.store.keep(clone, saved)
    }

    fn git_object(
        &mut self,
        path: &Path,
        metadata: &Metadata,
        saved: &Path,
    ) -> io::Result<Content> {
        if link(path, saved).is_ok() {
            return Ok(Content::GitObject);
        }
        // The repository lies on another file system than the store.
        if metadata.len() > self.settings.max_file_size || !self.take_room(metadata.len()) {
            return Ok(Content::LeftOut(Reason::NoRoom));
        }
        let mut copy = self.store.temporary()?;
        let copied = open_regular(path).and_then(|source| {
            content::copy(&source, metadata.len(), &mut copy, Some(self.deadline))
        });
        match copied {
            Ok(_) => self.store.keep(copy, saved).map(|()| Content::GitObject),
            Err(error) if error.kind() == io::ErrorKind::TimedOut => {
                Ok(Content::LeftOut(Reason::NoTime))
            }
            Err(_) => Ok(Content::LeftOut(Reason::Unreadable)),
        }
    }
}

/// Makes a hard link in the store, unless a file of that name is there.
fn link(path: &Path, saved: &Path) -> io::Result<()> {
    if let Ok(existing) = fs::metadata(saved) {
        // This renews its time of change, which tells pruning that it is in use.
        return fs::set_permissions(saved, existing.permissions());
    }
    match store::in_folder(saved.parent().unwrap_or(saved), || {
        fs::hard_link(path, saved)
    }) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        linked => linked,
    }
}
