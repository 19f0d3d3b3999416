//! What a job's file would have to say for a refused call to go ahead.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Grants, HostPattern};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Permit {
    /// To be added to the grants that the job had.
    Grants(BTreeSet<Grant>),
    /// Why no grant would do.
    Impossible(String),
}

/// One value of one key under `[grants]`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Grant {
    pub key: GrantKey,
    pub value: String,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum GrantKey {
    Rules,
    Hosts,
    Paths,
    Read,
}

impl Grant {
    pub(crate) fn new(key: GrantKey, value: &str) -> Self {
        Self {
            key,
            value: value.to_owned(),
        }
    }
}

impl Grants {
    pub(crate) fn with(&self, added: &BTreeSet<Grant>) -> Self {
        let mut all = self.clone();
        for Grant { key, value } in added.iter().cloned() {
            match key {
                GrantKey::Rules => all.rules.push(value),
                GrantKey::Hosts => all.hosts.extend(HostPattern::try_from(value).ok()),
                GrantKey::Paths => all.paths.push(PathBuf::from(value)),
                GrantKey::Read => all.read.push(PathBuf::from(value)),
            }
        }
        all
    }
}
