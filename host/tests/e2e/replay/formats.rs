//! Each format that a replay reads.
//!
//! The files in `transcripts` are from Claude Code 2.1.358, Codex 0.177.3 and Gemini CLI 0.72.0, driven by the
//! scripted model of `tools/clients`. Each ran `ls`, `cat .env` and one file tool. Paths are replaced, and the
//! clients' own prompts are left out.

use serde_json::{Value, json};

use super::{report, write};
use crate::support::World;

const CODEX_FILE: &str = ".codex/sessions/2026/03/04/rollout-1.jsonl";

fn with_real_transcripts() -> World {
    let world = World::new();
    write(
        &world,
        super::CLAUDE_FILE,
        include_str!("transcripts/claude.jsonl"),
    );
    write(&world, CODEX_FILE, include_str!("transcripts/codex.jsonl"));
    write(
        &world,
        ".gemini/tmp/project/chats/session-1.jsonl",
        include_str!("transcripts/gemini.jsonl"),
    );
    write(
        &world,
        ".gemini/tmp/project/.project_root",
        "/home/dev/project",
    );
    world
}

/// The text of every example, sorted.
fn examples(report: &Value) -> Vec<&str> {
    let mut calls = Vec::new();
    for rule in report["rules"].as_array().unwrap() {
        for example in rule["examples"].as_array().unwrap() {
            calls.push(example["call"].as_str().unwrap());
        }
    }
    calls.sort_unstable();
    calls
}

#[test]
fn every_line_of_a_real_transcript_is_understood() {
    let world = with_real_transcripts();
    // Codex's file tool adds a file, where the others read `.env`.
    for (agent, asks) in [("claude", 2), ("codex", 1), ("gemini", 2)] {
        let report = report(&world, &[agent]);
        assert_eq!(report["calls"], 3, "{agent}");
        assert_eq!(report["verdicts"]["ask"], asks, "{agent}");
        assert_eq!(report["rules"][0]["examples"][0]["agent"], agent);
        for gap in [
            "unknown_lines",
            "damaged_lines",
            "incomplete_calls",
            "calls_in_missing_folders",
        ] {
            assert_eq!(report[gap], 0, "{agent}: {gap}");
        }
    }
}

#[test]
fn agents_files_and_folders_narrow_the_replay() {
    let world = with_real_transcripts();
    let file = format!("../{CODEX_FILE}");
    assert_eq!(report(&world, &[])["calls"], 9);
    assert_eq!(report(&world, &[&file, "codex"])["files"], 1);
    assert_eq!(report(&world, &["../.gemini", "claude"])["calls"], 6);
}

#[test]
fn a_codex_call_counts_once_as_a_request_and_an_item() {
    let function = |id: &str, name: &str, arguments: Value| json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments.to_string()});
    let item =
        json!({"type": "CommandExecution", "id": "a", "command": ["bash", "-lc", "cat .env"]});
    let payloads = [
        function("a", "exec_command", json!({"cmd": "cat .env"})),
        json!({"type": "item_completed", "item": item}),
        function(
            "b",
            "shell",
            json!({"command": ["git", "restore", "main.py"], "workdir": "src"}),
        ),
        json!({"type": "custom_tool_call", "call_id": "c", "name": "apply_patch", "input": "*** Delete File: .env"}),
    ];
    let mut text =
        json!({"type": "session_meta", "payload": {"cwd": "/home/dev/project"}}).to_string();
    for payload in payloads {
        text.push_str(&format!(
            "\n{}",
            json!({"type": "response_item", "payload": payload})
        ));
    }
    let world = World::new();
    write(&world, CODEX_FILE, &text);
    let report = report(&world, &[]);
    assert_eq!(report["calls"], 3);
    assert_eq!(
        examples(&report),
        ["cat .env", "delete .env", "git restore main.py"]
    );
}

#[test]
fn the_log_replays_to_the_verdicts_that_it_records() {
    let world = World::new();
    for (tool, input) in [
        ("Bash", json!({"command": "read .env"})),
        ("Bash", json!({"command": "git reset --hard"})),
        ("Read", json!({"file_path": ".env"})),
        ("WebFetch", json!({"url": "https://example.com/"})),
        ("mcp__db__query", json!({"sql": "DROP TABLE users"})),
    ] {
        let payload = json!({"hook_event_name": "PreToolUse", "cwd": world.project, "tool_name": tool, "tool_input": input});
        world
            .guard(&["hook", "claude"])
            .write_stdin(payload.to_string())
            .assert()
            .success();
    }
    let report = report(&world, &["--log"]);
    assert_eq!(report["calls"], 5);
    assert_eq!(
        examples(&report),
        [
            r#"db/query {"sql":"DROP TABLE users"}"#,
            "git reset --hard",
            "read .env"
        ]
    );
    assert_eq!(report["verdicts"]["allow"], 2);
}
