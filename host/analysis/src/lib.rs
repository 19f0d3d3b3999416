//! Works out what a call would do and lose, and applies the floor. It knows nothing of config or packs.
//!
//! Programs use these through the `guard` crate, whose paths are the stable ones.

#![forbid(unsafe_code)]

pub mod agent_binary;
pub mod analysis;
pub mod facts;
pub mod floor;
