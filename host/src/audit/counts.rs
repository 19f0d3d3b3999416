//! How many calls got each verdict.

use std::collections::BTreeMap;
use std::io;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::{Entry, Log, Shadowed, entries_since};
use crate::model::Verdict;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Counts {
    pub total: u64,
    pub allow: u64,
    pub warn: u64,
    pub ask: u64,
    pub deny: u64,
    /// Those among `deny` that waited for a person's approval.
    pub waited: u64,
    /// Those among `allow` and `warn` that would have asked without an allowance.
    pub by_allowance: u64,
}

impl Counts {
    /// The calls since local midnight. The older part of the log is not read.
    pub fn today(log: &Log, now: Timestamp) -> io::Result<Self> {
        let zone = TimeZone::system();
        let today = zone.to_datetime(now).date();
        let midnight = zone.to_timestamp(today.into()).map_err(io::Error::other)?;
        let mut counts = Self::default();
        for entry in entries_since(log, Some(midnight))? {
            let entry = entry?;
            if entry.record.time >= midnight {
                counts.add(&entry);
            }
        }
        Ok(counts)
    }

    pub fn add(&mut self, entry: &Entry) {
        self.total += 1;
        match entry.record.verdict {
            Verdict::Allow => self.allow += 1,
            Verdict::Warn => self.warn += 1,
            Verdict::Ask => self.ask += 1,
            Verdict::Deny if entry.waits => {
                self.deny += 1;
                self.waited += 1;
            }
            Verdict::Deny => self.deny += 1,
        }
        if entry.record.let_through_by_allowance().next().is_some() {
            self.by_allowance += 1;
        }
    }
}

/// For each rule in shadow, how many calls it would have given each verdict.
#[derive(Clone, Debug, Default, Serialize)]
pub struct ShadowCounts(BTreeMap<String, BTreeMap<Verdict, u64>>);

impl ShadowCounts {
    pub fn add(&mut self, of_one_call: &[Shadowed]) {
        for Shadowed { rule, verdict, .. } in of_one_call {
            let verdicts = self.0.entry(rule.clone()).or_default();
            *verdicts.entry(*verdict).or_default() += 1;
        }
    }

    /// Each count under words such as "acme/freeze would deny".
    pub fn in_words(&self) -> BTreeMap<String, u64> {
        let mut rows = BTreeMap::new();
        for (rule, verdicts) in &self.0 {
            for (verdict, calls) in verdicts {
                rows.insert(format!("{rule} would {verdict}"), *calls);
            }
        }
        rows
    }
}
