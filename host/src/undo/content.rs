//! Comparing a saved file with the disk, and getting its bytes out. Nothing leaves the store unchecked.

use std::fs::{self, File, Metadata};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Instant;

use gix::ObjectId;
use gix::hash::Kind;
use sha2::{Digest as _, Sha256};

use super::entry::{Content, Digest, Entry, Stamp};
use super::git;
use super::store::{Store, damaged};
use crate::facts::git::Location;
use crate::system::store::open_regular;

const CHUNK_BYTES: u64 = 128 << 10;

/// Reads a file of about this size piece by piece, so that memory does not grow with it.
fn read_in_chunks(
    mut source: impl Read,
    size: u64,
    deadline: Option<Instant>,
    mut take: impl FnMut(&[u8]) -> io::Result<()>,
) -> io::Result<()> {
    let mut buffer = vec![0; size.clamp(1024, CHUNK_BYTES) as usize];
    loop {
        if deadline.is_some_and(|deadline| Instant::now() > deadline) {
            return Err(io::ErrorKind::TimedOut.into());
        }
        match source.read(&mut buffer)? {
            0 => return Ok(()),
            count => take(&buffer[..count])?,
        }
    }
}

/// Copies a file, and gives the digest of what was copied.
pub fn copy(
    source: &File,
    size: u64,
    out: &mut impl Write,
    deadline: Option<Instant>,
) -> io::Result<Digest> {
    let mut hasher = Sha256::new();
    read_in_chunks(source, size, deadline, |chunk| {
        hasher.update(chunk);
        out.write_all(chunk)
    })?;
    Ok(hasher.finalize().into())
}

/// The id that git would give to this file's bytes.
pub fn blob_id(path: &Path, hash: Kind, deadline: Option<Instant>) -> io::Result<ObjectId> {
    let file = open_regular(path)?;
    let size = file.metadata()?.len();
    let header = gix::objs::encode::loose_header(gix::objs::Kind::Blob, size);
    git_hash(header.as_slice().chain(&file), size, hash, deadline)
}

fn git_hash(
    source: impl Read,
    size: u64,
    hash: Kind,
    deadline: Option<Instant>,
) -> io::Result<ObjectId> {
    let mut hasher = gix::hash::hasher(hash);
    read_in_chunks(source, size, deadline, |chunk| {
        hasher.update(chunk);
        Ok(())
    })?;
    hasher
        .try_finalize()
        .map_err(|_| io::ErrorKind::InvalidData.into())
}

/// Whether what stands at a path has an entry's content. Modes, and what a folder holds, are not compared.
pub fn holds(path: &Path, metadata: &Metadata, entry: &Entry, deadline: Option<Instant>) -> bool {
    let stamp = Stamp::of(metadata);
    if !entry.is_same_kind(metadata.mode()) {
        return false;
    }
    if entry.is_folder() || entry.stamp == stamp {
        return true;
    }
    match &entry.content {
        Content::GitObject => true,
        _ if entry.stamp.size != stamp.size => false,
        Content::Copied(digest) => open_regular(path)
            .and_then(|file| copy(&file, stamp.size, &mut io::sink(), deadline))
            .is_ok_and(|found| found == *digest),
        Content::InGit(id) => blob_id(path, id.kind(), deadline).is_ok_and(|found| found == *id),
        Content::Symlink(target) => {
            fs::read_link(path).is_ok_and(|found| found.as_os_str() == target)
        }
        Content::Linked(_) | Content::LeftOut(_) | Content::Folder(_) => {
            entry.stamp.resembles(&stamp)
        }
    }
}

/// Writes the saved bytes of the file that stood at a path. After an error, what was written must not be used.
pub fn write_saved(
    store: &Store,
    path: &Path,
    entry: &Entry,
    out: &mut impl Write,
) -> io::Result<()> {
    if let Content::InGit(id) = entry.content {
        return write_blob(store, path, id, out);
    }
    if let Some(reason) = entry.left_out() {
        return Err(io::Error::other(format!(
            "it was not saved, because {}",
            reason.explanation()
        )));
    }
    let saved = store
        .file_of(path, entry)
        .ok_or(io::ErrorKind::InvalidInput)?;
    let mut file = open_regular(&saved).map_err(|_| damaged(&saved))?;
    match entry.content {
        Content::Copied(digest) => {
            if copy(&file, entry.stamp.size, out, None)? != digest {
                return Err(damaged(&saved));
            }
            return Ok(());
        }
        Content::Linked(_) if !entry.stamp.resembles(&Stamp::of(&file.metadata()?)) => {
            return Err(io::Error::other(
                "it was too large to copy, and the link to it did not survive a write in place",
            ));
        }
        Content::GitObject if is_sound_git_object(store, path, &file) != Some(true) => {
            return Err(damaged(&saved));
        }
        _ => {}
    }
    file.rewind()?;
    io::copy(&mut file, out)?;
    Ok(())
}

/// The blob is looked for in the store, and then in the repository, whose objects may have been too large to keep.
fn write_blob(store: &Store, path: &Path, id: ObjectId, out: &mut impl Write) -> io::Result<()> {
    let saved = store.git_objects(id.kind());
    let live = Location::around(path).map(|location| location.common_dir.join("objects"));
    for folder in [Some(&saved), live.as_ref()].into_iter().flatten() {
        if let Some(bytes) = git::read_object(folder, id) {
            return out.write_all(&bytes);
        }
    }
    Err(damaged(&saved.join(id.to_string())))
}

/// A loose object is named by its hash, and the files of a pack end with theirs.
fn is_sound_git_object(store: &Store, path: &Path, mut file: &File) -> Option<bool> {
    let (id, is_loose) = git::object_file(path)?;
    if is_loose {
        return Some(git::is_sound_loose_object(
            &store.git_objects(id.kind()),
            id,
        ));
    }
    let mut trailer = vec![0; id.kind().len_in_bytes()];
    let body = file
        .metadata()
        .ok()?
        .len()
        .checked_sub(trailer.len() as u64)?;
    let found = git_hash(file.take(body), body, id.kind(), None).ok()?;
    file.seek(SeekFrom::Start(body)).ok()?;
    file.read_exact(&mut trailer).ok()?;
    Some(found.as_bytes() == trailer)
}
