//! The policy together with the config's entries for the catalogue, and its `[undo]` settings.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::conditions::ConditionalRule;
use super::layer::FullLayer;
use super::undo::{UndoPolicy, UndoSettings};
use super::{Fault, Origin, Policy, Setting, layer, resolve};
use crate::catalogue::Additions;
use crate::facts::{ExtraPaths, Facts};
use crate::model::Finding;
use crate::packs::bundle::{InForce, Stored};
use crate::packs::{self, Pack, RequiredRelease};
use crate::system::Machine;

/// All that the config files say. Every field of [`Policy`] is public, so it cannot gain these itself.
#[derive(Debug)]
pub struct FullPolicy {
    pub(super) policy: Policy,
    pub(super) additions: Vec<Additions>,
    /// The origin of each item of `additions`.
    pub(super) origins: Vec<Origin>,
    pub(super) disposable: Vec<Setting<String>>,
    pub(super) production_targets: Vec<Setting<String>>,
    pub(super) disposable_targets: Vec<Setting<String>>,
    pub(super) conditional_rules: Vec<Setting<ConditionalRule>>,
    pub(super) undo_policy: UndoPolicy,
    /// The values of `undo_policy`.
    pub(super) undo: UndoSettings,
    /// Held so that the packs of a call come from the same bundles as its config.
    pub(super) bundles: Arc<InForce>,
    /// The packs and rules for which a file says `shadow`.
    pub(super) shadows: Vec<Setting<String>>,
    /// The `config/` rules that a file puts in shadow, though another file states them too.
    pub(super) trials: Vec<FullPolicy>,
    pub(super) required_releases: Vec<Setting<RequiredRelease>>,
    pub(super) files_digest: [u8; 32],
}

impl FullPolicy {
    /// Reads and merges the three files. A broken one is left out, and listed in `faults`.
    pub fn load(machine: &Machine, project: &Path, unattended: bool) -> Self {
        Self::load_with(None, machine, project, unattended)
    }

    /// The same, with another file in place of the user's.
    pub(crate) fn load_with(
        user_file: Option<&Path>,
        machine: &Machine,
        project: &Path,
        unattended: bool,
    ) -> Self {
        let bundles = InForce::read(machine);
        resolve::resolve(
            layer::read_all(user_file, &bundles, machine, project),
            machine,
            project,
            unattended,
        )
    }

    /// What one file would come to, as the user's only config.
    pub fn of_file(path: &Path, machine: &Machine, project: &Path) -> Self {
        let missing = || Err(Fault::new(path, None, "there is no such file"));
        let layer = FullLayer::read(Origin::User, path, machine)
            .transpose()
            .unwrap_or_else(missing);
        resolve::resolve(vec![layer], machine, project, false)
    }

    /// The denial that each call gets for each required pack that is not installed, in either form of `[require]`.
    pub fn missing_packs(&self, machine: &Machine) -> Vec<Finding> {
        let mut denials = self.policy.missing_packs(machine);
        denials.extend(self.unmet_releases(&packs::listed(machine), machine));
        denials
    }

    /// The denials for the packs that are required by their publisher.
    pub(crate) fn unmet_releases(&self, packs: &[Pack], machine: &Machine) -> Vec<Finding> {
        self.required_releases
            .iter()
            .filter_map(|required| required.value.unmet(packs, machine))
            .collect()
    }

    /// The programs and secret names of each file that has any. They are never merged, so that
    /// one file cannot weaken another.
    pub fn additions(&self) -> &[Additions] {
        &self.additions
    }

    /// As [`Policy::all_faults`], with the patterns of `[[rule]]`s compiled too.
    pub fn all_faults(&self) -> Vec<Fault> {
        let mut faults = self.policy.all_faults();
        for pattern in self.written_patterns() {
            if let Err(error) = pattern.value.regex() {
                faults.push(self.pattern_fault(&pattern, &error));
            }
        }
        faults
    }

    /// The bundles that this policy was read from.
    pub fn bundles(&self) -> impl Iterator<Item = &Stored> {
        self.bundles.sound()
    }

    pub fn undo(&self) -> &UndoSettings {
        &self.undo
    }

    /// The facts of one call in this project. `own_scratch` counts as scratch for that call alone.
    pub(crate) fn facts(&self, machine: &Machine, own_scratch: &[PathBuf]) -> Facts {
        let extra = ExtraPaths {
            scratch: [self.scratch.value.as_slice(), own_scratch].concat(),
            protected: self
                .protected
                .iter()
                .map(|path| path.value.clone())
                .collect(),
        };
        Facts::new(machine, self.project.clone(), extra)
            .with_disposable_names(self.disposable_names())
            .with_targets(
                values(&self.production_targets),
                values(&self.disposable_targets),
            )
    }

    /// Further names of what a tool makes again, from the files that may relax.
    pub fn disposable_names(&self) -> Vec<String> {
        values(&self.disposable)
    }
}

fn values(names: &[Setting<String>]) -> Vec<String> {
    names.iter().map(|name| name.value.clone()).collect()
}

impl Deref for FullPolicy {
    type Target = Policy;

    fn deref(&self) -> &Policy {
        &self.policy
    }
}
