//! Runs the job's iterations, each under a keeper, and watches for reasons to end them.

use std::io::{self, Write};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Context;

use super::checks::Starter;
use super::history::Outcome;
use super::job::Job;
use super::keeper::Orders;
use super::log::JobLog;
use super::plan::Plan;
use super::signals::Signals;
use super::stage::Stage;
use super::tree::{self, Tree};
use super::{TICK, checks};
use crate::system::{Machine, job_mark};

/// A program outside the job may have been handed its output, and hold that open for good.
const OUTPUT_PATIENCE: Duration = Duration::from_secs(10);

/// How a pass ended, and why.
pub type Ending = (Outcome, String);

pub struct Supervisor<'a> {
    pub job: &'a Job,
    pub plan: &'a Plan,
    pub stage: &'a Stage,
    pub log: &'a Arc<JobLog>,
    pub signals: &'a Signals,
    pub machine: &'a Machine,
    pub starter: Starter,
    pub deadline: Instant,
    pub iterations: u32,
}

impl Supervisor<'_> {
    pub fn run(&mut self) -> anyhow::Result<Ending> {
        let mut tree = Tree::adopt()?;
        loop {
            if let Some(ending) = self.interruption() {
                return Ok(ending);
            }
            self.iterations += 1;
            if let Some(ending) = self.iterate(&mut tree)? {
                return Ok(ending);
            }
            if let Some(ending) = self.reason_not_to_repeat()? {
                return Ok(ending);
            }
            self.log.note(&format!("iteration {}", self.iterations + 1));
            if let Some(folder) = &self.plan.agent_folder {
                folder.fill(self.machine)?;
            }
        }
    }

    fn interruption(&self) -> Option<Ending> {
        let Job {
            stop_file, timeout, ..
        } = self.job;
        if let Some(signal) = self.signals.received() {
            return Some((
                Outcome::Stopped,
                format!("the runner received the signal {signal}"),
            ));
        }
        if checks::is_set(stop_file) {
            return Some((
                Outcome::Stopped,
                format!("the stop file {} appeared", stop_file.display()),
            ));
        }
        if Instant::now() >= self.deadline {
            let timeout = humantime::format_duration(*timeout);
            return Some((
                Outcome::TimedOut,
                format!("it ran past its timeout of {timeout}"),
            ));
        }
        None
    }

    fn reason_not_to_repeat(&self) -> anyhow::Result<Option<Ending>> {
        let count = self.iterations;
        Ok(if !self.job.repeats() {
            Some((Outcome::Succeeded, "it exited with code 0".to_owned()))
        } else if self.stage.done_file.exists() {
            Some((
                Outcome::Succeeded,
                format!("it said that it was done in iteration {count}"),
            ))
        } else if count >= self.plan.max_iterations {
            Some((
                Outcome::Failed,
                format!("it was not done after {count} iterations, which is the limit"),
            ))
        } else {
            let person = match self.starter {
                Starter::Scheduler => checks::person(self.job, self.machine)?,
                Starter::Person => None,
            };
            let obstacle = checks::kill_switch(self.job).or(person);
            self.interruption()
                .or(obstacle.map(|obstacle| (Outcome::Yielded, obstacle.reason)))
        })
    }

    /// Runs the job's program once. `None` if it succeeded.
    fn iterate(&self, tree: &mut Tree) -> anyhow::Result<Option<Ending>> {
        let (output, sink) = io::pipe()?;
        let mut keeper = self
            .start_keeper(sink)
            .context("cannot start the job's keeper")?;
        let log = Arc::clone(self.log);
        let streaming = std::thread::spawn(move || log.stream(output));

        let mut interrupted: Option<(Ending, Instant)> = None;
        let status = loop {
            std::thread::sleep(TICK);
            if let Some(status) = keeper.try_wait()? {
                break status;
            }
            match &interrupted {
                None => interrupted = self.interruption().map(|ending| (ending, Instant::now())),
                Some((_, since)) if since.elapsed() > tree::LONGEST_END * 2 => keeper.kill()?,
                Some(_) => drop(keeper.stdin.take()),
            }
        };
        // The processes of a keeper that was killed have been handed to us.
        if status.code().is_none() {
            tree.end();
        }

        let since = Instant::now();
        while !streaming.is_finished() && since.elapsed() < OUTPUT_PATIENCE {
            std::thread::sleep(TICK);
        }
        if streaming.is_finished()
            && let Ok(Err(cause)) = streaming.join()
        {
            self.log.note(&format!("some output was dropped: {cause}"));
        }
        if let Some((ending, _)) = interrupted {
            return Ok(Some(ending));
        }
        if status.success() {
            return Ok(None);
        }
        let failure = match status.code() {
            Some(code) => format!("it exited with code {code}"),
            None => format!("its keeper died ({status})"),
        };
        Ok(Some(
            self.interruption().unwrap_or((Outcome::Failed, failure)),
        ))
    }

    fn start_keeper(&self, output: io::PipeWriter) -> anyhow::Result<Child> {
        let time_left = self.deadline.saturating_duration_since(Instant::now());
        let mut orders = Orders {
            time_left,
            ..self.stage.orders.clone()
        };
        orders
            .env
            .insert("GUARD_ITERATION".to_owned(), self.iterations.to_string());
        let mut line = serde_json::to_vec(&orders)?;
        line.push(b'\n');
        let mut keeper = Command::new(&self.stage.guard)
            .args(job_mark::KEEPER_WORDS)
            .args(
                self.stage
                    .pinned
                    .iter()
                    .map(|(name, value)| format!("{name}={value}")),
            )
            .env_clear()
            .stdin(Stdio::piped())
            .stdout(output.try_clone()?)
            .stderr(output)
            .spawn()?;
        if let Some(pipe) = &mut keeper.stdin {
            pipe.write_all(&line)?;
        }
        Ok(keeper)
    }
}
