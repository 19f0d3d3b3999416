//! guard's own copies of files. Any of them may be of a secret, and their names do not tell which.

use std::path::PathBuf;

use guard_base::system::Machine;

/// The folder that `guard undo` restores from.
pub fn undo_store(machine: &Machine) -> PathBuf {
    machine.folders.state.join("undo")
}
