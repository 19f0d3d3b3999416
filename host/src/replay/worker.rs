//! The child process that judges calls, and the parent's handle on it.
//!
//! They speak in lines of JSON: first the [`Trial`], which the child acknowledges, then an [`Outcome`] for each call.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use anyhow::Context;
use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::reading::PastCall;
use super::report::{Example, Judged, Outcome};
use super::{Trial, logged};
use crate::engine::Batch;
use crate::model::{Invocation, Verdict};
use crate::system::Machine;
use crate::{failsafe, packs};

pub struct Worker<'a> {
    trial: &'a Trial,
    /// Started when the first call comes, and again after a call has ended it.
    process: Option<Process>,
}

struct Process {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl<'a> Worker<'a> {
    pub fn new(trial: &'a Trial) -> Self {
        Self {
            trial,
            process: None,
        }
    }

    pub fn judge(&mut self, call: &PastCall) -> anyhow::Result<Outcome> {
        let mut process = match self.process.take() {
            Some(process) => process,
            None => Process::start(self.trial)
                .context("cannot start a process to judge the calls; run `guard doctor`")?,
        };
        let Ok(outcome) = process.exchange(call) else {
            return Ok(Outcome::Failed);
        };
        self.process = Some(process);
        Ok(outcome)
    }
}

impl Process {
    fn start(trial: &Trial) -> anyhow::Result<Self> {
        let mut child = Command::new(std::env::current_exe()?)
            .args(["replay", "--worker"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let mut process = Self {
            input: child.stdin.take().context("it has no input")?,
            output: BufReader::new(child.stdout.take().context("it has no output")?),
            child,
        };
        process.exchange::<()>(trial)?;
        Ok(process)
    }

    fn exchange<Answer: DeserializeOwned>(
        &mut self,
        message: &impl Serialize,
    ) -> anyhow::Result<Answer> {
        send(&mut self.input, message)?;
        receive(&mut self.output)?.context("it ended")
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn send(to: &mut impl Write, message: &impl Serialize) -> anyhow::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    to.write_all(&line)?;
    Ok(to.flush()?)
}

/// `None` once the other side has gone.
fn receive<Message: DeserializeOwned>(from: &mut impl BufRead) -> anyhow::Result<Option<Message>> {
    let mut line = String::new();
    if from.read_line(&mut line)? == 0 {
        return Ok(None);
    }
    Ok(Some(serde_json::from_str(&line)?))
}

/// The child's side: judges the calls on standard input until it closes.
pub fn serve(machine: &Machine, failure_code: u8) -> anyhow::Result<()> {
    let (mut input, mut output) = (io::stdin().lock(), io::stdout().lock());
    let trial: Trial = receive(&mut input)?.context("only `guard replay` starts a worker")?;
    let on_trial = trial.machine(machine);
    packs::keep_loaded(&[machine, &on_trial]);
    let mut judges = Judges {
        machine,
        present: Batch::new(machine, None),
        proposed: (!trial.is_empty()).then(|| Batch::new(&on_trial, trial.config.as_deref())),
    };
    let failsafe = failsafe::arm(failure_code);
    failsafe.stop_clock();
    send(&mut output, &())?;

    while let Some(call) = receive(&mut input)? {
        failsafe.restart_clock();
        let outcome = judges.outcome(call);
        failsafe.stop_clock();
        send(&mut output, &outcome)?;
    }
    Ok(())
}

struct Judges<'a> {
    machine: &'a Machine,
    present: Batch<'a>,
    proposed: Option<Batch<'a>>,
}

impl Judges<'_> {
    fn outcome(&mut self, call: PastCall) -> Outcome {
        let (time, is_abridged, invocation) = match call {
            PastCall::FromTranscript(call) => {
                (call.time, false, call.into_invocation(self.machine).ok())
            }
            PastCall::FromLog(record) => (
                Some(record.time),
                record.abridged,
                logged::into_invocation(*record),
            ),
        };
        match invocation {
            Some(invocation) => Outcome::Judged(self.judge(&invocation, time, is_abridged)),
            None => Outcome::Incomplete,
        }
    }

    fn judge(
        &mut self,
        invocation: &Invocation,
        time: Option<Timestamp>,
        is_abridged: bool,
    ) -> Judged {
        let (present, mut shadow) = self.present.judge(invocation.clone());
        let mut verdict = present.verdict();
        let mut example = None;
        if let Some(proposed) = &mut self.proposed {
            let (proposed, proposed_shadow) = proposed.judge(invocation.clone());
            shadow = proposed_shadow;
            let was = std::mem::replace(&mut verdict, proposed.verdict());
            if was != verdict {
                // The stricter side has the rule that makes the difference.
                let stricter = if was > verdict { &present } else { &proposed };
                example =
                    Example::new(invocation, time, stricter, self.machine).map(|example| Example {
                        was: Some(was),
                        verdict,
                        ..example
                    });
            }
        } else if verdict >= Verdict::Ask {
            example = Example::new(invocation, time, &present, self.machine);
        }
        Judged {
            verdict,
            example: example.map(Box::new),
            shadow,
            is_folder_gone: !invocation.cwd.is_dir(),
            is_abridged,
        }
    }
}
