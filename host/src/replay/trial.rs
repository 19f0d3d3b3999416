//! A config or a pack that is tried against past calls before it is adopted.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use serde::{Deserialize, Serialize};

use crate::packs::{Candidate, Pack, Scope, Signed, Terms, bundle};
use crate::policy::Policy;
use crate::system::Machine;

/// With neither part, the calls are judged as things stand.
#[derive(Default, Serialize, Deserialize)]
pub struct Trial {
    /// Takes the place of the user's config.
    pub(super) config: Option<PathBuf>,
    /// Takes the place of the user's data folder, and so of their packs.
    data: Option<PathBuf>,
}

impl Trial {
    pub fn is_empty(&self) -> bool {
        self.config.is_none() && self.data.is_none()
    }

    /// Installs the pack into an empty folder, and beside it the user's packs of other names.
    pub fn set_pack(
        &mut self,
        file: &Path,
        folder: &Path,
        machine: &Machine,
    ) -> anyhow::Result<()> {
        self.data = Some(folder.to_owned());
        let on_trial = self.machine(machine);
        let own_bundle = bundle::folder(machine, Scope::User);
        if own_bundle.exists() {
            // The user's bundle stays in force during the trial.
            std::os::unix::fs::symlink(own_bundle, bundle::folder(&on_trial, Scope::User))?;
        }
        let install = |file: &Path| -> anyhow::Result<String> {
            let candidate = Candidate::vet(
                Signed::read(file)?,
                &on_trial,
                Scope::User,
                Terms::default(),
            )?;
            candidate.install()?;
            Ok(candidate.pack.manifest.name.clone())
        };
        let cannot_use = |file: &Path| format!("cannot use the pack {}", file.display());
        let name = install(file).with_context(|| cannot_use(file))?;
        for pack in Pack::installed(machine, Scope::User)? {
            if let Some(path) = pack.path()
                && pack.name() != name
            {
                install(path).with_context(|| cannot_use(path))?;
            }
        }
        Ok(())
    }

    /// A broken file is refused, since it would turn every verdict into an ask.
    pub fn set_config(&mut self, file: &Path, machine: &Machine) -> anyhow::Result<()> {
        let policy = Policy::of_file(file, &self.machine(machine), &machine.home);
        if let Some(fault) = policy.all_faults().first() {
            bail!("{fault}");
        }
        self.config = Some(std::path::absolute(file)?);
        Ok(())
    }

    pub(super) fn machine(&self, real: &Machine) -> Machine {
        let mut machine = real.clone();
        if let Some(data) = &self.data {
            // The floor must go on protecting the real folder.
            machine.own_files.push(real.folders.data.clone());
            machine.folders.data = data.clone();
        }
        machine
    }
}
