//! Changes to a scope's installed packs.
//!
//! A change holds the scope's lock, puts any new files into a new folder, replaces the index, and only
//! then deletes what the index no longer names. Killed at any point, it leaves the old packs or the new.

use std::fs::{self, File};
use std::path::PathBuf;

use anyhow::Context;
use guard_base::system::versioned::Unreadable;
use guard_base::system::{Machine, store};

use super::index::{self, Entry};
use super::trust::{self, Signer};
use super::{Scope, Signed, Verified, cache, signature};

pub struct PackStore<'a> {
    machine: &'a Machine,
    scope: Scope,
    packs: PathBuf,
    entries: Vec<Entry>,
    _lock: File,
}

impl<'a> PackStore<'a> {
    /// Waits for other changes to end. A lost or damaged index is rebuilt, so that it blocks no cure.
    pub fn open(machine: &'a Machine, scope: Scope) -> anyhow::Result<Self> {
        let packs = scope.packs_folder(machine);
        let lock = scope
            .create_folder(&packs)
            .and_then(|()| store::lock(&packs.join("lock")));
        let _lock = lock.with_context(|| scope.cannot_write(&packs))?;
        let mut pack_store = Self {
            machine,
            scope,
            packs,
            entries: Vec::new(),
            _lock,
        };
        pack_store.entries = match index::read(&pack_store.packs) {
            Ok(entries) => entries,
            Err(error) if matches!(error.downcast_ref(), Some(Unreadable::UnknownFormat(_))) => {
                return Err(error);
            }
            Err(_) => pack_store.recovered()?,
        };
        index::write(&pack_store.packs, scope, pack_store.entries.clone())?;
        Ok(pack_store)
    }

    pub(super) fn entry(&self, name: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.name == name)
    }

    /// Installs a pack in place of any other of its name.
    pub(super) fn put(mut self, pack: &Verified) -> anyhow::Result<()> {
        let name = &pack.manifest.name;
        let entry = self
            .store(pack)
            .with_context(|| self.scope.cannot_write(&self.packs))?;
        let replaced = self.take(name).filter(|old| old.sha256 != entry.sha256);
        self.entries.push(entry);
        self.commit(replaced)
    }

    /// Removes a pack, sound or not, and gives its version.
    pub fn remove(mut self, name: &str) -> anyhow::Result<String> {
        let scope = self.scope;
        let removed = self
            .take(name)
            .with_context(|| format!("no {scope} pack is named {name}; see `guard pack list`"))?;
        let version = removed.version.clone();
        self.commit(Some(removed))?;
        Ok(version)
    }

    /// Records the files of each sound pack as they are now, so that calls need not verify a restored
    /// or copied folder again and again. A pack that is not sound stays as it is, and so keeps denying.
    pub fn repair(mut self) -> anyhow::Result<()> {
        let signers = trust::signers(self.machine, self.scope)?;
        for position in 0..self.entries.len() {
            let old = &self.entries[position];
            if let Some(new) = self.verified_entry(&old.folder, &old.name, &signers)
                && (old.is_unverified() || new.sha256 == old.sha256)
            {
                self.entries[position] = new;
            }
        }
        self.commit(None)
    }

    fn take(&mut self, name: &str) -> Option<Entry> {
        self.entries
            .extract_if(.., |entry| entry.name == name)
            .last()
    }

    fn store(&self, pack: &Verified) -> anyhow::Result<Entry> {
        let name = &pack.manifest.name;
        let unique = tempfile::Builder::new()
            .prefix(&format!("{name}."))
            .make_in(&self.packs, |path| self.scope.create_folder(path));
        let ((), path) = unique?.keep()?;
        let wasm = path.join(format!("{name}.wasm"));
        store::write_atomically(&wasm, &pack.files.wasm, self.scope.file_mode())?;
        store::write_atomically(
            &signature::beside(&wasm),
            &pack.files.signature,
            self.scope.file_mode(),
        )?;
        Ok(Entry::new(
            pack,
            &self.packs,
            &path.file_name().unwrap_or_default().to_string_lossy(),
        )?)
    }

    fn commit(self, retired: Option<Entry>) -> anyhow::Result<()> {
        index::write(&self.packs, self.scope, self.entries.clone())?;
        // The change is done. What cannot be tidied now is tidied by the next one.
        for folder in index::folders(&self.packs)? {
            if self.entries.iter().all(|entry| entry.folder != folder) {
                let _ = fs::remove_dir_all(self.packs.join(folder));
            }
        }
        if let Some(retired) = retired {
            cache::forget(&self.machine.folders.cache, &retired.sha256);
        }
        Ok(())
    }

    /// An entry for each name that has a folder: its newest sound pack, or else one that denies.
    fn recovered(&self) -> anyhow::Result<Vec<Entry>> {
        let signers = trust::signers(self.machine, self.scope)?;
        let mut entries = Vec::new();
        for folder in index::folders(&self.packs)? {
            if let Some(name) = index::name_in(&folder) {
                let sound = self.verified_entry(&folder, name, &signers);
                entries.push(sound.unwrap_or_else(|| Entry::unverified(name, &folder)));
            }
        }
        entries.sort_by_key(|entry| {
            std::cmp::Reverse((
                entry.name.clone(),
                semver::Version::parse(&entry.version).ok(),
            ))
        });
        entries.dedup_by(|later, first| later.name == first.name);
        Ok(entries)
    }

    fn verified_entry(&self, folder: &str, name: &str, signers: &[Signer]) -> Option<Entry> {
        let pack = Signed::read(&index::wasm_path(&self.packs, folder, name))
            .ok()?
            .verify(signers)
            .ok()?;
        Entry::new(&pack, &self.packs, folder).ok()
    }
}
