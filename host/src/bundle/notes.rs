//! What `guard sync` remembers from one run to the next. No call reads it.

use std::path::PathBuf;

use anyhow::Context;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Source;
use crate::packs::Scope;
use crate::packs::bundle::{self, Identity, NOTES_FILE};
use crate::system::{Machine, store, versioned};

pub const FORMAT: u32 = 1;
const MAX_BYTES: u64 = 1 << 20;

#[derive(Deserialize, Serialize)]
pub struct Notes {
    pub format: u32,
    pub source: Source,
    /// A second copy, so that the version and the keys outlast the loss of the bundle's files.
    pub identity: Identity,
    /// When this version came into force.
    pub arrived: Timestamp,
    /// When a sync last succeeded.
    pub checked: Timestamp,
    /// The latest sync, if it failed.
    pub failure: Option<Failure>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Failure {
    pub time: Timestamp,
    pub cause: String,
}

impl Notes {
    pub fn read(machine: &Machine, scope: Scope) -> anyhow::Result<Option<Self>> {
        let path = path(machine, scope);
        let read = || -> anyhow::Result<Option<Self>> {
            let Some(file) = store::if_present(store::open_trusted(&path))? else {
                return Ok(None);
            };
            let json = store::read_at_most(file, MAX_BYTES)?;
            Ok(Some(versioned::parse(&json, FORMAT)?))
        };
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    pub fn write(&self, machine: &Machine, scope: Scope) -> anyhow::Result<()> {
        let path = path(machine, scope);
        if store::open_trusted(&path).is_err() {
            // A file that was refused for its mode must not pass that mode on.
            let _ = std::fs::remove_file(&path);
        }
        store::write_atomically(&path, &serde_json::to_vec_pretty(self)?, scope.file_mode())
            .with_context(|| scope.cannot_write(&path))
    }
}

fn path(machine: &Machine, scope: Scope) -> PathBuf {
    bundle::folder(machine, scope).join(NOTES_FILE)
}
