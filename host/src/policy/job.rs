//! The context of a call that `guard run` started: always unattended, and lifted by the job's grants alone.

use std::path::PathBuf;

use anyhow::Context;
use serde::{Deserialize, Serialize};

use super::levels::{self, selects};
use super::resolve::spelling::misspelling;
use super::values::Name;
use super::{HostPattern, Policy};
use crate::model::{Class, Effect, Extent, Finding};
use crate::system::{Machine, store, versioned};

const VERSION: u32 = 1;
const MAX_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    version: u32,
    pub name: String,
    pub grants: Grants,
}

/// What the job's author permits. None of it reaches the floor, a locked rule or the config's own rules.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Grants {
    /// Rules (`git/force-push`) or packs whose findings are dropped.
    pub rules: Vec<String>,
    /// The packs are not shown effects on these hosts, and they are never "unlisted".
    pub hosts: Vec<HostPattern>,
    /// The packs are not shown effects at or below these real paths.
    pub paths: Vec<PathBuf>,
    /// The same, for reading alone.
    pub read: Vec<PathBuf>,
}

impl Job {
    /// Holds the key of a stored job. It names no path, so a job cannot point it at grants of its own making.
    pub const VARIABLE: &str = "GUARD_JOB";

    pub fn new(name: &str, grants: Grants) -> Self {
        Self {
            version: VERSION,
            name: name.to_owned(),
            grants,
        }
    }

    /// The job that this process runs in, if any.
    pub fn current(machine: &Machine) -> anyhow::Result<Option<Self>> {
        let Some(key) = machine.var(Self::VARIABLE) else {
            return Ok(None);
        };
        let path = Self::path(machine, key)?;
        let read = || -> anyhow::Result<Option<Self>> {
            let bytes = store::read_at_most(store::open_trusted(&path)?, MAX_BYTES)?;
            Ok(Some(versioned::parse(&bytes, VERSION)?))
        };
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    /// Stores the job, in a folder that the floor protects, for calls that have `key` in [`Job::VARIABLE`].
    pub fn store(&self, machine: &Machine, key: &str) -> anyhow::Result<()> {
        let path = Self::path(machine, key)?;
        if let Some(folder) = path.parent() {
            store::create_private_folder(folder)?;
        }
        Ok(store::write_atomically(
            &path,
            &serde_json::to_vec_pretty(self)?,
            0o600,
        )?)
    }

    fn path(machine: &Machine, key: &str) -> anyhow::Result<PathBuf> {
        let Name(key) = key.to_owned().try_into().map_err(anyhow::Error::msg)?;
        Ok(machine
            .folders
            .state
            .join("jobs")
            .join(key)
            .join("context.json"))
    }
}

impl Grants {
    /// Why a granted rule would do nothing. `known` lists the rules of all packs.
    pub fn futile_rule(&self, policy: &Policy, known: &[String]) -> Option<String> {
        self.rules.iter().find_map(|selector| {
            let fixed = levels::out_of_reach(selector).or_else(|| policy.why_fixed(selector));
            let unknown = || format!("unknown rule `{selector}`; `guard rules` lists them");
            match fixed {
                Some(why) => Some(format!("`{selector}` cannot be granted: {why}")),
                None if known.iter().any(|rule| selects(selector, rule)) => None,
                None => Some(misspelling(selector, known).unwrap_or_else(unknown)),
            }
        })
    }

    pub fn cover_any_effect(&self) -> bool {
        !(self.hosts.is_empty() && self.paths.is_empty() && self.read.is_empty())
    }

    pub fn cover_finding(&self, finding: &Finding) -> bool {
        self.rules
            .iter()
            .any(|selector| selects(selector, &finding.rule))
    }

    pub fn cover_host(&self, host: &str) -> bool {
        self.hosts.iter().any(|granted| granted.covers(host))
    }

    pub fn cover_effect(&self, effect: &Effect) -> bool {
        match effect.file() {
            Some(file) if matches!(file.extent, Extent::Unknown(_)) => false,
            Some(file) => {
                let is_within = |granted: &[PathBuf]| {
                    granted.iter().any(|folder| file.path.starts_with(folder))
                };
                is_within(&self.paths) || (effect.class == Class::Read && is_within(&self.read))
            }
            None => effect
                .target
                .host()
                .is_some_and(|host| self.cover_host(&host)),
        }
    }
}
