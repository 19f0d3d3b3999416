//! Absolute paths that may hold wildcards. `*` and `?` stay within one name, and `**` is any run of folders.
//! As in [`paths::is_within`], letter case does not count.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::paths;
use crate::catalogue::names;
use crate::model::Pattern;

/// How many entries one search looks at.
const MOST_SEARCHED: usize = 200_000;

pub fn is_glob(path: &Path) -> bool {
    let bytes = path.as_os_str().as_encoded_bytes();
    bytes.contains(&b'*') || bytes.contains(&b'?')
}

/// Whether the path is, or lies in, one that the glob or plain path names.
pub fn covers(glob: &Path, path: &Path) -> bool {
    if !is_glob(glob) {
        return paths::is_within(path, glob);
    }
    follow(glob, path) == Fit::Covered
}

/// What the glob names on disk below a folder, but not in a folder that only tools make, unless it spells that out.
/// If there is too much to search, the answer is the folder itself.
pub fn find_below(glob: &Path, folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    let mut walk = WalkDir::new(folder).follow_root_links(false).into_iter();
    for _ in 0..MOST_SEARCHED {
        let Some(entry) = walk.next() else {
            return found;
        };
        let Ok(entry) = entry else { continue };
        let fit = follow(glob, entry.path());
        if fit == Fit::Covered {
            found.push(entry.path().to_owned());
        }
        let name = entry.file_name();
        let is_tool_made = name == ".git" || names::TOOL_FOLDERS.matches(&name.to_string_lossy());
        let is_skipped = is_tool_made && !glob.iter().any(|part| part == name);
        if entry.file_type().is_dir() && (fit != Fit::Above || is_skipped) {
            walk.skip_current_dir();
        }
    }
    vec![folder.to_owned()]
}

#[derive(Clone, Copy, PartialEq)]
enum Fit {
    Covered,
    /// Something below the path may be covered.
    Above,
    Apart,
}

fn follow(glob: &Path, path: &Path) -> Fit {
    let parts: Vec<&OsStr> = glob.iter().collect();
    // The positions in the glob that the names so far can have led to.
    let mut positions = vec![0];
    for name in path {
        let mut next = Vec::new();
        for mut position in positions {
            while parts.get(position).is_some_and(|part| *part == "**") {
                next.push(position);
                position += 1;
            }
            let Some(part) = parts.get(position) else {
                return Fit::Covered;
            };
            if Pattern::ignoring_case(&part.to_string_lossy()).matches(&name.to_string_lossy()) {
                next.push(position + 1);
            }
        }
        if next.contains(&parts.len()) {
            return Fit::Covered;
        }
        if next.is_empty() {
            return Fit::Apart;
        }
        next.sort_unstable();
        next.dedup();
        positions = next;
    }
    Fit::Above
}
