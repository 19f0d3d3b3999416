//! How saving is going, for `guard doctor` and `guard status`.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::entry::{self, Reason};
use super::outcome::written;
use super::record::{History, Record};
use super::request::here;
use super::store::{self, Store};
use super::targets::Reach;
use crate::system::Machine;
use crate::system::store::{create_private_folder, if_present};

/// For each project, what its latest save as a whole left out.
const LEFT_OUT: &str = "left-out";
const MAX_LISTED: usize = 20;

/// These lie beside the store, since it may be the store that has failed.
const FAILURE: &str = "not-saved";
const WARNED: &str = "not-saved-warned";
const TIME_BETWEEN_WARNINGS: Duration = Duration::from_secs(24 * 3600);

#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Status {
    pub bytes: u64,
    /// How many calls can be undone.
    pub calls: usize,
    /// What the latest saves left out, and why.
    pub left_out: Vec<(PathBuf, String)>,
    /// Why the latest save failed.
    pub failure: Option<String>,
    /// The records that cannot be read.
    pub damaged: Vec<PathBuf>,
}

pub fn status(machine: &Machine) -> Status {
    let store = Store::new(machine);
    let mut status = Status {
        bytes: store.size(),
        failure: fs::read_to_string(machine.folders.state.join(FAILURE)).ok(),
        ..Status::default()
    };
    match History::read(&store) {
        Ok(history) => {
            status.calls = history.calls().count();
            status.damaged = history.damaged.into_iter().map(|(file, _)| file).collect();
        }
        Err(error) => {
            status.failure = Some(format!("cannot read {}: {error}", store.root.display()))
        }
    }
    for file in store.files_in(LEFT_OUT).unwrap_or_default() {
        for line in fs::read_to_string(file).unwrap_or_default().lines() {
            let (path, reason) = line.split_once(' ').unwrap_or_default();
            let path = PathBuf::from(entry::unescape(path));
            if path.exists() {
                status.left_out.push((path, reason.to_owned()));
            }
        }
    }
    status
}

/// The calls in the project around a folder that destroyed something and are not undone, newest first.
pub fn undoable(cwd: &Path, machine: &Machine) -> io::Result<Vec<Record>> {
    let history = History::read(&Store::new(machine))?;
    let undone = history.undone();
    let mut calls = here(history.calls(), cwd, machine);
    calls.retain(|call| !undone.contains(&&call.id));
    Ok(calls.into_iter().cloned().collect())
}

pub(super) fn note_left_out(
    store: &Store,
    record: &Record,
    left_out: &[(PathBuf, Reason)],
) -> io::Result<()> {
    let file = store
        .root
        .join(LEFT_OUT)
        .join(store::key_of(&record.project));
    if left_out.is_empty() {
        // A save of a few files says nothing about the rest of the project.
        if record
            .roots
            .iter()
            .any(|root| root.target.reach == Reach::Project && root.target.path == record.project)
        {
            if_present(fs::remove_file(file))?;
        }
        return Ok(());
    }
    let mut text = String::new();
    for (path, reason) in left_out.iter().take(MAX_LISTED) {
        text.push_str(&format!(
            "{} {}\n",
            entry::escape(path.as_os_str()),
            reason.explanation()
        ));
    }
    store.write(&file, text.as_bytes())
}

/// Notes why a save failed, or with no cause that it did not. Says whether to warn, which is once a day.
pub fn note_failure(machine: &Machine, cause: Option<&str>) -> bool {
    let state = &machine.folders.state;
    let Some(cause) = cause else {
        let _ = fs::remove_file(state.join(FAILURE));
        return false;
    };
    let _ = create_private_folder(state).and_then(|()| fs::write(state.join(FAILURE), cause));
    if written(&state.join(WARNED))
        .elapsed()
        .is_ok_and(|age| age < TIME_BETWEEN_WARNINGS)
    {
        return false;
    }
    // An empty file can usually still be made on a full disk.
    let _ = fs::write(state.join(WARNED), "");
    true
}
