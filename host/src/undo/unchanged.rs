//! Finds the folders in which nothing has changed since the last scan.
//!
//! In a large project that is nearly all of them, and nearly all of a save's time. It takes only stat
//! calls, so it runs on every core. A folder that it is unsure of is simply scanned again.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::Instant;

use nix::fcntl::{AtFlags, OFlag, open};
use nix::sys::stat::{FileStat, Mode, fstatat};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::entry::{Content, Entry, Stamp};
use super::git;
use super::store::Store;

/// More threads only queue in the kernel.
const MAX_THREADS: usize = 8;

/// One call scans several times, and in a small project starting threads costs more than a scan.
static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let pool = ThreadPoolBuilder::new().num_threads(threads.min(MAX_THREADS));
    pool.build().ok()
});

/// The folders at or below a path that are, with all that they hold, as this entry says.
pub fn folders(store: &Store, path: &Path, entry: &Entry, deadline: Instant) -> HashSet<PathBuf> {
    let search = Search {
        store,
        deadline,
        found: Mutex::default(),
    };
    if let (Some(pool), Ok(metadata)) = (POOL.as_ref(), fs::symlink_metadata(path)) {
        pool.install(|| search.visit(path, entry, entry.is_untouched(&metadata)));
    }
    search.found.into_inner().unwrap_or_default()
}

struct Search<'a> {
    store: &'a Store,
    deadline: Instant,
    found: Mutex<HashSet<PathBuf>>,
}

impl Search<'_> {
    /// `has_same_names` says that the folder's own stamp is the same, so that no entry has come or gone.
    fn visit(&self, path: &Path, folder: &Entry, has_same_names: bool) -> bool {
        // git never changes an object file, so there the names say it all.
        let is_unchanged = if git::holds_only_objects(path) {
            has_same_names
        } else {
            self.entries_are_unchanged(path, folder) && has_same_names
        };
        if is_unchanged {
            let mut found = self.found.lock().unwrap_or_else(PoisonError::into_inner);
            found.insert(path.to_owned());
        }
        is_unchanged
    }

    fn entries_are_unchanged(&self, path: &Path, folder: &Entry) -> bool {
        if Instant::now() > self.deadline {
            return false;
        }
        let Content::Folder(digest) = &folder.content else {
            return false;
        };
        let flags = OFlag::O_DIRECTORY | OFlag::O_NOFOLLOW | OFlag::O_CLOEXEC;
        let opened = open(path, flags, Mode::empty());
        let (Ok(opened), Ok(listing)) = (opened, self.store.listing(digest)) else {
            return false;
        };

        let mut files_are_unchanged = true;
        let mut subfolders = Vec::new();
        for (name, entry) in &listing {
            if let Some(reason) = entry.left_out() {
                files_are_unchanged &= reason.is_harmless();
                continue;
            }
            let stat = fstatat(&opened, name.as_os_str(), AtFlags::AT_SYMLINK_NOFOLLOW);
            let is_untouched = stat.is_ok_and(|stat| matches(entry, &stat));
            match &entry.content {
                Content::Folder(_) => subfolders.push((path.join(name), entry, is_untouched)),
                Content::Copied(digest) => {
                    files_are_unchanged &= is_untouched && self.store.object(digest).exists()
                }
                _ => files_are_unchanged &= is_untouched,
            }
        }
        drop(opened);

        // Every subfolder is visited, since each that is unchanged saves work.
        let changed = subfolders
            .par_iter()
            .filter(|(path, entry, is_untouched)| !self.visit(path, entry, *is_untouched));
        changed.count() == 0 && files_are_unchanged
    }
}

#[allow(clippy::useless_conversion, reason = "the mode is narrower on macOS")]
fn matches(entry: &Entry, stat: &FileStat) -> bool {
    let stamp = Stamp {
        size: stat.st_size as u64,
        modified: Stamp::nanoseconds(stat.st_mtime, stat.st_mtime_nsec),
        changed: Stamp::nanoseconds(stat.st_ctime, stat.st_ctime_nsec),
        inode: stat.st_ino,
    };
    entry.mode == u32::from(stat.st_mode) && entry.stamp == stamp
}
