//! The line that tells the model and the person of a loss which the call did not name.

use std::collections::HashSet;

use super::entry::{Content, Entry};
use super::git;
use super::losses::{is_leftover, is_named};
use super::record::Record;
use super::repositories::Repositories;
use super::snapshot::Changes;
use super::store::Store;
use super::targets::database_of;
use crate::facts::secrets;
use crate::system::Machine;
use crate::system::text::printable;

/// A file that keeps less than one part in this many of its size is gutted.
const GUTTED_BELOW: u64 = 4;

pub(super) fn notice(
    store: &Store,
    record: &Record,
    changes: &Changes,
    machine: &Machine,
) -> Option<String> {
    if record.lost.is_empty() {
        return None;
    }
    let mut moved = HashSet::new();
    for change in changes.values() {
        if let Some(Entry {
            content: Content::Copied(digest),
            ..
        }) = &change.after
        {
            moved.insert(*digest);
        }
    }
    let mut repositories = Repositories::new(store, machine);
    let mut hit = Vec::new();
    for (path, change) in changes {
        let Some(before) = &change.before else {
            continue;
        };
        let is_work = match &before.content {
            Content::Copied(digest) => before.stamp.size > 0 && !moved.contains(digest),
            Content::Linked(_) => true,
            _ => false,
        };
        let is_gutted = change
            .after
            .as_ref()
            .is_none_or(|after| after.stamp.size * GUTTED_BELOW < before.stamp.size);
        let is_journal = database_of(path).is_some();
        let is_unexpected =
            !is_named(record, path) && !is_leftover(path) && !is_journal && !git::is_inside(path);
        if is_work && is_gutted && is_unexpected && !repositories.has_copy(path, before) {
            hit.push((path.as_path(), change.after.is_none()));
        }
    }
    let wiped = record
        .lost
        .iter()
        .find(|lost| lost.change == git::WIPED && !is_named(record, &lost.path));
    hit.extend(wiped.map(|lost| (lost.path.as_path(), true)));

    let (path, is_deleted) = hit.first()?;
    let name = path
        .strip_prefix(&record.project)
        .unwrap_or(path)
        .to_string_lossy();
    let verb = if *is_deleted { "deleted" } else { "gutted" };
    let others = if hit.len() > 1 {
        format!(" and {} more", hit.len() - 1)
    } else {
        String::new()
    };
    Some(format!(
        "guard: this call {verb} unsaved work that it did not name: {}{others}. `guard undo {} --yes` brings it back.",
        printable(&secrets::redact(&name), 200),
        record.id
    ))
}
