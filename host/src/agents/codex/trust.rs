//! Codex silently skips a hook until `config.toml` records trust in that exact entry at that exact position.

use std::path::{Path, PathBuf};

use anyhow::Context;
use serde_json::json;
use sha2::{Digest, Sha256};
use toml_edit::visit_mut::{self, VisitMut};
use toml_edit::{Decor, DocumentMut, Item, RawString, Table, TableLike};

use super::hook::CODEX;
use crate::agents::Agent;
use crate::agents::wiring::change::{self, Change, Text};
use crate::agents::wiring::settings::Settings;
use crate::system::Machine;
use crate::system::text::with_line_ends_of;

pub const CURE: &str =
    "Start `codex` and trust the hook when it asks, or run `guard init codex --trust`.";

/// An event's name in the hooks file, and in a record.
type Event = (&'static str, &'static str);

const BEFORE_TOOL: Event = ("PreToolUse", "pre_tool_use");
const AFTER_TOOL: Event = ("PostToolUse", "post_tool_use");

/// The record that makes Codex run one of guard's entries.
#[derive(PartialEq)]
pub struct Record {
    key: String,
    hash: String,
}

pub fn config_file(machine: &Machine) -> PathBuf {
    (CODEX.folder)(machine).join("config.toml")
}

pub fn parse(config: &str) -> anyhow::Result<DocumentMut> {
    config.parse().map_err(|error: toml_edit::TomlError| {
        anyhow::anyhow!("it is not valid TOML: {}", error.message())
    })
}

/// The record that Codex needs for guard's entry in this text. Other agents need none.
pub fn trust_record(agent: &Agent, path: &Path, text: &Text) -> Option<Record> {
    if agent.name != CODEX.name {
        return None;
    }
    Record::for_text(path, text.as_deref()?)
}

pub(super) fn on_connect(
    hooks: &Change,
    is_asked_for: bool,
    machine: &Machine,
) -> anyhow::Result<Option<Change>> {
    // Codex would silently skip an updated line, so trust in the old one carries over, to a new entry too.
    let old_record = trust_record(&CODEX, &hooks.path, &hooks.before);
    let is_wanted = is_asked_for || old_record.is_some_and(|old| old.is_stored(machine));
    if !is_wanted {
        return Ok(None);
    }
    let [old, new] = [&hooks.before, &hooks.after]
        .map(|text| Record::all_for_text(&hooks.path, text.as_deref().unwrap_or_default()));
    // An entry that stays as it is keeps the answer that the user gave for it.
    let wanted: Vec<_> = new
        .iter()
        .filter(|record| is_asked_for || !old.contains(record))
        .collect();
    let change = Change::wiring(
        &config_file(machine),
        machine,
        |text| added_to_text(&wanted, text),
        |text| removed_from_text(&new, text),
    )?;
    Ok(Some(change))
}

pub(super) fn on_disconnect(hooks: &Change, machine: &Machine) -> Option<Change> {
    let records = Record::all_for_text(&hooks.path, hooks.before.as_deref()?);
    if records.is_empty() {
        return None;
    }
    // A record that is left behind does no harm, so a broken config must not stand in the way.
    Change::unwiring(&config_file(machine), machine, |text| {
        removed_from_text(&records, text)
    })
    .ok()
}

pub(super) fn covers_after_tool(hooks_file: &Path, text: &str, machine: &Machine) -> bool {
    let Ok(settings) = Settings::parse(text) else {
        return false;
    };
    Record::for_event(AFTER_TOOL, hooks_file, &settings)
        .is_some_and(|record| record.is_stored(machine))
}

fn added_to_text(records: &[&Record], text: &str) -> anyhow::Result<String> {
    let mut config = parse(text)?;
    if records.iter().all(|record| record.is_in(&config)) {
        return Ok(text.to_owned());
    }
    for record in records {
        record.add_to(&mut config)?;
    }
    Ok(with_line_ends_of(text, config.to_string()))
}

fn removed_from_text(records: &[Record], text: &str) -> anyhow::Result<Text> {
    let mut config = parse(text)?;
    let mut is_changed = false;
    for record in records {
        is_changed |= record.remove_from(&mut config).is_some();
    }
    if !is_changed {
        return Ok(Some(text.to_owned()));
    }
    Ok(Some(with_line_ends_of(text, config.to_string())))
}

impl Record {
    pub(super) fn for_text(hooks_file: &Path, text: &str) -> Option<Self> {
        Self::needed(hooks_file, &Settings::parse(text).ok()?)
    }

    /// For each of guard's entries in this text.
    pub(super) fn all_for_text(hooks_file: &Path, text: &str) -> Vec<Self> {
        let Ok(settings) = Settings::parse(text) else {
            return Vec::new();
        };
        [BEFORE_TOOL, AFTER_TOOL]
            .into_iter()
            .filter_map(|event| Self::for_event(event, hooks_file, &settings))
            .collect()
    }

