//! Reading the refs of a reftable repository, in the format that git's `reftable` document describes.
//!
//! `tables.list` names a stack of tables, oldest first. A table is a header, blocks of refs in the order of their
//! names, further blocks that are not read here (indexes and the reflog), and a footer.

use std::collections::BTreeMap;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;

use gix::ObjectId;
use gix::hash::Kind;
use guard_base::system::store;

use super::{Ref, Unreadable};

/// Git merges tables as they come, so a real stack has a few dozen at most.
const MOST_TABLES: usize = 1000;
const LARGEST_LIST: u64 = 1 << 20;

/// How many bytes of blocks one question may read, which is about two million refs.
const MOST_READ: usize = 64 << 20;
const LONGEST_NAME: usize = 4096;

/// What the footer holds after its copy of the header: five positions and a checksum.
const FOOTER_FIELDS: usize = 44;

const CHECKSUM_SIZE: usize = 4;
const HEADER_SIZE_V1: usize = 24;
/// Version 2 adds four bytes that name the hash.
const HEADER_SIZE_V2: usize = 28;
/// A block starts with one byte for its type and three for its length.
const BLOCK_HEADER_SIZE: usize = 4;

// The types of a record's value.
const DELETED: usize = 0;
const OBJECT: usize = 1;
const ANNOTATED_TAG: usize = 2;
const SYMBOLIC: usize = 3;

/// A ref that a table deletes is `None`, and hides the same name in the older tables.
type Found = BTreeMap<Vec<u8>, Option<Ref>>;

/// The refs of the stack in `folder` whose names start with `prefix` and end with `suffix`.
pub(super) fn find(
    folder: &Path,
    prefix: &str,
    suffix: &str,
) -> Result<Vec<(String, Ref)>, Unreadable> {
    let list = store::read_at_most(
        store::open_regular(&folder.join("tables.list"))?,
        LARGEST_LIST,
    )?;
    let list = String::from_utf8_lossy(&list);
    let names: Vec<_> = list.lines().filter(|name| !name.is_empty()).collect();
    if names.len() > MOST_TABLES || names.iter().any(|name| name.contains('/')) {
        return Err(Unreadable);
    }
    let mut search = Search {
        prefix: prefix.as_bytes(),
        suffix: suffix.as_bytes(),
        bytes_left: MOST_READ,
        found: Found::new(),
    };
    for name in names {
        search.table(&Table::open(&folder.join(name))?)?;
    }
    let live = search
        .found
        .into_iter()
        .filter_map(|(name, value)| Some((name, value?)));
    Ok(live
        .map(|(name, value)| (String::from_utf8_lossy(&name).into_owned(), value))
        .collect())
}

struct Table {
    file: File,
    header_size: usize,
    /// Blocks may be padded with zeros to this size.
    block_size: usize,
    hash: Kind,
    /// Where the footer starts.
    end: usize,
}

impl Table {
    fn open(path: &Path) -> Result<Self, Unreadable> {
        let file = store::open_regular(path)?;
        let header = read_at(&file, 0, HEADER_SIZE_V2)?;
        let (header_size, hash) = match (&header[..5], &header[HEADER_SIZE_V1..]) {
            (b"REFT\x01", _) => (HEADER_SIZE_V1, Kind::Sha1),
            (b"REFT\x02", b"sha1") => (HEADER_SIZE_V2, Kind::Sha1),
            (b"REFT\x02", b"s256") => (HEADER_SIZE_V2, Kind::Sha256),
            _ => return Err(Unreadable),
        };
        let footer_size = header_size + FOOTER_FIELDS;
        let end = (file.metadata()?.len() as usize)
            .checked_sub(footer_size)
            .ok_or(Unreadable)?;
        let footer = read_at(&file, end, footer_size)?;
        let (fields, checksum) = footer.split_at(footer_size - CHECKSUM_SIZE);
        if fields[..header_size] != header[..header_size]
            || crc32fast::hash(fields).to_be_bytes() != checksum
        {
            return Err(Unreadable);
        }
        Ok(Self {
            file,
            header_size,
            block_size: big_endian(&header[5..8]),
            hash,
            end,
        })
    }
}

struct Search<'a> {
    prefix: &'a [u8],
    suffix: &'a [u8],
    bytes_left: usize,
    found: Found,
}

