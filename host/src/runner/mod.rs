//! `guard run`: one pass of an unattended job.
//!
//! A pass makes its `checks`, works out a `plan`, sets a `stage`, and has a `keeper` run the job while it
//! `supervise`s. Whatever happens goes to the `history` and the `log`, and bad news to the operator by `ping`.

mod attention;
pub mod checks;
mod custody;
mod environment;
mod headless;
pub mod history;
mod job;
mod job_file;
pub mod keeper;
mod log;
mod ping;
mod plan;
mod roster;
pub mod schedule;
mod signals;
mod stage;
mod supervise;
mod tree;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;

pub use self::attention::{TroubledJob, needing_a_look};
use self::custody::Custody;
use self::history::{History, Outcome, Pass};
pub use self::job::Job;
use self::log::JobLog;
pub use self::plan::Plan;
use self::signals::Signals;
use self::stage::Stage;
use self::supervise::Supervisor;
use crate::system::Machine;
use crate::system::text::printable;
use crate::undo;

/// The time between two looks at whatever is being waited for.
const TICK: Duration = Duration::from_millis(20);

const CRASH: &str = "the runner was killed, or the machine went down";

/// Makes one pass, and gives its record.
pub fn run(job: &Job, machine: &Machine) -> anyhow::Result<Pass> {
    let runner = Runner::new(job, machine)?;
    let pass = runner
        .attempt()
        .unwrap_or_else(|cause| runner.refusal(&cause));
    runner.report(&pass);
    Ok(pass)
}

/// Tells the operator of a job file that does not load, since a scheduler shows its error to nobody.
pub fn report_broken(file: &Path, cause: &anyhow::Error, machine: &Machine) {
    if let Some(job) = Job::salvage(file, machine)
        && let Ok(runner) = Runner::new(&job, machine)
    {
        runner.report(&runner.refusal(cause));
    }
}

/// The file of every job that has been run on this machine.
pub fn known_jobs(machine: &Machine) -> Vec<PathBuf> {
    let folders = std::fs::read_dir(custody::root(machine))
        .into_iter()
        .flatten()
        .flatten();
    let last_pass =
        |id: std::ffi::OsString| History::of(id.to_str()?, machine).passes().ok()?.pop();
    let mut files: Vec<_> = folders
        .filter_map(|folder| Some(last_pass(folder.file_name())?.file))
        .collect();
    files.sort();
    files
}

/// A test of whether an id in the audit log is the job that a person means by its id or by its file's name.
pub fn is_job_named(wanted: &str, machine: &Machine) -> impl Fn(&str) -> bool + use<> {
    let name = wanted.rsplit('/').next().unwrap_or(wanted);
    let name = name.strip_suffix(".toml").unwrap_or(name);
    let stem = custody::id_stem(name);
    // An id holds only the start of a long name, so the files of known jobs tell such names apart.
    let mut lookalikes = Vec::new();
    if stem != name {
        let (named, others): (Vec<_>, Vec<_>) = known_jobs(machine)
            .into_iter()
            .partition(|file| file.file_stem().is_some_and(|known| known == name));
        if !named.is_empty() {
            lookalikes.extend(others.iter().map(|file| Custody::of(file, machine).id));
        }
    }
    let wanted = wanted.to_owned();
    move |id| {
        let has_stem = id
            .rsplit_once('-')
            .is_some_and(|(start, _digest)| start == stem);
        id == wanted || (has_stem && !lookalikes.iter().any(|other| other == id))
    }
}

/// The job's recent passes as they stand now, oldest first.
pub fn recent_passes(job: &Job, machine: &Machine) -> anyhow::Result<Vec<Pass>> {
    let is_running = job.custody.is_running();
    let mut passes = History::of(&job.custody.id, machine).passes()?;
    for pass in passes
        .iter_mut()
        .filter(|pass| pass.outcome == Outcome::Running)
    {
        pass.note_blocked_calls(&job.custody.id, machine);
        if !is_running {
            pass.outcome = Outcome::Crashed;
            pass.reason = CRASH.to_owned();
            let survivors = roster::survivors(&job.custody.roster())?.members().len();
            if survivors > 0 {
                pass.reason +=
                    &format!("; the next pass will end {survivors} of its processes that lived on");
            }
        }
    }
    Ok(passes)
}

struct Runner<'a> {
    job: &'a Job,
    machine: &'a Machine,
    history: History,
    log: Arc<JobLog>,
}

impl<'a> Runner<'a> {
    fn new(job: &'a Job, machine: &'a Machine) -> anyhow::Result<Self> {
        let log = JobLog::open(&job.custody)
            .map(Arc::new)
            .inspect_err(|cause| {
                ping::send(
                    job,
                    &Outcome::Refused.to_string(),
                    &format!("{cause:#}"),
                    &Arc::new(JobLog::absent()),
                    machine,
                );
            })?;
        Ok(Self {
            job,
            machine,
            history: History::of(&job.custody.id, machine),
            log,
        })
    }

    fn refusal(&self, cause: &anyhow::Error) -> Pass {
        let pass = self.new_pass(Outcome::Refused, format!("{cause:#}"));
        // The history may be the very thing that is broken.
        let _ = self.history.add(pass.clone());
        pass
    }

