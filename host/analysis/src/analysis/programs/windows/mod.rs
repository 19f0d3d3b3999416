//! PowerShell and `cmd`.

use super::Handlers;

pub const HANDLERS: Handlers = &[];
