//! What every other part of guard builds on: plain data, the catalogue, the machine and the failsafe.
//!
//! Programs use these through the `guard` crate, whose paths are the stable ones.

pub mod catalogue;
pub mod failsafe;
pub mod model;
pub mod system;
