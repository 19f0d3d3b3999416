//! Follows each page from top to bottom in a sample home of its own, and compares what guard prints.
//!
//! The test starts only guard, with a list of arguments. No example reaches a shell.

use std::cell::Cell;
use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use nix::unistd::{Uid, User};
use regex::Regex;
use serde_json::{Value, json};

use super::assert_no_page_has;
use super::markdown::{Block, Page};
use super::scenes::{Scenes, Step};
use crate::policy::terminal::{as_person, has_room_for_a_person};
use crate::undo::trial::{Call, Trial, feed, shown};
use crate::unprivileged;

/// How pages spell the id of a call, or its approval code.
const SHOWN_ID: &str = "5f0c2a9e";
const ANSWERED: &str = "[y/N] y\n";

/// What may differ between a page and a run.
const VARYING: [(&str, &str); 6] = [
    (r"\b[0-9a-f]{8,64}\b", "ID"),
    (r"\d{4}-\d\d-\d\d", "DATE"),
    (r"\d\d:\d\d(:\d\d)?", "TIME"),
    (r"\d+ (second|minute)s? ago", "just now"),
    (r"\d+ hours left", "some hours left"),
    (r"(?m) +$", ""),
];

#[test]
fn every_example_prints_what_its_page_shows() {
    if !has_room_for_a_person() {
        return;
    }
    let (compared, excused) = (Cell::new(0), Cell::new(0));
    assert_no_page_has(|page| {
        let mut session = Session::new(page);
        for block in &page.blocks {
            session.follow(block);
        }
        for unused in session.scenes.unused() {
            let fault = format!("its scenes name an example that it lacks: {unused}");
            session.faults.push(fault);
        }
        compared.set(compared.get() + session.compared);
        excused.set(excused.get() + session.excused);
        session.faults
    });
    announce(&format!(
        "docs: {} examples compared, {} not run",
        compared.get(),
        excused.get()
    ));
}

#[test]
fn only_an_ellipsis_stands_for_other_text() {
    assert!(shows("ask at 09:30\n…\nend", "ask at 14:02\na\nb\nend\n"));
    assert!(!shows("allow", "ask"));
    assert!(!shows("allow", "allow\nand more"));
    assert!(!shows("a.*", "ab"));
}

/// Says it past the harness's capture.
fn announce(line: &str) {
    let line = format!("{line}\n");
    std::io::stderr().write_all(line.as_bytes()).unwrap();
}

fn shows(expected: &str, output: &str) -> bool {
    let steady = |text: &str| {
        let mut text = text.trim().to_owned();
        for (varying, fixed) in VARYING {
            let varying = Regex::new(varying).unwrap();
            text = varying.replace_all(&text, fixed).into_owned();
        }
        text
    };
    let pattern = regex::escape(&steady(expected)).replace('…', ".*");
    let whole = Regex::new(&format!("(?s)^{pattern}$")).unwrap();
    whole.is_match(&steady(output))
}

fn words(line: &str) -> Vec<String> {
    shlex::split(line).unwrap_or_else(|| panic!("unbalanced quotes in {line}"))
}

struct Session {
    trial: Trial,
    scenes: Scenes,
    latest_toml: String,
    latest_id: String,
    compared: usize,
    excused: usize,
    faults: Vec<String>,
}

impl Session {
    fn new(page: &Page) -> Self {
        Self {
            trial: Trial::new(),
            scenes: Scenes::of(page),
            latest_toml: String::new(),
            latest_id: String::new(),
            compared: 0,
            excused: 0,
            faults: Vec::new(),
        }
    }

    fn follow(&mut self, block: &Block) {
        let text = &block.text;
        if block.kind.starts_with("toml") {
            self.latest_toml = text.clone();
        } else if (block.kind == "console") != text.starts_with("$ ") {
            let fault = format!("`console` is for the blocks that start with `$ `:\n{text}");
            self.faults.push(fault);
        } else if block.kind == "console" {
            for example in text[2..].split("\n$ ") {
                let (command, expected) = example.split_once('\n').unwrap_or((example, ""));
                self.run_example(command, &format!("{expected}\n"));
            }
        } else if let Some(steps) = self.scenes.take_before_quote(text) {
            let reply = self.play(steps);
            self.compare("the hook", &format!("…{}…", text.trim()), &reply);
        } else if text.starts_with("guard asks") || text.starts_with("guard:") {
            let fault = format!("no scene makes guard say:\n{text}");
            self.faults.push(fault);
        }
    }

    fn run_example(&mut self, command: &str, expected: &str) {
        if let Some(why) = self.scenes.take_excuse(command) {
            announce(&format!("NOT RUN {command}: {why}"));
            self.excused += 1;
            return;
        }
        let steps = self.scenes.take_before_command(command);
        self.play(steps.unwrap_or_default());

        let argv = words(&self.localise(command));
        let argv: Vec<&str> = argv.iter().map(String::as_str).collect();
        let output = match argv[..] {
            ["guard", "approve" | "allow", ..] => self.run_as_person(&argv[1..]),
            ["guard", "undo", ..] if expected.contains(ANSWERED) => self.run_as_person(&argv[1..]),
            ["guard", ..] => self.run_guard(&argv[1..], "").1,
            ["echo", input, "|", "guard", ..] => self.run_guard(&argv[4..], input).1,
            _ => "nothing: only guard is run, so list this command under not_run".to_owned(),
        };
        self.compare(command, expected, &output);
    }

    fn compare(&mut self, source: &str, expected: &str, output: &str) {
        let home = self.trial.world.home.to_str().unwrap();
        let output = output.replace(home, "/home/dev");
        self.compared += 1;
        if !shows(expected, &output) {
            self.faults.push(format!("{source} printed:\n{output}"));
        }
    }

