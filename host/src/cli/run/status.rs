//! `guard run --status`

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use jiff::tz::TimeZone;
use serde::Serialize;
use serde_json::json;

use super::line;
use crate::cli::json::write_json;
use crate::layout::{from_home, shortened, wrapped};
use crate::runner::checks::{self, Check, Obstacle};
use crate::runner::history::{History, Outcome, Pass};
use crate::runner::{self, Job, Report};
use crate::system::Machine;

const PASSES_SHOWN: usize = 10;

/// The columns at which the text after a label starts, and a pass's details.
const AFTER_LABEL: usize = 9;
const AFTER_OUTCOME: usize = 34;

#[derive(Serialize)]
struct Status {
    name: String,
    id: String,
    file: PathBuf,
    running: bool,
    started_today: usize,
    daily_cap: u32,
    /// What would keep a pass from starting now.
    stopped_by: Option<Obstacle>,
    /// Newest first.
    passes: Vec<ReportedPass>,
    #[serde(skip)]
    job: Job,
}

#[derive(Serialize)]
pub struct ReportedPass {
    #[serde(flatten)]
    pass: Pass,
    needs_person: bool,
    report: Report,
}

impl ReportedPass {
    pub fn new(pass: Pass, report: Report) -> Self {
        Self {
            needs_person: pass.why_it_needs_a_person().is_some(),
            pass,
            report,
        }
    }
}

pub fn show(file: Option<&Path>, json: bool, machine: &Machine) -> anyhow::Result<ExitCode> {
    let statuses = match file {
        Some(file) => vec![(file.to_owned(), Ok(Status::of(file, machine)?))],
        None => runner::known_jobs(machine)
            .into_iter()
            .map(|file| (file.clone(), Status::of(&file, machine)))
            .collect(),
    };
    let mut out = io::stdout().lock();
    if json {
        let jobs = statuses.iter().map(|(file, status)| match status {
            Ok(status) => json!(status),
            Err(cause) => json!({"file": file, "error": format!("{cause:#}")}),
        });
        write_json(&mut out, &json!({"jobs": jobs.collect::<Vec<_>>()}))?;
        return Ok(ExitCode::SUCCESS);
    }
    if statuses.is_empty() {
        writeln!(
            out,
            "No job has run yet. Start one with `guard run JOB.toml`."
        )?;
    }
    for (position, (_, status)) in statuses.iter().enumerate() {
        if position > 0 {
            writeln!(out)?;
        }
        match status {
            Ok(status) => status.write(&mut out, machine)?,
            Err(cause) => writeln!(out, "cannot run: {}", line(&format!("{cause:#}")))?,
        }
    }
    Ok(ExitCode::SUCCESS)
}

impl Status {
    fn of(file: &Path, machine: &Machine) -> anyhow::Result<Self> {
        let job = Job::load(file, machine)?;
        let mut passes = runner::recent_passes(&job, machine)?;
        passes.reverse();
        passes.truncate(PASSES_SHOWN);
        let reports = Report::of_passes(&job, &passes, machine)?;
        Ok(Self {
            running: job.custody.is_running(),
            started_today: History::of(&job.custody.id, machine).started_today()?,
            stopped_by: checks::foresee(&job, machine)?,
            passes: std::iter::zip(passes, reports)
                .map(|(pass, report)| ReportedPass::new(pass, report))
                .collect(),
            daily_cap: job.daily_cap,
            name: job.name.clone(),
            id: job.custody.id.clone(),
            file: job.path.clone(),
            job,
        })
    }

    fn write(&self, out: &mut impl Write, machine: &Machine) -> io::Result<()> {
        let was_not_skipped = |it: &ReportedPass| it.pass.outcome != Outcome::Skipped;
        let latest = self.passes.iter().position(was_not_skipped);
        if let Some(position) = latest {
            let ReportedPass { pass, report, .. } = &self.passes[position];
            writeln!(out, "{}", report.text(&self.job, pass, machine))?;
        }
        writeln!(
            out,
            "{} ({})",
            self.name,
            line(&self.file.to_string_lossy())
        )?;
        writeln!(
            out,
            "  today: {} of {} passes started",
            self.started_today, self.daily_cap
        )?;
        writeln!(
            out,
            "  next:  {}",
            wrapped(&line(&self.next()), AFTER_LABEL)
        )?;
        if let Some(last) = self.passes.first() {
            writeln!(out, "  log:   {}", from_home(&last.pass.log, machine))?;
        }
        for (position, reported) in self.passes.iter().enumerate() {
            let pass = &reported.pass;
            let began = pass
                .started
                .to_zoned_datetime(TimeZone::system())
                .strftime("%F %T");
            let details = wrapped(&line(&details(pass)), AFTER_OUTCOME);
            writeln!(out, "  {began}  {:<9}  {details}", pass.outcome)?;
            // The report above has those of the latest.
            if Some(position) != latest {
                write_refusals(out, reported)?;
            }
        }
        Ok(())
    }

    fn next(&self) -> String {
        match &self.stopped_by {
            None => "no check would stop it".to_owned(),
            Some(it) if it.check == Check::Person => {
                format!("skipped: {}; --now starts it all the same", it.reason)
            }
            Some(it) => format!("skipped: {}", it.reason),
        }
    }
}

fn write_refusals(out: &mut impl Write, reported: &ReportedPass) -> io::Result<()> {
    let mut left = reported.pass.blocked_count;
    for refusal in &reported.report.refusals {
        let rules = refusal.rules.join(", ");
        let row = format!(
            "      {}x blocked by {rules}: {}",
            refusal.times, refusal.call
        );
        writeln!(out, "{}", shortened(&line(&row), 0))?;
        left = left.saturating_sub(refusal.times);
    }
    if left > 0 {
        writeln!(out, "      and {left} earlier blocked calls")?;
    }
    Ok(())
}

fn details(pass: &Pass) -> String {
    match (pass.outcome, pass.ended) {
        (Outcome::Skipped | Outcome::Refused, _) if pass.times > 1 => {
            format!("{} ({} in a row)", pass.reason, pass.times)
        }
        (Outcome::Skipped | Outcome::Refused, _) | (_, None) => pass.reason.clone(),
        (_, Some(ended)) => {
            let took =
                Duration::from_secs(ended.duration_since(pass.started).unsigned_abs().as_secs());
            format!(
                "{} (took {})",
                pass.reason,
                humantime::format_duration(took)
            )
        }
    }
}
