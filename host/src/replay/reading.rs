//! The calls in a list of files, one line at a time and each call once.

use std::collections::{HashSet, VecDeque};
use std::fs::File;
use std::hash::{BuildHasher, Hash, RandomState};
use std::io::{self, BufRead, BufReader, Read};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::agents::transcript::{self, Conversation, ToolUse};
use crate::audit::Record;
use crate::system::store;

/// Longer lines are mostly pictures and other results of tools.
const MAX_LINE_BYTES: u64 = 4 << 20;
/// At least this many of the latest keys are remembered, and at most twice as many.
const REMEMBERED_KEYS: usize = 400_000;

#[derive(Serialize, Deserialize)]
pub enum PastCall {
    FromTranscript(Box<ToolUse>),
    FromLog(Box<Record>),
}

/// What was read, and what was passed over.
#[derive(Clone, Default, Serialize)]
pub struct Counts {
    pub files: usize,
    pub compressed_files: usize,
    pub unreadable_files: usize,
    pub damaged_lines: usize,
    pub huge_lines: usize,
    pub unknown_lines: usize,
}

pub struct Calls<'a> {
    files: std::vec::IntoIter<PathBuf>,
    current: Option<OpenFile>,
    /// The calls of the last line that have not been taken yet.
    waiting: VecDeque<PastCall>,
    seen: Seen,
    progress: &'a (dyn Fn(u64) + Sync),
    pub counts: Counts,
}

struct OpenFile {
    path: PathBuf,
    reader: BufReader<File>,
    started_in: Option<String>,
}

impl<'a> Calls<'a> {
    pub fn new(files: Vec<PathBuf>, progress: &'a (dyn Fn(u64) + Sync)) -> Self {
        Self {
            files: files.into_iter(),
            current: None,
            waiting: VecDeque::new(),
            seen: Seen::default(),
            progress,
            counts: Counts::default(),
        }
    }

    fn open(&mut self, path: PathBuf) {
        if path.extension().is_some_and(|ending| ending == "zst") {
            self.counts.compressed_files += 1;
            return;
        }
        let Ok(file) = store::open_regular(&path) else {
            self.counts.unreadable_files += 1;
            return;
        };
        self.counts.files += 1;
        self.current = Some(OpenFile {
            path,
            reader: BufReader::with_capacity(64 << 10, file),
            started_in: None,
        });
    }

    /// False at the end of the file.
    fn read_line(&mut self, file: &mut OpenFile) -> io::Result<bool> {
        let mut line = Vec::new();
        let mut length = file
            .reader
            .by_ref()
            .take(MAX_LINE_BYTES)
            .read_until(b'\n', &mut line)?;
        if length as u64 == MAX_LINE_BYTES && !line.ends_with(b"\n") {
            length += file.reader.skip_until(b'\n')?;
            self.counts.huge_lines += 1;
        } else if !line.trim_ascii().is_empty() {
            self.take_calls(&line, file);
        }
        (self.progress)(length as u64);
        Ok(length > 0)
    }

    fn take_calls(&mut self, line: &[u8], file: &mut OpenFile) {
        let Some(mut line) = transcript::parse_line(line) else {
            self.counts.damaged_lines += 1;
            return;
        };
        let mut conversation = Conversation {
            file: &file.path,
            started_in: &mut file.started_in,
        };
        if let Some(calls) = transcript::read_line(&mut line, &mut conversation) {
            for call in calls {
                if self.is_new(&call) {
                    self.waiting
                        .push_back(PastCall::FromTranscript(Box::new(call)));
                }
            }
        } else if let Ok(record) = serde_json::from_value(line) {
            self.waiting.push_back(PastCall::FromLog(record));
        } else {
            self.counts.unknown_lines += 1;
        }
    }

    /// A resumed conversation copies its calls into a new file. But some models number their calls afresh in each
    /// conversation, so between files the input must match too.
    fn is_new(&mut self, call: &ToolUse) -> bool {
        let Some(id) = &call.id else {
            return true;
        };
        let is_new_in_file = self.seen.insert((self.counts.files, id));
        is_new_in_file && self.seen.insert((id, &call.cwd, call.input.to_string()))
    }
}

impl Iterator for Calls<'_> {
    type Item = PastCall;

    fn next(&mut self) -> Option<PastCall> {
        while self.waiting.is_empty() {
            let Some(mut file) = self.current.take() else {
                let path = self.files.next()?;
                self.open(path);
                continue;
            };
            match self.read_line(&mut file) {
                Ok(true) => self.current = Some(file),
                Ok(false) => {}
                Err(_) => self.counts.unreadable_files += 1,
            }
        }
        self.waiting.pop_front()
    }
}

/// A set of hashes that forgets its oldest.
#[derive(Default)]
struct Seen {
    hasher: RandomState,
    newer: HashSet<u64>,
    older: HashSet<u64>,
}

impl Seen {
    /// Whether the key is new.
    fn insert(&mut self, key: impl Hash) -> bool {
        if self.newer.len() == REMEMBERED_KEYS {
            self.older = std::mem::take(&mut self.newer);
        }
        let hash = self.hasher.hash_one(key);
        !self.older.contains(&hash) && self.newer.insert(hash)
    }
}
