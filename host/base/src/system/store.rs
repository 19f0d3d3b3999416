//! The doors through which guard reads and writes files.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::Path;

use nix::libc;

/// Opens a regular file. A FIFO or a device is refused at once instead of blocking.
pub fn open_regular(path: &Path) -> io::Result<File> {
    let file = OpenOptions::new()
        .read(true)
        .custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY)
        .open(path)?;
    if !file.metadata()?.is_file() {
        return Err(io::Error::new(
            io::ErrorKind::InvalidInput,
            "it is not a regular file",
        ));
    }
    Ok(file)
}

/// Opens a file that guard takes orders from. It must belong to this user or root,
/// and not be writable by everyone.
pub fn open_trusted(path: &Path) -> io::Result<File> {
    let file = open_regular(path)?;
    let metadata = file.metadata()?;
    let refuse = |cause: &str| {
        Err(io::Error::new(
            io::ErrorKind::PermissionDenied,
            cause.to_owned(),
        ))
    };
    if ![0, nix::unistd::geteuid().as_raw()].contains(&metadata.uid()) {
        return refuse("it belongs to another user; take it over with chown");
    }
    if metadata.mode() & 0o002 != 0 {
        return refuse("everyone can write to it; run chmod o-w on it");
    }
    Ok(file)
}

/// Reads to the end, and fails past `limit` bytes.
pub fn read_at_most(source: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(4096);
    source.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        return Err(io::Error::new(
            io::ErrorKind::FileTooLarge,
            format!("it is over the limit of {limit} bytes"),
        ));
    }
    Ok(bytes)
}

/// Turns "not found" into `None`.
pub fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error)
            if matches!(
                error.kind(),
                io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
            ) =>
        {
            Ok(None)
        }
        other => other.map(Some),
    }
}

/// Creates a folder, and any missing parents, for this user alone.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Replaces a file in one step, so that a reader or a crash finds the old content or the new.
/// A symlink is written through, and an existing file keeps its mode and its owner.
pub fn write_atomically(path: &Path, bytes: &[u8], new_mode: u32) -> io::Result<()> {
    let path = super::paths::real(&std::path::absolute(path)?);
    let folder = path.parent().unwrap_or(Path::new("/"));
    fs::create_dir_all(folder)?;
    let old = if_present(fs::metadata(&path))?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    // Under sudo a user would lose their own settings. Only the folder's owner gains nothing by being given the file.
    if let Some(old) = &old
        && fs::metadata(folder)?.uid() == old.uid()
    {
        let _ = fchown(file.as_file(), Some(old.uid()), Some(old.gid()));
    }
    let mode = old.map_or(new_mode, |old| old.mode());
    file.as_file()
        .set_permissions(fs::Permissions::from_mode(mode))?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}

/// Opens a private file at its end, and creates it and its folder if they are missing.
pub fn open_to_append(path: &Path) -> io::Result<File> {
    if let Some(folder) = path.parent() {
        create_private_folder(folder)?;
    }
    OpenOptions::new()
        .create(true)
        .append(true)
        .mode(0o600)
        .open(path)
}

/// Waits for the kernel's lock on a file, which lasts until the result is dropped or the process dies.
pub fn lock(path: &Path) -> io::Result<File> {
    let file = open_to_append(path)?;
    file.lock()?;
    Ok(file)
}
