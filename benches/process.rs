//! The whole process of a hook or a shim, from start to exit. Fails if any kind of call takes over 10 ms.
//!
//! `GUARD` names the binary. The commands here are payloads: none is ever run.

mod situations;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use criterion::Criterion;
use guard::system::SampleHome;
use serde_json::json;

const BUDGET: Duration = Duration::from_millis(10);
const ROUNDS: usize = 300;

/// A name, a command, and whether guard objects to it.
const CALLS: &[(&str, &str, bool)] = &[
    ("no-pack", "cargo test 2>&1 | tail -20", false),
    ("floor", "rm -rf \"$BUILD_DIR\"/*", true),
    ("pack", "git push origin feature", false),
    (
        "inline-python",
        "python3 -c 'import os; print(os.listdir(\".\"))'",
        false,
    ),
    ("facts-allow", "rm -rf dist", false),
    ("facts-ask", "git reset --hard", true),
];

struct Call<'a> {
    name: String,
    program: &'a Path,
    home: &'a SampleHome,
    args: &'a [&'a str],
    payload: String,
    objects: bool,
    /// A file that gets new bytes before each call, so that each call has to save it.
    edited: Option<PathBuf>,
}

fn main() -> anyhow::Result<()> {
    let guard = PathBuf::from(
        std::env::var_os("GUARD").context("run `.ci/bench`, or set GUARD to a release binary")?,
    );
    let (plain, with_packs) = (SampleHome::new()?, situations::with_twenty_packs(&guard)?);
    let (with_patterns, large) = (
        situations::with_a_hundred_patterns()?,
        situations::with_a_large_repository()?,
    );

    let mut calls = vec![Call::new(
        "true",
        Path::new("/usr/bin/true"),
        &plain,
        "",
        false,
    )];
    calls.extend(
        CALLS
            .iter()
            .map(|(name, text, objects)| Call::new(name, &guard, &plain, text, *objects)),
    );
    for (name, home) in [("100-patterns", &with_patterns), ("100k-files", &large)] {
        calls.push(Call::new(
            &format!("no-pack/{name}"),
            &guard,
            home,
            CALLS[0].1,
            false,
        ));
    }

    let with_scripts = situations::with_long_scripts()?;
    for (name, text) in [
        ("follow/make-recipe", "make release"),
        ("follow/1000-lines-of-shell", "bash long.sh"),
        ("follow/1000-lines-of-python", "python3 long.py"),
        ("follow/1000-lines-that-delete", "python3 deleting.py"),
        ("follow/1000-lines-of-javascript", "node long.js"),
    ] {
        calls.push(Call::new(name, &guard, &with_scripts, text, true));
    }

    let edited = SampleHome::new()?;
    let overwrite = Call {
        edited: Some(edited.project.join("notes.txt")),
        ..Call::new(
            "save-named-file",
            &guard,
            &edited,
            "echo new > notes.txt",
            false,
        )
    };
    overwrite.time()?;
    ensure!(
        guard::undo::status(&edited.machine()).bytes > 0,
        "the named file was not saved"
    );
    calls.push(overwrite);

    let shims = situations::with_shims(&guard)?;
    let (git, rm) = (shims.home.join("shims/git"), shims.home.join("shims/rm"));
    calls.push(Call {
        args: &["status"],
        ..Call::new("shim/no-pack", &git, &shims, "", false)
    });
    calls.push(Call {
        args: &["-rf", "dist"],
        ..Call::new("shim/facts-allow", &rm, &shims, "", false)
    });

    let mut criterion = Criterion::default().configure_from_args();
    for call in &calls {
        call.time()?;
        criterion.bench_function(&format!("process/{}", call.name), |bencher| {
            bencher.iter(|| call.time())
        });
    }
    criterion.final_summary();

    let slowest = report(&calls, ROUNDS)?;
    // A call is slower after a heavy one, by more than these two differ, so they take turns alone.
    let pair = [
        ("0 installed packs", &plain),
        ("20 installed packs", &with_packs),
    ];
    let slowest = slowest.max(report(
        &pair.map(|(name, home)| Call::new(name, &guard, home, CALLS[0].1, false)),
        4 * ROUNDS,
    )?);
    let with_bundle = situations::with_a_bundle(&guard)?;
    let pair = [("no bundle", &plain), ("a bundle in force", &with_bundle)];
    let slowest = slowest.max(report(
        &pair.map(|(name, home)| Call::new(name, &guard, home, CALLS[0].1, false)),
        4 * ROUNDS,
    )?);
    // These read the whole index, or every file's times, and have a bound of their own.
    let sweeps = [
        ("rm -rf dist", false),
        ("rm -rf many/1", false),
        ("git reset --hard", true),
    ];
    report(
        &sweeps.map(|(text, objects)| {
            Call::new(
                &format!("100k-files: {text}"),
                &guard,
                &large,
                text,
                objects,
            )
        }),
        9,
    )?;
    ensure!(
        slowest <= BUDGET,
        "a call takes {slowest:?}, which is over {BUDGET:?}"
    );
    Ok(())
}

/// Prints each call's median, and returns the largest. The calls take turns, so that noise hits all alike.
fn report(calls: &[Call], rounds: usize) -> anyhow::Result<Duration> {
    let mut times = vec![Vec::new(); calls.len()];
    for _ in 0..rounds {
        for (call, times) in calls.iter().zip(&mut times) {
            times.push(call.time()?);
        }
    }
    let mut slowest = Duration::ZERO;
    for (call, mut times) in calls.iter().zip(times) {
        times.sort();
        println!(
            "{:32} {:8.2} ms",
            call.name,
            times[rounds / 2].as_secs_f64() * 1000.0
        );
        slowest = slowest.max(times[rounds / 2]);
    }
    Ok(slowest)
}

impl<'a> Call<'a> {
    fn new(name: &str, program: &'a Path, home: &'a SampleHome, text: &str, objects: bool) -> Self {
        let payload = json!({
            "hook_event_name": "PreToolUse", "cwd": home.project, "tool_name": "Bash", "tool_input": {"command": text},
        });
        let payload = if text.is_empty() {
            String::new()
        } else {
            payload.to_string()
        };
        Self {
            name: name.to_owned(),
            program,
            home,
            args: &["hook", "claude"],
            payload,
            objects,
            edited: None,
        }
    }

    fn time(&self) -> anyhow::Result<Duration> {
        if let Some(file) = &self.edited {
            std::fs::write(file, format!("{:?}\n", Instant::now()).repeat(200))?;
        }
        let mut command = Command::new(self.program);
        command
            .args(self.args)
            .current_dir(&self.home.project)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        command.env_clear().envs(situations::env(self.home));
        let start = Instant::now();
        let mut child = command.spawn()?;
        child
            .stdin
            .take()
            .context("no standard input")?
            .write_all(self.payload.as_bytes())?;
        let output = child.wait_with_output()?;
        let elapsed = start.elapsed();
        ensure!(
            output.status.success() && output.stdout.is_empty() != self.objects,
            "{}: {output:?}",
            self.name
        );
        Ok(elapsed)
    }
}
