//! `guard log`

use std::io::{self, BufWriter, Write};
use std::time::Duration;

use anyhow::Context;
use jiff::tz::TimeZone;

use super::filter::Filter;
use super::local_time;
use crate::audit::{self, Entry, Follower};
use crate::cli::json::write_json;
use crate::system::Machine;
use crate::system::text::printable;

const FOLLOW_PAUSE: Duration = Duration::from_millis(200);
const RECORDS_BEFORE_FOLLOWING: usize = 10;

/// Show what agents tried and what guard said, oldest first
#[derive(clap::Args)]
pub struct Log {
    #[command(flatten)]
    filter: Filter,
    /// Only the last COUNT calls
    #[arg(short = 'n', long, value_name = "COUNT")]
    limit: Option<usize>,
    /// Show the last ten, then each new one as it comes
    #[arg(short, long)]
    follow: bool,
    /// Print each call as one line of JSON
    #[arg(long)]
    json: bool,
}

impl Log {
    pub fn run(self, machine: &Machine) -> anyhow::Result<()> {
        let (log, zone) = (audit::Log::new(machine), TimeZone::system());
        let cannot_read = || format!("cannot read {}", log.path().display());
        let since = self.filter.since;
        let is_wanted = self.filter.into_test(machine)?;
        let is_wanted_or_failed = |read: &io::Result<Entry>| read.as_ref().map_or(true, &is_wanted);
        let out = &mut BufWriter::new(io::stdout().lock());
        let show = |out: &mut BufWriter<_>, entry: &Entry| {
            if self.json {
                write_json(out, entry)
            } else {
                write_text(out, entry, &zone)
            }
        };

        if !self.json && !log.path().exists() {
            eprintln!("Nothing is logged yet. `guard doctor` says whether your agents run guard.");
        }
        let mut limit = self.limit;
        let mut follower = None;
        if self.follow {
            follower = Some(Follower::new(&log).with_context(cannot_read)?);
            limit = limit.or(Some(RECORDS_BEFORE_FOLLOWING));
        }
        let Some(limit) = limit else {
            let entries = audit::entries_since(&log, since)
                .with_context(cannot_read)?
                .filter(is_wanted_or_failed);
            for entry in entries {
                show(out, &entry?)?;
            }
            return Ok(out.flush()?);
        };
        let latest = audit::latest_entries(&log, since)
            .with_context(cannot_read)?
            .filter(is_wanted_or_failed);
        let latest: Vec<_> = latest.take(limit).collect::<io::Result<_>>()?;
        for entry in latest.iter().rev() {
            show(out, entry)?;
        }
        out.flush()?;
        let Some(mut follower) = follower else {
            return Ok(());
        };
        loop {
            match follower.poll_entry().with_context(cannot_read)? {
                // What came just after the follower started has been shown already.
                Some(entry) if is_wanted(&entry) && !latest.contains(&entry) => show(out, &entry)?,
                Some(_) => {}
                None => {
                    out.flush()?;
                    std::thread::sleep(FOLLOW_PAUSE);
                }
            }
        }
    }
}

fn write_text(out: &mut impl Write, entry: &Entry, zone: &TimeZone) -> io::Result<()> {
    let record = &entry.record;
    let verdict = if entry.waits {
        "wait".to_owned()
    } else {
        record.verdict.to_string()
    };
    let (time, agent) = (local_time(record.time, zone), printable(&record.agent, 20));
    let (cwd, call) = (printable(&record.cwd, 100), printable(&record.call, 200));
    writeln!(out, "{time}  {verdict:5}  {agent:7}  {cwd}  {call}")?;
    if let Some(reason) = &record.reason {
        writeln!(
            out,
            "    {}: {}",
            printable(&record.rules.join(", "), 200),
            printable(reason, 300)
        )?;
    }
    for shadowed in &entry.shadow {
        writeln!(
            out,
            "    {} (in shadow, would {}): {}",
            printable(&shadowed.rule, 100),
            shadowed.verdict,
            printable(&shadowed.reason, 300)
        )?;
    }
    for lifted in &record.lifted {
        writeln!(
            out,
            "    {}: lifted by {}",
            printable(&lifted.rule, 100),
            printable(&lifted.by, 20)
        )?;
    }
    Ok(())
}
