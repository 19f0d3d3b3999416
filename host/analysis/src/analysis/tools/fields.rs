//! One object of a tool's input, read without regard to how its keys are spelled.

use std::borrow::Cow;

use serde_json::Value;

use crate::analysis::limits;

/// Keys, apart by spaces, each as [`plain_name`] gives it.
pub type Keys = &'static str;

pub struct Fields<'a>(Vec<(String, &'a Value)>);

impl<'a> Fields<'a> {
    pub fn of(object: &'a Value) -> Self {
        let members = object.as_object().into_iter().flatten();
        let given = members.filter(|(_, value)| !value.is_null());
        Self(given.map(|(key, value)| (plain_name(key), value)).collect())
    }

    /// Each key with its value.
    pub fn all(&self) -> impl Iterator<Item = (&str, &'a Value)> {
        self.0.iter().map(|(key, value)| (key.as_str(), *value))
    }

    pub fn under(&self, keys: Keys) -> impl Iterator<Item = &'a Value> {
        self.all()
            .filter(move |(key, _)| is_among(key, keys))
            .map(|(_, value)| value)
    }

    pub fn has(&self, keys: Keys) -> bool {
        self.under(keys).next().is_some()
    }

    pub fn text(&self, keys: Keys) -> Option<&'a str> {
        self.under(keys).find_map(Value::as_str)
    }

    /// Every text under these keys, whether it stands alone or in a list.
    pub fn texts(&self, keys: Keys) -> Vec<String> {
        let mut texts = Vec::new();
        for value in self.under(keys) {
            let value = decoded(value);
            let items = items(&value).iter().filter_map(Value::as_str);
            texts.extend(items.filter(|text| !text.is_empty()).map(str::to_owned));
        }
        texts
    }
}

/// `filePath`, `file_path` and `FilePath` are all `filepath`.
pub fn plain_name(name: &str) -> String {
    name.replace(['_', '-'], "").to_ascii_lowercase()
}

pub fn is_among(key: &str, keys: Keys) -> bool {
    keys.split(' ').any(|listed| listed == key)
}

/// Some agents send a list or an object as JSON inside a string.
pub fn decoded(value: &Value) -> Cow<'_, Value> {
    if let Some(text) = value.as_str()
        && text.len() <= limits::TEXT_BYTES
        && text.trim_start().starts_with(['[', '{'])
        && let Ok(inner) = serde_json::from_str(text)
    {
        return Cow::Owned(inner);
    }
    Cow::Borrowed(value)
}

/// The items of a list, or else the value itself.
pub fn items(value: &Value) -> &[Value] {
    value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
}
