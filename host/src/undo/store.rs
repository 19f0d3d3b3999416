//! The store's folders, and the room that is left in it.
//!
//! Every file is written under another name and then renamed, so a kill leaves nothing half made, and
//! any number of saves can run at once.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use gix::hash::Kind;
use sha2::{Digest as _, Sha256};
use tempfile::NamedTempFile;

use super::entry::{self, Content, Digest, Entry, Listing};
use crate::policy::UndoSettings;
use crate::system::{Machine, store};

/// The folders that hold content.
pub const OBJECTS: &str = "objects";
pub const LARGE: &str = "large";
pub const GIT: &str = "git";
/// The folders of records: calls that await their end, those of them that a save failed to compare, calls that
/// were compared without their end, and losses.
pub const RUNNING: &str = "running";
pub const POSTPONED: &str = "postponed";
pub const COMPARED: &str = "compared";
pub const CALLS: &str = "calls";
/// The latest scan of each folder.
pub const LATEST: &str = "latest";
pub const TEMPORARY: &str = "tmp";
/// Numbers, one to a line, whose sum is the store's size.
pub const USAGE: &str = "usage";
/// Its time is when pruning last began.
pub const PRUNED: &str = "pruned";
pub const LOCK: &str = "lock";

/// Pruning holds the lock only for moments. If it is suspended, a save goes ahead without.
const LONGEST_WAIT: Duration = Duration::from_millis(250);

const BLOCK_BYTES: u64 = 4096;
const MAX_TEXT_BYTES: u64 = 256 << 20;

/// Where the saves are kept.
pub fn folder(machine: &Machine) -> PathBuf {
    crate::facts::secrets::undo_store(machine)
}

pub struct Store {
    pub root: PathBuf,
}

impl Store {
    pub fn new(machine: &Machine) -> Self {
        Self {
            root: folder(machine),
        }
    }

    /// Makes the store if need be. While the result lives, pruning removes nothing.
    pub fn hold(&self) -> io::Result<File> {
        let lock = match store::if_present(File::open(self.root.join(LOCK)))? {
            Some(lock) => lock,
            None => {
                store::open_to_append(&self.root.join(PRUNED))?;
                store::open_to_append(&self.root.join(LOCK))?
            }
        };
        let since = Instant::now();
        while matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock))
            && since.elapsed() < LONGEST_WAIT
        {
            std::thread::sleep(Duration::from_millis(2));
        }
        Ok(lock)
    }

    pub fn object(&self, digest: &Digest) -> PathBuf {
        let name = hex::encode(digest);
        self.root.join(OBJECTS).join(&name[..2]).join(&name[2..])
    }

    pub fn large(&self, digest: &Digest) -> PathBuf {
        self.root.join(LARGE).join(hex::encode(digest))
    }

    /// The object files of all repositories, laid out as git lays them out.
    pub fn git_objects(&self, hash: Kind) -> PathBuf {
        self.root.join(GIT).join(hash.to_string().to_lowercase())
    }

    /// Where the link to one of git's object files is kept. Other paths have no such place.
    pub fn git_object(&self, path: &Path) -> Option<PathBuf> {
        let (id, _) = super::git::object_file(path)?;
        let folder = self
            .git_objects(id.kind())
            .join(path.parent()?.file_name()?);
        Some(folder.join(path.file_name()?))
    }

    /// The file in the store that an entry needs, if it needs one of its own.
    pub fn file_of(&self, path: &Path, entry: &Entry) -> Option<PathBuf> {
        match &entry.content {
            Content::Copied(digest) | Content::Folder(digest) => Some(self.object(digest)),
            Content::Linked(digest) => Some(self.large(digest)),
            Content::GitObject => self.git_object(path),
            Content::InGit(_) | Content::Symlink(_) | Content::LeftOut(_) => None,
        }
    }

    pub fn listing(&self, digest: &Digest) -> io::Result<Listing> {
        let file = self.object(digest);
        let bytes = read(&file).map_err(|_| damaged(&file))?;
        if digest_of(&bytes) != *digest {
            return Err(damaged(&file));
        }
        let text = std::str::from_utf8(&bytes).ok();
        text.and_then(entry::parse_listing)
            .ok_or_else(|| damaged(&file))
    }

    /// The entries of a folder. Anything else has none.
    pub fn children(&self, entry: Option<&Entry>) -> io::Result<Listing> {
        match entry.map(|entry| &entry.content) {
            Some(Content::Folder(digest)) => self.listing(digest),
            _ => Ok(Listing::new()),
        }
    }

    pub fn temporary(&self) -> io::Result<NamedTempFile> {
        let folder = self.root.join(TEMPORARY);
        in_folder(&folder, || NamedTempFile::new_in(&folder))
    }

    /// Gives a finished file its name.
    pub fn keep(&self, file: NamedTempFile, path: &Path) -> io::Result<()> {
        let mut finished = file.into_temp_path();
        in_folder(path.parent().unwrap_or(&self.root), || {
            fs::rename(&finished, path)
        })?;
        finished.disable_cleanup(true);
        Ok(())
    }

    pub fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let mut file = self.temporary()?;
        file.write_all(bytes)?;
        self.keep(file, path)
    }

    /// The latest scan of a path. One that cannot be read only makes the next scan slower.
    pub fn latest(&self, path: &Path) -> Option<Latest> {
        read_latest(&self.root.join(LATEST).join(key_of(path)))
    }

    pub fn set_latest(&self, latest: &Latest) -> io::Result<()> {
        let Latest {
            path,
            packs_changed,
            entry,
        } = latest;
        let line = format!(
            "{} {packs_changed} {entry}",
            entry::escape(path.as_os_str())
        );
        self.write(&self.root.join(LATEST).join(key_of(path)), line.as_bytes())
    }

    /// The files in one of the store's folders.
    pub fn files_in(&self, folder: &str) -> io::Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        if let Some(entries) = store::if_present(fs::read_dir(self.root.join(folder)))? {
            for entry in entries {
                files.push(entry?.path());
            }
        }
        Ok(files)
    }

    pub fn size(&self) -> u64 {
        let text = fs::read_to_string(self.root.join(USAGE)).unwrap_or_default();
        text.lines()
            .filter_map(|line| line.parse().ok())
            .fold(0, u64::saturating_add)
    }
}

