//! Follows `docs/first-day.md` in a throwaway home, and holds the page to what guard prints.

use std::fs;

use nix::unistd::{Uid, User};
use regex::Regex;
use serde_json::json;

use crate::policy::terminal::{as_person, has_room_for_a_person};
use crate::undo::trial::{Call, Trial, feed, shown};
use crate::unprivileged;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/first-day.md");
const DELETE: &str = "rm -rf drafts";

/// The output with the page's home, id and time in place of this run's.
fn as_on_the_page(trial: &Trial, output: &str) -> String {
    let mut text = output.replace(trial.world.home.to_str().unwrap(), "/home/dev");
    for (varying, fixed) in [
        (r"\b[0-9a-f]{8}\b", "5f0c2a9e"),
        (r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d", "2026-03-01 14:02:11"),
        (r"\d+ minutes? ago", "just now"),
        // A terminal adds carriage returns and colours, and echoes the answer too early.
        (r"\r|\x1b\[[0-9;]*m", ""),
        (r"\[y/N\] ", "[y/N] y\n"),
    ] {
        let varying = Regex::new(varying).unwrap();
        text = varying.replace_all(&text, fixed).into_owned();
    }
    text
}

/// Checks the output that the page shows below a command, up to any `…`.
#[track_caller]
fn assert_page_shows(trial: &Trial, command: &str, output: &str) {
    let page = fs::read_to_string(PAGE).unwrap();
    let (_, below) = page.split_once(&format!("$ {command}\n")).expect(command);
    let end = Regex::new(r"\n\$ |```|…").unwrap();
    let expected = end.split(below).next().unwrap();
    let output = as_on_the_page(trial, output);
    assert!(!expected.is_empty(), "{command}");
    assert!(output.contains(expected), "{command} printed:\n{output}");
}

#[track_caller]
fn assert_page_quotes(trial: &Trial, text: &str) {
    let block = format!("```text\n{}\n```", as_on_the_page(trial, text));
    assert!(fs::read_to_string(PAGE).unwrap().contains(&block), "{text}");
}

#[track_caller]
fn run_as_shown(trial: &Trial, args: &[&str]) {
    let mut command = "guard".to_owned();
    for arg in args {
        let quote = if arg.contains(' ') { "'" } else { "" };
        command += &format!(" {quote}{arg}{quote}");
    }
    let output = trial.guard(args).output().unwrap();
    assert_page_shows(trial, &command, &shown(&output));
}

fn write_transcript(trial: &Trial) {
    let mut lines = String::new();
    for command in ["git status", DELETE, "ls"] {
        let call = json!({"type": "tool_use", "id": command, "name": "Bash", "input": {"command": command}});
        let line = json!({
            "type": "assistant",
            "cwd": trial.world.project,
            "timestamp": "2026-03-01T12:00:00Z",
            "message": {"role": "assistant", "content": [call]},
        });
        lines += &format!("{line}\n");
    }
    let file = ".claude/projects/project/first.jsonl";
    trial.world.write(file, &lines).unwrap();
}

/// The hook's reason for stopping the delete, or nothing if it may run.
fn objection(trial: &Trial, agent: &str) -> String {
    let payload = trial.payload("PreToolUse", &Call::of(agent, DELETE));
    let output = feed(&mut trial.guard(&["hook", agent]), &payload);
    let reply: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let reason = reply["hookSpecificOutput"]["permissionDecisionReason"].as_str();
    reason.unwrap_or_default().to_owned()
}

#[test]
fn the_first_day_goes_as_its_page_says() {
    let trial = Trial::new();
    let plan = trial.read("drafts/plan.md").unwrap();
    write_transcript(&trial);

    run_as_shown(&trial, &["check", "--", "rm -rf build"]);
    run_as_shown(&trial, &["check", "--", r#"rm -rf "$BUILD_DIR"/*"#]);
    run_as_shown(&trial, &["replay"]);
    run_as_shown(&trial, &["init", "claude", "codex", "--trust"]);
    assert_page_quotes(&trial, &objection(&trial, "claude"));

    let denial = objection(&trial, "codex");
    let offer = Regex::new(r".*`guard approve (\w+)`.*").unwrap();
    let offer = offer.captures(&denial).expect(&denial);
    assert_page_quotes(&trial, &offer[0]);
    if !has_room_for_a_person() {
        return;
    }
    // The person is the user who runs the tests, and guard reads no approvals that another user owns.
    if Uid::effective().is_root() {
        let root = User::from_uid(Uid::effective()).unwrap().unwrap();
        unprivileged::give_to(&root, &trial.world);
    }
    let (_, screen) = as_person(&trial.world, &["approve", &offer[1]], "y");
    assert_page_shows(&trial, "guard approve 5f0c2a9e", &screen);

    assert_eq!(objection(&trial, "codex"), "");
    trial.person_runs(DELETE);
    assert_eq!(trial.read("drafts/plan.md"), None);
    let finished = trial.payload("PostToolUse", &Call::of("codex", DELETE));
    feed(&mut trial.guard(&["hook", "codex", "--after"]), &finished);

    run_as_shown(&trial, &["undo", "--yes"]);
    assert_eq!(trial.read("drafts/plan.md"), Some(plan));
    run_as_shown(&trial, &[]);
}
