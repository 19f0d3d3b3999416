//! Tests that drive the real binary, or the whole engine, in a throwaway home.
//! Their commands are data. Only `advice` and `undo` run some: fixed ones, inside that home, and never as root.

#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    reason = "a test fails by panicking"
)]

mod advice;
mod agents;
mod aims;
mod analysis;
mod audit;
mod bundles;
mod check;
mod corpus;
mod docs;
mod facts;
mod faults;
mod floor;
mod install;
mod layers;
mod limits;
mod make;
mod packs;
mod policy;
#[rustfmt::skip]
#[path = "../frozen/4314acf/public_paths.rs"]
mod public_paths;
mod replay;
mod runner;
mod shim;
mod support;
mod task_runners;
mod undo;
mod unprivileged;
mod watch;
mod zsh;
