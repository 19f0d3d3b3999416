//! The course of one pass, from its checks to its ping.

use std::io::{self, Write};
use std::sync::Arc;
use std::time::Instant;

use jiff::Timestamp;

use super::checks::{self, Starter};
use super::history::{History, Outcome, Pass};
use super::job::Job;
use super::log::JobLog;
use super::plan::Plan;
use super::report::{Baseline, Report};
use super::signals::Signals;
use super::stage::Stage;
use super::supervise::Supervisor;
use super::worktree::Worktree;
use super::{CRASH, ping, roster};
use crate::facts::git::Location;
use crate::system::Machine;
use crate::system::text::printable;
use crate::undo;

pub struct Runner<'a> {
    job: &'a Job,
    machine: &'a Machine,
    history: History,
    log: Arc<JobLog>,
}

impl<'a> Runner<'a> {
    pub fn new(job: &'a Job, machine: &'a Machine) -> anyhow::Result<Self> {
        let log = JobLog::open(&job.custody)
            .map(Arc::new)
            .inspect_err(|cause| {
                ping::send(
                    job,
                    &Outcome::Refused.to_string(),
                    &format!("{cause:#}"),
                    "",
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

    pub fn refusal(&self, cause: &anyhow::Error) -> Pass {
        let pass = self.new_pass(Outcome::Refused, format!("{cause:#}"));
        // The history may be the very thing that is broken.
        let _ = self.history.add(pass.clone());
        pass
    }

    /// An error means that the job was not started.
    pub fn attempt(&self, starter: Starter) -> anyhow::Result<(Pass, Option<Report>)> {
        let Self { job, machine, .. } = self;
        let _lock = match checks::admit_for(starter, job, machine, || self.report_crashes())? {
            Ok(lock) => lock,
            Err(obstacle) => {
                let pass = self.new_pass(Outcome::Skipped, obstacle.reason);
                let times = self.history.add(pass.clone())?;
                return Ok((Pass { times, ..pass }, None));
            }
        };
        let (pass, report) = match Worktree::of(job, machine)? {
            Some(worktree) => self.work_in(&worktree, starter)?,
            None => self.work(job, Location::at(&job.project), starter)?,
        };
        Ok((pass, Some(report)))
    }

    fn work_in(&self, worktree: &Worktree, starter: Starter) -> anyhow::Result<(Pass, Report)> {
        let Self { job, machine, .. } = self;
        // A job that would be refused gets no worktree.
        Plan::new(job, machine)?;
        let moved = job.moved_to(&worktree.location.root, machine)?;
        if let Some(warning) = worktree.enter()? {
            self.warn(&warning);
        }
        let outcome = self.work(&moved, Some(worktree.location.clone()), starter);
        if let Err(cause) = worktree.leave() {
            self.warn(&format!("the worktree stays on its branch: {cause:#}"));
        }
        outcome
    }

    /// Runs the job, which may have been moved to its worktree.
    fn work(
        &self,
        job: &Job,
        repository: Option<Location>,
        starter: Starter,
    ) -> anyhow::Result<(Pass, Report)> {
        let Self { machine, log, .. } = self;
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
        let mut pass = self.new_pass(Outcome::Running, String::new());
        let saved = self.save_project(job, &plan, &inside);
        let baseline = repository.and_then(|location| {
            Baseline::read(location, machine)
                .inspect_err(|cause| {
                    self.warn(&format!("the report will list no changes: {cause:#}"))
                })
                .ok()
        });

        let signals = Signals::listen()?;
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
            starter,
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
        let worktree = job.file.worktree.then_some(job.project.as_path());
        let report = Report::new(self.job, worktree, &pass, baseline, &log.tail(), machine);
        self.keep(&report);
        if let Err(cause) = self.history.complete(&pass) {
            pass.outcome = Outcome::Failed;
            pass.reason += &format!(", but {cause:#}");
        }
        Ok((pass, report))
    }

    fn keep(&self, report: &Report) {
        if let Err(cause) = report.store(self.job, self.machine) {
            self.warn(&format!("the report was not kept: {cause:#}"));
        }
    }

    /// Hooks and shims do not see all that a job does, and in the sandbox they cannot save.
    /// A failed save does not keep the job from running.
    fn save_project(&self, job: &Job, plan: &Plan, inside: &Machine) -> Option<undo::Run> {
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
            let report = Report::unfinished(self.job, &pass, self.machine);
            self.keep(&report);
            self.announce(&pass, Some(&report));
        }
        Ok(())
    }

    pub fn announce(&self, pass: &Pass, report: Option<&Report>) {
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
        let report = report.map(|report| report.text(self.job, pass, self.machine));
        ping::send(
            self.job,
            &event,
            &reason,
            &report.unwrap_or_default(),
            &self.log,
            self.machine,
        );
    }

    fn new_pass(&self, outcome: Outcome, reason: String) -> Pass {
        Pass::new(self.job, outcome, reason, self.log.path.clone())
    }
}
