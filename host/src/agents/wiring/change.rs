//! A change to one of an agent's files, and the receipt with which `--undo` restores it byte for byte.

use std::fs;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::system::{Machine, paths, store};

const MAX_FILE_BYTES: u64 = 16 << 20;
const RECEIPT_VERSION: u32 = 1;

/// A file's text, or `None` where there is no file.
pub type Text = Option<String>;

pub struct Change {
    pub path: PathBuf,
    pub before: Text,
    pub after: Text,
    /// What undoing this change must give. `None` when the change is itself an undoing.
    pub(super) original: Option<Text>,
    pub(super) executable: bool,
}

#[derive(Serialize, Deserialize)]
struct Receipt {
    version: u32,
    original: Text,
    written: Text,
    /// Folders made to hold the file, innermost first.
    new_folders: Vec<PathBuf>,
}

pub fn read(path: &Path) -> anyhow::Result<Text> {
    let Some(file) = store::if_present(store::open_regular(path))? else {
        return Ok(None);
    };
    Ok(Some(
        String::from_utf8(store::read_at_most(file, MAX_FILE_BYTES)?)
            .context("it is not UTF-8 text")?,
    ))
}

/// What the file held before guard wrote to it, provided that nobody has changed it since.
pub(super) fn original(path: &Path, current: &Text, machine: &Machine) -> Option<Text> {
    receipt(path, machine)
        .filter(|receipt| receipt.written == *current)
        .map(|receipt| receipt.original)
}

fn receipt(path: &Path, machine: &Machine) -> Option<Receipt> {
    let receipt: Receipt = serde_json::from_str(&read(&receipt_file(path, machine)).ok()??).ok()?;
    (receipt.version == RECEIPT_VERSION).then_some(receipt)
}

fn receipt_file(path: &Path, machine: &Machine) -> PathBuf {
    machine.folders.state.join("init").join(hex::encode(
        &Sha256::digest(path.as_os_str().as_bytes())[..8],
    ))
}

impl Change {
    pub fn apply(&self, machine: &Machine) -> anyhow::Result<()> {
        self.write(machine)
            .with_context(|| format!("cannot change {}", self.path.display()))
    }

    fn write(&self, machine: &Machine) -> anyhow::Result<()> {
        ensure!(
            read(&self.path)? == self.before,
            "something else has just changed it; run this again"
        );
        let mut new_folders = receipt(&self.path, machine)
            .map(|receipt| receipt.new_folders)
            .unwrap_or_default();
        new_folders.extend(
            self.path
                .ancestors()
                .skip(1)
                .take_while(|folder| !folder.exists())
                .map(Path::to_owned),
        );

        // The receipt goes first, so that a kill in between cannot leave a changed file without one.
        // With no receipt `--undo` still takes guard's entries out, so its failure is no failure of the change.
        if let Some(original) = &self.original {
            let _ = self.keep_receipt(original, &new_folders, machine);
        }
        match &self.after {
            Some(text) => store::write_atomically(&self.path, text.as_bytes(), 0o644)?,
            None => fs::remove_file(paths::real(&self.path))?,
        }
        if self.executable {
            fs::set_permissions(&self.path, fs::Permissions::from_mode(0o755))?;
        }
        if self.original.is_none() {
            let _ = self.drop_receipt(&new_folders, machine);
        }
        Ok(())
    }

    fn keep_receipt(
        &self,
        original: &Text,
        new_folders: &[PathBuf],
        machine: &Machine,
    ) -> io::Result<()> {
        let file = receipt_file(&self.path, machine);
        let receipt = Receipt {
            version: RECEIPT_VERSION,
            original: original.clone(),
            written: self.after.clone(),
            new_folders: new_folders.to_vec(),
        };
        file.parent()
            .map(store::create_private_folder)
            .transpose()?;
        store::write_atomically(&file, &serde_json::to_vec(&receipt)?, 0o600)
    }

    /// Also removes the folders that were made for the file, as far as they are empty.
    fn drop_receipt(&self, new_folders: &[PathBuf], machine: &Machine) -> io::Result<()> {
        fs::remove_file(receipt_file(&self.path, machine))?;
        for folder in new_folders {
            fs::remove_dir(folder)?;
        }
        Ok(())
    }
}
