//! Finding programs on a PATH.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// Every program of this name on a PATH, in its order.
///
/// A relative or empty entry is searched from `cwd`, or passed over without one. What is found there keeps
/// its relative path, so that a caller can tell it from a program in a fixed folder.
pub fn find<'a>(
    name: &'a str,
    search_path: &'a str,
    cwd: Option<&'a Path>,
) -> impl Iterator<Item = PathBuf> + 'a {
    std::env::split_paths(search_path)
        .map(move |folder| folder.join(name))
        .filter(move |path| match cwd {
            Some(cwd) => is_executable(&cwd.join(path)),
            None => path.is_absolute() && is_executable(path),
        })
}

pub fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}
