//! What the log says of each agent's real calls. The doctor's own calls are never logged.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;

use anyhow::Context;
use jiff::{SignedDuration, Timestamp};

use crate::agents::message;
use crate::audit::{self, Log};
use crate::system::{Machine, store};

/// How many of the newest records are read, so that a huge log takes no longer than a modest one.
const MOST_RECORDS: usize = 20_000;
/// A tool that guard does not know is reported for this long after its last use.
const RECENT: SignedDuration = SignedDuration::from_hours(7 * 24);

#[derive(Default)]
pub struct History {
    pub by_agent: BTreeMap<String, Calls>,
    /// The time before which the log was not read. `None` if all of it was.
    pub horizon: Option<Timestamp>,
}

pub struct Calls {
    pub last: Timestamp,
    /// Why guard could not read the last call, if it could not.
    pub fault: Option<String>,
    pub unknown_tools: BTreeSet<String>,
}

impl History {
    /// Fails if calls are not being logged, since the absence of a record then proves nothing.
    pub fn read(machine: &Machine) -> anyhow::Result<Self> {
        let log = Log::new(machine);
        log.probe().context("the log cannot be written")?;
        Self::of(&log)
    }

    /// The same without a trial write, so it creates no log, and does not notice a full disk.
    pub fn read_only(machine: &Machine) -> anyhow::Result<Self> {
        let log = Log::new(machine);
        // Read first: that refuses a pipe, which opening for writing would wait on.
        let history = Self::of(&log)?;
        store::if_present(File::options().append(true).open(log.path()))
            .context("the log cannot be written")?;
        Ok(history)
    }

    fn of(log: &Log) -> anyhow::Result<Self> {
        let mut history = Self::default();
        let entries = audit::latest_entries(log, None).context("the log cannot be read")?;
        for (index, entry) in entries.take(MOST_RECORDS).enumerate() {
            let entry = entry.context("the log cannot be read")?;
            let record = entry.record;
            if index + 1 == MOST_RECORDS {
                history.horizon = Some(record.time);
            }
            // A job wires the hook itself, and a record from a wrong clock would vouch for days to come.
            let age = Timestamp::now().duration_since(record.time);
            if record.job.is_some() || age.is_negative() {
                continue;
            }
            let is_fault = record.tool.is_empty() && record.rules == [message::FAULT];
            let calls = history.by_agent.entry(record.agent).or_insert(Calls {
                last: record.time,
                fault: record.reason.filter(|_| is_fault),
                unknown_tools: BTreeSet::new(),
            });
            if entry.unknown_tool && age < RECENT {
                calls.unknown_tools.insert(record.tool);
            }
        }
        Ok(history)
    }
}
