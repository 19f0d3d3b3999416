//! The policy as a list of keys, values and origins, for `guard config show`.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Origin, Policy, Setting};

/// One value in force. A list that several files add to has one entry for each item.
pub struct Entry {
    pub key: String,
    pub value: Value,
    pub origin: Origin,
    pub locked: bool,
    /// What limits its effect.
    pub note: Option<&'static str>,
}

fn entry<T>(key: impl Into<String>, setting: &Setting<T>, value: Value) -> Entry {
    Entry {
        key: key.into(),
        value,
        origin: setting.origin,
        locked: setting.locked,
        note: None,
    }
}

fn plain<T: serde::Serialize>(key: impl Into<String>, setting: &Setting<T>) -> Entry {
    entry(
        key,
        setting,
        serde_json::to_value(&setting.value).unwrap_or_default(),
    )
}

impl Entry {
    fn unless(self, is_free: bool, note: &'static str) -> Self {
        Self {
            note: (!is_free).then_some(note),
            ..self
        }
    }
}

impl Policy {
    pub fn entries(&self) -> Vec<Entry> {
        let mut entries = vec![plain("strict", &self.strict)];
        entries.extend(
            self.switches
                .iter()
                .map(|(switch, setting)| plain(format!("security.{switch}"), setting)),
        );
        entries.push(plain(
            "security.hard_max_iterations",
            &self.hard_max_iterations,
        ));
        entries.push(plain("security.trusted_cli_dirs", &self.trusted_cli_dirs));
        entries.extend(self.rule_entries());
        entries.push(plain("paths.scratch", &self.scratch));
        entries.extend(
            self.protected
                .iter()
                .map(|path: &Setting<PathBuf>| plain("paths.protected[]", path)),
        );
        entries.push(plain("egress.allow", &self.egress.allow));
        entries.extend(
            self.egress
                .deny
                .iter()
                .map(|host| plain("egress.deny[]", host)),
        );
        entries.push(entry(
            "egress.unlisted",
            &self.egress.unlisted,
            json!(self.egress.unlisted.value.to_string()),
        ));
        entries.extend(self.budgets.iter().map(|(meter, budget)| {
            let shown = entry(
                format!("budgets.{meter}"),
                budget,
                json!(budget.value.per_day),
            );
            shown.unless(
                budget.value.stops_asking,
                "only a ceiling: its rules still ask",
            )
        }));
        entries.extend(self.watch_entries());
        entries
    }

    fn rule_entries(&self) -> impl Iterator<Item = Entry> {
        const BOTH_WAYS: &str = "only tightens: calls must pass without it too";
        let levels = self.levels.iter().map(|level| {
            let (key, value) = (
                format!("rules.\"{}\"", level.selector),
                json!(level.level.to_string()),
            );
            let shown = Entry {
                key,
                value,
                origin: level.origin,
                locked: level.locked,
                note: None,
            };
            shown.unless(level.may_relax, "only where that is stricter")
        });
        let patterns = self.danger_patterns.iter().map(|it| {
            entry("danger_patterns[]", it, json!(it.value.as_str()))
                .unless(it.origin != Origin::AgentSentinel, "only for `guard watch`")
        });
        let custom = self.custom_rules.iter().map(|it| {
            let rule = &it.value;
            let value = json!({"program": rule.program.0, "args": rule.args, "unless": rule.unless, "verdict": rule.verdict.verdict()});
            entry(format!("rule.{}", rule.id.0), it, value)
        });
        let classes = self.mcp_classes.iter().map(|it| {
            entry(
                format!("mcp.\"{}\"", it.value.tools),
                it,
                json!(it.value.class.name()),
            )
            .unless(it.value.may_relax, BOTH_WAYS)
        });
        let packs = self.pack_settings.iter().map(|it| {
            let table = serde_json::to_value(&it.value.table).unwrap_or_default();
            entry(format!("packs.{}", it.value.pack), it, table)
                .unless(it.value.may_relax, BOTH_WAYS)
        });
        let required = self
            .required_packs
            .iter()
            .map(|it| entry(format!("require.{}", it.value.0), it, json!(it.value.1)));
        levels
            .chain(patterns)
            .chain(custom)
            .chain(classes)
            .chain(packs)
            .chain(required)
    }

    fn watch_entries(&self) -> impl Iterator<Item = Entry> {
        let watch = &self.watch;
        let patterns = watch
            .patterns
            .iter()
            .map(|it| entry("patterns[]", it, json!(it.value.as_str())));
        patterns.chain([
            entry(
                "watch.interval",
                &watch.interval,
                json!(watch.interval.value.to_string()),
            ),
            plain("watch.session", &watch.session),
            plain("watch.lines", &watch.lines),
            plain("watch.block_danger", &watch.block_danger),
            plain("watch.max_per_minute", &watch.max_per_minute),
            plain("notifications.enabled", &watch.notify),
            plain("notifications.sound", &watch.sound),
            plain("notifications.title", &watch.title),
            plain("stats.enabled", &watch.stats),
            plain("stats.log_file", &watch.log_file),
        ])
    }
}
