//! What a file says under `[program]` and `[names]`.

use std::path::Path;

use super::merger::Merger;

use crate::policy::file::ConfigFile;
use crate::policy::{Policy, additions};

impl Merger<'_> {
    /// Any file may add these, because a call must also pass without them.
    pub(super) fn add_programs_and_secrets(
        &self,
        policy: &mut Policy,
        file: &ConfigFile,
        path: &Path,
    ) {
        let additions = additions::of_file(file, path);
        if additions.is_empty() {
            return;
        }
        policy.catalogue.additions.push(additions);
        policy.catalogue.origins.push(self.origin);
    }

    /// A disposable name frees files as a scratch folder does, so a lock on either holds it.
    pub(super) fn add_disposable_names(&mut self, policy: &mut Policy, file: &ConfigFile) {
        if file.names.disposable.is_empty() {
            return;
        }
        let names = &mut policy.catalogue.disposable;
        let locked = policy.scratch.locked || names.iter().any(|name| name.locked);
        if let Some(why) = self.restraint_on_packs(locked) {
            self.ignore("names.disposable", why);
            return;
        }
        for name in &file.names.disposable {
            names.push(self.setting(name.get_ref().0.clone()));
        }
    }
}
