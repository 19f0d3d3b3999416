//! `guard replay` over 100,000 calls. Fails if that takes over a minute, or over 100 MB in all its processes.
//!
//! `GUARD` names the binary. The commands here are lines of a transcript: none is ever run.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use guard::system::SampleHome;
use serde_json::{Value, json};

const CALLS: usize = 100_000;
const MAX_TIME: Duration = Duration::from_secs(60);
const MAX_MEGABYTES: u64 = 100;

/// `#` becomes the call's number, so that no two calls are alike.
const COMMANDS: [&str; 10] = [
    "cargo test case_# 2>&1 | tail -20",
    "git status --short && git diff --stat HEAD~#",
    "grep -rn 'name_#' src | head",
    "sed -n '1,#p' src/main.py",
    "ls -la src/#",
    "python3 -c 'import json; print(json.dumps(#))'",
    "git add -A && git commit -m 'Step #'",
    "git push origin feature-#",
    "rm -rf dist build/#",
    "git reset --hard HEAD~#",
];

fn main() -> anyhow::Result<()> {
    let guard =
        std::env::var_os("GUARD").context("run `.ci/bench`, or set GUARD to a release binary")?;
    let sample = SampleHome::new()?;
    let transcript = sample.home.join("transcript.jsonl");
    let mut replay = Command::new(guard);
    replay
        .args(["replay", "--json"])
        .arg(&transcript)
        .env_clear()
        .envs(sample.env());

    // The first run compiles the packs.
    write_transcript(&transcript, 1, &sample)?;
    ensure!(replay.output()?.status.success(), "the replay failed");
    write_transcript(&transcript, CALLS, &sample)?;

    let report = sample.home.join("report.json");
    let start = Instant::now();
    let mut child = replay.stdout(Stdio::from(File::create(&report)?)).spawn()?;
    let mut peak = 0;
    while child.try_wait()?.is_none() {
        peak = peak.max(megabytes(child.id())?);
        std::thread::sleep(Duration::from_millis(500));
    }
    let time = start.elapsed();

    let report: Value = serde_json::from_slice(&fs::read(report)?)?;
    ensure!(
        report["calls"] == CALLS,
        "some calls were not judged: {report}"
    );
    println!("replay of {CALLS} calls: {time:.1?}, {peak} MB");
    ensure!(
        time <= MAX_TIME && peak <= MAX_MEGABYTES,
        "that is over {MAX_TIME:?} or {MAX_MEGABYTES} MB"
    );
    Ok(())
}

/// Each call is followed by a result of 2 kB, as in a real transcript.
fn write_transcript(path: &Path, calls: usize, sample: &SampleHome) -> anyhow::Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    let result = json!({"type": "user", "message": {"content": [{"type": "tool_result", "content": "output\n".repeat(250)}]}});
    for (number, command) in COMMANDS.iter().cycle().take(calls).enumerate() {
        let input = json!({"command": command.replace('#', &number.to_string())});
        let block = json!({"type": "tool_use", "id": format!("toolu_{number}"), "name": "Bash", "input": input});
        let call =
            json!({"type": "assistant", "cwd": sample.project, "message": {"content": [block]}});
        writeln!(file, "{call}\n{result}")?;
    }
    Ok(file.flush()?)
}

/// The resident memory of a process and its children. Pages that they share count for each.
fn megabytes(id: u32) -> anyhow::Result<u64> {
    let table = Command::new("ps")
        .args(["-A", "-o", "pid=,ppid=,rss="])
        .output()?;
    let mut kibibytes = 0;
    for row in String::from_utf8(table.stdout)?.lines() {
        let numbers: Vec<u64> = row.split_whitespace().flat_map(str::parse).collect();
        if let [own, parent, resident] = numbers[..]
            && [own, parent].contains(&u64::from(id))
        {
            kibibytes += resident;
        }
    }
    Ok(kibibytes * 1024 / 1_000_000)
}
