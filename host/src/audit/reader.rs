//! Reading the log a line at a time. A line that is no record, such as one cut short by a kill, is passed over.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::os::unix::fs::MetadataExt;

use jiff::{SignedDuration, Timestamp};

use super::{Entry, Log, Record};
use crate::system::store;

const BLOCK_BYTES: u64 = 64 << 10;
/// Far above any record, so that a damaged file cannot fill memory.
const MAX_LINE_BYTES: u64 = 1 << 20;
/// The distance between two of the records that are sampled to find where a time begins.
const STRIDE_BYTES: u64 = 256 << 10;
/// Calls that run at once are not logged quite in the order of their times.
const DISORDER: SignedDuration = SignedDuration::from_secs(60);

/// Each part once, newest first. All are opened at the start, so that a rotation meanwhile changes nothing.
fn open_parts(log: &Log) -> io::Result<Vec<File>> {
    let mut parts = Vec::new();
    for path in log.parts_newest_first() {
        parts.extend(store::if_present(store::open_regular(&path))?);
    }
    parts.dedup_by_key(|part: &mut File| part.metadata().map(|found| found.ino()).ok());
    Ok(parts)
}

/// Every record, oldest first.
pub fn read_all(log: &Log) -> io::Result<impl Iterator<Item = io::Result<Record>> + use<>> {
    read_since(log, None)
}

/// As [`read_all`], but passes over most of what is older than `since`. The caller filters out the rest.
pub fn read_since(
    log: &Log,
    since: Option<Timestamp>,
) -> io::Result<impl Iterator<Item = io::Result<Record>> + use<>> {
    Ok(entries_since(log, since)?.map(record_of))
}

fn record_of(entry: io::Result<Entry>) -> io::Result<Record> {
    Ok(entry?.record)
}

/// As [`read_since`], with the whole of each line.
pub fn entries_since(
    log: &Log,
    since: Option<Timestamp>,
) -> io::Result<impl Iterator<Item = io::Result<Entry>> + use<>> {
    let mut parts = Vec::new();
    for mut file in open_parts(log)?.into_iter().rev() {
        let start = start_of(&file, since)?;
        file.seek(SeekFrom::Start(start))?;
        parts.push(Lines::new(file));
    }
    Ok(parts
        .into_iter()
        .flat_map(|mut lines| std::iter::from_fn(move || lines.next().transpose())))
}

/// Every record, newest first. Only as much is read as is taken.
pub fn latest(log: &Log) -> io::Result<impl Iterator<Item = io::Result<Record>> + use<>> {
    latest_since(log, None)
}

/// As [`latest`], but passes over most of what is older than `since`. The caller filters out the rest.
pub fn latest_since(
    log: &Log,
    since: Option<Timestamp>,
) -> io::Result<impl Iterator<Item = io::Result<Record>> + use<>> {
    Ok(latest_entries(log, since)?.map(record_of))
}

/// As [`latest_since`], with the whole of each line.
pub fn latest_entries(
    log: &Log,
    since: Option<Timestamp>,
) -> io::Result<impl Iterator<Item = io::Result<Entry>> + use<>> {
    let mut parts = Vec::new();
    for file in open_parts(log)? {
        let start = start_of(&file, since)?;
        let unread = file.metadata()?.len().saturating_sub(start);
        parts.push(Backwards {
            file,
            start,
            unread,
            block: Vec::new(),
        });
    }
    Ok(parts
        .into_iter()
        .flat_map(|mut part| std::iter::from_fn(move || part.next().transpose())))
}

/// The offset from which a part must be read. It may lie within a line, which is then an old one.
///
/// The whole part is sampled, since a clock that was once wrong would lead a bisection astray.
fn start_of(mut file: &File, since: Option<Timestamp>) -> io::Result<u64> {
    let Some(since) = since else { return Ok(0) };
    let mut start = 0;
    for offset in (0..file.metadata()?.len()).step_by(STRIDE_BYTES as usize) {
        file.seek(SeekFrom::Start(offset))?;
        let lines = BufReader::with_capacity(2048, file.take(STRIDE_BYTES)).split(b'\n');
        match lines
            .map_while(Result::ok)
            .find_map(|line| Entry::parse(&line))
        {
            Some(entry) if since.duration_since(entry.record.time) > DISORDER => start = offset,
            _ => break,
        }
    }
    Ok(start)
}

struct Lines {
    reader: BufReader<File>,
    /// Keeps the start of a line that is still being written.
    line: Vec<u8>,
}

impl Lines {
    fn new(file: File) -> Self {
        Self {
            reader: BufReader::with_capacity(BLOCK_BYTES as usize, file),
            line: Vec::new(),
        }
    }

    fn next(&mut self) -> io::Result<Option<Entry>> {
        while self
            .reader
            .by_ref()
            .take(MAX_LINE_BYTES)
            .read_until(b'\n', &mut self.line)?
            > 0
        {
            if self.line.ends_with(b"\n") || self.line.len() as u64 >= MAX_LINE_BYTES {
                let record = Entry::parse(&self.line);
                self.line.clear();
                if record.is_some() {
                    return Ok(record);
                }
            }
        }
        Ok(None)
    }
}

struct Backwards {
    file: File,
    start: u64,
    /// The bytes from `start` on that have not been read yet.
    unread: u64,
    block: Vec<u8>,
}

impl Backwards {
    fn next(&mut self) -> io::Result<Option<Entry>> {
        while self.unread > 0 || !self.block.is_empty() {
            let newline = self.block.iter().rposition(|&byte| byte == b'\n');
            if newline.is_none() && self.unread > 0 && (self.block.len() as u64) < MAX_LINE_BYTES {
                self.read_block()?;
            } else if let Some(record) = Entry::parse(&self.block.split_off(newline.unwrap_or(0))) {
                return Ok(Some(record));
            }
        }
        Ok(None)
    }

    fn read_block(&mut self) -> io::Result<()> {
        let length = self.unread.min(BLOCK_BYTES);
        self.unread -= length;
        self.file.seek(SeekFrom::Start(self.start + self.unread))?;
        let mut earlier = Vec::with_capacity(length as usize + self.block.len());
        (&self.file).take(length).read_to_end(&mut earlier)?;
        earlier.append(&mut self.block);
        self.block = earlier;
        Ok(())
    }
}

/// Gives the records that are appended from now on, across rotations.
pub struct Follower {
    log: Log,
    current: Option<Lines>,
}

impl Follower {
    pub fn new(log: &Log) -> io::Result<Self> {
        let mut current = store::if_present(store::open_regular(&log.path()))?;
        if let Some(file) = &mut current {
            file.seek(SeekFrom::End(0))?;
        }
        Ok(Self {
            log: log.clone(),
            current: current.map(Lines::new),
        })
    }

    /// The next record, or `None` if there is none yet.
    pub fn poll(&mut self) -> io::Result<Option<Record>> {
        Ok(self.poll_entry()?.map(|entry| entry.record))
    }

    /// As [`Self::poll`], with the whole line.
    pub fn poll_entry(&mut self) -> io::Result<Option<Entry>> {
        // Looked at first, since nothing is added to a file once it has been rotated away.
        let newest = store::if_present(fs::metadata(self.log.path()))?.map(|found| found.ino());
        if let Some(lines) = &mut self.current {
            let record = lines.next()?;
            if record.is_some() || newest == Some(lines.reader.get_ref().metadata()?.ino()) {
                return Ok(record);
            }
        }
        self.current = store::if_present(store::open_regular(&self.log.path()))?.map(Lines::new);
        self.current.as_mut().map_or(Ok(None), Lines::next)
    }
}
