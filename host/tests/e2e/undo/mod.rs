//! Saving and undo, as a user meets them.
//!
//! The accidents really happen here: fixed commands whose every path lies in a throwaway home, never run as root.

mod accidents;
mod agents;
mod bounds;
mod commands;
mod forget;
mod jobs;
mod soundness;
mod trees;
pub mod trial;
