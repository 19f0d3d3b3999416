//! How often each allowance has lifted an ask. The log could tell, but only by a scan of up to 30 days.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Scoped;
use crate::policy::Ledger;
use crate::system::Machine;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Count {
    /// A digest of the allowance with its end, so one that is given again starts at zero.
    allowance: String,
    expires: Timestamp,
    calls: u64,
}

/// The counts of all allowances.
pub struct Uses(Vec<Count>);

impl Uses {
    /// Nothing is decided by the counts, so those that cannot be read are taken as zero.
    pub fn read(machine: &Machine) -> Self {
        Self(ledger(machine).read().unwrap_or_default())
    }

    pub fn of(&self, allowance: &Scoped) -> u64 {
        let digest = digest(allowance);
        let found = self.0.iter().find(|count| count.allowance == digest);
        found.map_or(0, |count| count.calls)
    }
}

/// Counts one call for each of these. A count that cannot be written changes no verdict.
pub(crate) fn count_use(machine: &Machine, used: &[Scoped], now: Timestamp) {
    if used.is_empty() {
        return;
    }
    drop(ledger(machine).update(|counts| {
        counts.retain(|count| count.expires > now);
        for allowance in used {
            let digest = digest(allowance);
            match counts.iter_mut().find(|count| count.allowance == digest) {
                Some(count) => count.calls = count.calls.saturating_add(1),
                None => counts.push(Count {
                    allowance: digest,
                    expires: allowance.expires,
                    calls: 1,
                }),
            }
        }
    }));
}

fn ledger(machine: &Machine) -> Ledger<Count> {
    Ledger::new(machine, "allowance-uses.json")
}

fn digest(allowance: &Scoped) -> String {
    hex::encode(Sha256::digest(
        serde_json::to_vec(allowance).unwrap_or_default(),
    ))
}
