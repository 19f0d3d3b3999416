//! Saves what a call could destroy, and brings it back.
//!
//! Before a call, `targets` says which paths it may change and `scan` saves them. Afterwards the same paths
//! are scanned again, and `outcome` keeps a [`Record`] if anything was lost. To undo, `plan` works out the
//! steps from those two scans, and `restore` takes them. `docs/undo.md` describes the store.

mod content;
mod entry;
mod files;
mod git;
mod losses;
mod notice;
mod outcome;
mod own_files;
mod plan;
mod prune;
mod quota;
mod record;
mod repositories;
mod request;
mod restore;
mod save;
mod scan;
mod snapshot;
mod status;
mod store;
mod targets;
mod unchanged;

pub use self::outcome::after_call;
pub(crate) use self::outcome::compare_postponed;
pub(crate) use self::outcome::compare_waiting;
pub(crate) use self::plan::{Plan, Step};
pub use self::prune::prune_later;
pub(crate) use self::prune::{forget, prune};
pub(crate) use self::record::{History, Record};
pub(crate) use self::request::{Request, is_undo_command, project_of};
pub(crate) use self::restore::{Failure, copy_to, restore};
pub use self::save::Run;
pub(crate) use self::save::{Saved, before_call};
pub use self::status::{Status, status};
pub(crate) use self::status::{note_failure, undoable};
pub(crate) use self::store::Store;
pub use self::store::folder;

/// Set for what runs in the sandbox. That hides the store, so the whole run is saved from outside.
pub const IN_SANDBOX: &str = "GUARD_SANDBOXED";