    /// Whether the user's config holds it.
    pub(super) fn is_stored(&self, machine: &Machine) -> bool {
        let Ok(Some(config)) = change::read(&config_file(machine)) else {
            return false;
        };
        parse(&config).is_ok_and(|config| self.is_in(&config))
    }

    /// For the entry that judges calls in these settings, stored at `hooks_file`.
    pub fn needed(hooks_file: &Path, settings: &Settings) -> Option<Self> {
        Self::for_event(BEFORE_TOOL, hooks_file, settings)
    }

    fn for_event((event, name): Event, hooks_file: &Path, settings: &Settings) -> Option<Self> {
        let entry = settings.entries(&CODEX, event).into_iter().next()?;
        let (group, hook) = (entry.group.to_serde_value()?, entry.hook.to_serde_value()?);

        let mut handler = json!({"async": false, "timeout": 600});
        handler.as_object_mut()?.extend(hook.as_object()?.clone());
        let mut identity = json!({"event_name": name, "hooks": [handler]});
        if let Some(matcher) = group.get("matcher") {
            identity["matcher"] = matcher.clone();
        }
        identity.sort_all_objects();

        let (group_index, hook_index) = (entry.group.element_index()?, entry.hook.element_index()?);
        Some(Self {
            key: format!("{}:{name}:{group_index}:{hook_index}", hooks_file.display()),
            hash: format!(
                "sha256:{}",
                hex::encode(Sha256::digest(identity.to_string()))
            ),
        })
    }

    pub fn is_in(&self, config: &DocumentMut) -> bool {
        let field = |name| config.get("hooks")?.get("state")?.get(&self.key)?.get(name);
        field("trusted_hash").and_then(Item::as_str) == Some(&self.hash)
            && field("enabled").and_then(Item::as_bool) != Some(false)
    }

    pub fn add_to(&self, config: &mut DocumentMut) -> anyhow::Result<()> {
        let mut table: &mut dyn TableLike = config.as_table_mut();
        for key in ["hooks", "state", &self.key] {
            let mut missing = Table::new();
            missing.set_implicit(true);
            if !table.contains_key(key) {
                table.insert(key, Item::Table(missing));
            }
            table = table
                .get_mut(key)
                .and_then(Item::as_table_like_mut)
                .with_context(|| format!("its {key} is not a table"))?;
        }
        table.insert("trusted_hash", toml_edit::value(&self.hash));
        table.remove("enabled");
        Ok(())
    }

    /// Takes the record out. Comments above or inside it are the user's, and stay where it stood.
    pub fn remove_from(&self, config: &mut DocumentMut) -> Option<Item> {
        let state = config
            .as_table_mut()
            .get_mut("hooks")?
            .as_table_like_mut()?
            .get_mut("state")?;
        let removed = state.as_table_like_mut()?.remove(&self.key)?;
        if let Some(table) = removed.as_table() {
            insert_after(config, table.position(), comments_of(table));
        }
        Some(removed)
    }
}

/// The comments around a table's header and its keys, each on a line of its own.
fn comments_of(table: &Table) -> String {
    let mut decors: Vec<&Decor> = vec![table.decor()];
    for (keys, value) in table.get_values() {
        decors.extend(keys.iter().map(|key| key.leaf_decor()));
        decors.push(value.decor());
    }
    let mut comments = String::new();
    for decor in decors {
        for text in [text_of(decor.prefix()), text_of(decor.suffix())] {
            if text.contains('#') {
                comments.push_str(text.trim_end());
                comments.push('\n');
            }
        }
    }
    comments
}

fn text_of(raw: Option<&RawString>) -> &str {
    raw.and_then(RawString::as_str).unwrap_or_default()
}

/// Puts text before the header that follows a position in the file, or else at the file's end.
fn insert_after(config: &mut DocumentMut, position: Option<isize>, text: String) {
    let mut next = None;
    for_each_table(config, |table| {
        if table.position() > position && (next.is_none() || table.position() < next) {
            next = table.position();
        }
    });
    if next.is_none() {
        config.set_trailing(text + text_of(Some(config.trailing())));
        return;
    }
    for_each_table(config, |table| {
        if table.position() == next {
            let prefix = format!("{text}{}", text_of(table.decor().prefix()));
            table.decor_mut().set_prefix(prefix);
        }
    });
}

fn for_each_table(config: &mut DocumentMut, visit: impl FnMut(&mut Table)) {
    struct Visitor<Visit>(Visit);

    impl<Visit: FnMut(&mut Table)> VisitMut for Visitor<Visit> {
        fn visit_table_mut(&mut self, table: &mut Table) {
            (self.0)(table);
            visit_mut::visit_table_mut(self, table);
        }
    }
    Visitor(visit).visit_document_mut(config);
}
