//! Changes to a scope's bundle, each made under [`lock`].
//!
//! A new version gets a folder of its own, and one rename puts it in force. Killed at any point, a change
//! leaves the old bundle or the new.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::Context;
use guard_base::system::{Machine, store};

use super::stored::{ORIGINAL_FILE, RECORD_FILE, read_trusted};
use super::{NOTES_FILE, Opened, Stored, folder};
use crate::{Scope, cache, signature};

/// Calls take no lock, so one that began under the old version must still find its packs.
const KEPT_AFTER_SWITCH: Duration = Duration::from_secs(60 * 60);

/// Waits for other changes to end. The lock lies beside the folder, since leaving removes that.
pub fn lock(machine: &Machine, scope: Scope) -> anyhow::Result<File> {
    let path = folder(machine, scope).with_extension("lock");
    scope
        .create_folder(path.parent().unwrap_or(&path))
        .and_then(|()| store::lock(&path))
        .with_context(|| scope.cannot_write(&path))
}

/// Takes the bundle out of force in one step, and deletes it. Gives whether there was one.
pub fn leave(machine: &Machine, scope: Scope) -> anyhow::Result<bool> {
    let root = folder(machine, scope);
    let left = root.with_extension("left");
    remove(&left);
    let moved = store::if_present(fs::rename(&root, &left));
    let moved = moved.with_context(|| scope.cannot_write(&root))?;
    remove(&left);
    Ok(moved.is_some())
}

impl Opened {
    /// Writes its files below `root`, and mends those that are there already. Nothing applies them yet.
    pub fn lay_out(&self, root: &Path, scope: Scope) -> anyhow::Result<Stored> {
        let stored = Stored::of(self, root, scope);
        let folder = &stored.folder;
        scope
            .create_folder(folder)
            .with_context(|| scope.cannot_write(folder))?;
        for pack in &self.packs {
            write(&stored.pack_path(&pack.sha256), &pack.files.wasm, scope)?;
        }
        write(&stored.config_path(), self.config.as_bytes(), scope)?;
        let original = folder.join(ORIGINAL_FILE);
        write(
            &signature::beside(&original),
            self.signature.as_bytes(),
            scope,
        )?;
        // Last, since it marks the folder as whole.
        write(&original, &self.content, scope)?;
        Ok(stored)
    }

    pub fn put_in_force(&self, machine: &Machine, scope: Scope) -> anyhow::Result<()> {
        let root = folder(machine, scope);
        if let Ok(Some(old)) = Stored::read(machine, scope) {
            // Its time of keeping starts now. Without the mark it is merely removed early.
            let _ = File::open(&old.folder).and_then(|old| old.set_modified(SystemTime::now()));
        }
        let stored = self.lay_out(&root, scope)?;
        write(&root.join(RECORD_FILE), &stored.record_bytes()?, scope)?;
        // The change is done. What cannot be tidied now is tidied by the next one.
        let _ = tidy(&root, &stored, machine);
        Ok(())
    }
}

fn write(path: &Path, bytes: &[u8], scope: Scope) -> anyhow::Result<()> {
    match read_trusted(path) {
        Ok(old) if old == bytes => return Ok(()),
        Ok(_) => {}
        // A file that was refused for its mode must not pass that mode on.
        Err(_) => remove(path),
    }
    store::write_atomically(path, bytes, scope.file_mode())
        .with_context(|| scope.cannot_write(path))
}

/// Removes earlier versions with their compiled packs, and what a killed sync left behind.
fn tidy(root: &Path, kept: &Stored, machine: &Machine) -> io::Result<()> {
    for entry in fs::read_dir(root)? {
        let entry = entry?;
        let path = entry.path();
        let age = entry.metadata()?.modified()?.elapsed().unwrap_or_default();
        let is_needed =
            path == kept.folder || path.ends_with(RECORD_FILE) || path.ends_with(NOTES_FILE);
        if is_needed || age < KEPT_AFTER_SWITCH {
            continue;
        }
        for file in fs::read_dir(&path).into_iter().flatten().flatten() {
            if let Some(sha256) = file.file_name().to_string_lossy().strip_suffix(".wasm")
                && kept.packs.iter().all(|pack| pack.sha256 != sha256)
            {
                cache::forget(&machine.folders.cache, sha256);
            }
        }
        remove(&path);
    }
    Ok(())
}

/// A leftover either does no harm or fails the next step, which names the cause.
fn remove(path: &Path) {
    let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
}
