//! The audit log: what is written, and reading it back.

mod reading;
mod shipping;
mod stamps;
mod writing;

use std::fs;
use std::path::PathBuf;

use guard::audit::{Log, Record};
use guard::model::{Class, Decision};

use crate::support::World;

fn path(world: &World) -> PathBuf {
    Log::new(&world.machine()).path()
}

fn logged(world: &World) -> String {
    fs::read_to_string(path(world)).unwrap()
}

/// The record of an allowed call.
fn record(world: &World, call: &str) -> Record {
    Record::new(
        &world.invocation(call),
        &world.project,
        &Decision::new(Class::Read, Vec::new()),
        &world.machine(),
    )
}