/// The latest scan of one path.
#[derive(PartialEq)]
pub struct Latest {
    pub path: PathBuf,
    /// When its repository's packs had last changed, as the scan made sure that git has its committed files.
    pub packs_changed: i64,
    pub entry: Entry,
}

/// What one save may still add to the store.
pub struct Room {
    /// Worked out when the first file needs room, since most saves add none.
    left: Option<u64>,
    pub added: u64,
    pub ran_out: bool,
}

impl Room {
    pub fn new() -> Self {
        Self {
            left: None,
            added: 0,
            ran_out: false,
        }
    }

    /// Takes room for so many bytes, if there is that much.
    pub fn take(&mut self, bytes: u64, store: &Store, settings: &UndoSettings) -> bool {
        let left = *self.left.get_or_insert_with(|| {
            let below_cap = settings.max_size.saturating_sub(store.size());
            below_cap.min(free_disk(&store.root).saturating_sub(settings.min_free_disk))
        });
        if self.added + on_disk(bytes) > left {
            self.ran_out = true;
            return false;
        }
        self.added += on_disk(bytes);
        true
    }
}

pub fn on_disk(bytes: u64) -> u64 {
    bytes.next_multiple_of(BLOCK_BYTES)
}

#[allow(
    clippy::useless_conversion,
    reason = "the counts are narrower on macOS"
)]
fn free_disk(path: &Path) -> u64 {
    match nix::sys::statvfs::statvfs(path) {
        Ok(disk) => {
            u64::from(disk.blocks_available()).saturating_mul(u64::from(disk.fragment_size()))
        }
        Err(_) => 0,
    }
}

/// Does something that needs a folder, which is made only if it turns out to be missing.
pub fn in_folder<T>(folder: &Path, act: impl Fn() -> io::Result<T>) -> io::Result<T> {
    if let Some(done) = store::if_present(act())? {
        return Ok(done);
    }
    store::create_private_folder(folder)?;
    act()
}

pub fn read(file: &Path) -> io::Result<Vec<u8>> {
    let file = store::open_regular(file)?;
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(MAX_TEXT_BYTES) as usize + 1);
    io::Read::read_to_end(&mut io::Read::take(file, MAX_TEXT_BYTES), &mut bytes)?;
    Ok(bytes)
}

pub fn read_latest(file: &Path) -> Option<Latest> {
    let line = String::from_utf8(read(file).ok()?).ok()?;
    let mut fields = line.splitn(3, ' ');
    Some(Latest {
        path: entry::unescape(fields.next()?).into(),
        packs_changed: fields.next()?.parse().ok()?,
        entry: fields.next()?.to_owned().try_into().ok()?,
    })
}

pub fn digest_of(bytes: &[u8]) -> Digest {
    Sha256::digest(bytes).into()
}

/// A short file name that stands for a path or any other text.
pub fn key_of(text: impl AsRef<Path>) -> String {
    hex::encode(&digest_of(text.as_ref().as_os_str().as_bytes())[..12])
}

pub fn damaged(file: &Path) -> io::Error {
    let cause = format!(
        "the store is damaged: {} is missing or has changed",
        file.display()
    );
    io::Error::new(io::ErrorKind::InvalidData, cause)
}
