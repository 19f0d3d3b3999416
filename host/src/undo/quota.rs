//! How much one save takes from outside the project.
//!
//! A call can name a whole disk there. Copying a part of it would hold up the question, push earlier saves out of
//! the store, and still not bring the rest back. So a folder is measured first, and is left out if it does not fit.

use std::path::Path;

use walkdir::WalkDir;

use crate::facts;

/// No more files than this that git does not track are saved from outside the project, or from a folder that the
/// call does not name.
pub const MAX_UNTRACKED_FILES: usize = 20_000;

/// About what can be copied in the time that a save has. A file that is only deleted can be linked, and does not count.
const MAX_COPIED_BYTES: u64 = 512 << 20;

#[derive(Default)]
pub struct Quota {
    files: usize,
    bytes: u64,
}

impl Quota {
    /// Counts a file that the call names, unless the quota is used up. So one file alone may have any size.
    pub fn admits_file(&mut self, size: u64, is_only_deleted: bool) -> bool {
        let has_room = !self.is_exceeded();
        self.count(size, is_only_deleted);
        has_room
    }

    /// Counts what a folder holds. After one that does not fit, none does, which bounds the time for counting.
    pub fn admits_folder(&mut self, folder: &Path, is_only_deleted: bool) -> bool {
        for found in entries_worth_saving(folder).flatten() {
            if self.is_exceeded() {
                break;
            }
            self.count(found.metadata().map_or(0, |it| it.len()), is_only_deleted);
        }
        !self.is_exceeded()
    }

    fn count(&mut self, size: u64, is_only_deleted: bool) {
        self.files += 1;
        if !is_only_deleted {
            self.bytes = self.bytes.saturating_add(size);
        }
    }

    fn is_exceeded(&self) -> bool {
        self.files > MAX_UNTRACKED_FILES || self.bytes > MAX_COPIED_BYTES
    }
}

/// All below a folder, apart from what its name shows to be build output.
pub fn entries_worth_saving(
    folder: &Path,
) -> impl Iterator<Item = walkdir::Result<walkdir::DirEntry>> {
    WalkDir::new(folder)
        .min_depth(1)
        .into_iter()
        .filter_entry(|found| !found.file_type().is_dir() || is_worth_entering(found.path()))
}

pub fn is_worth_entering(folder: &Path) -> bool {
    !facts::is_disposable_by_name(Path::new(folder.file_name().unwrap_or_default()))
}
