//! `guard stats`

use std::collections::BTreeMap;
use std::io::{self, Write};

use anyhow::Context;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::filter::Filter;
use super::project_here;
use crate::audit::{self, Counts, Entry, Log, ShadowCounts};
use crate::cli::json::write_json;
use crate::policy::{Policy, budgets};
use crate::system::Machine;
use crate::system::text::printable;

const TOP: usize = 10;
const CHART_DAYS: usize = 14;
const CHART_WIDTH: u64 = 40;

/// Count the calls in the log, by verdict, rule and day
#[derive(clap::Args)]
pub struct Stats {
    #[command(flatten)]
    filter: Filter,
    /// Print the counts as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Summary {
    #[serde(flatten)]
    all: Counts,
    agents: BTreeMap<String, u64>,
    rules: BTreeMap<String, u64>,
    /// The calls that each rule let through because it was allowed.
    allowances: BTreeMap<String, u64>,
    shadow: ShadowCounts,
    days: BTreeMap<Date, Counts>,
    budgets: BTreeMap<String, Spending>,
}

#[derive(Serialize)]
struct Spending {
    spent: u32,
    per_day: u32,
}

impl Stats {
    pub fn run(self, out: &mut impl Write, machine: &Machine) -> anyhow::Result<()> {
        let since = self.filter.since;
        let log = Log::new(machine);
        let zone = TimeZone::system();
        let is_wanted = self.filter.into_test(machine)?;
        let mut summary = Summary::default();
        for entry in audit::entries_since(&log, since)
            .with_context(|| format!("cannot read {}", log.path().display()))?
        {
            let entry = entry?;
            if is_wanted(&entry) {
                summary.add(entry, &zone);
            }
        }
        // A deleted folder is in no project, and the user's own budgets hold there.
        let project = project_here(machine).unwrap_or_else(|_| machine.home.clone());
        for (meter, budget) in Policy::load(machine, &project, false).budgets {
            let spent = budgets::spent_today(machine, &meter, Timestamp::now())?;
            summary.budgets.insert(
                meter,
                Spending {
                    spent,
                    per_day: budget.value.per_day,
                },
            );
        }
        if self.json {
            write_json(out, &summary)?;
        } else {
            summary.write(out)?;
        }
        Ok(())
    }
}

impl Summary {
    fn add(&mut self, entry: Entry, zone: &TimeZone) {
        self.all.add(&entry);
        self.shadow.add(&entry.shadow);
        self.days
            .entry(zone.to_datetime(entry.record.time).date())
            .or_default()
            .add(&entry);
        for rule in entry.record.let_through_by_allowance() {
            *self.allowances.entry(rule.to_owned()).or_default() += 1;
        }
        *self.agents.entry(entry.record.agent).or_default() += 1;
        for rule in entry.record.rules {
            *self.rules.entry(rule).or_default() += 1;
        }
    }

    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let Counts {
            total,
            allow,
            warn,
            ask,
            deny,
            waited,
            by_allowance,
        } = self.all;
        let calls = if total == 1 { "call" } else { "calls" };
        writeln!(
            out,
            "{total} {calls}: {deny} denied, {ask} asked, {warn} warned, {allow} allowed"
        )?;
        if waited > 0 {
            writeln!(out, "Of those denied, {waited} only waited for approval.")?;
        }
        if by_allowance > 0 {
            writeln!(out, "Allowances let {by_allowance} through without asking.")?;
        }
        write_top(out, "Top rules", &self.rules)?;
        write_top(out, "Let through by an allowance", &self.allowances)?;
        write_top(out, "In shadow", &self.shadow.in_words())?;
        write_top(out, "Agents", &self.agents)?;
        self.write_chart(out)?;
        if !self.budgets.is_empty() {
            writeln!(out, "\nBudgets today")?;
        }
        for (meter, budget) in &self.budgets {
            writeln!(out, "{:>9}  of {} {meter}", budget.spent, budget.per_day)?;
        }
        Ok(())
    }

    fn write_chart(&self, out: &mut impl Write) -> io::Result<()> {
        let days = || {
            self.days
                .iter()
                .skip(self.days.len().saturating_sub(CHART_DAYS))
        };
        let Some(busiest) = days().map(|(_, counts)| counts.total).max() else {
            return Ok(());
        };
        writeln!(out, "\nBy day (█ asked or denied, ░ let through)")?;
        let width = |count: u64| (count * CHART_WIDTH).div_ceil(busiest) as usize;
        for (day, counts) in days() {
            let stopped = counts.ask + counts.deny;
            let bar =
                "█".repeat(width(stopped)) + &"░".repeat(width(counts.total) - width(stopped));
            writeln!(
                out,
                "  {day}  {bar:0$}  {1} ({stopped} stopped)",
                CHART_WIDTH as usize, counts.total
            )?;
        }
        Ok(())
    }
}

fn write_top(out: &mut impl Write, title: &str, counts: &BTreeMap<String, u64>) -> io::Result<()> {
    let mut counts: Vec<_> = counts.iter().collect();
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
    if !counts.is_empty() {
        writeln!(out, "\n{title}")?;
    }
    for (name, count) in counts.iter().take(TOP) {
        writeln!(out, "{count:>9}  {}", printable(name, 100))?;
    }
    Ok(())
}
