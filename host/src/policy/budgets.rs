//! Counting today's calls on each meter. A day is a UTC day, which no variable can shift.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;
use serde::{Deserialize, Serialize};

use super::ledger::Ledger;
use crate::model::{Finding, Verdict};
use crate::system::Machine;

/// A meter's name and its budget.
pub type Limit = (String, u32);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Count {
    meter: String,
    day: Date,
    calls: u32,
}

pub(super) fn ledger(machine: &Machine) -> Ledger<Count> {
    Ledger::new(machine, "budgets.json")
}

fn day_of(now: Timestamp) -> Date {
    Offset::UTC.to_datetime(now).date()
}

impl Count {
    /// A process that began before midnight may find the new day's count already there.
    /// A count for any later day was made under a wrong clock.
    fn is_current(&self, today: Date) -> bool {
        self.day == today || today.tomorrow().is_ok_and(|tomorrow| self.day == tomorrow)
    }
}

fn calls(counts: &[Count], meter: &str, today: Date) -> u32 {
    counts
        .iter()
        .find(|count| count.meter == meter && count.is_current(today))
        .map_or(0, |count| count.calls)
}

pub fn spent_today(machine: &Machine, meter: &str, now: Timestamp) -> anyhow::Result<u32> {
    Ok(calls(&ledger(machine).read()?, meter, day_of(now)))
}

/// The denial that charging a call would bring.
pub fn check(machine: &Machine, limits: &[Limit], now: Timestamp) -> Option<Finding> {
    match ledger(machine).read() {
        Ok(counts) => first_spent(&counts, limits, day_of(now)),
        Err(error) => uncounted(error),
    }
}

/// Counts one call on every meter, or on none and gives the denial.
pub fn charge(machine: &Machine, limits: &[Limit], now: Timestamp) -> Option<Finding> {
    let today = day_of(now);
    let charged = ledger(machine).update(|counts| {
        let denial = first_spent(counts, limits, today);
        counts.retain(|count| count.is_current(today));
        if denial.is_some() {
            return denial;
        }
        for (meter, _) in limits {
            match counts.iter_mut().find(|count| count.meter == *meter) {
                Some(count) => count.calls += 1,
                None => counts.push(Count {
                    meter: meter.clone(),
                    day: today,
                    calls: 1,
                }),
            }
        }
        None
    });
    charged.unwrap_or_else(uncounted)
}

fn first_spent(counts: &[Count], limits: &[Limit], today: Date) -> Option<Finding> {
    let (meter, per_day) = limits
        .iter()
        .find(|(meter, per_day)| calls(counts, meter, today) >= *per_day)?;
    let reason = format!("today's budget of {per_day} on the meter {meter} is spent");
    let safer = "Wait until midnight UTC, or ask your user to raise it under [budgets].";
    Some(Finding {
        meter: Some(meter.clone()),
        ..Finding::new("config/budget-spent", Verdict::Deny, reason, safer)
    })
}

fn uncounted(error: anyhow::Error) -> Option<Finding> {
    let reason = format!("cannot be counted against its budget: {error:#}");
    Some(Finding::new(
        "guard/budget",
        Verdict::Deny,
        reason,
        "Have your user mend that file, or free some disk space.",
    ))
}
