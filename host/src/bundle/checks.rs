//! What a bundle must pass, both where it is built and on each machine that takes it.

use std::path::PathBuf;

use anyhow::{Context, bail};

use crate::packs::Scope;
use crate::packs::bundle::Opened;
use crate::policy::bundles::rehearse;
use crate::policy::{Fault, IdleSetting};
use crate::system::Machine;

pub struct Passed {
    pub examples: usize,
    /// The settings of its config that do nothing.
    pub idle: Vec<IdleSetting>,
}

pub fn check(bundle: &Opened, scope: Scope, machine: &Machine) -> anyhow::Result<Passed> {
    let examples = bundle.prove_packs(machine)?;
    let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
    let on_trial = bundle.lay_out(folder.path(), scope)?;
    let rehearsal = rehearse(&on_trial, machine).map_err(|fault| Fault {
        path: PathBuf::from("config.toml"),
        ..fault
    })?;
    if let Some(missing) = rehearsal.missing_packs.first() {
        bail!("with it every call would be denied: it {}", missing.reason);
    }
    Ok(Passed {
        examples,
        idle: rehearsal.idle,
    })
}
