//! People keep files of their own in a folder such as `build` or `dist`, too.
//!
//! Build output is not saved. But when a call deletes a small folder of it by name, the files in it that do not look
//! built cost next to nothing to save.

use std::path::Path;

use super::quota::entries_worth_saving;
use crate::catalogue::names::TOOL_MARKERS;
use crate::facts;

const MAX_ENTRIES: usize = 200;
const MAX_OWN_BYTES: u64 = 16 << 20;

/// Whether a folder of build output is small, and holds a file that may be somebody's own.
pub fn are_worth_saving(folder: &Path) -> bool {
    let mut own_bytes: u64 = 0;
    for (count, found) in entries_worth_saving(folder).flatten().enumerate() {
        if count == MAX_ENTRIES || TOOL_MARKERS.matches(&found.file_name().to_string_lossy()) {
            return false;
        }
        if found.file_type().is_file() && !facts::looks_built(found.path()) {
            own_bytes = own_bytes.saturating_add(found.metadata().map_or(0, |it| it.len()));
        }
    }
    (1..=MAX_OWN_BYTES).contains(&own_bytes)
}
