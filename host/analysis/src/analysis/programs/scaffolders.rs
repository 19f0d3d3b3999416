//! Programs that fill a folder from a template.

use super::Handlers;

pub const HANDLERS: Handlers = &[];
