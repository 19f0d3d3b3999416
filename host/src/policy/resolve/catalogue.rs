//! What a file says under `[program]` and `[names]`.

use std::path::Path;

use super::merger::Merger;
use crate::catalogue::Additions;
use crate::policy::Policy;
use crate::policy::file::ConfigFile;

impl Merger<'_> {
    /// Any file may add these, because a call must also pass without them.
    pub(super) fn add_programs_and_secrets(
        &self,
        policy: &mut Policy,
        file: &ConfigFile,
        path: &Path,
    ) {
        if file.program.is_empty() && file.names.secret.is_empty() {
            return;
        }
        let mut additions = Additions::default();
        additions.source = path.display().to_string();
        for (name, program) in &file.program {
            additions
                .programs
                .insert(name.get_ref().clone(), program.clone());
        }
        for name in &file.names.secret {
            additions.secret_names.push(name.get_ref().0.clone());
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
