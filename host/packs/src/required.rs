//! A pack that is required by its publisher and a range of versions, so that an upgrade needs no change of config.

use std::fmt;

use guard_base::model::Finding;
use guard_base::system::Machine;
use semver::{Version, VersionReq};
use serde::Deserialize;

use super::{Pack, Scope, fault, trust};

/// Versions in Cargo's syntax, such as `>=1.2, <2`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct VersionRange(VersionReq);

impl TryFrom<String> for VersionRange {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.parse() {
            Ok(range) => Ok(Self(range)),
            Err(_) => Err(format!(
                "`{text}` is not a range of versions, such as `>=1.2, <2`"
            )),
        }
    }
}

impl fmt::Display for VersionRange {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RequiredRelease {
    pub name: String,
    pub publisher: String,
    pub versions: VersionRange,
}

impl RequiredRelease {
    pub fn new(name: &str, publisher: &str, versions: &VersionRange) -> Self {
        Self {
            name: name.to_owned(),
            publisher: publisher.to_owned(),
            versions: versions.clone(),
        }
    }

    /// The denial that every call gets unless one of these packs will do.
    pub fn unmet(&self, packs: &[Pack], machine: &Machine) -> Option<Finding> {
        let mut state = "is not installed".to_owned();
        for pack in packs.iter().filter(|pack| pack.name() == self.name) {
            state = match version_of(pack) {
                _ if !self.is_publisher_of(pack, machine) => {
                    format!("is not signed with a key of {}", self.publisher)
                }
                Some(version) if self.versions.0.matches(&version) => return None,
                Some(version) => format!("is installed in version {version}"),
                None => "is installed without a version".to_owned(),
            };
        }
        Some(fault::missing_release(self, &state))
    }

    fn is_publisher_of(&self, pack: &Pack, machine: &Machine) -> bool {
        let Pack::Installed(pack) = pack else {
            return self.publisher == "guard";
        };
        // A user can trust any key under any name. So a name that the machine knows stands for its keys alone.
        if pack.scope == Scope::User {
            let Ok(mut keys) = trust::list(machine, Scope::System) else {
                return false;
            };
            keys.retain(|signer| signer.publisher == self.publisher);
            if !keys.is_empty() {
                return keys.iter().any(|signer| signer.key == pack.entry.key);
            }
        }
        pack.is_signed_by(&self.publisher)
    }
}

fn version_of(pack: &Pack) -> Option<Version> {
    match pack {
        Pack::Bundled(_) => pack.manifest().ok()?.version().ok(),
        Pack::Installed(pack) => pack.entry.version.parse().ok(),
    }
}
