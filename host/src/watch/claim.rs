//! One watcher for each pane: whoever holds the kernel's lock on the pane's file.

use std::fs::{File, OpenOptions, TryLockError};
use std::io;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::time::Duration;

use sha2::{Digest, Sha256};

use super::tmux::{Pane, Server};
use crate::system::{Machine, store};

/// After this long, an equal prompt is more likely a new one than the old one still clearing.
const NOTE_LIFE: Duration = Duration::from_secs(60);

/// The file holds a digest of the prompt that was answered and has not cleared, for a watcher that takes over.
pub struct Claim {
    file: File,
    pane_process: u32,
}

impl Claim {
    /// Gives nothing while another watcher has the pane.
    pub fn take(server: &Server, pane: &Pane, machine: &Machine) -> io::Result<Option<Self>> {
        let folder = machine.folders.state.join("watched-v1");
        store::create_private_folder(&folder)?;
        let path = folder.join(format!(
            "{:.16}{}",
            hex::encode(Sha256::digest(&server.socket)),
            pane.id
        ));
        let file = OpenOptions::new()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .mode(0o600)
            .open(path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self {
                file,
                pane_process: pane.process,
            })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    pub fn note_answer(&self, prompt: &str) -> io::Result<()> {
        self.file.write_all_at(&self.digest(prompt), 0)
    }

    pub fn note_cleared(&self) {
        // A note that stays only keeps the next watcher from answering.
        let _ = self.file.set_len(0);
    }

    pub fn was_answered(&self, prompt: &str) -> bool {
        let mut noted = [0; 32];
        let written = self.file.metadata().and_then(|file| file.modified());
        written.is_ok_and(|time| time.elapsed().unwrap_or_default() < NOTE_LIFE)
            && self.file.read_exact_at(&mut noted, 0).is_ok()
            && noted == self.digest(prompt)
    }

    fn digest(&self, prompt: &str) -> [u8; 32] {
        Sha256::digest(format!("{} {prompt}", self.pane_process)).into()
    }
}