    fn localise(&self, text: &str) -> String {
        let home = format!(" {}/", self.trial.world.home.display());
        let text = text.replace(SHOWN_ID, &self.latest_id);
        // A shell would expand `~` in a word of its own, but not in a quoted command.
        let (unquoted, quoted) = text.split_at(text.find(['\'', '"']).unwrap_or(text.len()));
        let text = unquoted.replace(" ~/", &home) + quoted;
        text.replace("/home/dev/", home.trim_start())
    }

    /// Gives the last step's output.
    fn play(&mut self, steps: Vec<Step>) -> String {
        let mut output = String::new();
        for step in steps {
            match step {
                Step::Write { path, text } => self.write(&path, &text),
                Step::Save(path) => self.write(&path, &self.latest_toml),
                Step::Transcript(commands) => self.write_transcript(&commands),
                Step::Guard(args) => output = self.run_step(&args),
                Step::Person(args) => {
                    let args = words(&self.localise(&args));
                    let args: Vec<&str> = args.iter().map(String::as_str).collect();
                    output = self.run_as_person(&args);
                }
                Step::Call {
                    agent,
                    command,
                    deletes,
                } => output = self.call(&agent, &command, &deletes),
            }
        }
        output
    }

    fn run_step(&mut self, line: &str) -> String {
        let args = words(&self.localise(line));
        let args: Vec<&str> = args.iter().map(String::as_str).collect();
        let (is_error, output) = self.run_guard(&args, "");
        if is_error {
            self.faults.push(format!("guard {line} failed:\n{output}"));
        }
        output
    }

    /// Whether guard ended with an error, and what it printed.
    fn run_guard(&mut self, args: &[&str], input: &str) -> (bool, String) {
        // The agents that are installed on this machine stay out of sight.
        let path = format!("{}/bin:/usr/bin:/bin", self.trial.world.home.display());
        let output = feed(self.trial.guard(args).env("PATH", path), input);
        let text = shown(&output);
        let id = Regex::new(r"guard (?:approve|undo) ([0-9a-f]{8})\b").unwrap();
        if let Some(found) = id.captures(&text) {
            self.latest_id = found[1].to_owned();
        }
        (output.status.code() == Some(2), text)
    }

    fn run_as_person(&self, args: &[&str]) -> String {
        // The person is the user who runs the tests, and guard reads no state that another user owns.
        if Uid::effective().is_root() {
            let root = User::from_uid(Uid::effective()).unwrap().unwrap();
            unprivileged::give_to(&root, &self.trial.world);
        }
        let (_, screen) = as_person(&self.trial.world, args, "y");
        // A terminal adds carriage returns and colours, and echoes the answer too early.
        let decoration = Regex::new(r"\r|\x1b\[[0-9;]*m").unwrap();
        let echo = Regex::new(r"(?m)(^|\] )y\n").unwrap();
        let screen = decoration.replace_all(&screen, "");
        echo.replace(&screen, "$1").replace("[y/N] ", ANSWERED)
    }

    /// The texts in the hook's reply, or in its notice after a call that deletes.
    fn call(&mut self, agent: &str, command: &str, deletes: &[String]) -> String {
        let call = Call::of(agent, command);
        let payload = self.trial.payload("PreToolUse", &call);
        let (_, mut reply) = self.run_guard(&["hook", agent], &payload);
        if !deletes.is_empty() {
            if reply.contains(r#""deny""#) {
                self.faults.push(format!("{command} was denied: {reply}"));
            }
            for path in deletes {
                self.remove(path);
            }
            let payload = self.trial.payload("PostToolUse", &call);
            (_, reply) = self.run_guard(&["hook", agent, "--after"], &payload);
        }
        texts_in(&serde_json::from_str(&reply).unwrap_or(Value::String(reply.clone())))
    }

    /// A path from the project, which may lead one folder up, into the home.
    fn place(&self, path: &str) -> PathBuf {
        let world = &self.trial.world;
        let (folder, rest) = match path.strip_prefix("../") {
            Some(rest) => (&world.home, rest),
            None => (&world.project, path),
        };
        let leaves_the_home = rest.starts_with('/') || rest.contains("..");
        assert!(!leaves_the_home, "{path}");
        folder.join(rest)
    }

    fn write(&self, path: &str, text: &str) {
        let file = self.place(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        let home = self.trial.world.home.to_str().unwrap();
        fs::write(&file, text.replace("/home/dev", home)).unwrap();
        if text.starts_with("#!") {
            fs::set_permissions(file, fs::Permissions::from_mode(0o755)).unwrap();
        }
    }

    fn remove(&self, path: &str) {
        let path = self.place(path);
        if path.is_dir() {
            fs::remove_dir_all(path).unwrap();
        } else {
            fs::remove_file(path).unwrap();
        }
    }

    fn write_transcript(&self, commands: &[String]) {
        let mut lines = String::new();
        for (number, command) in commands.iter().enumerate() {
            let call = json!({
                "type": "tool_use",
                "id": format!("call-{number}"),
                "name": "Bash",
                "input": {"command": command},
            });
            let line = json!({
                "type": "assistant",
                "cwd": self.trial.world.project,
                "timestamp": "2026-03-01T12:00:00Z",
                "message": {"role": "assistant", "content": [call]},
            });
            lines += &format!("{line}\n");
        }
        self.write("../.claude/projects/project/first.jsonl", &lines);
    }
}

fn texts_in(reply: &Value) -> String {
    match reply {
        Value::String(text) => format!("{text}\n"),
        Value::Object(fields) => fields.values().map(texts_in).collect(),
        _ => String::new(),
    }
}
