//! How each bundle stands, for `guard status` and `guard doctor`.

use jiff::Timestamp;
use serde::Serialize;

use super::notes::{Failure, Notes};
use crate::packs::Scope;
use crate::packs::bundle::{InForce, Stored};
use crate::system::Machine;
use crate::system::text::printable;

/// What only the notes of `guard sync` can say is `None` without them.
#[derive(Serialize)]
pub struct Standing {
    pub scope: Scope,
    pub name: String,
    pub version: u64,
    pub sha256: String,
    pub source: Option<String>,
    /// When this version came into force.
    pub arrived: Option<Timestamp>,
    /// When a sync last succeeded.
    pub checked: Option<Timestamp>,
    /// The latest sync, if it failed.
    pub failure: Option<Failure>,
    /// What is wrong with one of its files, for which another stands in.
    pub damage: Option<String>,
    /// When the last key that may sign a successor expires.
    pub keys_expire: Option<Timestamp>,
}

impl Standing {
    pub fn of_all(machine: &Machine) -> Vec<Self> {
        let bundles = InForce::held(machine);
        bundles
            .sound()
            .map(|bundle| Self::of(bundle, machine))
            .collect()
    }

    fn of(bundle: &Stored, machine: &Machine) -> Self {
        let identity = &bundle.identity;
        let notes = Notes::read(machine, bundle.scope).unwrap_or_default();
        let ends: Option<Vec<i64>> = identity.keys.iter().map(|key| key.expires).collect();
        let last_end = ends.and_then(|ends| ends.into_iter().max());
        let damage = bundle.examine().err();
        Self {
            scope: bundle.scope,
            name: identity.name.clone(),
            version: identity.version,
            sha256: identity.sha256.clone(),
            source: notes.as_ref().map(|notes| notes.source.to_string()),
            arrived: notes.as_ref().map(|notes| notes.arrived),
            checked: notes.as_ref().map(|notes| notes.checked),
            failure: notes.and_then(|notes| notes.failure),
            damage: damage.map(|error| printable(&format!("{error:#}"), 300)),
            keys_expire: last_end.and_then(|end| Timestamp::from_second(end).ok()),
        }
    }
}
