//! Packs that stay loaded, for a process that judges many calls.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use guard_base::system::Machine;

use super::{Loaded, Pack, Runner, survey};

/// By digest. A pack's standing is still checked on every call.
static KEPT: OnceLock<BTreeMap<String, Loaded>> = OnceLock::new();

/// Loads the packs of these machines for the life of the process. Only the first use has an effect.
pub fn keep_loaded(machines: &[&Machine]) {
    KEPT.get_or_init(|| {
        let mut kept = BTreeMap::new();
        for machine in machines {
            let runner = Runner::new(machine);
            // A pack that fails here fails again for each call that it concerns, and denies it.
            for pack in survey::all(machine).unwrap_or_default() {
                if !kept.contains_key(pack.sha256())
                    && let Ok(loaded) = runner.load(&pack)
                {
                    kept.insert(pack.sha256().to_owned(), loaded);
                }
            }
        }
        kept
    });
}

pub(super) fn find(pack: &Pack) -> Option<Loaded> {
    KEPT.get()?.get(pack.sha256()).cloned()
}
