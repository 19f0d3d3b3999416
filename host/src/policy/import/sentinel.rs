//! AgentSentinel's `~/.agentsentinel.yaml`, whose keys guard has under the same names.

use std::path::Path;

use serde_json::{Map, Value};

use super::{Becomes, Imported, as_config};
use crate::policy::{Fault, Origin, layer};

const KEYS: [&str; 11] = [
    "watch.interval",
    "watch.session",
    "watch.lines",
    "watch.block_danger",
    "stats.enabled",
    "stats.log_file",
    "notifications.enabled",
    "notifications.sound",
    "notifications.title",
    "patterns",
    "danger_patterns",
];

pub(super) fn read(path: &Path) -> Result<Vec<Imported>, Fault> {
    let Some(text) = layer::read_text(Origin::AgentSentinel, path)? else {
        return Ok(Vec::new());
    };
    let config: Option<Map<String, Value>> =
        serde_saphyr::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
            Fault::new(
                path,
                error.location().map(|place| place.line() as usize),
                error,
            )
        })?;
    let flatten = |(key, value): (String, Value)| match value {
        Value::Object(table) => table
            .into_iter()
            .map(|(name, value)| (format!("{key}.{name}"), value))
            .collect(),
        other => vec![(key, other)],
    };
    let import = |(key, value): (String, Value)| {
        let becomes = convert(&key, value)
            .map_err(|cause| Fault::new(path, None, format!("`{key}`: {cause}")))?;
        Ok(Imported {
            file: path.to_owned(),
            key,
            becomes,
        })
    };
    let imported: Vec<_> = config
        .into_iter()
        .flatten()
        .flat_map(flatten)
        .map(import)
        .collect::<Result<_, _>>()?;
    as_config(path, &imported)?;
    Ok(imported)
}

fn convert(key: &str, value: Value) -> Result<Becomes, toml::ser::Error> {
    let is_unset = value.is_null()
        || value == ""
        || value == "0s"
        || value.as_array().is_some_and(Vec::is_empty);
    let value = match (key, value.as_i64()) {
        ("watch.interval" | "watch.lines", Some(..=0)) => {
            return Ok(Becomes::Nothing("the default applies"));
        }
        _ if is_unset => return Ok(Becomes::Nothing("it is empty, so the default applies")),
        _ if !KEYS.contains(&key) => {
            return Ok(Becomes::Nothing("AgentSentinel has no such setting"));
        }
        // YAML reads a session called 0 as a number.
        ("watch.session" | "notifications.title", Some(number)) => number.to_string().into(),
        _ => toml::Value::try_from(value)?,
    };
    Ok(Becomes::Setting(key.to_owned(), value))
}
