//! `make`, and the recipes that it runs.

use super::Handlers;

pub const HANDLERS: Handlers = &[];
