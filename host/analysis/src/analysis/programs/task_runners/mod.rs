//! just, Task, composer, tox and nox, and the recipes that they run.

use super::Handlers;

pub const HANDLERS: Handlers = &[];
