//! A job's log: one file for each day, with the runner's notes between the job's output.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};

use anyhow::Context;
use jiff::ZonedDateTime;
use jiff::civil::Date;

use super::custody::Custody;
use crate::facts::secrets::redact;
use crate::system::store;
use crate::system::text::printable;

const BUFFER_BYTES: usize = 64 << 10;
/// Output is dropped once a day's log is this large, so that a job cannot fill the disk through it.
const MAX_FILE_BYTES: u64 = 1 << 30;
const TAIL_BYTES: usize = 64 << 10;
const KEPT_DAYS: i32 = 90;

pub struct JobLog {
    pub path: PathBuf,
    file: Option<File>,
    /// The cause of the first failed write.
    write_error: OnceLock<String>,
    /// The end of the output, with secrets redacted.
    tail: Mutex<String>,
}

impl JobLog {
    /// Opens today's log, and deletes those that are too old.
    pub fn open(custody: &Custody) -> anyhow::Result<Self> {
        let (folder, today) = (custody.folder.join("logs"), ZonedDateTime::now().date());
        for old in fs::read_dir(&folder).into_iter().flatten().flatten() {
            let day = old
                .file_name()
                .to_str()
                .and_then(|name| name.strip_suffix(".log")?.parse::<Date>().ok());
            if day.is_some_and(|day| (today - day).get_days() > KEPT_DAYS) {
                let _ = fs::remove_file(old.path());
            }
        }
        let path = folder.join(format!("{today}.log"));
        let file = store::open_to_append(&path)
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Self {
            path,
            file: Some(file),
            tail: Mutex::default(),
            write_error: OnceLock::new(),
        })
    }

    /// Stands in for a log that cannot be opened, since the operator must hear of that too.
    pub fn absent() -> Self {
        Self {
            path: "/dev/null".into(),
            file: None,
            tail: Mutex::default(),
            write_error: OnceLock::new(),
        }
    }

    /// Says so, with the cause and the cure, if the system has refused a write.
    pub fn fault(&self) -> Option<String> {
        let cause = self.write_error.get()?;
        Some(format!(
            "its log is incomplete: {cause}; free some disk space, or raise the file size limit (ulimit -f)"
        ))
    }

    pub fn tail(&self) -> String {
        self.tail
            .lock()
            .map(|tail| tail.clone())
            .unwrap_or_default()
    }

    /// A full disk must not keep the runner from ending the job or pinging, so a lost note is no error.
    pub fn note(&self, text: &str) {
        let line = format!(
            "[guard {}] {}\n",
            ZonedDateTime::now().strftime("%F %T"),
            printable(&redact(text), 2000)
        );
        let _ = self.append(&line);
    }

    /// Copies output until it ends, in whole lines where it can, so that no secret is split in two.
    /// The source is drained even when the log takes no more, or the job would hang.
    pub fn stream(&self, mut source: impl Read) -> io::Result<()> {
        let mut buffer = vec![0; BUFFER_BYTES];
        let mut held = 0;
        let mut outcome = Ok(());
        loop {
            let count = match source.read(&mut buffer[held..]) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                count => count?,
            };
            held += count;
            if count == 0 && held > 0 {
                buffer[held] = b'\n';
                held += 1;
            }
            let after_last = |wanted: u8| {
                buffer[..held]
                    .iter()
                    .rposition(|&byte| byte == wanted)
                    .map(|at| at + 1)
            };
            let ready = match after_last(b'\n') {
                Some(end) => end,
                None if held == BUFFER_BYTES => after_last(b' ').unwrap_or(held),
                None => 0,
            };
            let output = redact(&String::from_utf8_lossy(&buffer[..ready])).into_owned();
            self.remember(&output);
            outcome = outcome.and_then(|()| self.write(&output));
            buffer.copy_within(ready..held, 0);
            held -= ready;
            if count == 0 {
                return outcome;
            }
        }
    }

    fn remember(&self, output: &str) {
        let Ok(mut tail) = self.tail.lock() else {
            return;
        };
        tail.push_str(output);
        if tail.len() > 2 * TAIL_BYTES {
            let start = tail.ceil_char_boundary(tail.len() - TAIL_BYTES);
            tail.drain(..start);
        }
    }

    fn write(&self, output: &str) -> io::Result<()> {
        let Some(file) = &self.file else {
            return Ok(());
        };
        if file.metadata()?.len() > MAX_FILE_BYTES {
            return Err(io::Error::other("today's log is over 1 GiB"));
        }
        self.append(&inert(output))
    }

    fn append(&self, text: &str) -> io::Result<()> {
        let Some(mut file) = self.file.as_ref() else {
            return Ok(());
        };
        file.write_all(text.as_bytes()).inspect_err(|cause| {
            self.write_error.get_or_init(|| cause.to_string());
        })
    }
}

/// The text with its control characters spelled out, so that `cat` on the log cannot drive a terminal.
fn inert(text: &str) -> String {
    let mut inert = String::with_capacity(text.len());
    for character in text.replace("\r\n", "\n").chars() {
        if character.is_control() && !matches!(character, '\n' | '\t') {
            inert.extend(character.escape_default());
        } else {
            inert.push(character);
        }
    }
    inert
}
