//! Which records `guard log` and `guard stats` look at.

use std::path::Path;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use super::project_here;
use crate::audit::Entry;
use crate::model::Verdict;
use crate::policy::{Interval, selects};
use crate::runner;
use crate::system::Machine;

#[derive(clap::Args)]
pub struct Filter {
    /// From this long ago (12h), or from this local time (2026-03-01, "2026-03-01 22:00")
    #[arg(long, value_name = "TIME", value_parser = moment)]
    pub since: Option<Timestamp>,
    /// Up to this time, given in the same ways
    #[arg(long, value_name = "TIME", value_parser = moment)]
    until: Option<Timestamp>,
    /// Only these verdicts, such as ask,deny
    #[arg(long, value_delimiter = ',', value_parser = verdict)]
    verdict: Vec<Verdict>,
    /// Only calls that this rule or pack objected to
    #[arg(long)]
    rule: Option<String>,
    /// Only this agent's calls
    #[arg(long)]
    agent: Option<String>,
    /// Only this conversation; the start of its id is enough
    #[arg(long, value_name = "ID")]
    conversation: Option<String>,
    /// Only this job's calls: its id, or its file's name without .toml
    #[arg(long, value_name = "NAME")]
    job: Option<String>,
    /// Only calls that contain this text
    #[arg(long, value_name = "TEXT")]
    grep: Option<String>,
    /// Only calls in this project
    #[arg(long)]
    here: bool,
}

impl Filter {
    pub fn into_test(self, machine: &Machine) -> anyhow::Result<impl Fn(&Entry) -> bool> {
        let project = if self.here {
            Some(project_here(machine)?)
        } else {
            None
        };
        let is_job = self
            .job
            .as_ref()
            .map(|wanted| runner::is_job_named(wanted, machine));
        Ok(move |entry: &Entry| {
            let record = &entry.record;
            let mut rules = record
                .rules
                .iter()
                .chain(record.lifted.iter().map(|lifted| &lifted.rule))
                .chain(entry.shadow.iter().map(|shadowed| &shadowed.rule));
            self.since.is_none_or(|since| record.time >= since)
                && self.until.is_none_or(|until| record.time < until)
                && (self.verdict.is_empty() || self.verdict.contains(&record.verdict))
                && self
                    .rule
                    .as_ref()
                    .is_none_or(|wanted| rules.any(|rule| selects(wanted, rule)))
                && self
                    .agent
                    .as_ref()
                    .is_none_or(|agent| record.agent.eq_ignore_ascii_case(agent))
                && self.conversation.as_ref().is_none_or(|start| {
                    record
                        .conversation
                        .as_ref()
                        .is_some_and(|id| id.starts_with(start))
                })
                && is_job
                    .as_ref()
                    .is_none_or(|is_job| record.job.as_deref().is_some_and(is_job))
                && self
                    .grep
                    .as_ref()
                    .is_none_or(|text| record.call.contains(text))
                && project
                    .as_ref()
                    .is_none_or(|project| Path::new(&record.project) == project)
        })
    }
}

fn moment(text: &str) -> Result<Timestamp, &'static str> {
    let ago = || {
        Timestamp::now()
            .checked_sub(text.parse::<Interval>().ok()?.0)
            .ok()
    };
    let local = || {
        TimeZone::system()
            .to_timestamp(text.parse::<DateTime>().ok()?)
            .ok()
    };
    text.parse()
        .ok()
        .or_else(local)
        .or_else(ago)
        .ok_or("give a length of time such as 12h, or a date such as 2026-03-01")
}

fn verdict(text: &str) -> Result<Verdict, &'static str> {
    text.to_lowercase()
        .parse()
        .map_err(|_| "the verdicts are allow, warn, ask and deny")
}
