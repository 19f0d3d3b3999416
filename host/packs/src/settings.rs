//! A pack's own table of the config, as the pack sees it.

use toml::{Table, Value};

use super::Verified;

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

impl Verified {
    /// The dotted keys that its rules depend on, or set for their examples.
    pub fn declared_settings(&self) -> Vec<String> {
        let mut keys = Vec::new();
        for rule in &self.manifest.rules {
            keys.extend(rule.only_if_set.clone());
            if let Some(Ok(table)) = rule.example_settings.as_deref().map(str::parse::<Table>) {
                keys.extend(dotted_keys(&table));
            }
        }
        keys
    }

    /// The dotted keys of the table that the pack has no way to ask for.
    ///
    /// A pack need not declare its settings, but the name of each that it reads stands in its bytes.
    pub fn unread_settings(&self, table: &Table) -> Vec<String> {
        let declared = self.declared_settings();
        let text = String::from_utf8_lossy(&self.files.wasm);
        let names = |part: &str| {
            // A mistyped `host` is also found in each `hosts`.
            let mut rest = text.to_string();
            for longer in declared.iter().filter(|key| key.contains(part)) {
                rest = rest.replace(longer.as_str(), "");
            }
            rest.contains(part)
        };
        let mut keys = dotted_keys(table);
        keys.retain(|key| {
            // A pack may make up the rest of a key, as in `limits.{program}`.
            let part = key.split_inclusive('.').next().unwrap_or(key);
            let is_declared =
                |known: &String| known == key || part.strip_suffix('.') == Some(known.as_str());
            !declared.iter().any(is_declared) && !names(part)
        });
        keys
    }
}

fn dotted_keys(table: &Table) -> Vec<String> {
    let mut keys = Vec::new();
    for (key, value) in table {
        match value {
            Value::Table(inner) => {
                keys.extend(
                    dotted_keys(inner)
                        .iter()
                        .map(|rest| format!("{key}.{rest}")),
                );
            }
            _ => keys.push(key.clone()),
        }
    }
    keys
}
