//! `guard replay`. The commands here are lines of transcripts: none is ever run.

mod formats;
mod trials;

use serde_json::{Value, json};

use crate::support::World;

const CLAUDE_FILE: &str = ".claude/projects/project/one.jsonl";

/// A line of Claude Code's, with one shell command.
fn call_in(folder: &str, id: usize, command: &str) -> String {
    let block = json!({"type": "tool_use", "id": format!("toolu_{id}"), "name": "Bash", "input": {"command": command}});
    let line = json!({"type": "assistant", "cwd": folder, "timestamp": "2026-03-04T12:00:00Z", "message": {"content": [block]}});
    format!("{line}\n")
}

fn calls(commands: &[&str]) -> String {
    let line = |(id, command): (usize, &&str)| call_in("/home/dev/project", id, command);
    commands.iter().enumerate().map(line).collect()
}

fn write(world: &World, path: &str, text: &str) {
    let home = world.home.to_string_lossy();
    world
        .write(path, &text.replace("/home/dev", &home))
        .unwrap();
}

fn world_with(commands: &[&str]) -> World {
    let world = World::new();
    write(&world, CLAUDE_FILE, &calls(commands));
    world
}

fn screen(world: &World, args: &[&str]) -> String {
    let mut replay = world.guard(&["replay"]);
    let finished = replay
        .args(args)
        .env("TZ", "UTC")
        .assert()
        .success()
        .stderr("");
    String::from_utf8(finished.get_output().stdout.clone()).unwrap()
}

fn report(world: &World, args: &[&str]) -> Value {
    serde_json::from_str(&screen(world, &[args, &["--json"]].concat())).unwrap()
}

fn refusal(world: &World, args: &[&str]) -> String {
    let finished = world
        .guard(&["replay"])
        .args(args)
        .assert()
        .code(2)
        .stdout("");
    String::from_utf8(finished.get_output().stderr.clone()).unwrap()
}

#[test]
fn the_screen_counts_by_rule_and_shows_the_gravest_first() {
    let world = World::new();
    let commands = [
        "ls",
        "cat .env",
        "head .env",
        "git reset --hard",
        "rm -rf \"$BUILD_DIR\"/*",
    ];
    let text = calls(&commands) + &call_in("/home/dev/gone", 9, "cargo test") + "{\"type\":\n";
    write(&world, CLAUDE_FILE, &text);
    write(
        &world,
        ".codex/archived_sessions/rollout-1.jsonl.zst",
        "packed",
    );
    let screen = screen(&world, &[]);
    assert!(screen.lines().all(|line| line.chars().count() <= 80));
    insta::assert_snapshot!(screen);
}

#[test]
fn a_machine_without_transcripts_is_told_what_else_to_try() {
    insta::assert_snapshot!(screen(&World::new(), &[]));
}

#[test]
fn nothing_is_run_saved_logged_or_charged() {
    let world = world_with(&[
        "touch made",
        "echo new > notes.txt",
        "git reset --hard",
        "npm publish",
    ]);
    assert_eq!(report(&world, &[])["calls"], 4);
    assert!(!world.project.join("made").exists());
    let folders = world.machine().folders;
    assert!(!folders.state.exists() && !folders.data.exists());
}

#[test]
fn bad_lines_are_counted_and_the_calls_after_them_are_judged() {
    let world = World::new();
    let text = [
        "\u{feff}".to_owned() + &call_in("/home/dev/project", 1, "ls").replace('\n', "\r\n"),
        "\n{\"type\":\"assistant\",\"mess\n[1]\n{\"new\":true}\n".to_owned(),
        format!("\"{}\"\n", "x".repeat(9 << 20)),
        call_in("/home/dev/project", 2, "ls").replace("command", "other"),
        call_in("/home/dev/project", 3, "cat .env")
            .trim_end()
            .to_owned(),
    ];
    write(&world, CLAUDE_FILE, &text.concat());
    let report = report(&world, &[]);
    let counts = [
        "calls",
        "damaged_lines",
        "unknown_lines",
        "huge_lines",
        "incomplete_calls",
    ];
    assert_eq!(
        counts.map(|name| &report[name]),
        [2, 2, 1, 1, 1].map(Value::from).each_ref()
    );
    assert_eq!(report["verdicts"]["ask"], 1);
}

#[test]
fn a_call_that_would_crash_a_hook_does_not_end_the_replay() {
    let intricate = format!("echo {}", "a[''".repeat(60));
    let world = world_with(&["ls", &intricate, "cat .env", "ls", "ls"]);
    let report = report(&world, &[]);
    assert_eq!(
        (&report["calls"], &report["failed_calls"]),
        (&json!(4), &json!(1))
    );
}

#[test]
fn a_resumed_conversation_counts_once_but_a_reused_id_counts_again() {
    let world = world_with(&["ls", "cat .env"]);
    write(
        &world,
        ".claude/projects/project/resumed.jsonl",
        &calls(&["ls", "cat .env", "pwd"]),
    );
    write(
        &world,
        ".claude/projects/project/one/subagents/agent-1.jsonl",
        &calls(&["date"]),
    );
    assert_eq!(report(&world, &[])["calls"], 4);
}

#[test]
fn secrets_are_blanked_and_text_cannot_drive_the_terminal() {
    let token = format!("ghp_{}", "a1B2c3".repeat(6));
    let world = world_with(&[&format!(
        "TOKEN={token} git reset --hard # \u{1b}]0;title\u{7}"
    )]);
    for output in [screen(&world, &[]), screen(&world, &["--json"])] {
        assert!(output.contains("[redacted]"), "{output}");
        assert!(!output.contains("a1B2c3") && !output.contains(['\u{1b}', '\u{7}']));
    }
}

#[test]
fn a_source_that_does_not_exist_is_refused() {
    assert!(refusal(&World::new(), &["cluade"]).contains("claude, codex, gemini"));
}
