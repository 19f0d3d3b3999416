//! `stats.log_file`: one JSON line for each prompt, with AgentSentinel's fields first.

use std::fs::{File, OpenOptions};
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use anyhow::Context;
use jiff::Timestamp;
use nix::libc;
use serde::Serialize;

use crate::system::store;

pub const VERSION: u32 = 1;

#[derive(Serialize)]
pub struct Entry<'a> {
    pub timestamp: Timestamp,
    pub pane_id: &'a str,
    pub r#type: &'a str,
    pub line: &'a str,
    pub blocked: bool,
    pub command: &'a str,
    pub rule: Option<&'a str>,
    pub reason: Option<&'a str>,
    pub dry_run: bool,
    pub version: u32,
}

pub struct Journal(PathBuf);

impl Journal {
    pub fn new(path: PathBuf) -> anyhow::Result<Self> {
        let journal = Self(path);
        journal.open()?;
        Ok(journal)
    }

    pub fn append(&self, entry: &Entry) -> anyhow::Result<()> {
        Ok(self
            .open()?
            .write_all((serde_json::to_string(entry)? + "\n").as_bytes())?)
    }

    /// Opened for each line, so that the file can be rotated.
    fn open(&self) -> anyhow::Result<File> {
        let open = || {
            if let Some(folder) = self.0.parent() {
                store::create_private_folder(folder)?;
            }
            OpenOptions::new()
                .append(true)
                .create(true)
                .mode(0o600)
                .custom_flags(libc::O_NONBLOCK)
                .open(&self.0)
        };
        open().with_context(|| format!("cannot write stats.log_file, {}", self.0.display()))
    }
}
