//! Values that the public `ConfigFile` cannot hold: the level `shadow`, and a pack required by its publisher.
//!
//! `FurtherTables` reads them in full. A `ConfigFile` sees `shadow` as `off`, and only the required digests.

use schemars::JsonSchema;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::values::Digest;
use crate::packs::VersionRange;

/// What a rule or a pack is set to. In "shadow" it only logs what it would have done.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum RuleSetting {
    Off,
    Allow,
    Shadow,
    Warn,
    Ask,
    Deny,
}

/// A pack's SHA-256, or its publisher and versions.
#[derive(Debug, JsonSchema)]
#[schemars(untagged)]
pub(super) enum Requirement {
    #[schemars(with = "Digest")]
    Digest,
    Release(Release),
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Release {
    /// The name that its key is trusted under, as in `guard key list`.
    pub publisher: String,
    /// A range in Cargo's syntax, such as ">=1.2, <2".
    #[schemars(with = "String")]
    pub version: VersionRange,
}

// serde's `untagged` would hide what is wrong with either form.
impl<'de> Deserialize<'de> for Requirement {
    fn deserialize<D: Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
        value.deserialize_any(EitherForm)
    }
}

struct EitherForm;

impl<'de> Visitor<'de> for EitherForm {
    type Value = Requirement;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("a SHA-256 in quotes, or a table with `publisher` and `version`")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Requirement, E> {
        Digest::try_from(text.to_owned()).map_err(E::custom)?;
        Ok(Requirement::Digest)
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Requirement, A::Error> {
        Release::deserialize(de::value::MapAccessDeserializer::new(table)).map(Requirement::Release)
    }
}

/// Checks the newer forms among a file's keys, and leaves what a `ConfigFile` can read.
pub(super) fn reduce(keys: &mut DeTable<'_>) -> Result<(), toml::de::Error> {
    if let Some(DeValue::Table(rules)) = keys.get_mut("rules").map(|table| table.get_mut()) {
        for (_, level) in rules.iter_mut() {
            let written = RuleSetting::deserialize(ValueDeserializer::from(level.clone()))?;
            if written == RuleSetting::Shadow {
                *level.get_mut() = DeValue::String("off".into());
            }
        }
    }
    if let Some(DeValue::Table(packs)) = keys.get_mut("require").map(|table| table.get_mut()) {
        for (name, written) in std::mem::take(packs) {
            if let Requirement::Digest =
                Requirement::deserialize(ValueDeserializer::from(written.clone()))?
            {
                packs.insert(name, written);
            }
        }
    }
    Ok(())
}
