//! What a file says of rules, tools, paths and packs.

use super::merger::Merger;
use crate::policy::file::ConfigFile;
use crate::policy::{Level, McpClass, PackSettings, Policy, RuleLevel, levels};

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

    pub(super) fn set_levels(&mut self, policy: &mut Policy, file: &ConfigFile) {
        for (selector, &level) in &file.rules {
            let selector = selector.get_ref().clone();
            let origin = self.origin;
            let key = format!("rules.\"{selector}\"");
            if let Some(why) = levels::out_of_reach(&selector) {
                self.ignore(&key, why);
                continue;
            }
            let is_lock = |old: &RuleLevel| {
                old.locked && old.origin != origin && levels::selects(&old.selector, &selector)
            };
            let locked = policy.levels.iter().any(is_lock);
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
            policy.levels.push(RuleLevel {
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
