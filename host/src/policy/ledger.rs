//! The small JSON files in which guard keeps consents and counts.

use std::marker::PhantomData;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::system::versioned::{self, Unreadable};
use crate::system::{Machine, dangling, store};

const VERSION: u32 = 1;
const MAX_BYTES: u64 = 32 << 20;
const DAMAGED: &str = "it is damaged; move it away to start afresh";

/// A list of entries in the state folder.
pub struct Ledger<Entry> {
    path: PathBuf,
    entry: PhantomData<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Stored<Entries> {
    version: u32,
    entries: Entries,
}

impl<Entry: Clone + PartialEq + Serialize + DeserializeOwned> Ledger<Entry> {
    pub fn new(machine: &Machine, name: &str) -> Self {
        Self {
            path: machine.folders.state.join(name),
            entry: PhantomData,
        }
    }

    pub fn read(&self) -> anyhow::Result<Vec<Entry>> {
        let read = || -> anyhow::Result<Vec<Entry>> {
            let Some(file) = dangling::if_present(&self.path, store::open_trusted(&self.path))?
            else {
                return Ok(Vec::new());
            };
            let bytes = store::read_at_most(file, MAX_BYTES)?;
            match versioned::parse::<Stored<Vec<Entry>>>(&bytes, VERSION) {
                Ok(stored) => Ok(stored.entries),
                Err(Unreadable::Damaged(cause)) => Err(cause).context(DAMAGED),
                Err(newer) => Err(newer.into()),
            }
        };
        read().with_context(|| format!("cannot read {}", self.path.display()))
    }

    /// Changes the entries while every other process waits, so that no change is lost or made twice.
    pub fn update<Outcome>(
        &self,
        change: impl FnOnce(&mut Vec<Entry>) -> Outcome,
    ) -> anyhow::Result<Outcome> {
        let cannot_write = || format!("cannot write {}", self.path.display());
        let _lock = store::lock(&self.path.with_extension("lock")).with_context(cannot_write)?;
        let before = self.read()?;
        let mut entries = before.clone();
        let outcome = change(&mut entries);
        if entries != before {
            let text = serde_json::to_vec_pretty(&Stored {
                version: VERSION,
                entries,
            })?;
            // It could never be read again, and all that it holds would be lost.
            ensure!(
                text.len() as u64 <= MAX_BYTES,
                "{}: it would be over the limit of {MAX_BYTES} bytes",
                cannot_write()
            );
            store::write_atomically(&self.path, &text, 0o600).with_context(cannot_write)?;
        }
        Ok(outcome)
    }
}
