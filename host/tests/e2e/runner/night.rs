//! A job that uses real git in a throwaway home, and never as root.

use regex::Regex;
use serde_json::Value;

use crate::agents::text;
use crate::undo::trial::Trial;

/// Keeps the report that a ping is given.
const PING: &str = r#"on_failure = ['sh', '-c', 'printf %s "$GUARD_REPORT" > pinged']"#;

/// The project has `~/remote.git` as its origin, and its job in `~/nightly.toml`.
pub struct Night {
    pub trial: Trial,
}

impl Night {
    pub fn new() -> Self {
        let trial = Trial::new();
        trial.person_runs(
            "git init -q --bare ../remote.git && git remote add origin ~/remote.git && git push -qu origin feature",
        );
        Self { trial }
    }

    pub fn write_job(&self, script: &str, keys: &str) {
        let job =
            format!("command = ['sh', '-c', '''{script}''']\ncwd = 'project'\n{PING}\n{keys}\n");
        self.trial.world.write("nightly.toml", &job).unwrap();
    }

    /// Makes a pass, and gives its record.
    #[track_caller]
    pub fn run(&self, code: i32) -> Value {
        let output = self
            .trial
            .guard(&["run", "../nightly.toml", "--json"])
            .output()
            .unwrap();
        assert_eq!(
            output.status.code(),
            Some(code),
            "{output:?}\n{}",
            self.status()
        );
        serde_json::from_slice(&output.stdout).unwrap()
    }

    pub fn status(&self) -> String {
        text(
            &self
                .trial
                .guard(&["run", "--status"])
                .output()
                .unwrap()
                .stdout,
        )
    }

    /// Runs the report's commands as a person would paste them.
    #[track_caller]
    pub fn undo(&self, pass: &Value) {
        let mut lines = vec!["set -e".to_owned()];
        for command in pass["report"]["undo"].as_array().unwrap() {
            let command = command.as_str().unwrap();
            lines.push(match command.strip_prefix("guard undo") {
                Some(id) => {
                    let guard = self.trial.guard(&[]);
                    format!("'{}' undo --yes {id}", guard.get_program().display())
                }
                None => format!("{command} || exit"),
            });
        }
        self.trial.person_runs(&lines.join("\n"));
    }

    /// The screen with what differs from run to run replaced by text of the same width.
    pub fn steady(&self, screen: &str) -> String {
        let home = self.trial.world.home.to_str().unwrap();
        let mut screen = screen.replace(home, "/home/dev");
        for (pattern, steady) in [
            (r"\d{4}-\d\d-\d\d", "2026-01-01"),
            (r"\d\d:\d\d:\d\d", "03:00:00"),
            (r"\d\d:\d\d", "03:00"),
            (r"\d{8}-\d{4}", "20260101-0300"),
            (r"\b[0-9a-f]{12}\b", "0123456789ab"),
            (r"\b[0-9a-f]{10}\b", "c0ffee0000"),
            (r"undo [0-9a-f]{8}\b", "undo 5a7ed000"),
            (r"took \w+", "took 0s"),
        ] {
            screen = Regex::new(pattern)
                .unwrap()
                .replace_all(&screen, steady)
                .into_owned();
        }
        screen
    }
}
