//! The policy as a list of keys, values and origins, for `guard config show`.

use serde::Serialize;
use serde_json::{Value, json};

use super::{FullPolicy, Origin, Policy, Setting};

const ONLY_TIGHTENS: &str = "only tightens: calls must pass without it too";

/// One value in force. A list that several files add to has one entry for each item.
pub struct Entry {
    pub key: String,
    pub value: Value,
    pub origin: Origin,
    pub locked: bool,
    /// What limits its effect.
    pub note: Option<&'static str>,
}

impl Entry {
    fn new(key: impl Into<String>, origin: Origin, locked: bool, value: impl Serialize) -> Self {
        Self {
            key: key.into(),
            value: serde_json::to_value(value).unwrap_or_default(),
            origin,
            locked,
            note: None,
        }
    }

    fn noting_if(mut self, is_limited: bool, note: &'static str) -> Self {
        if is_limited {
            self.note = Some(note);
        }
        self
    }
}

/// A setting, shown as `value`.
fn entry<T>(key: impl Into<String>, setting: &Setting<T>, value: impl Serialize) -> Entry {
    Entry::new(key, setting.origin, setting.locked, value)
}

/// A setting, shown as it is.
fn plain<T: Serialize>(key: impl Into<String>, setting: &Setting<T>) -> Entry {
    entry(key, setting, &setting.value)
}

/// A setting, shown as its text.
fn as_text<T: ToString>(key: &str, setting: &Setting<T>) -> Entry {
    entry(key, setting, setting.value.to_string())
}

impl Policy {
    pub fn entries(&self) -> Vec<Entry> {
        let mut entries = Vec::new();
        self.list_security(&mut entries);
        self.list_rules(&mut entries);
        self.list_tools_and_packs(&mut entries);
        self.list_limits(&mut entries);
        self.list_watch(&mut entries);
        entries
    }

    fn list_security(&self, entries: &mut Vec<Entry>) {
        entries.push(plain("strict", &self.strict));
        for (switch, setting) in &self.switches {
            entries.push(plain(format!("security.{switch}"), setting));
        }
        entries.push(plain(
            "security.hard_max_iterations",
            &self.hard_max_iterations,
        ));
        entries.push(plain("security.trusted_cli_dirs", &self.trusted_cli_dirs));
    }

    fn list_rules(&self, entries: &mut Vec<Entry>) {
        for level in &self.levels {
            let key = format!("rules.\"{}\"", level.selector);
            let shown = Entry::new(key, level.origin, level.locked, level.level.to_string());
            entries.push(shown.noting_if(!level.may_relax, "only where that is stricter"));
        }
        for pattern in &self.danger_patterns {
            let shown = entry("danger_patterns[]", pattern, pattern.value.as_str());
            let is_imported = pattern.origin == Origin::AgentSentinel;
            entries.push(shown.noting_if(is_imported, "only for `guard watch`"));
        }
        for setting in &self.custom_rules {
            let rule = &setting.value;
            // It has conditions, and `FullPolicy` lists it with those.
            if rule.program.0.is_empty() {
                continue;
            }
            let value = json!({
                "program": rule.program.0,
                "args": rule.args,
                "unless": rule.unless,
                "verdict": rule.verdict.verdict(),
            });
            entries.push(entry(format!("rule.{}", rule.id.0), setting, value));
        }
    }

    fn list_tools_and_packs(&self, entries: &mut Vec<Entry>) {
        for setting in &self.mcp_classes {
            let mcp = &setting.value;
            let shown = entry(format!("mcp.\"{}\"", mcp.tools), setting, mcp.class.name());
            entries.push(shown.noting_if(!mcp.may_relax, ONLY_TIGHTENS));
        }
        for setting in &self.pack_settings {
            let settings = &setting.value;
            let shown = entry(format!("packs.{}", settings.pack), setting, &settings.table);
            entries.push(shown.noting_if(!settings.may_relax, ONLY_TIGHTENS));
        }
        for setting in &self.required_packs {
            let (name, digest) = &setting.value;
            entries.push(entry(format!("require.{name}"), setting, digest));
        }
    }

