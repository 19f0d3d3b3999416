//! A change to one of an agent's files, and the receipt with which `--undo` restores it byte for byte.

use std::fs;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::system::{Machine, paths, store, versioned};

const MAX_FILE_BYTES: u64 = 16 << 20;
const RECEIPT_VERSION: u32 = 1;

/// A file's text, or `None` where there is no file.
pub type Text = Option<String>;

pub struct Change {
    pub path: PathBuf,
    pub before: Text,
    pub after: Text,
    /// What undoing this change must give. `None` when the change is itself an undoing.
    original: Option<Text>,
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

fn receipt(path: &Path, machine: &Machine) -> Option<Receipt> {
    read_receipt(&receipt_file(path, machine))
}

fn read_receipt(file: &Path) -> Option<Receipt> {
    let text = read(file).ok()??;
    versioned::parse(text.as_bytes(), RECEIPT_VERSION).ok()
}

/// The folders that were made for any file that is still wired.
fn folders_made(machine: &Machine) -> Vec<PathBuf> {
    let Ok(files) = fs::read_dir(receipts_folder(machine)) else {
        return Vec::new();
    };
    let receipts = files
        .flatten()
        .filter_map(|file| read_receipt(&file.path()));
    receipts.flat_map(|receipt| receipt.new_folders).collect()
}

fn receipts_folder(machine: &Machine) -> PathBuf {
    machine.folders.state.join("init")
}

fn receipt_file(path: &Path, machine: &Machine) -> PathBuf {
    receipts_folder(machine).join(hex::encode(
        &Sha256::digest(path.as_os_str().as_bytes())[..8],
    ))
}

/// The file's text now, and its text without guard. A receipt gives the latter byte for byte,
/// provided that nobody has changed the file since guard wrote it.
fn present_and_original(
    path: &Path,
    machine: &Machine,
    unwire: impl Fn(&str) -> anyhow::Result<Text>,
) -> anyhow::Result<(Text, Text)> {
    let present = read(path)?;
    let original = match (receipt(path, machine), &present) {
        (Some(receipt), _) if receipt.written == present => receipt.original,
        (_, Some(text)) => unwire(text)?,
        (_, None) => None,
    };
    Ok((present, original))
}

fn left_alone(path: &Path) -> String {
    format!("left {} as it is", path.display())
}

impl Change {
    /// Plans to put guard into a file with `wire`. `unwire` takes it out of a text again.
    pub(crate) fn wiring(
        path: &Path,
        machine: &Machine,
        wire: impl Fn(&str) -> anyhow::Result<String>,
        unwire: impl Fn(&str) -> anyhow::Result<Text>,
    ) -> anyhow::Result<Self> {
        let (before, original) =
            present_and_original(path, machine, unwire).with_context(|| left_alone(path))?;
        let after =
            wire(before.as_deref().unwrap_or_default()).with_context(|| left_alone(path))?;
        Ok(Self {
            path: path.to_owned(),
            before,
            after: Some(after),
            original: Some(original),
            executable: false,
        })
    }

    /// Plans to restore a file.
    pub(crate) fn unwiring(
        path: &Path,
        machine: &Machine,
        unwire: impl Fn(&str) -> anyhow::Result<Text>,
    ) -> anyhow::Result<Self> {
        let (before, after) =
            present_and_original(path, machine, unwire).with_context(|| left_alone(path))?;
        Ok(Self {
            path: path.to_owned(),
            before,
            after,
            original: None,
            executable: false,
        })
    }

    pub fn apply(&self, machine: &Machine) -> anyhow::Result<()> {
        self.write(machine)
            .with_context(|| format!("cannot change {}", self.path.display()))
    }

    fn write(&self, machine: &Machine) -> anyhow::Result<()> {
        ensure!(
            read(&self.path)? == self.before,
            "something else has just changed it; run this again"
        );
        // Two agents may share a folder that guard made, such as `~/.config`. The last one out removes it.
        let made = folders_made(machine);
        let new_folders: Vec<_> = self
            .path
            .ancestors()
            .skip(1)
            .map(Path::to_owned)
            .take_while(|folder| !folder.exists() || made.contains(folder))
            .collect();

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
        if let Some(folder) = file.parent() {
            store::create_private_folder(folder)?;
        }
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
