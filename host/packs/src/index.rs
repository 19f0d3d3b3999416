//! The one file that says which packs a scope has. Replacing it is what installs or removes a pack.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, ensure};
use guard_base::system::{dangling, store};
use serde::{Deserialize, Serialize};

use super::{Scope, Verified, manifest, selectors, signature, versioned};

const FILE: &str = "index.json";
const FORMAT: u32 = 1;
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
            name: pack.manifest.name.clone(),
            version: pack.manifest.version.clone(),
            sha256: pack.sha256.clone(),
            publisher: pack.signer.publisher.clone(),
            key: pack.signer.key.clone(),
            selectors: selectors::table(&pack.manifest),
            folder: folder.to_owned(),
            stats: stats(&wasm_path(packs, folder, &pack.manifest.name))?,
        })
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
    let read = || match dangling::if_present(&path, store::open_trusted(&path))? {
        Some(file) => {
            Ok(versioned::parse::<Index>(&store::read_at_most(file, MAX_BYTES)?, FORMAT)?.packs)
        }
        None => {
            // The first install writes the index before any folder, so folders alone mean that it was lost.
            ensure!(folders(packs)?.is_empty() || path.exists(), "it is missing");
            Ok(Vec::new())
        }
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

pub fn write(packs: &Path, scope: Scope, mut entries: Vec<Entry>) -> anyhow::Result<()> {
    entries.sort_by(|one, other| one.name.cmp(&other.name));
    let json = serde_json::to_vec(&Index {
        format: FORMAT,
        packs: entries,
    })?;
    let path = packs.join(FILE);
    store::write_atomically(&path, &json, scope.file_mode())
        .with_context(|| scope.cannot_write(&path))
}

/// The names of the pack folders, whether or not the index knows them.
pub fn folders(packs: &Path) -> io::Result<Vec<String>> {
    let entries = store::if_present(fs::read_dir(packs))?
        .into_iter()
        .flatten()
        .collect::<io::Result<Vec<_>>>()?;
    let folders = entries.iter().filter(|entry| entry.path().is_dir());
    Ok(folders
        .filter_map(|entry| entry.file_name().into_string().ok())
        .filter(|folder| name_in(folder).is_some())
        .collect())
}
