//! Runs an installed hook line as its agent would. The commands in the payloads are only ever judged.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, ensure};
use nix::libc::STDOUT_FILENO;

use super::program::{self, Outcome};
use crate::agents::{Agent, Answer, Reply};
use crate::system::Machine;

const PATIENCE: Duration = Duration::from_secs(if cfg!(debug_assertions) { 200 } else { 30 });
const TIMED_CALLS: usize = 5;

/// Checks that the line blocks what the floor forbids and passes ordinary work. Gives the median time of a call.
pub fn run(
    agent: &Agent,
    line: &str,
    project: &Path,
    machine: &Machine,
) -> anyhow::Result<Duration> {
    let scratch =
        tempfile::tempdir().context("cannot create a temporary folder to try its hook line")?;
    let call = |command: &str| call(agent, line, command, project, scratch.path(), machine);

    let own_file = machine.folders.config.join("config.toml");
    let outcome = call(&format!(
        "echo >> {}",
        shlex::try_quote(&own_file.to_string_lossy())?
    ))?;
    ensure!(
        outcome.is_floor_denial(agent),
        "its hook line did not refuse a forbidden call: {}",
        outcome.summary()
    );

    let mut times = Vec::new();
    for _ in 0..TIMED_CALLS {
        let outcome = call("cat README.md")?;
        ensure!(
            outcome.is_allow(agent),
            "its hook line objected to an ordinary call: {}",
            outcome.summary()
        );
        times.push(outcome.time);
    }
    times.sort();
    Ok(times[TIMED_CALLS / 2])
}

fn call(
    agent: &Agent,
    line: &str,
    command: &str,
    project: &Path,
    scratch: &Path,
    machine: &Machine,
) -> anyhow::Result<Outcome> {
    let stdin = scratch.join("stdin");
    fs::write(&stdin, (agent.shell_payload)(command).to_string())
        .context("cannot write a payload to try its hook line")?;
    let mut shell = Command::new("/bin/sh");
    shell
        .args(["-c", line])
        .current_dir(project)
        .env("HOME", &machine.home)
        // These calls are no agent's, so they stay out of the log and the budgets.
        .env("XDG_STATE_HOME", scratch)
        .stdin(File::open(stdin)?);
    program::run(&mut shell, scratch, PATIENCE).context("its hook line failed")
}

impl Outcome {
    fn is_floor_denial(&self, agent: &Agent) -> bool {
        let shape = (agent.reply)(Answer::Deny("<message>")).as_last_words("<message>");
        let text = if shape.stream == STDOUT_FILENO {
            &self.stdout
        } else {
            &self.stderr
        };
        self.code == Some(shape.exit_code.into())
            && text.starts_with(&shape.before)
            && text.contains("floor/")
    }

    fn is_allow(&self, agent: &Agent) -> bool {
        let expected = match (agent.reply)(Answer::Allow) {
            Reply::Json(allow) => allow.to_string(),
            _ => String::new(),
        };
        self.code == Some(0) && self.stdout.trim() == expected
    }

    fn summary(&self) -> String {
        let ending = match self.code {
            Some(code) => format!("it exited with {code}"),
            None => "it was killed".to_owned(),
        };
        match [&self.stderr, &self.stdout]
            .into_iter()
            .find_map(|text| text.lines().next())
        {
            Some(said) => format!("{ending} and said: {said}"),
            None => format!("{ending} and said nothing"),
        }
    }
}
