//! What a file says under `[program]`, `[names]` and `[targets]`, and its rules with conditions.

use std::path::Path;

use super::merger::Merger;
use crate::policy::FullPolicy;
use crate::policy::additions::{FurtherTables, Targets};
use crate::policy::conditions::ConditionalRule;
use crate::policy::rule_table::RuleTable;

impl Merger<'_> {
    pub(super) fn add_conditional_rules(
        &self,
        full: &mut FullPolicy,
        tables: &[RuleTable],
        trusted: bool,
    ) {
        for table in tables.iter().filter(|table| table.has_conditions()) {
            full.conditional_rules
                .push(self.setting(ConditionalRule::new(table, trusted)));
        }
    }

    pub(super) fn add_targets(&mut self, full: &mut FullPolicy, targets: &Targets) {
        let locked = full.disposable_targets.iter().any(|name| name.locked)
            || full.production_targets.iter().any(|name| name.locked);
        for name in &targets.production {
            full.production_targets.push(self.setting(name.0.clone()));
        }
        if targets.disposable.is_empty() {
            return;
        }
        if let Some(why) = self.restraint_on_packs(locked) {
            self.ignore("targets.disposable", why);
            return;
        }
        for name in &targets.disposable {
            full.disposable_targets.push(self.setting(name.0.clone()));
        }
    }

    pub(super) fn add_to_catalogue(
        &mut self,
        full: &mut FullPolicy,
        path: &Path,
        tables: FurtherTables,
    ) {
        // Any file may add programs and secret names, because a call must also pass without them.
        let additions = tables.additions(path);
        if !additions.is_empty() {
            full.additions.push(additions);
            full.origins.push(self.origin);
        }

        if tables.names.disposable.is_empty() {
            return;
        }
        // A disposable name frees files as a scratch folder does, so a lock on either holds it.
        let locked = full.scratch.locked || full.disposable.iter().any(|name| name.locked);
        if let Some(why) = self.restraint_on_packs(locked) {
            self.ignore("names.disposable", why);
            return;
        }
        for name in tables.names.disposable {
            full.disposable.push(self.setting(name.into_inner().0));
        }
    }
}
