//! The kinds of value in a config file. Each refuses a bad one as it is read, so that the fault has a line.

use std::borrow::Cow;
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;

use crate::model::{Class, Verdict};
use crate::system::{Machine, paths};

/// What a rule, a pack or an unlisted host is set to.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema, strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Level {
    Off,
    Allow,
    Warn,
    Ask,
    Deny,
}

impl Level {
    pub fn verdict(self) -> Verdict {
        match self {
            Self::Off | Self::Allow => Verdict::Allow,
            Self::Warn => Verdict::Warn,
            Self::Ask => Verdict::Ask,
            Self::Deny => Verdict::Deny,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Objection {
    Warn,
    Ask,
    #[default]
    Deny,
}

impl Objection {
    pub fn verdict(self) -> Verdict {
        match self {
            Self::Warn => Verdict::Warn,
            Self::Ask => Verdict::Ask,
            Self::Deny => Verdict::Deny,
        }
    }
}

/// A switch of strict mode. The `lockdown` rule that enforces it has the same name, with hyphens.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[strum(serialize_all = "snake_case")]
pub enum Switch {
    RestrictToolPaths,
    PythonSandbox,
    DisableRemoteMcp,
    DisableExternalLlm,
    DisableAutoUpdate,
}

impl Switch {
    pub fn enforced_by(rule: &str) -> Option<Self> {
        rule.strip_prefix("lockdown/")?
            .replace('-', "_")
            .parse()
            .ok()
    }
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "u32")]
pub struct FormatVersion;

impl TryFrom<u32> for FormatVersion {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        if version != 1 {
            return Err(format!(
                "this guard reads version 1, not {version}; upgrade it"
            ));
        }
        Ok(Self)
    }
}

/// The name of a rule, meter or pack.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Name(pub String);

impl TryFrom<String> for Name {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let is_plain = name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        if !is_plain || !(1..=64).contains(&name.len()) {
            return Err(format!(
                "`{name}` is no name; use letters, digits and hyphens, as in `no-prod-deploy`"
            ));
        }
        Ok(Self(name))
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a program's name, or a list of them")]
enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "OneOrMany")]
pub struct Programs(pub Vec<String>);

impl TryFrom<OneOrMany> for Programs {
    type Error = String;

    fn try_from(written: OneOrMany) -> Result<Self, String> {
        let names = match written {
            OneOrMany::One(name) => vec![name],
            OneOrMany::Many(names) => names,
        };
        match names
            .iter()
            .find(|name| name.is_empty() || name.contains(['/', ' ']))
        {
            Some(name) => Err(format!(
                "`{name}` would never match; give the bare name, and its arguments in `args`"
            )),
            None if names.is_empty() => {
                Err("an empty list would never match; name a program, or \"*\"".to_owned())
            }
            None => Ok(Self(names)),
        }
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct ClassName(pub Class);

impl TryFrom<String> for ClassName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let known = || {
            Class::ALL
                .iter()
                .map(|class| format!("`{}`", class.name()))
                .collect::<Vec<_>>()
                .join(", ")
        };
        Class::from_name(&name)
            .map(Self)
            .ok_or_else(|| format!("unknown class `{name}`, expected one of {}", known()))
    }
}

impl JsonSchema for ClassName {
    fn schema_name() -> Cow<'static, str> {
        "Class".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"enum": Class::ALL.iter().map(|class| class.name()).collect::<Vec<_>>()})
    }
}

/// The name of a file or folder, which may use `*`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct FileName(pub String);

impl TryFrom<String> for FileName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        const MAX_BYTES: usize = 255;
        if name.contains('/') || name.contains(char::is_control) || name.len() > MAX_BYTES {
            return Err(format!(
                "`{name}` is not a file's name; give it without a folder, as in `*.vault`"
            ));
        }
        if name.trim_matches(['*', '.', ' ']).is_empty() {
            return Err(format!(
                "`{name}` singles out no file; give part of a name, as in `*.vault`"
            ));
        }
        Ok(Self(name))
    }
}

/// The name of a cluster, account, stack, database or host, which may use `*`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct TargetName(pub String);

impl TryFrom<String> for TargetName {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        // The name is left out of the message, since an address may hold a password.
        if name.contains("://") {
            return Err("a target is not a URL; give its host or its name, as in `db.example.com`");
        }
        if name.trim().is_empty() || name.contains(char::is_control) {
            return Err("a target needs a name on one line, as in `shop-eu-*`");
        }
        Ok(Self(name.trim().to_owned()))
    }
}

/// A SHA-256 in hex.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Digest(pub String);

impl TryFrom<String> for Digest {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let bytes = hex::decode(text.trim().trim_start_matches("sha256:"))
            .ok()
            .filter(|bytes| bytes.len() == 32);
        bytes
            .map(hex::encode)
            .map(Self)
            .ok_or("expected the 64 hex digits that `guard pack verify` prints")
    }
}

/// A path that may start with `~`.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct ConfigPath(String);

impl TryFrom<String> for ConfigPath {
    type Error = String;

    fn try_from(path: String) -> Result<Self, String> {
        let folder = path
            .strip_suffix("/**")
            .filter(|folder| !folder.is_empty())
            .unwrap_or(&path);
        if folder.is_empty() || folder.contains(['*', '$']) {
            return Err(format!(
                "`{path}` is not a plain path; globs and variables are not expanded, only `~` is"
            ));
        }
        Ok(Self(folder.to_owned()))
    }
}

impl ConfigPath {
    /// Reads paths that may hold wildcards. As in `.gitignore`, a glob with no slash matches at any depth.
    pub(super) fn globs<'de, D: serde::Deserializer<'de>>(list: D) -> Result<Vec<Self>, D::Error> {
        let mut globs = Vec::new();
        for text in Vec::<String>::deserialize(list)? {
            let glob = text
                .strip_suffix("/**")
                .filter(|folder| !folder.is_empty())
                .unwrap_or(&text);
            if glob.is_empty() || glob.contains('$') {
                return Err(serde::de::Error::custom(format!(
                    "`{text}` is not a path or a glob; variables are not expanded, only `~` is"
                )));
            }
            let has_wildcard = glob.contains(['*', '?']);
            if has_wildcard && glob.contains('{') {
                return Err(serde::de::Error::custom(format!(
                    "`{text}` has braces, which are not expanded; list each glob by itself"
                )));
            }
            if has_wildcard && !text.trim_end_matches('/').contains('/') {
                globs.push(Self(format!("**/{glob}")));
            } else {
                globs.push(Self(glob.to_owned()));
            }
        }
        Ok(globs)
    }

    pub(super) fn real(&self, machine: &Machine, project: &Path) -> PathBuf {
        paths::real(&self.below(project, machine))
    }

    /// The absolute path, with its links still in it.
    pub fn below(&self, folder: &Path, machine: &Machine) -> PathBuf {
        folder
            .join(machine.expand_tilde(&self.0))
            .components()
            .collect()
    }
}

/// A length of time, such as "500ms" or "1m30s".
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Interval(pub Duration);

impl TryFrom<String> for Interval {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl std::str::FromStr for Interval {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // humantime reads "30M" as months.
        let duration = humantime::parse_duration(&text.to_lowercase())
            .ok()
            .filter(|duration| !duration.is_zero());
        duration
            .map(Self)
            .ok_or_else(|| format!("`{text}` is not a length of time above zero, such as `500ms`"))
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        humantime::format_duration(self.0).fmt(formatter)
    }
}
