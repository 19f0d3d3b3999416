//! What a scan records of one file, link or folder, and its form as a line of text.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fmt::{self, Write};
use std::fs::Metadata;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::MetadataExt;
use std::str::FromStr;

use gix::ObjectId;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};
use serde::{Deserialize, Serialize};

/// A SHA-256.
pub type Digest = [u8; 32];

/// A folder's entries by name.
pub type Listing = BTreeMap<OsString, Entry>;

const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'%');

const KIND_BITS: u32 = 0o170_000;
const FOLDER: u32 = 0o040_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Entry {
    /// Its kind and permissions.
    pub mode: u32,
    pub stamp: Stamp,
    pub content: Content,
}

/// While all of this stays the same, a file need not be read again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stamp {
    pub size: u64,
    /// In nanoseconds, as is `changed`.
    pub modified: i64,
    /// No program can set this back. It is 0 where the file was too young for its times to be trusted.
    pub changed: i64,
    pub inode: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    /// A file whose bytes are in the store.
    Copied(Digest),
    /// A file whose bytes are this blob of its repository.
    InGit(ObjectId),
    /// A file to which the store has a hard link or a reflink. The digest is of its stamp.
    Linked(Digest),
    /// One of git's object files, to which the store has a hard link under the same name.
    GitObject,
    Symlink(OsString),
    /// A folder whose listing is in the store.
    Folder(Digest),
    LeftOut(Reason),
}

/// Why something was not saved.
#[derive(Clone, Copy, Debug, PartialEq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Reason {
    /// Build output, a cache, or guard's own files.
    Disposable,
    /// A pipe, socket or device.
    Special,
    /// A folder of which the call can change only the mode.
    ModeOnly,
    Home,
    TooManyFiles,
    Unreadable,
    NoRoom,
    NoTime,
}

impl Reason {
    /// Whether nobody would miss what is left out for this reason.
    pub fn is_harmless(self) -> bool {
        matches!(self, Self::Disposable | Self::Special | Self::ModeOnly)
    }

    pub fn explanation(self) -> &'static str {
        match self {
            Self::Disposable => "it is build output or a cache",
            Self::Special => "it is a pipe, socket or device",
            Self::ModeOnly => "only its mode was at stake",
            Self::Home => "a home is never saved whole",
            Self::TooManyFiles => "it is part of too much that git does not track",
            Self::Unreadable => "it cannot be read",
            Self::NoRoom => "the store or the disk is too full",
            Self::NoTime => "the time for saving ran out",
        }
    }
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        Self {
            size: metadata.len(),
            modified: Self::nanoseconds(metadata.mtime(), metadata.mtime_nsec()),
            changed: Self::nanoseconds(metadata.ctime(), metadata.ctime_nsec()),
            inode: metadata.ino(),
        }
    }

    pub fn nanoseconds(seconds: i64, rest: i64) -> i64 {
        seconds.saturating_mul(1_000_000_000).saturating_add(rest)
    }

    /// The weaker test for a file that was never read: its size and its time of writing are the same.
    pub fn resembles(&self, other: &Self) -> bool {
        self.size == other.size && self.modified == other.modified
    }
}

impl Entry {
    pub fn is_folder(&self) -> bool {
        self.mode & KIND_BITS == FOLDER
    }

    pub fn is_same_kind(&self, mode: u32) -> bool {
        self.mode & KIND_BITS == mode & KIND_BITS
    }

    pub fn permissions(&self) -> u32 {
        self.mode & !KIND_BITS
    }

    pub fn left_out(&self) -> Option<Reason> {
        match self.content {
            Content::LeftOut(reason) => Some(reason),
            _ => None,
        }
    }

