//! Running a program for its answer, without waiting for ever.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};

const MAX_OUTPUT_BYTES: u64 = 1 << 20;

pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    pub time: Duration,
}

/// Its output goes to files in `scratch`, since a child that it leaves behind could hold a pipe open.
pub fn run(command: &mut Command, scratch: &Path, patience: Duration) -> anyhow::Result<Outcome> {
    let [stdout, stderr] = ["stdout", "stderr"].map(|name| scratch.join(name));
    let start = Instant::now();
    let mut child = command
        .stdout(File::create(&stdout)?)
        .stderr(File::create(&stderr)?)
        .spawn()
        .context("it could not be started")?;
    let code = loop {
        if let Some(status) = child.try_wait()? {
            break status.code();
        }
        if start.elapsed() > patience {
            child.kill()?;
            child.wait()?;
            bail!("it gave no answer in {} seconds", patience.as_secs());
        }
        // Looking this often adds at most 2% to the time that is measured.
        std::thread::sleep(start.elapsed() / 50);
    };
    let time = start.elapsed();
    Ok(Outcome {
        code,
        stdout: text(&stdout)?,
        stderr: text(&stderr)?,
        time,
    })
}

fn text(file: &Path) -> anyhow::Result<String> {
    let mut bytes = Vec::new();
    File::open(file)?
        .take(MAX_OUTPUT_BYTES)
        .read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
