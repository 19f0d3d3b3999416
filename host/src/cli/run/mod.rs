//! `guard run`

mod dry_run;
mod status;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, ensure};
use clap::ValueEnum;

use self::status::ReportedPass;
use crate::cli::json::write_json;
use crate::facts::secrets::redact;
use crate::policy::{self, Interval};
use crate::runner::checks::Starter;
use crate::runner::history::Outcome;
use crate::runner::schedule::{Schedule, Scheduler};
use crate::runner::{self, Job, keeper};
use crate::system::Machine;
use crate::system::text::printable;
use crate::undo;

const FAILED: u8 = 1;
pub(super) const HOURLY: Duration = Duration::from_secs(60 * 60);

/// Run an agent once, unattended, as a job file describes
///
/// One run of a job is called a pass. Nobody is there to answer, so guard refuses whatever it would
/// ask about, and reports that afterwards.
///
/// Exits with 0 if the pass succeeded or was skipped, 1 if it failed, timed out or was stopped, and
/// 2 if the job could not be started.
#[derive(clap::Args)]
pub struct Run {
    /// The job file. It needs `agent` and `prompt`, or else `command = ["PROGRAM", "ARGUMENT"]`
    #[arg(value_name = "JOB.toml", required_unless_present_any = ["status", "keep"])]
    job: Option<PathBuf>,
    /// Start nothing. Say what would run, or why the pass would be skipped
    #[arg(long, group = "view")]
    dry_run: bool,
    /// Show the last pass's report, earlier passes and today's count; without a job file, for every job
    #[arg(long, group = "view")]
    status: bool,
    /// Start even if you are at work in the project, and print the report
    #[arg(long, conflicts_with_all = ["status", "schedule"])]
    now: bool,
    /// Print a scheduler's entry for the job, for you to install [default: all three]
    #[arg(long, value_name = "SCHEDULER", conflicts_with_all = ["view", "json"])]
    schedule: Option<Option<Scheduler>>,
    /// The time between two passes, for --schedule [default: 1h]
    #[arg(long, value_name = "TIME", requires = "schedule")]
    every: Option<Interval>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// Be a job's keeper. Hooks read these variables from the process table.
    #[arg(long, hide = true, exclusive = true, num_args = 1..)]
    keep: Vec<String>,
}

impl Run {
    pub fn run(self, machine: &Machine) -> anyhow::Result<ExitCode> {
        if !self.keep.is_empty() {
            return keeper::serve();
        }
        if self.status {
            return status::show(self.job.as_deref(), self.json, machine);
        }
        let file = self.job.context("name a job file")?;
        let starter = if self.now {
            Starter::Person
        } else {
            Starter::Scheduler
        };
        match self.schedule {
            Some(only) => print_schedule(
                &Job::load(&file, machine)?,
                only,
                self.every.map_or(HOURLY, |every| every.0),
                machine,
            ),
            None if self.dry_run => {
                dry_run::show(&Job::load(&file, machine)?, starter, self.json, machine)
            }
            None => make_pass(&file, starter, self.json, machine),
        }
    }
}

fn make_pass(
    file: &Path,
    starter: Starter,
    json: bool,
    machine: &Machine,
) -> anyhow::Result<ExitCode> {
    ensure!(
        machine.var(policy::Job::VARIABLE).is_none(),
        "a job cannot start a job, since only an operator can grant"
    );
    let job = Job::load(file, machine)
        .inspect_err(|cause| runner::report_broken(file, cause, machine))?;
    let (pass, report) = runner::run_for(starter, &job, machine)?;
    undo::prune_later(machine);
    let outcome = match &report {
        Some(report) if starter == Starter::Person => report.text(&job, &pass, machine),
        _ => format!("{}: {}\n", job.name, line(&pass.to_string())),
    };
    let summary = format!("{outcome}log: {}", line(&pass.log.to_string_lossy()));
    // The exit code must tell the outcome even if nobody reads the output.
    let _ = if json {
        write_json(
            &mut io::stdout(),
            &ReportedPass::new(pass.clone(), report.unwrap_or_default()),
        )
    } else if pass.outcome.is_bad_news() {
        writeln!(io::stderr(), "{summary}")
    } else {
        writeln!(io::stdout(), "{summary}")
    };
    Ok(ExitCode::from(match pass.outcome {
        Outcome::Refused => super::ERROR,
        outcome if outcome.is_bad_news() => FAILED,
        _ => 0,
    }))
}

pub(super) fn print_entries(schedule: &Schedule, only: Option<Scheduler>) -> anyhow::Result<()> {
    let schedulers = only
        .as_ref()
        .map_or(Scheduler::value_variants(), std::slice::from_ref);
    let mut entries = Vec::new();
    for &scheduler in schedulers {
        match schedule.entry(scheduler) {
            Err(cause) if only.is_none() => {
                writeln!(io::stderr(), "guard: {}", line(&format!("{cause:#}")))?
            }
            entry => entries.push(entry?),
        }
    }
    ensure!(!entries.is_empty(), "no scheduler can start this job");
    Ok(write!(io::stdout(), "{}", entries.join("\n"))?)
}

fn print_schedule(
    job: &Job,
    only: Option<Scheduler>,
    every: Duration,
    machine: &Machine,
) -> anyhow::Result<ExitCode> {
    print_entries(&Schedule::new(job, every, machine)?, only)?;
    if !job.file.pass_env.is_empty() {
        let names: Vec<_> = job.file.pass_env.iter().map(|name| line(&name.0)).collect();
        writeln!(
            io::stderr(),
            "guard: the scheduler must also set what the job's pass_env names: {}",
            names.join(", ")
        )?;
    }
    Ok(ExitCode::SUCCESS)
}

fn line(text: &str) -> String {
    printable(&redact(text), 1000)
}
