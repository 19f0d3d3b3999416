//! What is staged.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use gix::ObjectId;
use gix::bstr::BString;
use gix::index::State;

use super::{Repair, View, store};
use crate::facts::git::{Config, Repository};

/// How many changed entries are looked up in `HEAD`. A call that drops staged work shows it early.
const MAX_LOOKUPS: usize = 2000;

/// The blob, mode and stage of each entry at a path. A conflict has several.
type Staged = BTreeMap<BString, Vec<(ObjectId, u32, u32)>>;

/// Nothing, if there is no index or the library cannot read it.
fn read(folder: &Path, view: View, repository: &Repository) -> io::Result<Option<State>> {
    let Some(file) = view.locate(&folder.join("index"))? else {
        return Ok(None);
    };
    let hash = Config::object_format(&repository.location).unwrap_or_default();
    Ok(gix::index::File::at(file, hash, true, Default::default())
        .ok()
        .map(State::from))
}

fn staged(index: Option<&State>) -> Staged {
    let mut staged = Staged::new();
    if let Some(index) = index {
        for entry in index.entries() {
            let at_path = staged.entry(entry.path(index).to_owned()).or_default();
            at_path.push((entry.id, entry.mode.bits(), entry.stage_raw()));
        }
    }
    staged
}

/// Whether something was unstaged or untracked. Staging a file, or staging it again, loses nothing.
pub fn lost_staging(
    folder: &Path,
    before: View,
    after: View,
    repository: &Repository,
) -> io::Result<bool> {
    let before = staged(read(folder, before, repository)?.as_ref());
    let after = staged(read(folder, after, repository)?.as_ref());
    let head = repository
        .objects()
        .ok()
        .and_then(|objects| objects.head_tree().ok());
    let changed = before
        .iter()
        .filter(|(path, entries)| after.get(*path) != Some(entries));
    for (path, entries) in changed.take(MAX_LOOKUPS) {
        let name = Path::new(OsStr::from_bytes(path));
        let in_head = head
            .as_ref()
            .and_then(|head| head.lookup_entry_by_path(name).ok().flatten());
        let committed = in_head.map(|entry| entry.object_id());
        let (old, new) = (entries[0].0, after.get(path).map(|entries| entries[0].0));
        let is_lost = if committed == Some(old) {
            new.is_none() && repository.location.root.join(name).exists()
        } else {
            new.is_none() || new == committed
        };
        if is_lost {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Sets back each path that the call changed in the index, unless it has been staged anew since.
pub fn repair(
    folder: &Path,
    before: View,
    after: View,
    repository: &Repository,
    repair: &mut Repair,
) -> io::Result<()> {
    let path = folder.join("index");
    let Some(saved_file) = before.locate(&path)? else {
        return Ok(());
    };
    let (old, current) = (
        read(folder, before, repository)?,
        read(folder, View::Now, repository)?,
    );
    let (was, now) = (staged(old.as_ref()), staged(current.as_ref()));
    let then = staged(read(folder, after, repository)?.as_ref());
    let mut wanted = BTreeSet::new();
    for name in was.keys().chain(then.keys()) {
        if was.get(name) != then.get(name) && now.get(name) == then.get(name) {
            wanted.insert(name);
        }
    }
    if wanted.is_empty() {
        return Ok(());
    }
    let (Some(old), Some(mut joined), true) = (old, current, now != then) else {
        repair.written.push((path, store::read(&saved_file)?));
        return Ok(());
    };

    joined.remove_entries(|_, name, _| wanted.contains(&name.to_owned()));
    for entry in old.entries() {
        let name = entry.path(&old);
        if wanted.contains(&name.to_owned()) {
            joined.dangerously_push_entry(entry.stat, entry.id, entry.flags, entry.mode, name);
        }
    }
    joined.sort_entries();
    // The cached trees describe the entries as they were.
    joined.remove_tree();
    let mut bytes = Vec::new();
    gix::index::File::from_state(joined, &path)
        .write_to(&mut bytes, Default::default())
        .map_err(|error| io::Error::other(error.to_string()))?;
    repair.written.push((path, bytes));
    Ok(())
}
