//! What an agent's own transcripts show it to have done since some time.

use std::collections::BTreeSet;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use jiff::Timestamp;
use serde::Deserialize;

use crate::agents::Agent;
use crate::system::{Machine, store};

/// Only the ends of the newest transcripts are read.
const MOST_FILES: usize = 8;
const TAIL_BYTES: u64 = 1 << 20;

pub struct Growth {
    /// When a transcript was last written.
    pub time: Timestamp,
    /// How many tool calls were added. `None` if none can be made out, whether old or new.
    pub new_calls: Option<usize>,
}

#[derive(Deserialize)]
struct Line {
    timestamp: Timestamp,
}

/// `None` if no transcript was written after that time.
pub fn growth(agent: &Agent, since: Timestamp, machine: &Machine) -> Option<Growth> {
    let mut grown = Vec::new();
    for file in agent.transcripts(machine) {
        if let Some(time) = modified(&file).filter(|time| *time > since) {
            grown.push((time, file));
        }
    }
    grown.sort();
    let time = grown.last()?.0;

    // A set, since an agent may write one call again as it progresses.
    let mut calls = BTreeSet::new();
    if let Some(mark) = &agent.entry().transcript_call {
        for (_, file) in grown.iter().rev().take(MOST_FILES) {
            let text = tail(file).unwrap_or_default();
            for line in text.lines().filter(|line| line.contains(mark.as_str())) {
                calls.extend(serde_json::from_str::<Line>(line).map(|line| line.timestamp));
            }
        }
    }
    let new_calls = calls.iter().filter(|call| **call > since).count();
    Some(Growth {
        time,
        new_calls: (!calls.is_empty()).then_some(new_calls),
    })
}

pub fn modified(file: &Path) -> Option<Timestamp> {
    file.metadata().ok()?.modified().ok()?.try_into().ok()
}

fn tail(path: &Path) -> io::Result<String> {
    let mut file = store::open_regular(path)?;
    let start = file.metadata()?.len().saturating_sub(TAIL_BYTES);
    file.seek(SeekFrom::Start(start))?;
    let mut bytes = Vec::new();
    file.take(TAIL_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
