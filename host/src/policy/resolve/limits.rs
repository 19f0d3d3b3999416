//! What a file says under `[security]`, `[egress]` and `[budgets]`.

use std::path::PathBuf;

use super::merger::{Merger, UNTRUSTED};
use crate::policy::file::ConfigFile;
use crate::policy::{Budget, Egress, Level, Policy, Setting, egress};

impl Merger<'_> {
    pub(super) fn set_security(&mut self, policy: &mut Policy, file: &ConfigFile, trusted: bool) {
        for (&switch, slot) in &mut policy.switches {
            self.set(
                &format!("security.{switch}"),
                slot,
                file.security.switch(switch),
                |new, old| new >= old,
            );
        }
        let iterations = file.security.hard_max_iterations.map(u32::from);
        self.set(
            "security.hard_max_iterations",
            &mut policy.hard_max_iterations,
            iterations,
            |new, old| new <= old,
        );

        let (key, slot) = ("security.trusted_cli_dirs", &mut policy.trusted_cli_dirs);
        let shared = |ours: &[PathBuf], theirs: &[PathBuf]| {
            ours.iter()
                .filter(|dir| theirs.contains(dir))
                .cloned()
                .collect()
        };
        match &file.security.trusted_cli_dirs {
            Some(_) if !trusted && slot.value.is_none() => self.ignore(key, UNTRUSTED),
            Some(folders) => self.set_list(key, slot, self.real(folders), shared),
            None => {}
        }
    }

    pub(super) fn set_egress(&mut self, slots: &mut Egress, file: &ConfigFile) {
        slots.deny.extend(
            file.egress
                .deny
                .iter()
                .map(|host| self.setting(host.clone())),
        );
        // Where every host is unlisted so far, a first list would let some through.
        let would_relax =
            slots.allow.value.is_none() && slots.unlisted.value.verdict() > Level::Allow.verdict();
        if let Some(hosts) = &file.egress.allow {
            match self.restraint_on(slots.unlisted.locked) {
                Some(why) if would_relax => self.ignore("egress.allow", why),
                _ => self.set_list(
                    "egress.allow",
                    &mut slots.allow,
                    hosts.clone(),
                    egress::intersection,
                ),
            }
        }
        let mut unlisted = file.egress.unlisted;
        // An allow list means nothing unless other hosts are objected to.
        if unlisted.is_none() && file.egress.allow.is_some() && slots.unlisted.value < Level::Warn {
            unlisted = Some(Level::Ask);
        }
        self.set(
            "egress.unlisted",
            &mut slots.unlisted,
            unlisted,
            |new, old| new.verdict() >= old.verdict(),
        );
    }

    pub(super) fn set_budgets(&mut self, policy: &mut Policy, file: &ConfigFile) {
        for (meter, &per_day) in &file.budgets {
            let meter = &meter.get_ref().0;
            let unlimited = Setting::by_default(Budget {
                per_day: u32::MAX,
                stops_asking: false,
            });
            let slot = policy.budgets.entry(meter.clone()).or_insert(unlimited);
            // Sending on the operator's channels with nobody attending takes a job's grant.
            let is_free = self.restraint_on(slot.locked).is_none()
                && !(self.unattended && meter == "messages");
            let budget = Budget {
                per_day,
                stops_asking: is_free || slot.value.stops_asking,
            };
            self.set(
                &format!("budgets.{meter}"),
                slot,
                Some(budget),
                |new, old| new.per_day <= old.per_day,
            );
        }
    }
}