    /// Whether nothing has touched it since it was scanned. A folder's files may have changed all the same.
    pub fn is_untouched(&self, metadata: &Metadata) -> bool {
        self.mode == metadata.mode() && self.stamp == Stamp::of(metadata)
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Stamp {
            size,
            modified,
            changed,
            inode,
        } = self.stamp;
        write!(out, "{:o} {size} {modified} {changed} {inode} ", self.mode)?;
        match &self.content {
            Content::Copied(digest) => write!(out, "copied:{}", hex::encode(digest)),
            Content::InGit(id) => write!(out, "in-git:{id}"),
            Content::Linked(digest) => write!(out, "linked:{}", hex::encode(digest)),
            Content::GitObject => write!(out, "git-object:"),
            Content::Symlink(target) => write!(out, "symlink:{}", escape(target)),
            Content::Folder(digest) => write!(out, "folder:{}", hex::encode(digest)),
            Content::LeftOut(reason) => write!(out, "left-out:{reason}"),
        }
    }
}

fn parse_entry(line: &str) -> Option<Entry> {
    let mut fields = line.split_ascii_whitespace();
    let mode = u32::from_str_radix(fields.next()?, 8).ok()?;
    let stamp = Stamp {
        size: fields.next()?.parse().ok()?,
        modified: fields.next()?.parse().ok()?,
        changed: fields.next()?.parse().ok()?,
        inode: fields.next()?.parse().ok()?,
    };
    let (kind, value) = fields.next()?.split_once(':')?;
    let digest = || <Digest as hex::FromHex>::from_hex(value).ok();
    let content = match kind {
        "copied" => Content::Copied(digest()?),
        "in-git" => Content::InGit(ObjectId::from_hex(value.as_bytes()).ok()?),
        "linked" => Content::Linked(digest()?),
        "git-object" => Content::GitObject,
        "symlink" => Content::Symlink(unescape(value)),
        "folder" => Content::Folder(digest()?),
        "left-out" => Content::LeftOut(Reason::from_str(value).ok()?),
        _ => return None,
    };
    Some(Entry {
        mode,
        stamp,
        content,
    })
}

impl TryFrom<String> for Entry {
    type Error = &'static str;

    fn try_from(line: String) -> Result<Self, Self::Error> {
        parse_entry(&line).ok_or("an entry is malformed")
    }
}

impl From<Entry> for String {
    fn from(entry: Entry) -> Self {
        entry.to_string()
    }
}

/// One line for each entry: its name, then the entry.
pub fn write_listing(listing: &Listing) -> String {
    let mut text = String::new();
    for (name, entry) in listing {
        let _ = writeln!(text, "{} {entry}", escape(name));
    }
    text
}

pub fn parse_listing(text: &str) -> Option<Listing> {
    let mut entries = Vec::new();
    for line in text.lines() {
        let (name, entry) = line.split_once(' ')?;
        let name = unescape(name);
        // A name must not lead out of its folder.
        if matches!(name.as_bytes(), b"" | b"." | b"..") || name.as_bytes().contains(&b'/') {
            return None;
        }
        entries.push((name, parse_entry(entry)?));
    }
    Some(Listing::from_iter(entries))
}

/// Any name or path as one word of ASCII, in the percent-encoding of URLs.
pub fn escape(name: &OsStr) -> impl fmt::Display {
    percent_encode(name.as_bytes(), ESCAPED)
}

pub fn unescape(word: &str) -> OsString {
    if !word.contains('%') {
        return word.into();
    }
    OsString::from_vec(percent_decode_str(word).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listing_with(name: &[u8]) -> Listing {
        let entry = Entry {
            mode: 0o120_777,
            stamp: Stamp {
                size: 1,
                modified: -2,
                changed: 3,
                inode: 4,
            },
            content: Content::Symlink(OsStr::from_bytes(name).into()),
        };
        Listing::from([(OsStr::from_bytes(name).into(), entry)])
    }

    #[test]
    fn any_name_survives_as_text() {
        let listing = listing_with(b"a b\n%41\xff\r");
        assert_eq!(parse_listing(&write_listing(&listing)), Some(listing));
    }

    #[test]
    fn a_name_that_leads_out_of_its_folder_is_damage() {
        for name in [&b".."[..], b"a/b", b"/etc"] {
            assert_eq!(parse_listing(&write_listing(&listing_with(name))), None);
        }
    }
}
