//! `guard doctor` claims only what it has proved: versions, real calls, and hooks that have gone quiet.

use std::fs::{self, File};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::time::{Duration, SystemTime};

use guard::agents::{Agent, CLAUDE, CODEX};
use jiff::{SignedDuration, Timestamp};
use regex::Regex;
use serde_json::{Value, json};

use super::{hook, read, run, shell_payload, succeed};
use crate::support::{GUARD, World};

const LOG: &str = ".local/state/guard/audit.jsonl";
const TRANSCRIPT: &str = ".claude/projects/-project/one.jsonl";

/// Puts a stand-in for an agent's program on the PATH.
fn install(world: &World, name: &str, says: &str) {
    let file = format!("bin/{name}");
    world
        .write(&file, &format!("#!/bin/sh\necho '{says}'\n"))
        .unwrap();
    fs::set_permissions(world.home.join(file), fs::Permissions::from_mode(0o755)).unwrap();
}

fn call(world: &World, agent: &Agent) {
    assert!(
        hook(world, agent, shell_payload(agent, "ls"))
            .status
            .success()
    );
}

fn hours_ago(hours: i64) -> Timestamp {
    Timestamp::now() - SignedDuration::from_hours(hours)
}

/// Claude Code, wired three days ago.
fn wired_long_ago() -> World {
    let world = World::new();
    succeed(&world, &["init", "claude"]);
    let settings = File::open(world.home.join(".claude/settings.json")).unwrap();
    settings
        .set_modified(SystemTime::now() - Duration::from_secs(72 * 3600))
        .unwrap();
    world
}

/// The log's line for a call of Claude Code's, with these fields changed.
fn record(world: &World, changes: Value) -> String {
    call(world, &CLAUDE);
    let mut record: Value = serde_json::from_str(read(world, LOG).lines().last().unwrap()).unwrap();
    for (key, value) in changes.as_object().unwrap() {
        record[key] = value.clone();
    }
    format!("{record}\n")
}

fn tool_calls(hours: &[i64]) -> String {
    let mut lines = String::new();
    for &hours in hours {
        let message = json!({"content": [{"type": "tool_use", "name": "Bash"}]});
        lines += &format!(
            "{}\n",
            json!({"timestamp": hours_ago(hours), "message": message})
        );
    }
    lines
}

fn report(world: &World) -> Value {
    serde_json::from_str(&run(world, &["doctor", "--json"]).1).unwrap()
}

#[track_caller]
fn assert_stands(world: &World, state: &str, words: &str) {
    let report = report(world);
    assert_eq!(report["agents"][0]["state"], state, "{report:#}");
    assert_eq!(report["protected"], state != "broken", "{report:#}");
    assert!(report["checks"].to_string().contains(words), "{report:#}");
}

/// What the user sees, without what differs from run to run.
fn screen(world: &World) -> String {
    let (code, output) = run(world, &["doctor"]);
    let output = output.replace(&*world.home.to_string_lossy(), "~");
    let varying = Regex::new(r"(?m)^\w+ +(speed|undo) .*\n( .*\n)?").unwrap();
    let output = varying.replace_all(&output, "");
    let minutes = Regex::new(r"\d+ minutes? ago").unwrap();
    format!(
        "{}[exit {code}]\n",
        minutes.replace_all(&output, "just now")
    )
}

#[test]
fn the_screen_follows_what_has_been_proved() {
    let world = World::new();
    install(&world, "claude", "2.1.358 (Claude Code)");
    succeed(&world, &["init", "claude"]);
    let fresh = screen(&world);
    assert_eq!(screen(&world), fresh, "its own calls prove nothing");
    call(&world, &CLAUDE);
    let proved = screen(&world);

    install(&world, "codex", "codex-cli 0.1770.0");
    install(&world, "gemini", "0.72.0");
    succeed(&world, &["init", "codex", "--trust"]);
    call(&world, &CODEX);
    world.write(".gemini/settings.json", "{}").unwrap();
    insta::assert_snapshot!([fresh, proved, screen(&world)].join("\n"));

    let claude = &report(&world)["agents"][0];
    assert!(claude["version"] == "2.1.358" && claude["tested"] == true);
    assert!(
        claude["last_call"]
            .as_str()
            .unwrap()
            .parse::<Timestamp>()
            .is_ok()
    );
}

