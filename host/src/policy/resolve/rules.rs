//! What a file says of rules, tools, paths and packs.

use super::merger::Merger;
use crate::packs::RequiredRelease;
use crate::policy::additions::FurtherTables;
use crate::policy::file::ConfigFile;
use crate::policy::newer_forms::{Requirement, RuleSetting};
use crate::policy::{FullPolicy, Level, McpClass, PackSettings, Policy, RuleLevel, levels, shadow};

const NOT_ITS_OWN: &str = "a rule of the config goes into shadow only in a file that states it";

impl Merger<'_> {
    pub(super) fn add_rules(&self, policy: &mut Policy, file: &ConfigFile) {
        policy
            .custom_rules
            .extend(file.rule.iter().map(|rule| self.setting(rule.clone())));
        policy.protected.extend(
            self.real(&file.paths.protected)
                .into_iter()
                .map(|path| self.setting(path)),
        );
        let required = file
            .require
            .iter()
            .map(|(name, digest)| self.setting((name.0.clone(), digest.0.clone())));
        policy.required_packs.extend(required);
    }

    pub(super) fn add_newer_forms(&self, full: &mut FullPolicy, tables: &FurtherTables) {
        for (selector, level) in &tables.rules {
            if *level == RuleSetting::Shadow {
                full.shadows.push(self.setting(selector.clone()));
            }
        }
        for (name, requirement) in &tables.require {
            if let Requirement::Release(release) = requirement {
                let required = RequiredRelease::new(&name.0, &release.publisher, &release.version);
                full.required_releases.push(self.setting(required));
            }
        }
    }

    pub(super) fn set_levels(&mut self, full: &mut FullPolicy, file: &ConfigFile) {
        for (selector, &level) in &file.rules {
            let selector = selector.get_ref().clone();
            let origin = self.origin;
            let key = format!("rules.\"{selector}\"");
            if levels::pack_of(&selector) == "config" && full.says_shadow_in(origin, &selector) {
                // If another file states it too, it has become a trial, and is no longer in this one.
                if shadow::own_rules(file).contains(&selector) {
                    full.policy.levels.push(RuleLevel {
                        selector,
                        level,
                        origin,
                        locked: self.locks,
                        may_relax: true,
                    });
                } else {
                    self.ignore(&key, NOT_ITS_OWN);
                }
                continue;
            }
            if let Some(why) = levels::out_of_reach(&selector) {
                self.ignore(&key, why);
                continue;
            }
            let is_lock = |old: &RuleLevel| {
                old.locked && old.origin != origin && levels::selects(&old.selector, &selector)
            };
            let locked = full.levels.iter().any(is_lock);
            let restraint = if levels::is_bundled(&selector) {
                self.restraint_on_packs(locked)
            } else {
                self.restraint_on(locked)
            };
            if let Some(why) = restraint
                && level < Level::Ask
            {
                self.ignore(&key, why);
            }
            full.policy.levels.push(RuleLevel {
                selector,
                level,
                origin,
                locked: self.locks,
                may_relax: restraint.is_none(),
            });
        }
    }

    pub(super) fn describe_tools_and_paths(&mut self, policy: &mut Policy, file: &ConfigFile) {
        // The last match counts, so an exact name comes after the globs, and a longer glob after a shorter.
        let mut classes: Vec<_> = file.mcp.iter().collect();
        classes.sort_by_key(|(tools, _)| (!tools.contains(['*', '?', '[']), tools.len()));
        let may_relax = self.restraint_on_packs(false).is_none();
        for (tools, class) in classes {
            policy.mcp_classes.push(self.setting(McpClass {
                tools: tools.clone(),
                class: class.0,
                may_relax,
            }));
        }
        let Some(more) = &file.paths.scratch else {
            return;
        };
        if let Some(why) = self.restraint_on_packs(policy.scratch.locked) {
            self.ignore("paths.scratch", why);
            return;
        }
        policy.scratch = self.setting([policy.scratch.value.clone(), self.real(more)].concat());
    }

    pub(super) fn configure_packs(&mut self, policy: &mut Policy, file: &ConfigFile) {
        for (pack, table) in &file.packs {
            let pack = pack.get_ref();
            if pack == "lockdown" {
                self.ignore("packs.lockdown", "its settings are those under [security]");
                continue;
            }
            if levels::is_bundled(pack) {
                self.ignore(
                    &format!("packs.{pack}"),
                    "that pack has no settings; its level goes under [rules]",
                );
                continue;
            }
            let locked = policy
                .pack_settings
                .iter()
                .any(|old| old.locked && old.value.pack == *pack);
            let may_relax = self.restraint_on(locked).is_none();
            let settings = PackSettings {
                pack: pack.clone(),
                table: table.clone(),
                may_relax,
            };
            policy.pack_settings.push(self.setting(settings));
        }
    }
}