    fn list_limits(&self, entries: &mut Vec<Entry>) {
        entries.push(plain("paths.scratch", &self.scratch));
        for path in &self.protected {
            entries.push(plain("paths.protected[]", path));
        }
        entries.push(plain("egress.allow", &self.egress.allow));
        for host in &self.egress.deny {
            entries.push(plain("egress.deny[]", host));
        }
        entries.push(as_text("egress.unlisted", &self.egress.unlisted));
        for (meter, budget) in &self.budgets {
            let shown = entry(format!("budgets.{meter}"), budget, budget.value.per_day);
            let is_ceiling = !budget.value.stops_asking;
            entries.push(shown.noting_if(is_ceiling, "only a ceiling: its rules still ask"));
        }
    }

    fn list_watch(&self, entries: &mut Vec<Entry>) {
        let watch = &self.watch;
        for pattern in &watch.patterns {
            entries.push(entry("patterns[]", pattern, pattern.value.as_str()));
        }
        entries.extend([
            as_text("watch.interval", &watch.interval),
            plain("watch.session", &watch.session),
            plain("watch.lines", &watch.lines),
            plain("watch.block_danger", &watch.block_danger),
            plain("watch.max_per_minute", &watch.max_per_minute),
            plain("notifications.enabled", &watch.notify),
            plain("notifications.sound", &watch.sound),
            plain("notifications.title", &watch.title),
            plain("stats.enabled", &watch.stats),
            plain("stats.log_file", &watch.log_file),
        ]);
    }
}

impl FullPolicy {
    pub fn entries(&self) -> Vec<Entry> {
        let mut entries = self.policy.entries();
        for shadow in &self.shadows {
            let key = format!("rules.\"{}\"", shadow.value);
            for entry in &mut entries {
                if entry.key == key && entry.origin == shadow.origin {
                    entry.value = json!("shadow");
                }
            }
        }
        for trial in &self.trials {
            for mut entry in trial.entries() {
                if trial.file_of(entry.origin).is_some() {
                    entry.note = Some("in shadow");
                    entries.push(entry);
                }
            }
        }
        for setting in &self.required_releases {
            let pack = &setting.value;
            let value = json!({"publisher": pack.publisher, "version": pack.versions.to_string()});
            entries.push(entry(format!("require.{}", pack.name), setting, value));
        }
        for (additions, &origin) in self.additions().iter().zip(&self.origins) {
            for (name, program) in &additions.programs {
                entries.push(Entry::new(
                    format!("program.{name}"),
                    origin,
                    false,
                    program,
                ));
            }
            for name in &additions.secret_names {
                entries.push(Entry::new("names.secret[]", origin, false, name));
            }
        }
        for setting in &self.conditional_rules {
            let rule = &setting.value.table;
            let mut value = json!({
                "program": rule.program.as_ref().map(|programs| &programs.0),
                "args": rule.args,
                "unless": rule.unless,
                "during": rule.during,
                "connects_to": rule.connects_to,
                "writes": rule.writes.as_ref().map(|pattern| pattern.as_str()),
                "verdict": rule.verdict.verdict(),
            });
            if let Some(keys) = value.as_object_mut() {
                keys.retain(|_, value| !value.is_null());
            }
            entries.push(entry(format!("rule.{}", rule.id.0), setting, value));
        }
        for name in &self.disposable {
            entries.push(plain("names.disposable[]", name));
        }
        for name in &self.production_targets {
            entries.push(plain("targets.production[]", name));
        }
        for name in &self.disposable_targets {
            entries.push(plain("targets.disposable[]", name));
        }
        let undo = &self.undo_policy;
        entries.extend([
            plain("undo.enabled", &undo.enabled),
            plain("undo.instead_of_asking", &undo.instead_of_asking),
            as_text("undo.max_size", &undo.max_size),
            as_text("undo.max_file_size", &undo.max_file_size),
            as_text("undo.min_free_disk", &undo.min_free_disk),
            as_text("undo.max_age", &undo.max_age),
            as_text("undo.time_limit", &undo.time_limit),
        ]);
        entries
    }
}
