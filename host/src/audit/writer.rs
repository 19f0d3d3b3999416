//! Appending to the log, so that every line stays whole.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use nix::libc;
use nix::sys::resource::{Resource, getrlimit};

use super::{Entry, Record};
use crate::model::{Finding, Verdict};
use crate::system::{Machine, store};

const MAX_FILE_BYTES: u64 = 64 << 20;
const OLD_FILES: u32 = 7;
const PROBE_BYTES: usize = 8192;
/// A stopped process may hold the lock for good, and a verdict must not wait for it.
const LOCK_PATIENCE: Duration = Duration::from_millis(250);

/// `audit.jsonl` in the state folder, and its older parts `audit.1.jsonl` and so on.
#[derive(Clone, Debug)]
pub struct Log {
    folder: PathBuf,
    max_file_bytes: u64,
}

impl Log {
    pub fn new(machine: &Machine) -> Self {
        Self {
            folder: machine.folders.state.clone(),
            max_file_bytes: MAX_FILE_BYTES,
        }
    }

    #[must_use]
    pub fn rotating_at(self, max_file_bytes: u64) -> Self {
        Self {
            max_file_bytes,
            ..self
        }
    }

    /// The file that is being written.
    pub fn path(&self) -> PathBuf {
        self.part(0)
    }

    pub(crate) fn parts_newest_first(&self) -> impl DoubleEndedIterator<Item = PathBuf> {
        (0..=OLD_FILES).map(|age| self.part(age))
    }

    fn part(&self, age: u32) -> PathBuf {
        self.folder.join(if age == 0 {
            "audit.jsonl".to_owned()
        } else {
            format!("audit.{age}.jsonl")
        })
    }

    pub fn append(&self, record: &Record) -> io::Result<()> {
        self.append_line(serde_json::to_vec(record)?)
    }

    pub(crate) fn append_entry(&self, entry: &Entry) -> io::Result<()> {
        self.append_line(serde_json::to_vec(entry)?)
    }

    fn append_line(&self, mut line: Vec<u8>) -> io::Result<()> {
        line.push(b'\n');
        let (mut file, length, is_locked) = self.open_with_room()?;
        // A writer that was killed may have left half a line.
        let mut last = [b'\n'];
        file.read_at(&mut last, length.saturating_sub(1))?;
        if last != [b'\n'] {
            line.insert(0, b'\n');
        }
        let written = file.write_all(&line);
        if written.is_err() && is_locked {
            // Takes back the half line. If that fails too, the next writer starts a new one.
            let _ = file.set_len(length);
        }
        written
    }

    /// The file, its length, and whether we hold its lock. A file that cannot be rotated just grows.
    fn open_with_room(&self) -> io::Result<(File, u64, bool)> {
        loop {
            let file = self.open()?;
            let is_locked = lock_patiently(&file);
            let opened = file.metadata()?;
            if opened.len() < self.max_file_bytes || !is_locked {
                return Ok((file, opened.len(), is_locked));
            }
            let is_current =
                fs::metadata(self.path()).is_ok_and(|current| current.ino() == opened.ino());
            if is_current && self.rotate().is_err() {
                return Ok((file, opened.len(), is_locked));
            }
        }
    }

    fn open(&self) -> io::Result<File> {
        let mut options = OpenOptions::new();
        options
            .read(true)
            .append(true)
            .create(true)
            .mode(0o600)
            .custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY);
        options.open(self.path()).or_else(|_| {
            store::create_private_folder(&self.folder)?;
            options.open(self.path())
        })
    }

    fn rotate(&self) -> io::Result<()> {
        for age in (0..OLD_FILES).rev() {
            store::if_present(fs::rename(self.part(age), self.part(age + 1)))?;
        }
        Ok(())
    }

    /// Writes as much as a record beside the log, since a full disk shows only on writing.
    pub(crate) fn probe(&self) -> io::Result<()> {
        let found = self.open()?.metadata()?;
        if !found.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        if found.len() + PROBE_BYTES as u64 > getrlimit(Resource::RLIMIT_FSIZE)?.0 {
            return Err(io::Error::other("it is at the file size limit (ulimit -f)"));
        }
        let mut trial = match tempfile::tempfile_in(&self.folder) {
            // The sandbox opens the log, and not its folder.
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => return Ok(()),
            trial => trial?,
        };
        trial.write_all(&[b'\n'; PROBE_BYTES])?;
        trial.sync_data()
    }
}

fn lock_patiently(file: &File) -> bool {
    let mut since = None;
    loop {
        match file.try_lock() {
            Err(TryLockError::WouldBlock)
                if since.get_or_insert_with(Instant::now).elapsed() < LOCK_PATIENCE =>
            {
                std::thread::sleep(Duration::from_micros(200));
            }
            outcome => return outcome.is_ok(),
        }
    }
}

/// What keeps decisions from being logged, or lets others read them, with its cure.
pub fn examine(machine: &Machine) -> Vec<Finding> {
    let log = Log::new(machine);
    let path = log.path();
    let fault = |reason: String, cure: &str| Finding::new("guard/log", Verdict::Warn, reason, cure);
    let mut findings = Vec::new();
    if let Err(cause) = log.probe() {
        let reason = format!(
            "decisions are not being logged: cannot write {}: {cause}",
            path.display()
        );
        let cure = "Free some disk space, or make that an ordinary file that you can write.";
        findings.push(fault(reason, cure));
    }
    let is_exposed =
        fs::metadata(&path).is_ok_and(|found| found.is_file() && found.mode() & 0o077 != 0);
    if is_exposed {
        findings.push(fault(
            format!("others can read {}", path.display()),
            "Run chmod 600 on it.",
        ));
    }
    findings
}
