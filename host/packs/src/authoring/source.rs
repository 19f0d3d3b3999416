//! Tells whether a bundled pack was built from the source that lies beside it, with no Wasm toolchain.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::Context;
use guard_base::system::paths;
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

/// The names of the crates in a checkout's `rulepacks` that are packs, not libraries for them.
pub fn bundled_crates(checkout: &Path) -> anyhow::Result<Vec<String>> {
    let mut names = Vec::new();
    for folder in WalkDir::new(checkout.join("rulepacks"))
        .min_depth(1)
        .max_depth(1)
        .sort_by_file_name()
    {
        let folder = folder?;
        let is_pack = |cargo: toml::Table| {
            cargo
                .get("lib")
                .is_some_and(|lib| lib.get("crate-type").is_some())
        };
        if folder.path().join("Cargo.toml").exists() && is_pack(cargo_toml(folder.path())?) {
            names.push(folder.file_name().to_string_lossy().into_owned());
        }
    }
    Ok(names)
}

/// The SHA-256 of everything in a checkout that the bundled pack of this name is compiled from.
pub fn source_digest(checkout: &Path, name: &str) -> anyhow::Result<String> {
    let mut folders = BTreeSet::from([checkout.join("wit")]);
    add_crate(&checkout.join("rulepacks").join(name), &mut folders)?;

    let mut digest = Sha256::new();
    for entry in folders
        .iter()
        .flat_map(|folder| WalkDir::new(folder).sort_by_file_name())
    {
        let path = entry?.into_path();
        if path
            .extension()
            .is_some_and(|ending| ["rs", "toml", "wit"].iter().any(|source| ending == *source))
        {
            digest.update(path.strip_prefix(checkout)?.as_os_str().as_bytes());
            digest.update(Sha256::digest(fs::read(&path)?));
        }
    }
    Ok(hex::encode(digest.finalize()))
}

/// Adds a crate's folder, and those of the crates that it names by path.
fn add_crate(folder: &Path, folders: &mut BTreeSet<PathBuf>) -> anyhow::Result<()> {
    if !folders.insert(paths::lexical(folder)) {
        return Ok(());
    }
    let cargo = cargo_toml(folder)?;
    let Some(toml::Value::Table(dependencies)) = cargo.get("dependencies") else {
        return Ok(());
    };
    for dependency in dependencies.values() {
        if let Some(toml::Value::String(path)) = dependency.get("path") {
            add_crate(&folder.join(path), folders)?;
        }
    }
    Ok(())
}

fn cargo_toml(folder: &Path) -> anyhow::Result<toml::Table> {
    let path = folder.join("Cargo.toml");
    Ok(fs::read_to_string(&path)
        .with_context(|| format!("cannot read {}", path.display()))?
        .parse()?)
}
