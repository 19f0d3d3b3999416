//! Reading the bundle that a scope has.
//!
//! ```text
//! bundle/in-force.json     all that a call needs; replacing it is the switch
//! bundle/7/bundle.json     version 7 as it came, with bundle.json.sig
//! bundle/7/config.toml     a copy, for people to read
//! bundle/7/DIGEST.wasm
//! ```
//!
//! A call reads the first file alone. The bundle as it came stands in for any part that is damaged.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use guard_base::system::{Machine, dangling, store, versioned};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{Bundle, Identity, MAX_BYTES, Opened, signing};
use crate::index::Entry;
use crate::{Scope, signature};

/// Where `guard sync` notes the source. It is written last, so it shows that a bundle has been in force.
pub const NOTES_FILE: &str = "sync.json";
pub(super) const RECORD_FILE: &str = "in-force.json";
pub(super) const ORIGINAL_FILE: &str = "bundle.json";
const FORMAT: u32 = 1;

#[derive(Clone, Debug)]
pub struct Stored {
    pub scope: Scope,
    pub identity: Identity,
    pub config: String,
    pub(crate) packs: Vec<Entry>,
    /// The folder of this version.
    pub(super) folder: PathBuf,
}

/// A bundle of which too little is left to apply it.
#[derive(Clone, Debug)]
pub struct Damaged {
    pub scope: Scope,
    pub folder: PathBuf,
    pub cause: String,
}

#[derive(Deserialize, Serialize)]
struct Record {
    identity: Identity,
    config: String,
    packs: Vec<Entry>,
}

/// The checksum catches damage that still parses, such as one changed letter in a rule.
#[derive(Deserialize, Serialize)]
struct Checked {
    format: u32,
    crc32: u32,
    record: Box<RawValue>,
}

pub fn folder(machine: &Machine, scope: Scope) -> PathBuf {
    scope.packs_folder(machine).with_file_name("bundle")
}

impl Stored {
    pub fn read(machine: &Machine, scope: Scope) -> Result<Option<Self>, Damaged> {
        let root = folder(machine, scope);
        Self::read_in(&root, scope).map_err(|error| Damaged {
            scope,
            folder: root,
            cause: format!("{error:#}"),
        })
    }

    fn read_in(root: &Path, scope: Scope) -> anyhow::Result<Option<Self>> {
        if store::if_present(root.symlink_metadata())?.is_none() {
            return Ok(None);
        }
        if let Ok(record) = read_record(root) {
            return Ok(Some(Self::of_record(record, root, scope)));
        }
        // Asked first, so that a first sync which ends meanwhile is not taken for damage.
        let has_been_in_force = root.join(RECORD_FILE).exists() || root.join(NOTES_FILE).exists();
        let Some(folder) = newest_folder(root)? else {
            ensure!(!has_been_in_force, "its files are missing");
            return Ok(None);
        };
        Ok(Some(Self::of(&open_original(&folder)?, root, scope)))
    }

    pub(super) fn of(bundle: &Opened, root: &Path, scope: Scope) -> Self {
        let record = Record {
            identity: bundle.identity.clone(),
            config: bundle.config.clone(),
            packs: bundle.packs.iter().map(Entry::of).collect(),
        };
        Self::of_record(record, root, scope)
    }

    fn of_record(record: Record, root: &Path, scope: Scope) -> Self {
        Self {
            scope,
            folder: root.join(record.identity.version.to_string()),
            identity: record.identity,
            config: record.config,
            packs: record.packs,
        }
    }

    pub(super) fn record_bytes(&self) -> anyhow::Result<Vec<u8>> {
        let record = serde_json::value::to_raw_value(&Record {
            identity: self.identity.clone(),
            config: self.config.clone(),
            packs: self.packs.clone(),
        })?;
        Ok(serde_json::to_vec(&Checked {
            format: FORMAT,
            crc32: crc32fast::hash(record.get().as_bytes()),
            record,
        })?)
    }

    pub fn config_path(&self) -> PathBuf {
        self.folder.join("config.toml")
    }

    pub(crate) fn pack_path(&self, sha256: &str) -> PathBuf {
        self.folder.join(format!("{sha256}.wasm"))
    }

    /// The bundle as it came.
    pub fn original(&self) -> anyhow::Result<Opened> {
        let bundle = open_original(&self.folder)?;
        ensure!(
            bundle.identity.sha256 == self.identity.sha256,
            "altered: {ORIGINAL_FILE} is not the bundle in force"
        );
        Ok(bundle)
    }

    /// Fails if one of its files is damaged, though another stands in for it.
    pub fn examine(&self) -> anyhow::Result<()> {
        read_record(self.folder.parent().unwrap_or(&self.folder)).context(RECORD_FILE)?;
        self.original().context(ORIGINAL_FILE)?;
        for pack in &self.packs {
            read_with_digest(&self.pack_path(&pack.sha256), &pack.sha256)
                .with_context(|| format!("the pack {}", pack.name))?;
        }
        Ok(())
    }
}

/// The bytes of a bundle's pack. The bundle was verified when it came, so the digest is proof enough.
pub(crate) fn read_pack(path: &Path, sha256: &str) -> anyhow::Result<Vec<u8>> {
    read_with_digest(path, sha256).or_else(|damage| {
        let original = read_trusted(&path.with_file_name(ORIGINAL_FILE));
        let wasm = original.and_then(|content| Bundle::parse(&content)?.wasm(sha256));
        wasm.map_err(|_| damage)
    })
}

fn read_with_digest(path: &Path, sha256: &str) -> anyhow::Result<Vec<u8>> {
    let bytes = read_trusted(path)?;
    ensure!(
        signature::sha256(&bytes) == sha256,
        "altered: it does not have the digest that the bundle names"
    );
    Ok(bytes)
}

pub(super) fn read_trusted(path: &Path) -> anyhow::Result<Vec<u8>> {
    Ok(store::read_at_most(store::open_trusted(path)?, MAX_BYTES)?)
}

fn read_record(root: &Path) -> anyhow::Result<Record> {
    let checked: Checked = versioned::parse(&read_trusted(&root.join(RECORD_FILE))?, FORMAT)?;
    let json = checked.record.get();
    ensure!(
        crc32fast::hash(json.as_bytes()) == checked.crc32,
        "its checksum does not fit"
    );
    Ok(serde_json::from_str(json)?)
}

/// Only a bundle that passed every check is stored, so the signature serves here as a checksum.
fn open_original(folder: &Path) -> anyhow::Result<Opened> {
    let path = folder.join(ORIGINAL_FILE);
    store::open_trusted(&path)?;
    let file = signing::read(&path)?;
    let signature = signing::signatures(&file)?.into_iter().next();
    Opened::new(file.content, signature.context(signing::UNSIGNED)?)
}

/// The folder of the highest version that was stored to its end.
fn newest_folder(root: &Path) -> anyhow::Result<Option<PathBuf>> {
    let Some(entries) = dangling::if_present(root, fs::read_dir(root))? else {
        return Ok(None);
    };
    let mut versions = Vec::new();
    for entry in entries {
        let entry = entry?;
        if let Ok(version) = entry.file_name().to_string_lossy().parse::<u64>()
            && entry.path().join(ORIGINAL_FILE).exists()
        {
            versions.push((version, entry.path()));
        }
    }
    Ok(versions.into_iter().max().map(|(_, folder)| folder))
}
