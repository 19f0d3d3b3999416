//! The files in a tar or zip archive on disk. Nothing is unpacked, and the reading is bounded.

use std::fs::File;
use std::io::{BufReader, Read, Seek};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;
use guard_base::system::store;

use crate::analysis::programs::copies::overlays::{LARGEST_COMPARED, MOST_COMPARED, MOST_ENTRIES};

/// How much of a compressed tar archive is inflated in search of names.
const MOST_INFLATED: u64 = 32 << 20;

/// A zip archive's whole index is read at once, and only the archive's size bounds it.
const LARGEST_ZIP: u64 = 256 << 20;

pub struct Member {
    pub path: PathBuf,
    pub size: u64,
    /// The CRC-32 of its content, where that is cheap to know.
    pub checksum: Option<u32>,
}

#[derive(Default)]
pub struct Listing {
    /// All but the folders.
    pub members: Vec<Member>,
    pub is_whole: bool,
}

impl Listing {
    /// As much of the archive as can be read. Its first bytes tell its format.
    pub fn of(archive: &Path) -> Self {
        let mut listing = Self::default();
        listing.is_whole = listing.read(archive).is_some();
        listing
    }

    fn read(&mut self, archive: &Path) -> Option<()> {
        let mut file = store::open_regular(archive).ok()?;
        let mut start = [0; 2];
        file.read_exact(&mut start).ok()?;
        file.rewind().ok()?;
        match &start {
            b"PK" => self.read_zip(file),
            b"\x1f\x8b" => {
                let mut archive = tar::Archive::new(MultiGzDecoder::new(file).take(MOST_INFLATED));
                self.read_tar(archive.entries().ok()?)?;
                // A cut between two members looks like the archive's end.
                if archive.into_inner().limit() == 0 {
                    return None;
                }
                Some(())
            }
            _ => {
                let mut archive = tar::Archive::new(file);
                self.read_tar(archive.entries_with_seek().ok()?)
            }
        }
    }

    fn read_tar<Source: Read>(&mut self, entries: tar::Entries<'_, Source>) -> Option<()> {
        let mut bytes_left = MOST_COMPARED;
        for (count, entry) in entries.enumerate() {
            if count == MOST_ENTRIES {
                return None;
            }
            let mut entry = entry.ok()?;
            if entry.header().entry_type().is_dir() {
                continue;
            }
            let path = entry.path().ok()?.into_owned();
            let size = entry.size();
            let mut checksum = None;
            if size <= LARGEST_COMPARED.min(bytes_left) {
                bytes_left -= size;
                let content = store::read_at_most(&mut entry, LARGEST_COMPARED).ok()?;
                checksum = Some(crc32fast::hash(&content));
            }
            self.members.push(Member {
                path,
                size,
                checksum,
            });
        }
        Some(())
    }

    fn read_zip(&mut self, file: File) -> Option<()> {
        if file.metadata().ok()?.len() > LARGEST_ZIP {
            return None;
        }
        let mut archive = zip::ZipArchive::new(BufReader::new(file)).ok()?;
        for index in 0..archive.len() {
            if index == MOST_ENTRIES {
                return None;
            }
            let entry = archive.by_index_raw(index).ok()?;
            if !entry.is_dir() {
                self.members.push(Member {
                    path: entry.name().into(),
                    size: entry.size(),
                    checksum: Some(entry.crc32()),
                });
            }
        }
        Some(())
    }
}
