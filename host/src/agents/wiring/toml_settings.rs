//! Adding guard's entries to a TOML settings file and taking them out, with the comments and the layout kept.

use std::path::Path;

use anyhow::{Context, ensure};
use serde_json::Value;
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table};

use super::codex_trust::parse;
use super::line::{self, Form};
use super::settings::fields;
use crate::agents::Agent;
use crate::system::text::with_line_ends_of;

pub fn with_guard(agent: &Agent, program: &Path, text: &str) -> anyhow::Result<String> {
    let present = as_json(text)?;
    let mut document = parse(text)?;
    let untouched = document.to_string();
    for (name, value) in &agent.entry().managed_switches {
        let (table, key) = name.split_once('.').context("a switch has no table")?;
        let table = table_in(&mut document, table)?;
        table.entry(key).or_insert(toml_edit::value(*value));
    }
    let wanted = agent.hook_settings(program)?.unwrap_or_default();
    for (event, groups) in fields(&wanted["hooks"]) {
        let old = &present["hooks"][event];
        let forms = forms_in(agent, old);
        let is_current = forms.len() == 1 && items(old).contains(&groups[0]);
        if is_current || forms.contains(&Form::Customised) || forms.contains(&Form::Shared) {
            continue;
        }
        let list = list_in(table_in(&mut document, "hooks")?, event)?;
        remove_from(list, agent)?;
        list.push(as_table(&groups[0]));
    }
    Ok(rendered(&document, &untouched, text))
}

pub fn without_guard(agent: &Agent, text: &str) -> anyhow::Result<String> {
    let present = as_json(text)?;
    let mut document = parse(text)?;
    let untouched = document.to_string();
    for (event, groups) in fields(&present["hooks"]) {
        let forms = forms_in(agent, groups);
        ensure!(!forms.contains(&Form::Shared), line::SHARED);
        if !forms.is_empty() {
            remove_from(list_in(table_in(&mut document, "hooks")?, event)?, agent)?;
        }
    }
    Ok(rendered(&document, &untouched, text))
}

fn rendered(document: &DocumentMut, untouched: &str, original: &str) -> String {
    let text = document.to_string();
    if text == untouched {
        return original.to_owned();
    }
    with_line_ends_of(original, text)
}

fn as_json(text: &str) -> anyhow::Result<Value> {
    toml::from_str(text).map_err(|error: toml::de::Error| {
        anyhow::anyhow!("it is not valid TOML: {}", error.message())
    })
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map(Vec::as_slice).unwrap_or_default()
}

/// The form of each of guard's lines in one event's groups.
fn forms_in(agent: &Agent, groups: &Value) -> Vec<Form> {
    let hooks = items(groups)
        .iter()
        .flat_map(|group| items(&group["hooks"]));
    hooks
        .filter_map(|hook| line::recognise(agent, hook["command"].as_str()?))
        .collect()
}

/// Takes out guard's hooks, and the groups that held nothing else.
fn remove_from(groups: &mut ArrayOfTables, agent: &Agent) -> anyhow::Result<()> {
    let is_guards = |hook: &Table| {
        let command = hook.get("command").and_then(Item::as_str);
        command.is_some_and(|command| line::recognise(agent, command).is_some())
    };
    for index in (0..groups.len()).rev() {
        let group = groups
            .get_mut(index)
            .context("a group of hooks is missing")?;
        let hooks = group.get("hooks").cloned().unwrap_or_default();
        let mut hooks = hooks.into_array_of_tables().unwrap_or_default();
        if !hooks.iter().any(is_guards) {
            continue;
        }
        hooks.retain(|hook| !is_guards(hook));
        if hooks.is_empty() {
            groups.remove(index);
        } else {
            group.insert("hooks", Item::ArrayOfTables(hooks));
        }
    }
    Ok(())
}

/// The table of this name, which is made if it is missing. One that is written inline gets a heading.
fn table_in<'a>(document: &'a mut DocumentMut, name: &str) -> anyhow::Result<&'a mut Table> {
    let item = document.entry(name).or_insert_with(|| {
        let mut table = Table::new();
        table.set_implicit(true);
        Item::Table(table)
    });
    *item = std::mem::take(item)
        .into_table()
        .map_or_else(|other| other, Item::Table);
    item.as_table_mut()
        .with_context(|| format!("its \"{name}\" is not a table"))
}

/// The same for a list of tables.
fn list_in<'a>(table: &'a mut Table, name: &str) -> anyhow::Result<&'a mut ArrayOfTables> {
    let item = table.entry(name).or_insert_with(toml_edit::array);
    if item.as_array().is_some_and(toml_edit::Array::is_empty) {
        *item = toml_edit::array();
    }
    *item = std::mem::take(item)
        .into_array_of_tables()
        .map_or_else(|other| other, Item::ArrayOfTables);
    item.as_array_of_tables_mut()
        .with_context(|| format!("its \"{name}\" is not a list of tables"))
}

/// A group or a hook, which hold only texts, whole numbers and lists of hooks.
fn as_table(object: &Value) -> Table {
    let mut table = Table::new();
    for (key, value) in fields(object) {
        table[key.as_str()] = match value {
            Value::Array(hooks) => Item::ArrayOfTables(hooks.iter().map(as_table).collect()),
            Value::String(text) => toml_edit::value(text),
            number => toml_edit::value(number.as_i64().unwrap_or_default()),
        };
    }
    table
}
