//! The one file that says which packs a scope has. Replacing it is what installs or removes a pack.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, ensure};
use guard_base::system::{dangling, store, versioned};
use serde::{Deserialize, Serialize};

use super::{AddedNames, Scope, Verified, manifest, selectors, signature};

const FILE: &str = "index.json";
const PLAIN_FORMAT: u32 = 1;
/// Used once a pack has catalogue entries, so that an older guard refuses the index instead of dropping their names.
const FORMAT_WITH_ENTRIES: u32 = 2;
const MAX_BYTES: u64 = 16 << 20;

#[derive(Deserialize, Serialize)]
struct Index {
    format: u32,
    packs: Vec<Entry>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Entry {
    pub name: String,
    pub version: String,
    pub sha256: String,
    pub publisher: String,
    pub key: String,
    pub selectors: String,
    #[serde(default, skip_serializing_if = "AddedNames::is_empty")]
    pub(crate) added: AddedNames,
    /// The pack's own folder beside the index: its name, a dot, and letters that are new at each install.
    pub folder: String,
    /// Of the pack file and its signature, when they were verified.
    pub stats: [Stat; 2],
}

/// Inode, size, and the seconds and nanoseconds of the last change, which no program can set back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Stat(u64, u64, i64, i64);

impl Entry {
    /// Describes a pack that already lies in its folder.
    pub fn new(pack: &Verified, packs: &Path, folder: &str) -> io::Result<Self> {
        Ok(Self {
            folder: folder.to_owned(),
            stats: stats(&wasm_path(packs, folder, &pack.manifest.name))?,
            ..Self::of(pack)
        })
    }

    /// Describes a pack, but not where it lies.
    pub fn of(pack: &Verified) -> Self {
        Self {
            name: pack.manifest.name.clone(),
            version: pack.manifest.version.clone(),
            sha256: pack.sha256.clone(),
            publisher: pack.signer.publisher.clone(),
            key: pack.signer.key.clone(),
            selectors: selectors::table(&pack.manifest),
            added: AddedNames::of(&pack.additions),
            ..Self::default()
        }
    }

    /// Holds the place of a pack that failed verification while the index was rebuilt.
    pub fn unverified(name: &str, folder: &str) -> Self {
        Self {
            name: name.to_owned(),
            folder: folder.to_owned(),
            ..Self::default()
        }
    }

    pub fn is_unverified(&self) -> bool {
        self.key.is_empty()
    }
}

/// The name of the pack that a folder was made for.
pub fn name_in(folder: &str) -> Option<&str> {
    folder
        .split_once('.')
        .map(|(name, _)| name)
        .filter(|name| manifest::check_name(name).is_ok())
}

pub fn wasm_path(packs: &Path, folder: &str, name: &str) -> PathBuf {
    packs.join(format!("{folder}/{name}.wasm"))
}

pub fn stats(wasm: &Path) -> io::Result<[Stat; 2]> {
    let stat = |path: &Path| {
        fs::metadata(path)
            .map(|file| Stat(file.ino(), file.size(), file.ctime(), file.ctime_nsec()))
    };
    Ok([stat(wasm)?, stat(&signature::beside(wasm))?])
}

pub fn read(packs: &Path) -> anyhow::Result<Vec<Entry>> {
    let path = packs.join(FILE);
    read_file(&path, packs).with_context(|| format!("cannot read {}", path.display()))
}

fn read_file(path: &Path, packs: &Path) -> anyhow::Result<Vec<Entry>> {
    let Some(file) = dangling::if_present(path, store::open_trusted(path))? else {
        // The first install writes the index before any folder, so folders alone mean that it was lost.
        ensure!(folders(packs)?.is_empty() || path.exists(), "it is missing");
        return Ok(Vec::new());
    };
    let json = store::read_at_most(file, MAX_BYTES)?;
    let index: Index = versioned::parse(&json, FORMAT_WITH_ENTRIES)?;
    Ok(index.packs)
}

pub fn write(packs: &Path, scope: Scope, mut entries: Vec<Entry>) -> anyhow::Result<()> {
    entries.sort_by(|one, other| one.name.cmp(&other.name));
    let format = if entries.iter().all(|entry| entry.added.is_empty()) {
        PLAIN_FORMAT
    } else {
        FORMAT_WITH_ENTRIES
    };
    let json = serde_json::to_vec(&Index {
        format,
        packs: entries,
    })?;
    let path = packs.join(FILE);
    store::write_atomically(&path, &json, scope.file_mode())
        .with_context(|| scope.cannot_write(&path))
}

/// The names of the pack folders, whether or not the index knows them.
pub fn folders(packs: &Path) -> io::Result<Vec<String>> {
    let Some(entries) = store::if_present(fs::read_dir(packs))? else {
        return Ok(Vec::new());
    };
    let mut folders = Vec::new();
    for entry in entries {
        let entry = entry?;
        if let Ok(folder) = entry.file_name().into_string()
            && name_in(&folder).is_some()
            && entry.path().is_dir()
        {
            folders.push(folder);
        }
    }
    Ok(folders)
}
