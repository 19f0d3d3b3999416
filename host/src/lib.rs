//! guard judges an AI coding agent's tool call before it runs.
//!
//! The lower layers are crates of their own, and are offered here under the paths that programs should use.
//! `docs/architecture.md` says which module may use which.

#![forbid(unsafe_code)]

pub mod agents;
pub mod audit;
mod bundle;
pub mod cli;
pub mod confine;
pub mod doctor;
pub mod engine;
#[doc(hidden)]
pub mod fuzzing;
mod layout;
pub mod policy;
mod replay;
pub mod runner;
pub mod shim;
pub mod undo;
pub mod watch;

pub use guard_analysis::{analysis, facts, floor};
pub use guard_base::{catalogue, failsafe, model, system};
pub use guard_packs as packs;
