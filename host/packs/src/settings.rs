//! A pack's own table of the config, as the pack sees it.

use toml::{Table, Value};

/// Nothing if the dotted key is unset, one text for a scalar, and one for each item of an array.
pub fn values(table: Option<&Table>, key: &str) -> Vec<String> {
    let text = |value: &Value| match value {
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    match find(table, key) {
        None | Some(Value::Table(_)) => Vec::new(),
        Some(Value::Array(items)) => items.iter().map(text).collect(),
        Some(scalar) => vec![text(scalar)],
    }
}

/// Whether the setting is present and neither `false` nor empty.
pub fn is_on(table: Option<&Table>, key: &str) -> bool {
    find(table, key).is_some_and(|value| match value {
        Value::Boolean(on) => *on,
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Table(entries) => !entries.is_empty(),
        _ => true,
    })
}

fn find<'a>(table: Option<&'a Table>, key: &str) -> Option<&'a Value> {
    let mut parts = key.split('.');
    let mut value = table?.get(parts.next()?)?;
    for part in parts {
        value = value.get(part)?;
    }
    Some(value)
}
