//! What the runner keeps of a job, out of the job's reach: its locks, and a copy of its file.
//!
//! A job file may lie in the project, where the sandbox cannot protect it. So the runner remembers when
//! the job was running, and takes no orders from a file that changed in that time.

use std::cell::Cell;
use std::fs::{self, File, Metadata, TryLockError};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use super::{TICK, roster, tree};
use crate::shim::folder::digest;
use crate::system::{Machine, paths, store};

const RUNNER_LOCK: &str = "runner.lock";
/// Held by the keeper, which outlives a killed runner. Its modification time is when the job last ran.
const KEEPER_LOCK: &str = "keeper.lock";
/// Its modification time is when the last pass began.
const COPY: &str = "copy.toml";

#[derive(Debug)]
pub struct Custody {
    /// The file's name and a digest of its path. The audit log knows the job by this.
    pub id: String,
    pub folder: PathBuf,
}

/// Holds a folder for each job that has ever been started.
pub fn root(machine: &Machine) -> PathBuf {
    machine.folders.state.join("jobs")
}

/// How the id of a job starts whose file has this name, without its ending. A dash and the digest follow.
pub fn id_stem(name: &str) -> String {
    let plain = |letter: char| {
        if letter.is_ascii_alphanumeric() {
            letter
        } else {
            '-'
        }
    };
    name.chars().take(32).map(plain).collect()
}

impl Custody {
    pub fn of(job_file: &Path, machine: &Machine) -> Self {
        let stem = id_stem(&job_file.file_stem().unwrap_or_default().to_string_lossy());
        let id = format!("{stem}-{}", &digest(job_file.as_os_str().as_bytes())[..12]);
        Self {
            folder: root(machine).join(&id),
            id,
        }
    }

    /// Takes the job's lock, unless another instance has it. The keeper of a killed runner is given
    /// the time that it needs to end its processes.
    pub fn lock(&self) -> io::Result<Option<File>> {
        let lock = store::open_to_append(&self.folder.join(RUNNER_LOCK))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => return Ok(None),
            outcome => outcome?,
        }
        let since = Instant::now();
        while self.is_held(KEEPER_LOCK) {
            if since.elapsed() > tree::LONGEST_END * 2 {
                return Ok(None);
            }
            std::thread::sleep(TICK);
        }
        Ok(Some(lock))
    }

    pub fn is_running(&self) -> bool {
        self.is_held(RUNNER_LOCK) || self.is_held(KEEPER_LOCK)
    }

    pub fn keeper_lock(&self) -> PathBuf {
        self.folder.join(KEEPER_LOCK)
    }

    pub fn roster(&self) -> PathBuf {
        self.folder.join(roster::FILE)
    }

    pub fn keep_copy(&self, text: &str) -> io::Result<()> {
        store::write_atomically(&self.folder.join(COPY), text.as_bytes(), 0o600)
    }

    /// The job file as it was when the last pass began.
    pub fn copy(&self) -> Option<String> {
        fs::read_to_string(self.folder.join(COPY)).ok()
    }

    /// The copy, if the file says something else and has not been touched since the job last ran.
    pub fn overruling_copy(&self, file: &Path, text: &str) -> Option<String> {
        let copy = self.copy().filter(|copy| copy != text)?;
        if changed_at(&fs::metadata(file).ok()?) > self.last_ran()? {
            return None;
        }
        Some(copy)
    }

    /// Whether a link on the way to this path was made while the job last ran.
    pub fn may_have_redirected(&self, path: &Path) -> bool {
        let found = Cell::new(false);
        paths::resolve(path, true, &|step| {
            let target = fs::read_link(step).ok()?;
            if step
                .symlink_metadata()
                .is_ok_and(|link| self.dates_from_last_pass(&link))
            {
                found.set(true);
            }
            Some(target)
        });
        found.get()
    }

    /// Whether this file was changed while the job last ran.
    pub fn may_have_changed(&self, file: &Path) -> bool {
        self.may_have_redirected(file)
            || file
                .metadata()
                .is_ok_and(|file| self.dates_from_last_pass(&file))
    }

    fn dates_from_last_pass(&self, file: &Metadata) -> bool {
        let pass = self.modified(COPY).zip(self.last_ran());
        pass.is_some_and(|(start, end)| start < changed_at(file) && changed_at(file) <= end)
    }

    fn last_ran(&self) -> Option<SystemTime> {
        if self.is_held(KEEPER_LOCK) {
            Some(SystemTime::now())
        } else {
            self.modified(KEEPER_LOCK)
        }
    }

    fn modified(&self, name: &str) -> Option<SystemTime> {
        fs::metadata(self.folder.join(name))
            .and_then(|file| file.modified())
            .ok()
    }

    fn is_held(&self, name: &str) -> bool {
        File::open(self.folder.join(name))
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }
}

/// Unlike the time of modification, a process cannot set this one.
fn changed_at(file: &Metadata) -> SystemTime {
    SystemTime::UNIX_EPOCH
        + Duration::new(
            file.ctime().try_into().unwrap_or(0),
            file.ctime_nsec().try_into().unwrap_or(0),
        )
}
