//! What sets a line apart among those of many machines: its id, who wrote it, and under which policy.

use std::hash::{BuildHasher, RandomState};

use nix::sys::utsname::uname;
use nix::unistd::getuid;
use serde::{Deserialize, Serialize};

use super::record::{field, identifier};
use crate::system::Machine;
use crate::system::accounts::{self, Account};

/// A line of an earlier release has none of these.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stamp {
    /// Random, so that a collector can drop a line that it got twice.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// The caller's own id for the call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// `version` is that of the log's format.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guard_version: Option<String>,
    /// The digest of the config and the packs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub policy: Option<String>,
}

impl Stamp {
    pub(crate) fn new(policy: String, call_id: Option<&str>, machine: &Machine) -> Self {
        let host = uname().map(|system| field(&system.nodename().to_string_lossy()));
        Self {
            id: Some(random_id()),
            call_id: call_id.map(identifier),
            user: Some(field(&user(machine))),
            host: host.ok(),
            guard_version: Some(env!("CARGO_PKG_VERSION").to_owned()),
            policy: Some(policy),
        }
    }
}

/// The standard library keys this hasher with 128 bits from the system.
fn random_id() -> String {
    let keyed = RandomState::new();
    format!("{:016x}{:016x}", keyed.hash_one(0), keyed.hash_one(1))
}

/// The variable comes first, since looking an account up can be slow, and misses those of a directory service.
fn user(machine: &Machine) -> String {
    match machine.var("USER") {
        Some(name) => name.to_owned(),
        None => accounts::name_of(Account::Current).unwrap_or_else(|| getuid().to_string()),
    }
}
