//! Compiled packs on disk.
//!
//! An entry is native code that wasmtime runs unchecked. So only this module writes one, from a pack
//! that it has just verified; the floor keeps agents out of the folder; and a checksum at the end of
//! each entry catches damage. The checksum is no defence against someone who can write there.

mod turn;

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use guard_base::failsafe;
use guard_base::system::store;
use wasmtime::component::Component;

use super::sandbox::{Loaded, Sandbox, explain};

const FOLDER: &str = "packs";

/// Part of each entry's name, with everything else that the code depends on.
const FORMAT: u32 = 1;

pub struct Cache<'a> {
    sandbox: &'a Sandbox,
    folder: PathBuf,
}

impl<'a> Cache<'a> {
    /// `root` is guard's cache folder.
    pub fn new(sandbox: &'a Sandbox, root: &Path) -> Self {
        Self {
            sandbox,
            folder: root.join(FOLDER),
        }
    }

    /// The compiled pack of this digest. Without a sound entry it is made from what `verified_wasm` gives.
    pub fn load<Wasm: AsRef<[u8]>>(
        &self,
        sha256: &str,
        verified_wasm: impl FnOnce() -> anyhow::Result<Wasm>,
    ) -> anyhow::Result<Loaded> {
        if let Some(loaded) = self.read(sha256) {
            return Ok(loaded);
        }
        let compile = || {
            if let Some(loaded) = self.read(sha256) {
                return Ok(loaded);
            }
            let loaded = self.sandbox.compile(verified_wasm()?.as_ref())?;
            // With no writable cache guard is slower, never wrong. The doctor reports it.
            let _ = self.write(sha256, &loaded);
            Ok(loaded)
        };
        failsafe::while_compiling(|| turn::take(&self.folder, sha256, compile))
    }

    /// Whether a call would find a sound entry.
    pub fn holds(&self, sha256: &str) -> bool {
        self.read(sha256).is_some()
    }

    pub fn write(&self, sha256: &str, loaded: &Loaded) -> anyhow::Result<()> {
        let mut entry = loaded.component().serialize().map_err(explain)?;
        let mut checksum = checksum_for(sha256);
        checksum.update(&entry);
        entry.extend(checksum.finalize().to_le_bytes());
        store::create_private_folder(&self.folder)?;
        // An entry that was refused for its mode must not pass that mode on.
        let path = self.path(sha256);
        store::if_present(fs::remove_file(&path))?;
        Ok(store::write_atomically(&path, &entry, 0o600)?)
    }

    fn read(&self, sha256: &str) -> Option<Loaded> {
        let path = self.path(sha256);
        let file = store::open_trusted(&path).ok()?;
        if !is_whole(&file, sha256).ok()? {
            return None;
        }
        // SAFETY: wasmtime needs the file to be its own output, unchanged while it is mapped. The file
        // belongs to this user or root and its checksum holds, so it is what `write` stored; and `write`
        // replaces an entry by renaming, never in place.
        #[allow(unsafe_code)]
        let component = unsafe { Component::deserialize_file(self.sandbox.engine(), &path) };
        self.sandbox.link(&component.ok()?).ok()
    }

    fn path(&self, sha256: &str) -> PathBuf {
        let mut compatibility = DefaultHasher::new();
        (
            FORMAT,
            self.sandbox.engine().precompile_compatibility_hash(),
        )
            .hash(&mut compatibility);
        self.folder
            .join(format!("{sha256}-{:016x}.cwasm", compatibility.finish()))
    }
}

/// Deletes what is cached of a pack. A leftover does no harm, so failures are ignored.
pub fn forget(root: &Path, sha256: &str) {
    let Ok(entries) = fs::read_dir(root.join(FOLDER)) else {
        return;
    };
    for entry in entries.flatten() {
        if entry.file_name().to_string_lossy().split(['-', '.']).next() == Some(sha256) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// The sum covers the pack's digest too, so that one pack's entry cannot stand in for another's.
fn checksum_for(sha256: &str) -> crc32fast::Hasher {
    let mut checksum = crc32fast::Hasher::new();
    checksum.update(sha256.as_bytes());
    checksum
}

fn is_whole(mut file: &File, sha256: &str) -> io::Result<bool> {
    /// The CRC-32 of any data that is followed by its own CRC-32.
    const RESIDUE: u32 = 0x2144_df1c;
    // One small buffer, reused, costs fewer page faults than a copy of the whole entry.
    let mut buffer = [0; 32 << 10];
    let mut checksum = checksum_for(sha256);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(checksum.finalize() == RESIDUE),
            count => checksum.update(&buffer[..count]),
        }
    }
}
