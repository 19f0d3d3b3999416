//! The folder that a bundle is built from: `bundle.toml`, `config.toml`, and the packs and keys that they name.

use std::path::{Path, PathBuf};

use anyhow::Context;
use jiff::Timestamp;
use serde::Deserialize;

use super::checks::{self, Passed};
use crate::packs::bundle::signing::Signature;
use crate::packs::bundle::{Bundle, Key, Opened};
use crate::packs::{Scope, keys, signature, signed};
use crate::system::{Machine, store};

const MAX_FILE_BYTES: u64 = 1 << 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Description {
    name: String,
    version: u64,
    oldest_guard: Option<String>,
    #[serde(default)]
    packs: Vec<PathBuf>,
    #[serde(default)]
    keys: Vec<NamedKey>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NamedKey {
    file: PathBuf,
    /// A date, with or without quotes.
    expires: Option<toml::Value>,
}

pub struct Project {
    pub bundle: Bundle,
}

impl Project {
    pub fn read(folder: &Path) -> anyhow::Result<Self> {
        let path = folder.join("bundle.toml");
        let description: Description =
            toml::from_str(&read_text(&path)?).with_context(|| path.display().to_string())?;
        let config = read_text(&folder.join("config.toml"))?;

        let mut bundle = Bundle::new(description.name, description.version, config);
        bundle.oldest_guard = description.oldest_guard;
        for pack in description.packs {
            let path = folder.join(pack);
            bundle
                .enclose(&signed::read_wasm(&path)?)
                .with_context(|| path.display().to_string())?;
        }
        for named in description.keys {
            let key = keys::read_public(&folder.join(named.file))?;
            signature::check_algorithm(&key)?;
            bundle.keys.push(Key {
                key: signature::key_text(&key)?,
                expires: named.expires.as_ref().map(seconds).transpose()?,
            });
        }
        Ok(Self { bundle })
    }

    /// Puts the bundle's bytes through what `guard sync` will do with them.
    pub fn check(&self, machine: &Machine) -> anyhow::Result<(Opened, Passed)> {
        let opened = Opened::new(self.bundle.to_bytes()?, Signature::default())?;
        let passed = checks::check(&opened, Scope::System, machine)?;
        Ok((opened, passed))
    }
}

/// A date alone means its start in UTC.
fn seconds(expires: &toml::Value) -> anyhow::Result<i64> {
    let text = match expires {
        toml::Value::String(text) => text.clone(),
        toml::Value::Datetime(time) => time.to_string(),
        _ => String::new(),
    };
    let time = text
        .parse::<Timestamp>()
        .or_else(|_| format!("{text}T00:00:00Z").parse());
    let time = time
        .ok()
        .context("a key's `expires` takes a date, such as 2028-01-31")?;
    Ok(time.as_second())
}

fn read_text(path: &Path) -> anyhow::Result<String> {
    let bytes = store::open_regular(path)
        .and_then(|file| store::read_at_most(file, MAX_FILE_BYTES))
        .with_context(|| format!("cannot read {}", path.display()))?;
    let text = String::from_utf8(bytes)
        .with_context(|| format!("{} must be saved as UTF-8", path.display()))?;
    // A checkout's line ends must not make it another bundle.
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}