    /// An error means that the job was not started.
    fn attempt(&self) -> anyhow::Result<Pass> {
        let Self {
            job, machine, log, ..
        } = self;
        let _lock = match checks::admit(job, machine, || self.report_crashes())? {
            Ok(lock) => lock,
            Err(obstacle) => {
                let pass = self.new_pass(Outcome::Skipped, obstacle.reason);
                return Ok(Pass {
                    times: self.history.add(pass.clone())?,
                    ..pass
                });
            }
        };
        let plan = Plan::new(job, machine)?;
        let stage = Stage::new(job, &plan, machine)?;
        let exposed = stage
            .orders
            .confinement
            .as_ref()
            .and_then(|confinement| confinement.exposes_guard());
        for warning in plan.warnings.iter().chain(&exposed) {
            self.warn(warning);
        }
        // The job's own variables say whether strict mode holds.
        let inside = Machine::with_env(plan.env.clone());
        let saved = self.save_project(&plan, &inside);

        let signals = Signals::listen()?;
        let mut pass = self.new_pass(Outcome::Running, String::new());
        job.custody.keep_copy(&job.text)?;
        self.history.add(pass.clone())?;
        let sandbox = if job.file.sandbox {
            ", inside the sandbox"
        } else {
            ""
        };
        log.note(&format!(
            "started {} in {}{sandbox}",
            plan.argv[0],
            job.cwd.display()
        ));

        let deadline = Instant::now() + job.timeout;
        let mut supervisor = Supervisor {
            job,
            plan: &plan,
            stage: &stage,
            log,
            signals: &signals,
            machine,
            deadline,
            iterations: 0,
        };
        (pass.outcome, pass.reason) = supervisor
            .run()
            .unwrap_or_else(|cause| (Outcome::Failed, format!("{cause:#}")));
        if let Some(saved) = saved {
            saved.finish(&inside);
        }
        pass.iterations = supervisor.iterations;
        pass.ended = Some(Timestamp::now());
        pass.note_blocked_calls(&job.custody.id, machine);
        if let Some(fault) = log.fault() {
            pass.reason += &format!(", but {fault}");
            if !pass.outcome.is_bad_news() {
                pass.outcome = Outcome::Failed;
            }
        }
        if let Err(cause) = self.history.complete(&pass) {
            pass.outcome = Outcome::Failed;
            pass.reason += &format!(", but {cause:#}");
        }
        Ok(pass)
    }

    /// Hooks and shims do not see all that a job does, and in the sandbox they cannot save.
    /// A failed save does not keep the job from running.
    fn save_project(&self, plan: &Plan, inside: &Machine) -> Option<undo::Run> {
        let job = self.job;
        let agent = plan.agent.unwrap_or("job");
        let text = format!("a pass of the job {}", job.name);
        match undo::Run::save(&job.project, agent, &text, Some(&job.custody.id), inside) {
            Ok(saved) => {
                if let Some(shortfall) = saved.as_ref().and_then(undo::Run::shortfall) {
                    self.warn(&shortfall);
                }
                saved
            }
            Err(cause) => {
                self.warn(&format!(
                    "the project was not saved, so this pass cannot be undone: {cause:#}"
                ));
                None
            }
        }
    }

    fn warn(&self, warning: &str) {
        self.log.note(&format!("warning: {warning}"));
        let _ = writeln!(io::stderr(), "guard: warning: {}", printable(warning, 1000));
    }

    /// To whoever holds the lock, a pass that is still entered as running is one whose runner died.
    /// If its keeper died too, its processes are ended first.
    fn report_crashes(&self) -> anyhow::Result<()> {
        let survivors = roster::end_survivors(&self.job.custody.roster())?;
        for mut pass in self
            .history
            .passes()?
            .into_iter()
            .filter(|pass| pass.outcome == Outcome::Running)
        {
            let began = pass
                .started
                .to_zoned_datetime(jiff::tz::TimeZone::system())
                .strftime("%F %T");
            pass.outcome = Outcome::Crashed;
            pass.reason = format!("{CRASH}, in the pass of {began}");
            if survivors > 0 {
                pass.reason +=
                    &format!("; guard has now ended {survivors} of its processes that lived on");
            }
            pass.note_blocked_calls(&self.job.custody.id, self.machine);
            self.history.complete(&pass)?;
            self.report(&pass);
        }
        Ok(())
    }

    fn report(&self, pass: &Pass) {
        for call in &pass.blocked {
            self.log.note(&format!(
                "blocked by {}: {}",
                call.rules.join(", "),
                call.call
            ));
        }
        self.log.note(&pass.to_string());
        let file = &self.job.file;
        let (event, reason) = match pass.outcome {
            Outcome::Skipped
                if file
                    .ping_after_skips
                    .is_some_and(|limit| pass.times % limit == 0) =>
            {
                (
                    pass.outcome.to_string(),
                    format!("skipped {} passes in a row: {}", pass.times, pass.reason),
                )
            }
            outcome if outcome.is_bad_news() => (outcome.to_string(), pass.to_string()),
            _ if file.ping_on_blocked && pass.blocked_count > 0 => {
                ("blocked".to_owned(), pass.to_string())
            }
            _ => return,
        };
        ping::send(self.job, &event, &reason, &self.log, self.machine);
    }

    fn new_pass(&self, outcome: Outcome, reason: String) -> Pass {
        Pass::new(self.job, outcome, reason, self.log.path.clone())
    }
}
