//! Telling a file that was never there from one behind a link that leads nowhere.
//!
//! The system says "not found" for both. But a link shows that someone meant the file to count,
//! as when a folder of dotfiles has moved or a disk is not mounted.

use std::path::Path;
use std::{fs, io};

use super::store;

/// Turns "not found" into `None`, unless the path or a folder above it is a dangling link.
pub fn if_present<T>(path: &Path, result: io::Result<T>) -> io::Result<Option<T>> {
    if let Some(found) = store::if_present(result)? {
        return Ok(Some(found));
    }
    for step in path.ancestors() {
        let Ok(entry) = step.symlink_metadata() else {
            continue;
        };
        if !entry.is_symlink() || step.exists() {
            break;
        }
        let link = if step == path {
            "it".to_owned()
        } else {
            step.display().to_string()
        };
        let target = fs::read_link(step)?;
        let cause = format!(
            "{link} is a link to {}, which is not there; mend or remove the link",
            target.display()
        );
        return Err(io::Error::other(cause));
    }
    Ok(None)
}