impl Search<'_> {
    fn table(&mut self, table: &Table) -> Result<(), Unreadable> {
        // The file's header counts as part of the first block.
        let mut start = 0;
        let mut skipped = table.header_size;
        while start + skipped < table.end {
            let block_header = read_at(&table.file, start + skipped, BLOCK_HEADER_SIZE)?;
            match block_header[0] {
                b'r' => {}
                // An index of the refs, one of their objects, or the reflog: the refs are over.
                b'i' | b'o' | b'g' => break,
                _ => return Err(Unreadable),
            }
            let length = big_endian(&block_header[1..]);
            self.bytes_left = self.bytes_left.checked_sub(length).ok_or(Unreadable)?;
            // One byte more tells whether padding follows.
            let bytes = read_at(&table.file, start, length + 1)?;
            let records =
                records_of(&bytes[..length], skipped + BLOCK_HEADER_SIZE).ok_or(Unreadable)?;
            let last_name = self.records(Cursor(records), table.hash)?;
            if last_name.as_slice() > self.prefix && !last_name.starts_with(self.prefix) {
                break;
            }
            let is_padded = bytes[length] == 0;
            start += if is_padded {
                length.max(table.block_size)
            } else {
                length
            };
            skipped = 0;
        }
        Ok(())
    }

    /// Reads the records of one block, and returns the last name.
    fn records(&mut self, mut cursor: Cursor, hash: Kind) -> Result<Vec<u8>, Unreadable> {
        let mut name = Vec::new();
        while !cursor.0.is_empty() {
            // Each name is stored as the part that differs from the name before it.
            let shared = cursor.number()?;
            let length_and_type = cursor.number()?;
            let own_length = length_and_type >> 3;
            let value_type = length_and_type & 0b111;
            if shared > name.len() || shared + own_length > LONGEST_NAME {
                return Err(Unreadable);
            }
            name.truncate(shared);
            name.extend(cursor.take(own_length)?);
            let _update_index = cursor.number()?;
            let value = match value_type {
                DELETED => None,
                OBJECT => Some(Ref::Object(cursor.object(hash)?)),
                ANNOTATED_TAG => {
                    let tag = cursor.object(hash)?;
                    let _tagged = cursor.object(hash)?;
                    Some(Ref::Object(tag))
                }
                SYMBOLIC => {
                    let length = cursor.number()?;
                    Some(Ref::Symbolic(
                        String::from_utf8_lossy(cursor.take(length)?).into_owned(),
                    ))
                }
                _ => return Err(Unreadable),
            };
            if name.starts_with(self.prefix) && name.ends_with(self.suffix) {
                self.found.insert(name.clone(), value);
            }
        }
        Ok(name)
    }
}

/// A block ends with positions of three bytes each for a binary search, and two bytes that count them.
fn records_of(block: &[u8], start: usize) -> Option<&[u8]> {
    let (rest, count) = block.split_last_chunk::<2>()?;
    rest.get(start..rest.len().checked_sub(3 * big_endian(count))?)
}

struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    fn take(&mut self, count: usize) -> Result<&'a [u8], Unreadable> {
        self.0.split_off(..count).ok_or(Unreadable)
    }

    fn object(&mut self, hash: Kind) -> Result<ObjectId, Unreadable> {
        ObjectId::try_from(self.take(hash.len_in_bytes())?).map_err(|_| Unreadable)
    }

    /// Seven bits to a byte. A set top bit says that another byte follows, and adds one.
    fn number(&mut self) -> Result<usize, Unreadable> {
        let mut value: usize = 0;
        loop {
            let byte = self.take(1)?[0];
            value |= usize::from(byte & 0x7f);
            if byte & 0x80 == 0 {
                return Ok(value);
            }
            value = value
                .checked_add(1)
                .and_then(|value| value.checked_mul(0x80))
                .ok_or(Unreadable)?;
        }
    }
}

fn read_at(file: &File, start: usize, length: usize) -> Result<Vec<u8>, Unreadable> {
    let mut bytes = vec![0; length];
    file.read_exact_at(&mut bytes, start as u64)?;
    Ok(bytes)
}

fn big_endian(bytes: &[u8]) -> usize {
    bytes
        .iter()
        .fold(0, |value, &byte| (value << 8) | usize::from(byte))
}
