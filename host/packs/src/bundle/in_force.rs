//! The bundles that apply, as they were at one moment.
//!
//! A call looks at the config once and at the packs several times, and a sync may end in between. So a
//! policy holds on to the reading that it was made from, and while it does, its thread finds that reading's packs.

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::{Arc, Weak};

use guard_base::system::Machine;

use super::{Damaged, Stored, folder};
use crate::Scope;

thread_local! {
    static LATEST: RefCell<Weak<InForce>> = const { RefCell::new(Weak::new()) };
}

#[derive(Debug)]
pub struct InForce {
    /// The machine's bundle, then the user's.
    pub all: Vec<Result<Stored, Damaged>>,
    folders: [PathBuf; 2],
}

impl InForce {
    /// A new reading.
    pub fn read(machine: &Machine) -> Arc<Self> {
        Self::read_with(None, machine)
    }

    /// A new reading, in which a bundle that is on trial takes the place of its scope's.
    pub fn read_with(on_trial: Option<&Stored>, machine: &Machine) -> Arc<Self> {
        let mut all = Vec::new();
        for scope in Scope::ALL {
            match on_trial {
                Some(bundle) if bundle.scope == scope => all.push(Ok(bundle.clone())),
                _ => all.extend(Stored::read(machine, scope).transpose()),
            }
        }
        let reading = Arc::new(Self {
            all,
            folders: folders(machine),
        });
        LATEST.set(Arc::downgrade(&reading));
        reading
    }

    /// The reading that this thread still holds, or else a new one.
    pub fn held(machine: &Machine) -> Arc<Self> {
        match LATEST.with_borrow(Weak::upgrade) {
            Some(reading) if reading.folders == folders(machine) => reading,
            _ => Self::read(machine),
        }
    }

    /// Those that can be applied. A damaged one is a fault of the policy, which every call reports.
    pub fn sound(&self) -> impl Iterator<Item = &Stored> {
        self.all.iter().flatten()
    }

    pub fn has_pack(&self, name: &str) -> bool {
        self.sound()
            .any(|bundle| bundle.packs.iter().any(|pack| pack.name == name))
    }
}

fn folders(machine: &Machine) -> [PathBuf; 2] {
    Scope::ALL.map(|scope| folder(machine, scope))
}
