//! Whether an effect reaches a path.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use guard_base::model::{Content, Effect, Extent, FileTarget, Selection};
use guard_base::system::paths::{self, below};

/// Each path both as it is named and where its links lead, since dotfiles are often links.
pub fn with_link_targets(named: &[PathBuf]) -> Vec<PathBuf> {
    // The paths share most of their folders, so each folder is looked at once.
    let seen = RefCell::new(HashMap::new());
    let read_link = |path: &Path| {
        let mut seen = seen.borrow_mut();
        let entry = seen.entry(path.as_os_str().to_owned());
        entry.or_insert_with(|| fs::read_link(path).ok()).clone()
    };
    let mut resolved = Vec::new();
    for path in named {
        resolved.push(paths::resolve(path, false, &read_link));
        resolved.push(paths::resolve(path, true, &read_link));
    }
    resolved.dedup();
    resolved
}

/// Whether a folder that is copied or moved into place brings this path with it.
pub fn brings(effect: &Effect, path: &Path) -> bool {
    let (Some(file), Some(Content::CopiedFrom(source) | Content::MovedFrom(source))) =
        (effect.file(), &effect.content)
    else {
        return false;
    };
    below(&file.path, path).is_some_and(|rest| source.join(rest).exists())
}

/// Whether removing the target surely removes what is now at this path.
pub fn takes(target: &FileTarget, path: &Path) -> bool {
    let Some(rest) = below(&target.path, path) else {
        return false;
    };
    let is_picked = |selection: &Selection, relative: &Path| {
        let kind = target
            .path
            .join(relative)
            .symlink_metadata()
            .map(|found| found.file_type());
        kind.is_ok_and(|kind| {
            selection.choose(relative, kind).certain && (selection.takes_trees || !kind.is_dir())
        })
    };
    let is_reached = match &target.extent {
        Extent::Entry => rest == "",
        Extent::Tree => true,
        Extent::Selected(selection) => rest
            .ancestors()
            .any(|relative| is_picked(selection, relative)),
        Extent::Git(_) | Extent::Unknown(_) => false,
    };
    is_reached && path.symlink_metadata().is_ok()
}
