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
use crate::runner::checks::{self, Obstacle};
use crate::runner::history::{History, Outcome, Pass};
use crate::runner::{self, Job};
use crate::system::Machine;

const PASSES_SHOWN: usize = 10;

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
    passes: Vec<Pass>,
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
            Ok(status) => status.write(&mut out)?,
            Err(cause) => writeln!(out, "cannot run: {}", line(&format!("{cause:#}")))?,
        }
    }
    Ok(ExitCode::SUCCESS)
}

impl Status {
    fn of(file: &Path, machine: &Machine) -> anyhow::Result<Self> {
        let job = Job::load(file, machine)?;
        Ok(Self {
            running: job.custody.is_running(),
            started_today: History::of(&job.custody.id, machine).started_today()?,
            stopped_by: checks::foresee(&job, machine)?,
            passes: runner::recent_passes(&job, machine)?
                .into_iter()
                .rev()
                .take(PASSES_SHOWN)
                .collect(),
            daily_cap: job.daily_cap,
            name: job.name,
            id: job.custody.id,
            file: job.path,
        })
    }

    fn write(&self, out: &mut impl Write) -> io::Result<()> {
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
        let next = self
            .stopped_by
            .as_ref()
            .map_or("no check would stop it".to_owned(), |it| {
                format!("skipped: {}", it.reason)
            });
        writeln!(out, "  next:  {}", line(&next))?;
        if let Some(last) = self.passes.first() {
            writeln!(out, "  log:   {}", line(&last.log.to_string_lossy()))?;
        }
        for pass in &self.passes {
            let began = pass
                .started
                .to_zoned_datetime(TimeZone::system())
                .strftime("%F %T");
            writeln!(
                out,
                "  {began}  {:<9}  {}",
                pass.outcome,
                line(&details(pass))
            )?;
            for call in &pass.blocked {
                writeln!(
                    out,
                    "      blocked by {}",
                    line(&format!("{}: {}", call.rules.join(", "), call.call))
                )?;
            }
            if pass.blocked_count > pass.blocked.len() {
                writeln!(
                    out,
                    "      and {} earlier blocked calls",
                    pass.blocked_count - pass.blocked.len()
                )?;
            }
        }
        Ok(())
    }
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
