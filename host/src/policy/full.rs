//! The policy together with the config's entries for the catalogue, and its `[undo]` settings.

use std::ops::Deref;
use std::path::Path;

use super::undo::{UndoPolicy, UndoSettings};
use super::{Origin, Policy, Setting, layer, resolve};
use crate::catalogue::Additions;
use crate::system::Machine;

/// All that the config files say. Every field of [`Policy`] is public, so it cannot gain these itself.
#[derive(Debug)]
pub struct FullPolicy {
    pub(super) policy: Policy,
    pub(super) additions: Vec<Additions>,
    /// The origin of each item of `additions`.
    pub(super) origins: Vec<Origin>,
    pub(super) disposable: Vec<Setting<String>>,
    pub(super) undo_policy: UndoPolicy,
    /// The values of `undo_policy`.
    pub(super) undo: UndoSettings,
}

impl FullPolicy {
    /// Reads and merges the three files. A broken one is left out, and listed in `faults`.
    pub fn load(machine: &Machine, project: &Path, unattended: bool) -> Self {
        resolve::resolve(
            layer::read_all(machine, project),
            machine,
            project,
            unattended,
        )
    }

    /// The programs and secret names of each file that has any. They are never merged, so that
    /// one file cannot weaken another.
    pub fn additions(&self) -> &[Additions] {
        &self.additions
    }

    pub fn undo(&self) -> &UndoSettings {
        &self.undo
    }

    /// Further names of what a tool makes again, from the files that may relax.
    pub fn disposable_names(&self) -> Vec<String> {
        self.disposable
            .iter()
            .map(|name| name.value.clone())
            .collect()
    }
}

impl Deref for FullPolicy {
    type Target = Policy;

    fn deref(&self) -> &Policy {
        &self.policy
    }
}
