//! What is counted for the summary at shutdown.

use std::collections::BTreeMap;
use std::fmt;
use std::time::{Duration, Instant};

/// Panes come and go for as long as the watcher runs, so only this many are counted one by one.
const MAX_PANES: usize = 1000;

pub struct Totals {
    started: Instant,
    pub scans: u64,
    pub blocked: u64,
    /// Those of a dry run.
    pub would_approve: u64,
    by_pane: BTreeMap<String, u64>,
    by_type: BTreeMap<String, u64>,
}

impl Totals {
    pub fn new() -> Self {
        Self {
            started: Instant::now(),
            scans: 0,
            blocked: 0,
            would_approve: 0,
            by_pane: BTreeMap::new(),
            by_type: BTreeMap::new(),
        }
    }

    pub fn count_approval(&mut self, pane: &str, kind: &str) {
        let has_room = self.by_pane.len() < MAX_PANES || self.by_pane.contains_key(pane);
        *self
            .by_pane
            .entry(if has_room { pane } else { "others" }.to_owned())
            .or_default() += 1;
        *self.by_type.entry(kind.to_owned()).or_default() += 1;
    }

    pub fn approvals(&self) -> u64 {
        self.by_type.values().sum()
    }
}

/// In AgentSentinel's layout, which scripts may read.
impl fmt::Display for Totals {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let uptime =
            humantime::format_duration(Duration::from_secs(self.started.elapsed().as_secs()));
        writeln!(out, "\nStats Summary\n=============")?;
        writeln!(out, "Uptime:          {uptime}")?;
        writeln!(out, "Total Scans:     {}", self.scans)?;
        writeln!(out, "Total Approvals: {}", self.approvals())?;
        writeln!(out, "Total Blocked:   {}", self.blocked)?;
        if self.would_approve > 0 {
            writeln!(out, "Would Approve:   {}", self.would_approve)?;
        }
        for (title, counts) in [("Pane", &self.by_pane), ("Type", &self.by_type)] {
            writeln!(out, "\nApprovals by {title}:")?;
            if counts.is_empty() {
                writeln!(out, "  (none)")?;
            }
            for (name, count) in counts {
                writeln!(out, "  {name}: {count}")?;
            }
        }
        Ok(())
    }
}
