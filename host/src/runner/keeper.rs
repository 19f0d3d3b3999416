//! The process between the runner and the job. It starts the job, and leaves none of its processes behind.
//!
//! Its standard input is a pipe from the runner, which carries the orders and then stays open. When that
//! closes, the job is ended: so a timeout, a stop and a runner that was killed outright are one case.

use std::collections::BTreeMap;
use std::io::{self, BufRead};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, anyhow, ensure};
use nix::sys::wait::WaitStatus;
use serde::{Deserialize, Serialize};

use super::TICK;
use super::roster::{self, Roster};
use super::signals::Signals;

use super::tree::{self, Tree};
use crate::confine::Confinement;
use crate::system::{job_mark, store};

/// The variable that names the done file. Its value is new in each pass.
pub(super) const DONE_FILE: &str = "GUARD_DONE_FILE";

const HEARTBEAT: Duration = Duration::from_secs(1);

/// The exit code for a job that was ended, as a shell would report TERM.
const ENDED: u8 = 128 + 15;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Orders {
    pub argv: Vec<String>,
    pub cwd: PathBuf,
    pub env: BTreeMap<String, String>,
    pub confinement: Option<Confinement>,
    pub lock: PathBuf,
    /// Holds even while the runner is suspended.
    pub time_left: Duration,
}

/// Exits as the job's program did, with a signal counted as a shell counts it.
pub fn serve() -> anyhow::Result<ExitCode> {
    let mut line = String::new();
    io::stdin().lock().read_line(&mut line)?;
    let orders: Orders =
        serde_json::from_str(&line).context("only `guard run JOB.toml` can start a keeper")?;
    // The job gets no terminal to ask on, and a signal to the runner's group spares its keeper.
    nix::unistd::setsid()?;
    job_mark::set()?;
    let lock = store::lock(&orders.lock)?;
    let signals = Signals::listen()?;
    let mut tree = Tree::adopt()?;
    let runner = std::thread::spawn(|| io::copy(&mut io::stdin(), &mut io::sink()));
    let roster_file = orders.lock.with_file_name(roster::FILE);
    let mut roster = Roster::new(
        orders
            .env
            .get(DONE_FILE)
            .map(|path| format!("{DONE_FILE}={path}")),
    );
    roster
        .write(&roster_file)
        .with_context(|| format!("cannot write {}", roster_file.display()))?;

    let program = start(&orders)?;
    let began = Instant::now();
    let mut code = None;
    let mut next_beat = began;
    while code.is_none()
        && !runner.is_finished()
        && signals.received().is_none()
        && began.elapsed() < orders.time_left
    {
        std::thread::sleep(TICK);
        tree::reap(|status| code = code.or(exit_code(status, program)));
        if next_beat <= Instant::now() {
            next_beat = Instant::now() + HEARTBEAT;
            tree.survey();
            // A disk that fills up is no reason to let go of the job.
            let _ = roster.update(tree.members(), &roster_file);
            let _ = lock.set_modified(SystemTime::now());
        }
    }
    let is_gone = tree.end();
    if is_gone {
        let _ = std::fs::remove_file(&roster_file);
    }
    lock.set_modified(SystemTime::now())?;
    // Files are dated by a coarser clock, and the operator's next edit must not seem to be the job's.
    std::thread::sleep(TICK);
    ensure!(is_gone, "some of the job's processes could not be ended");
    Ok(ExitCode::from(code.unwrap_or(ENDED)))
}

/// Only the thread that starts the job enters the sandbox, so the keeper stays outside.
fn start(orders: &Orders) -> anyhow::Result<u32> {
    let (program, args) = orders
        .argv
        .split_first()
        .context("there is no program to run")?;
    let mut command = Command::new(program);
    command
        .args(args)
        .current_dir(&orders.cwd)
        .env_clear()
        .envs(&orders.env)
        .stdin(Stdio::null())
        .process_group(0);
    let spawn = || {
        if let Some(confinement) = &orders.confinement {
            confinement.enter()?;
        }
        Ok(command
            .spawn()
            .with_context(|| format!("cannot run {program}"))?
            .id())
    };
    std::thread::scope(|scope| scope.spawn(spawn).join())
        .map_err(|_| anyhow!("cannot start {program}"))?
}

fn exit_code(status: WaitStatus, program: u32) -> Option<u8> {
    let code = match status {
        WaitStatus::Exited(_, code) => code,
        WaitStatus::Signaled(_, signal, _) => 128 + signal as i32,
        _ => return None,
    };
    if u32::try_from(status.pid()?.as_raw()) != Ok(program) {
        return None;
    }
    u8::try_from(code).ok()
}
