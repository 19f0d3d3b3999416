//! The project files that the user has trusted, each by its place and its exact content.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Layer;
use super::ledger::Ledger;
use crate::system::Machine;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Trusted {
    path: PathBuf,
    sha256: String,
}

impl Trusted {
    fn new(path: &Path, text: &str) -> Self {
        Self {
            path: path.to_owned(),
            sha256: hex::encode(Sha256::digest(text)),
        }
    }
}

pub(super) fn ledger(machine: &Machine) -> Ledger<Trusted> {
    Ledger::new(machine, "trusted-configs.json")
}

pub(super) fn holds(machine: &Machine, path: &Path, text: &str) -> bool {
    ledger(machine)
        .read()
        .is_ok_and(|trusted| trusted.contains(&Trusted::new(path, text)))
}

pub fn grant(machine: &Machine, layer: &Layer) -> anyhow::Result<()> {
    ledger(machine).update(|trusted| {
        trusted.retain(|earlier| earlier.path != layer.path);
        trusted.push(Trusted::new(&layer.path, &layer.text));
    })
}

/// Says whether the file was trusted.
pub fn revoke(machine: &Machine, path: &Path) -> anyhow::Result<bool> {
    ledger(machine).update(|trusted| trusted.extract_if(.., |entry| entry.path == path).count() > 0)
}
