//! just, Task, composer, tox and nox, and the recipes that they run.
//!
//! Each tool's module reads its file and works out the commands. `files` and `steps` hold what they share.

mod composer;
mod files;
mod just;
mod nox;
mod steps;
mod task;
mod tox;

use guard_base::model::Class;

use super::{Describe, Handlers};
use crate::analysis::run::Run;

pub const HANDLERS: Handlers = &[
    ("just", |run| follow(run, just::describe)),
    ("task", |run| follow(run, task::describe)),
    ("composer", |run| follow(run, composer::describe)),
    ("tox", |run| follow(run, tox::describe)),
    ("nox", |run| follow(run, nox::describe)),
];

/// Plugins and functions can do more than the file shows, so the call always counts as running unseen code.
fn follow(run: &mut Run, describe: Describe) {
    run.named(Class::Unknown, run.program);
    if !run.arguments().asks_for_help() {
        describe(run);
    }
}
