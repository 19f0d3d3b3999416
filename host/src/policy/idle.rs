//! Settings that are valid and do nothing. Finding some of them reads every pack, so no call does it.

use jiff::Timestamp;

use super::levels::pack_of;
use super::{FullPolicy, Level, Origin, RuleLevel, nearest, selects};
use crate::model::{Class, Finding};
use crate::packs::manifest::Rule;
use crate::packs::{self, Verified};
use crate::system::Machine;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct IdleSetting {
    pub key: String,
    pub origin: Origin,
    pub why: String,
}

impl IdleSetting {
    fn new(key: String, origin: Origin, why: impl Into<String>) -> Self {
        let why = why.into();
        Self { key, origin, why }
    }
}

impl FullPolicy {
    /// All that is `ignored`, and what does nothing with the packs of this machine.
    pub fn idle_settings(&self, machine: &Machine) -> Vec<IdleSetting> {
        let mut idle = Vec::new();
        for ignored in &self.ignored {
            idle.push(IdleSetting::new(
                ignored.key.clone(),
                ignored.origin,
                ignored.why,
            ));
        }
        self.note_idle_hosts_and_tools(&mut idle);
        self.note_idle_conditions(&mut idle);
        if self.levels.is_empty() && self.pack_settings.is_empty() && self.budgets.is_empty() {
            return idle;
        }

        let listed = packs::listed(machine);
        let packs: Vec<_> = listed
            .iter()
            .filter_map(|pack| pack.verify().ok())
            .collect();
        let mut rules = Vec::new();
        for Verified { manifest, .. } in &packs {
            for rule in &manifest.rules {
                rules.push((manifest.full_id(rule), rule));
            }
        }
        for entry in &self.levels {
            let key = format!("rules.\"{}\"", entry.selector);
            let is_noted = idle
                .iter()
                .any(|noted| noted.key == key && noted.origin == entry.origin);
            if !is_noted && let Some(why) = self.why_level_is_idle(entry, &rules, &packs) {
                idle.push(IdleSetting::new(key, entry.origin, why));
            }
        }
        self.note_idle_pack_settings(&packs, &mut idle);
        self.note_idle_budgets(&rules, &mut idle);
        idle
    }

    fn why_level_is_idle(
        &self,
        entry: &RuleLevel,
        rules: &[(String, &Rule)],
        packs: &[Verified],
    ) -> Option<String> {
        let (selector, pack) = (&entry.selector, pack_of(&entry.selector));
        if pack == "config" {
            return None;
        }
        if selector.contains(['*', '?']) {
            return Some("[rules] takes no wildcards; name each pack or rule".to_owned());
        }
        let picked: Vec<_> = rules
            .iter()
            .filter(|(id, _)| selects(selector, id))
            .collect();
        if picked.is_empty() {
            if !packs.iter().any(|known| known.manifest.name == pack) {
                return Some(not_installed(pack, packs));
            }
            // A pack may consist of catalogue entries alone.
            if selector == pack {
                return None;
            }
            let meant = nearest(selector, rules.iter().map(|(id, _)| id.as_str()));
            return Some(suggesting("the installed pack has no such rule", meant));
        }
        // A later file that tightens it again is doing its job, so only the last word is judged.
        let is_overruled = |(id, rule): &&(String, &Rule)| {
            let is_last = self
                .levels_of(id)
                .last()
                .is_some_and(|last| std::ptr::eq(last, entry));
            let outcome = self.level_of(&Finding::new(id, rule.verdict, "", ""));
            is_last && outcome > entry.level.verdict()
        };
        if picked.iter().all(is_overruled) {
            return Some("a stricter level holds, which this file may not relax".to_owned());
        }
        None
    }

    fn note_idle_pack_settings(&self, packs: &[Verified], idle: &mut Vec<IdleSetting>) {
        for setting in &self.pack_settings {
            let (name, table) = (&setting.value.pack, &setting.value.table);
            let Some(pack) = packs.iter().find(|pack| pack.manifest.name == *name) else {
                let why = not_installed(name, packs);
                idle.push(IdleSetting::new(
                    format!("packs.{name}"),
                    setting.origin,
                    why,
                ));
                continue;
            };
            let declared = pack.declared_settings();
            for key in pack.unread_settings(table) {
                let meant = nearest(&key, declared.iter().map(String::as_str));
                idle.push(IdleSetting::new(
                    format!("packs.{name}.{key}"),
                    setting.origin,
                    suggesting("the pack names no such setting", meant),
                ));
            }
        }
    }

    fn note_idle_budgets(&self, rules: &[(String, &Rule)], idle: &mut Vec<IdleSetting>) {
        let mut meters: Vec<&String> = Vec::new();
        for (_, rule) in rules {
            meters.extend(&rule.meter);
        }
        for custom in &self.custom_rules {
            meters.extend(custom.value.meter.as_ref().map(|meter| &meter.0));
        }
        for (meter, budget) in &self.budgets {
            if !meters.contains(&meter) {
                let why = "no rule counts on that meter";
                idle.push(IdleSetting::new(
                    format!("budgets.{meter}"),
                    budget.origin,
                    why,
                ));
            }
        }
    }

    fn note_idle_conditions(&self, idle: &mut Vec<IdleSetting>) {
        let now = Timestamp::now();
        for rule in &self.conditional_rules {
            let table = &rule.value.table;
            let why = if table.connects_to.as_ref().is_some_and(Vec::is_empty) {
                "`connects_to` names no host"
            } else if let Some(windows) = &table.during
                && windows.iter().all(|window| window.until.0 <= now)
            {
                "`during` has no span that is yet to end"
            } else {
                continue;
            };
            let key = format!("rule \"{}\"", table.id.0);
            idle.push(IdleSetting::new(key, rule.origin, why));
        }
    }

    fn note_idle_hosts_and_tools(&self, idle: &mut Vec<IdleSetting>) {
        let egress = &self.egress;
        for host in egress.allow.value.iter().flatten() {
            let host = host.as_str();
            let why = if egress.deny.iter().any(|denied| denied.value.covers(host)) {
                "egress.deny covers it, and deny beats allow"
            } else if egress.unlisted.value < Level::Warn {
                "egress.unlisted lets every host through"
            } else {
                continue;
            };
            let key = format!("egress.allow \"{host}\"");
            idle.push(IdleSetting::new(key, egress.allow.origin, why));
        }
        for setting in &self.mcp_classes {
            let mcp = &setting.value;
            if !mcp.may_relax && mcp.class == Class::Read {
                let why = "`read` could only relax, and this file may not";
                idle.push(IdleSetting::new(
                    format!("mcp.\"{}\"", mcp.tools),
                    setting.origin,
                    why,
                ));
            }
        }
    }
}

fn not_installed(pack: &str, packs: &[Verified]) -> String {
    let names = packs.iter().map(|known| known.manifest.name.as_str());
    suggesting("no pack of that name is installed", nearest(pack, names))
}

fn suggesting(why: &str, meant: Option<&str>) -> String {
    match meant {
        Some(meant) => format!("{why}; did you mean `{meant}`?"),
        None => why.to_owned(),
    }
}