#[test]
fn a_hook_is_quiet_when_the_transcripts_hold_calls_that_guard_never_saw() {
    let world = wired_long_ago();
    world.write(TRANSCRIPT, &tool_calls(&[99, 98, 97])).unwrap();
    assert_stands(&world, "unproved", "wired, but has never called guard");
    world.write(TRANSCRIPT, &tool_calls(&[3, 2, 1])).unwrap();
    assert_stands(
        &world,
        "broken",
        "never called guard, yet its transcripts show 3",
    );

    world
        .write(LOG, &record(&world, json!({"time": hours_ago(48)})))
        .unwrap();
    assert_stands(
        &world,
        "broken",
        "gone quiet: its last call reached guard 2 days ago",
    );
    world.write(TRANSCRIPT, &tool_calls(&[1])).unwrap();
    assert_stands(&world, "unproved", "may have gone quiet");
    world.write(TRANSCRIPT, "a format to come\n").unwrap();
    assert_stands(&world, "unproved", "may have gone quiet");
    world
        .write(
            TRANSCRIPT,
            &(tool_calls(&[50, 49]) + "{\"type\":\"user\"}\n"),
        )
        .unwrap();
    assert_stands(&world, "protected", "2 days ago");

    world.write(TRANSCRIPT, &tool_calls(&[3, 2, 1])).unwrap();
    call(&world, &CLAUDE);
    assert_stands(&world, "protected", "its last call reached guard");
}

#[test]
fn a_job_a_wrong_clock_and_an_unreadable_payload_prove_nothing() {
    let world = wired_long_ago();
    let job = record(&world, json!({"job": "nightly"}));
    let future = record(&world, json!({"time": hours_ago(-48)}));
    world.write(LOG, &(job + &future)).unwrap();
    assert_stands(&world, "unproved", "never called");
    hook(&world, &CLAUDE, "{");
    assert_stands(&world, "unproved", "denied as unreadable");
}

#[test]
fn a_log_that_is_huge_or_switched_off_accuses_no_hook() {
    let world = wired_long_ago();
    world.write(TRANSCRIPT, &tool_calls(&[50, 49, 48])).unwrap();
    let old = record(&world, json!({"time": hours_ago(48)}));
    let other = record(&world, json!({"agent": "shim", "time": hours_ago(2)}));
    world.write(LOG, &(old + &other.repeat(30_000))).unwrap();
    assert_stands(
        &world,
        "unproved",
        "no call from it has reached guard since 2 hours ago",
    );

    fs::remove_file(world.home.join(LOG)).unwrap();
    symlink("/dev/null", world.home.join(LOG)).unwrap();
    assert_stands(
        &world,
        "unproved",
        "unknown, since the log cannot be written",
    );
}

#[test]
fn a_tool_that_guard_does_not_know_is_named() {
    let world = wired_long_ago();
    let mut payload = (CLAUDE.shell_payload)("ls");
    payload["tool_name"] = json!("Terminal2");
    hook(&world, &CLAUDE, payload.to_string());
    call(&world, &CLAUDE);
    assert_stands(&world, "protected", "input alone: Terminal2");
    assert_eq!(
        report(&world)["agents"][0]["unknown_tools"],
        json!(["Terminal2"])
    );

    let editors = json!({"agent": "vscode", "tool": "run_task", "unknown_tool": true});
    world.write(LOG, &record(&world, editors)).unwrap();
    assert_stands(&world, "unproved", "vscode used unknown tools");
}

#[test]
fn an_older_plugin_is_a_problem_under_opencode_2() {
    let world = World::new();
    let older = include_str!("../../frozen/4314acf/home/.config/opencode/plugins/guard.js");
    let older = older.replace("/home/dev/bin/guard", GUARD);
    world
        .write(".config/opencode/plugins/guard.js", &older)
        .unwrap();
    install(&world, "opencode", "1.19.5");
    assert_stands(&world, "unproved", "opencode 1.19.5");
    install(&world, "opencode", "opencode v2.2.5");
    assert_stands(&world, "broken", "later versions do not load it");
    succeed(&world, &["init", "opencode"]);
    assert_stands(&world, "unproved", "opencode 2.2.5");
}
