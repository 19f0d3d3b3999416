//! Comparing a worktree with its index: by stat data, then by unfiltered hashes.

use std::cell::OnceCell;
use std::ffi::OsStr;
use std::fs::{self, Metadata};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::index::entry::Mode;
use gix::index::{Entry, State};
use guard_base::system::{Machine, store};

use super::history::HeadFolders;
use super::ignore::Ignores;
use super::{Config, Location};

/// A larger file whose stat data has changed counts as changed, since hashing it would take the whole budget.
const LARGEST_HASHED: u64 = 16 << 20;

/// The repository is damaged, or in a format that the library does not know.
#[derive(Clone, Copy, Debug)]
pub struct Unreadable;

impl From<std::io::Error> for Unreadable {
    fn from(_: std::io::Error) -> Self {
        Self
    }
}

/// How a tracked file differs from what git has stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    None,
    /// The file is gone, so restoring it loses nothing.
    Deleted,
    Staged,
    Unstaged,
    Conflicted,
}

/// One worktree. Each part is read when it is first needed.
pub struct Repository {
    pub location: Location,
    pub(super) machine: Machine,
    pub(super) ignores: Ignores,
    pub(super) objects: OnceCell<Option<gix::Repository>>,
    pub(super) head: HeadFolders,
    index: OnceCell<Option<State>>,
}

impl Repository {
    pub fn new(location: Location, machine: &Machine) -> Self {
        Self {
            location,
            machine: machine.clone(),
            ignores: Ignores::default(),
            objects: OnceCell::new(),
            head: HeadFolders::default(),
            index: OnceCell::new(),
        }
    }

    /// The index's entries at or below a path.
    pub fn tracked(&self, path: &Path) -> Result<&[Entry], Unreadable> {
        let index = self.index()?;
        let relative = self.relative(path)?;
        let entries = index.entries();
        if relative.is_empty() {
            return Ok(entries);
        }
        let from =
            |start: &[u8]| entries.partition_point(|entry| entry.path(index).as_bytes() < start);
        let between = |first: &[u8], last: &[u8]| {
            &entries[from(&[relative, first].concat())..from(&[relative, last].concat())]
        };
        Ok(match between(b"", b"\0") {
            // `0` is the character after `/`.
            [] => between(b"/", b"0"),
            file => file,
        })
    }

    pub fn path_of(&self, entry: &Entry) -> Result<PathBuf, Unreadable> {
        Ok(self
            .location
            .root
            .join(OsStr::from_bytes(entry.path(self.index()?))))
    }

    pub fn is_submodule(entry: &Entry) -> bool {
        entry.mode == Mode::COMMIT
    }

    /// How the file at this path differs from its entry, and the entry from `HEAD`.
    pub fn change(&self, entry: &Entry, path: &Path) -> Result<Change, Unreadable> {
        if entry.stage_raw() != 0 {
            return Ok(Change::Conflicted);
        }
        if entry.mode == Mode::DIR || Self::is_submodule(entry) {
            return Ok(Change::None);
        }
        let found = store::if_present(fs::symlink_metadata(path))?;
        Ok(match found {
            Some(metadata) if !self.holds_content_of(entry, path, &metadata)? => Change::Unstaged,
            _ if !self.is_in_head(entry)? => Change::Staged,
            Some(_) => Change::None,
            None => Change::Deleted,
        })
    }

    /// Whether the index's stat data alone shows that the file is as its entry has it.
    pub fn is_untouched(&self, entry: &Entry, metadata: &Metadata) -> bool {
        // A file written in the same tick as the index may have changed again without a trace.
        let is_older_than_index = self.index().is_ok_and(|index| {
            let written = index.timestamp();
            (metadata.mtime(), metadata.mtime_nsec())
                < (written.unix_seconds(), written.nanoseconds().into())
        });
        has_same_stat(entry, metadata) && is_older_than_index
    }

    fn holds_content_of(
        &self,
        entry: &Entry,
        path: &Path,
        metadata: &Metadata,
    ) -> Result<bool, Unreadable> {
        if self.is_untouched(entry, metadata) {
            return Ok(true);
        }
        let content = if metadata.is_symlink() {
            fs::read_link(path).map(|target| target.into_os_string().into_vec())
        } else if metadata.len() > LARGEST_HASHED {
            return Ok(has_same_stat(entry, metadata));
        } else {
            store::open_regular(path).and_then(|file| store::read_at_most(file, LARGEST_HASHED))
        };
        Ok(content.is_ok_and(|bytes| has_id(&bytes, entry.id)))
    }

    pub(in crate::facts) fn index(&self) -> Result<&State, Unreadable> {
        let read = || {
            let file = self.location.git_dir.join("index");
            let hash = Config::object_format(&self.location).ok()?;
            match store::if_present(fs::metadata(&file)).ok()? {
                None => Some(State::new(hash)),
                Some(found) if found.is_file() => {
                    gix::index::File::at(file, hash, true, Default::default())
                        .ok()
                        .map(State::from)
                }
                Some(_) => None,
            }
        };
        self.index.get_or_init(read).as_ref().ok_or(Unreadable)
    }

    fn relative<'a>(&self, path: &'a Path) -> Result<&'a [u8], Unreadable> {
        Ok(path
            .strip_prefix(&self.location.root)
            .map_err(|_| Unreadable)?
            .as_os_str()
            .as_bytes())
    }
}

/// Whether git stores this content under this id. It may store with plain line ends what it checks out with CRLF.
pub(in crate::facts) fn has_id(content: &[u8], id: ObjectId) -> bool {
    let hashes_to_id = |bytes: &[u8]| {
        gix::objs::compute_hash(id.kind(), gix::objs::Kind::Blob, bytes)
            .is_ok_and(|found| found == id)
    };
    hashes_to_id(content)
        || (content.contains(&b'\r') && hashes_to_id(&content.replace("\r\n", "\n")))
}

/// The index keeps the low 32 bits of each number.
fn has_same_stat(entry: &Entry, metadata: &Metadata) -> bool {
    let stat = &entry.stat;
    stat.size == metadata.len() as u32
        && stat.mtime.secs == metadata.mtime() as u32
        && stat.mtime.nsecs == metadata.mtime_nsec() as u32
        && stat.ctime.secs == metadata.ctime() as u32
}
