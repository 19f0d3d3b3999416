//! `guard run` and the sandbox. Each job is a stand-in script in a throwaway home.

mod agents;
mod checks;
mod ending;
mod job_file;
mod logs;
mod night;
mod passes;
mod report;
#[cfg(target_os = "linux")]
mod sandbox;
mod unattended;
mod undo;
mod views;
mod worktree;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::agents::text;
use crate::support::{GUARD, World};

const STAND_IN: &str = r#"command = ["./stand-in"]"#;

/// Keeps a stand-in alive until the test lets it go, or its folder is gone.
const WAIT: &str = "while [ -e job.toml ] && [ ! -e release ]; do sleep 0.1; done";

/// A project with `job.toml`, and a `ping` that notes what it is told.
struct Site {
    world: World,
}

impl Site {
    /// The job runs `script`, after noting in `ran` that it started.
    fn new(keys: &str, script: &str) -> Self {
        let site = Self {
            world: World::new(),
        };
        site.script(
            "project/stand-in",
            &format!("echo started >> ran\n{script}"),
        );
        site.script(
            "project/ping",
            r#"echo "$GUARD_EVENT|$GUARD_REASON|$GUARD_LOG" >> pings"#,
        );
        site.write_job(&format!("{STAND_IN}\n{keys}"));
        site
    }

    fn write_job(&self, keys: &str) {
        self.world
            .write(
                "project/job.toml",
                &format!("on_failure = ['./ping']\n{keys}\n"),
            )
            .unwrap();
    }

    fn script(&self, path: &str, script: &str) {
        self.world
            .write(
                path,
                &format!(
                    "#!/bin/sh\n{}\n",
                    script.replace("@GUARD", &format!("'{GUARD}'"))
                ),
            )
            .unwrap();
        fs::set_permissions(
            self.world.home.join(path),
            fs::Permissions::from_mode(0o755),
        )
        .unwrap();
    }

    /// Puts programs that only note their arguments in `called` first on the PATH.
    fn record(&self, programs: &str) {
        for name in programs.split(' ') {
            self.script(
                &format!(".local/bin/{name}"),
                r#"echo "${0##*/} $*" >> "${0%/*}/../../project/called""#,
            );
        }
    }

    fn guard(&self, args: &[&str]) -> Command {
        let mut command = self.world.program(GUARD);
        command.args(args).env(
            "PATH",
            format!("{}/.local/bin:/usr/bin:/bin", self.world.home.display()),
        );
        command
    }

    fn command(&self, flags: &[&str]) -> Command {
        self.guard(&[&["run", "job.toml"], flags].concat())
    }

    /// Makes a pass, and gives all that the runner said.
    #[track_caller]
    fn run(&self, code: i32) -> String {
        self.expect(&self.command(&[]).output().unwrap(), code)
    }

    #[track_caller]
    fn expect(&self, output: &Output, code: i32) -> String {
        assert_eq!(
            output.status.code(),
            Some(code),
            "{output:?}\n{}",
            self.log()
        );
        text(&output.stdout) + &text(&output.stderr)
    }

    /// Starts a pass, and waits until the job has made this file.
    fn start(&self, sign: &str) -> Child {
        let runner = self
            .command(&[])
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        eventually(sign, || !self.read(sign).is_empty());
        runner
    }

    #[track_caller]
    fn json(&self, flag: &str) -> Value {
        serde_json::from_str(&self.expect(&self.command(&[flag, "--json"]).output().unwrap(), 0))
            .unwrap()
    }

    fn status(&self) -> Value {
        self.json("--status")["jobs"][0].take()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.world.project.join(name)
    }

    fn touch(&self, name: &str) {
        self.world.write(&format!("project/{name}"), "").unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    fn starts(&self) -> usize {
        self.read("ran").lines().count()
    }

    fn log(&self) -> String {
        let files = walkdir::WalkDir::new(self.world.home.join(".local/state/guard/jobs"))
            .into_iter()
            .flatten();
        let logs = files.filter(|file| {
            file.path()
                .extension()
                .is_some_and(|extension| extension == "log")
        });
        logs.map(|log| fs::read_to_string(log.path()).unwrap())
            .collect()
    }
}

#[track_caller]
fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let since = Instant::now();
    while !holds() {
        assert!(
            since.elapsed() < Duration::from_secs(600),
            "still waiting for {what}"
        );
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in:\n{text}");
}
