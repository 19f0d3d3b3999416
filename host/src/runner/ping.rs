//! Telling the operator.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

use super::job::Job;
use super::log::JobLog;
use super::{TICK, environment};
use crate::facts::secrets::redact;
use crate::system::Machine;
use crate::system::notify::Notification;
use crate::system::text::printable;

const PATIENCE: Duration = Duration::from_secs(30);
const OUTPUT_PATIENCE: Duration = Duration::from_millis(500);

/// Pings by `on_failure`, by desktop notification, or both. A ping that fails is logged.
pub fn send(
    job: &Job,
    event: &str,
    reason: &str,
    report: &str,
    log: &Arc<JobLog>,
    machine: &Machine,
) {
    let reason = printable(&redact(reason), 1000);
    let note = |channel: &str, outcome: anyhow::Result<()>| match outcome {
        Ok(()) => log.note(&format!("pinged by {channel}")),
        Err(cause) => {
            let failure = printable(&format!("the ping by {channel} failed: {cause:#}"), 1000);
            log.note(&failure);
            let _ = writeln!(io::stderr(), "guard: {failure}");
        }
    };
    if let Some(argv) = &job.on_failure {
        let details = [
            ("GUARD_JOB_NAME", &*job.name),
            ("GUARD_EVENT", event),
            ("GUARD_REASON", &reason),
            ("GUARD_REPORT", report),
        ];
        let pinged = by_command(job, argv, machine).and_then(|mut command| {
            command.envs(details).env("GUARD_LOG", &log.path);
            finish(command, log)
        });
        note("on_failure", pinged);
    }
    if job.file.notify.unwrap_or(job.on_failure.is_none()) {
        let title = format!("guard: {}", job.name);
        let body = format!("{reason}. Log: {}\n{report}", log.path.display());
        let notification = Notification {
            title: &title,
            body: body.trim_end(),
            sound: true,
        };
        note("desktop notification", finish(notification.command(), log));
    }
}

/// It is the operator's own command, so it runs with the runner's environment and no shims.
fn by_command(job: &Job, argv: &[String], machine: &Machine) -> anyhow::Result<Command> {
    if let Some(program) = job.ping_program()
        && job.file.sandbox
        && job.custody.may_have_changed(program)
    {
        bail!(
            "{} changed while the job was running, and would run outside the sandbox",
            program.display()
        );
    }
    let (program, args) = argv.split_first().context("it names no program")?;
    let mut command = Command::new(program);
    command
        .args(args)
        .current_dir(job.folder())
        .env("PATH", environment::search_path(machine));
    Ok(command)
}

fn finish(mut command: Command, log: &Arc<JobLog>) -> anyhow::Result<()> {
    let program = command.get_program().display().to_string();
    let (output, sink) = io::pipe()?;
    command
        .stdin(Stdio::null())
        .stdout(sink.try_clone()?)
        .stderr(sink)
        .process_group(0);
    let mut child = command
        .spawn()
        .with_context(|| format!("cannot run {program}"))?;
    drop(command);
    let log = Arc::clone(log);
    let streaming = std::thread::spawn(move || log.stream(output));

    let since = Instant::now();
    while since.elapsed() < PATIENCE {
        std::thread::sleep(TICK);
        if let Some(status) = child.try_wait()? {
            // What it has left running in the background is not waited for.
            let exited = Instant::now();
            while !streaming.is_finished() && exited.elapsed() < OUTPUT_PATIENCE {
                std::thread::sleep(TICK);
            }
            ensure!(status.success(), "{program} ended with {status}");
            return Ok(());
        }
    }
    // The child has not been collected, so its id still names the group that was made for it.
    killpg(Pid::from_raw(child.id().try_into()?), Signal::SIGKILL)?;
    child.wait()?;
    bail!("{program} took more than {} seconds", PATIENCE.as_secs())
}
