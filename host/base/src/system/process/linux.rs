//! Processes as `/proc` shows them.

use std::io::Read;
use std::time::{Duration, SystemTime};

use procfs::process::Stat;
use procfs::{Current, Uptime};

use super::Process;

/// The uptime and a start time are each rounded down to a tick.
const ROUNDING_TICKS: f64 = 2.0;

impl Process {
    pub fn with_id(id: u32) -> Option<Self> {
        let stat = stat(id)?;
        Some(Self {
            id,
            parent: stat.ppid.try_into().ok()?,
            started: stat.starttime.to_string(),
            argv: words(id, "cmdline")?,
        })
    }

    pub fn all() -> Vec<Self> {
        let processes = procfs::process::all_processes()
            .into_iter()
            .flatten()
            .flatten();
        processes
            .filter_map(|process| Self::with_id(process.pid.try_into().ok()?))
            .collect()
    }

    /// Whether it runs in the process group that gets its terminal's keys.
    pub fn is_in_foreground(&self) -> bool {
        stat(self.id).is_some_and(|stat| stat.state != 'T' && stat.pgrp == stat.tpgid)
    }

    /// Whether it is over, and only waits for its parent to collect it. In a container, none may ever do so.
    pub fn has_exited(&self) -> bool {
        stat(self.id).is_some_and(|stat| stat.state == 'Z' && stat.num_threads == 1)
    }

    /// Whether it was started with this `NAME=VALUE` in its environment.
    pub fn was_started_with(&self, variable: &str) -> bool {
        words(self.id, "environ")
            .is_some_and(|environment| environment.iter().any(|entry| entry == variable))
    }

    /// To within the kernel's tick, and rather too early than too late.
    pub fn start_time(&self) -> Option<SystemTime> {
        let now = SystemTime::now();
        let ticks: f64 = self.started.parse().ok()?;
        let started = (ticks - ROUNDING_TICKS) / procfs::ticks_per_second() as f64;
        let age = Uptime::current().ok()?.uptime - started;
        now.checked_sub(Duration::try_from_secs_f64(age).ok()?)
    }
}

fn open(id: u32) -> Option<procfs::process::Process> {
    procfs::process::Process::new(id.try_into().ok()?).ok()
}

fn stat(id: u32) -> Option<Stat> {
    open(id)?.stat().ok()
}

/// The library's own readers drop empty words and refuse any that is not UTF-8, which would hide the process.
fn words(id: u32, file: &str) -> Option<Vec<String>> {
    let mut bytes = Vec::new();
    open(id)?
        .open_relative(file)
        .ok()?
        .read_to_end(&mut bytes)
        .ok()?;
    Some(
        String::from_utf8_lossy(&bytes)
            .split_terminator('\0')
            .map(str::to_owned)
            .collect(),
    )
}
