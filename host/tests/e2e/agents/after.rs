//! The event after a tool call.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Output;

use guard::agents::wiring::line;
use guard::agents::{Agent, CLAUDE, CODEX, COPILOT, GEMINI, OPENCODE};
use serde_json::{Value, json};

use super::{FORBIDDEN, blocked, hook, read, shell_payload, succeed, text};
use crate::support::{GUARD, World};

const SCRIPT: &str = "python3 tidy.py";
const NOTE: &str = "does not run guard after a call";

/// Each event, as the fields that it adds to the payload from before the call.
fn events() -> Vec<(&'static Agent, Value)> {
    let output = "<output>";
    let named = |name| Agent::named(name).unwrap();
    vec![
        (
            named("qwen"),
            json!({"hook_event_name": "PostToolUse", "tool_response": {"llmContent": output}}),
        ),
        (
            named("qwen"),
            json!({"hook_event_name": "PostToolUseFailure", "error": output}),
        ),
        (
            named("droid"),
            json!({"hook_event_name": "PostToolUse", "tool_response": output}),
        ),
        (named("goose"), json!({"event": "PostToolUseFailure"})),
        (
            &CLAUDE,
            json!({"hook_event_name": "PostToolUse", "tool_response": {"stdout": output}}),
        ),
        (
            &CLAUDE,
            json!({"hook_event_name": "PostToolUseFailure", "error": output}),
        ),
        (
            &CODEX,
            json!({"hook_event_name": "PostToolUse", "tool_response": output}),
        ),
        (
            &GEMINI,
            json!({"hook_event_name": "AfterTool", "tool_response": {"llmContent": output}}),
        ),
        (
            &COPILOT,
            json!({"toolResult": {"textResultForLlm": output}}),
        ),
        (&COPILOT, json!({"error": output})),
        (&OPENCODE, json!({"event": "tool.execute.after"})),
    ]
}

fn after_payload(agent: &Agent, event: &Value, command: &str) -> String {
    let mut payload = (agent.shell_payload)(command);
    for (key, value) in event.as_object().unwrap() {
        payload[key] = value.clone();
    }
    payload.to_string()
}

/// Sends a payload as the agent's wiring does.
fn after(world: &World, agent: &Agent, payload: impl Into<Vec<u8>>) -> Output {
    if agent.name == "opencode" {
        return hook(world, agent, payload);
    }
    let mut guard = world.guard(&["hook", agent.name, "--after"]);
    guard.write_stdin(payload).output().unwrap()
}

#[track_caller]
fn assert_silent(output: &Output) {
    assert!(
        output.status.success() && output.stdout.is_empty() && output.stderr.is_empty(),
        "{output:?}"
    );
}

/// A world in which the agent has announced a script, and one file is unsaved.
fn script_is_running(agent: &Agent) -> World {
    let world = World::new();
    world.write("project/ideas.txt", "Not in git.\n").unwrap();
    assert_silent(&hook(&world, agent, shell_payload(agent, SCRIPT)));
    world
}

#[test]
fn a_file_that_a_script_deleted_is_reported_in_each_dialect() {
    for (agent, event) in events() {
        let world = script_is_running(agent);
        fs::remove_file(world.project.join("ideas.txt")).unwrap();
        // An output that was cut between the halves of a character is no valid text.
        let payload = after_payload(agent, &event, SCRIPT).replace("<output>", r"cut \ud83d");
        let output = after(&world, agent, payload.clone());
        assert!(output.status.success(), "{output:?}");

        let reply: Value = serde_json::from_slice(&output.stdout).unwrap();
        let notice = reply["systemMessage"]
            .as_str()
            .or(reply["notice"].as_str())
            .unwrap();
        assert!(
            notice.contains("ideas.txt") && notice.contains("guard undo") && !notice.contains('\n'),
            "{notice}"
        );
        let expected = match agent.name {
            "copilot" => json!({"systemMessage": notice, "additionalContext": notice}),
            "opencode" | "goose" => json!({"notice": notice}),
            _ => json!({
                "systemMessage": notice,
                "hookSpecificOutput": {"hookEventName": event["hook_event_name"], "additionalContext": notice},
            }),
        };
        assert_eq!(reply, expected);
        assert_silent(&after(&world, agent, payload));
    }
}

#[test]
fn an_ordinary_edit_passes_in_silence() {
    for (agent, event) in events() {
        let world = script_is_running(agent);
        world
            .write("project/ideas.txt", "Not in git.\nMore.\n")
            .unwrap();
        assert_silent(&after(&world, agent, after_payload(agent, &event, SCRIPT)));
    }
}

#[test]
fn a_finished_call_is_neither_judged_nor_logged_on_either_line() {
    let world = World::new();
    for (agent, event) in events() {
        for output in ["text", r"\ud83d"] {
            let payload = after_payload(agent, &event, FORBIDDEN).replace("<output>", output);
            assert_silent(&hook(&world, agent, payload.clone()));
            assert_silent(&after(&world, agent, payload));
        }
    }
    assert!(!world.machine().folders.state.join("audit.jsonl").exists());
}

#[test]
fn a_tools_input_cannot_pass_a_call_off_as_finished() {
    let world = World::new();
    for (agent, mut event) in events() {
        event["command"] = json!(FORBIDDEN);
        let payload = shell_payload(agent, FORBIDDEN).replace(
            &json!({"command": FORBIDDEN}).to_string(),
            &event.to_string(),
        );
        assert_ne!(payload, shell_payload(agent, FORBIDDEN));
        assert!(blocked(agent, &hook(&world, agent, payload)).is_some());
    }
}

#[test]
fn an_odd_or_huge_payload_disturbs_nothing() {
    let world = World::new();
    let deep = format!("{{\"tool_input\":{}", "[".repeat(100_000));
    let odd: [&[u8]; 7] = [
        b"",
        b"{",
        b"[]",
        b"{}",
        b"\xff",
        b"{\"tool_name\":7}",
        deep.as_bytes(),
    ];
    for agent in [&CLAUDE, &CODEX, &GEMINI, &COPILOT] {
        for payload in odd {
            assert_silent(&after(&world, agent, payload));
        }
    }
    assert_silent(&after(&world, &CLAUDE, vec![b' '; 65 << 20]));
}

#[test]
fn the_line_succeeds_in_silence_when_guard_is_missing_or_too_old() {
    let world = World::new();
    world
        .write(
            "old/guard",
            "#!/bin/sh\necho unexpected argument >&2\nexit 2\n",
        )
        .unwrap();
    fs::set_permissions(
        world.home.join("old/guard"),
        fs::Permissions::from_mode(0o755),
    )
    .unwrap();
    for program in ["missing/guard", "old/guard"] {
        let settings = CLAUDE
            .hook_settings(&world.home.join(program))
            .unwrap()
            .unwrap();
        let line = settings["hooks"]["PostToolUse"][0]["hooks"][0]["command"]
            .as_str()
            .unwrap();
        assert_silent(
            &world
                .program("/bin/sh")
                .args(["-c", line])
                .output()
                .unwrap(),
        );
    }
}

#[test]
fn the_floor_does_not_take_the_after_entry_for_the_hook() {
    let world = World::new();
    succeed(&world, &["init", "claude"]);
    let wired: Value = serde_json::from_str(&read(&world, ".claude/settings.json")).unwrap();
    let is_denied = |settings: String| {
        let input =
            json!({"file_path": world.home.join(".claude/settings.json"), "content": settings});
        let payload = json!({"tool_name": "Write", "tool_input": input}).to_string();
        text(&hook(&world, &CLAUDE, payload).stdout).contains("floor/guard-hook")
    };
    for (event, is_needed) in [("PreToolUse", true), ("PostToolUse", false)] {
        let mut settings = wired.clone();
        settings["hooks"].as_object_mut().unwrap().remove(event);
        assert_eq!(is_denied(format!("{settings}")), is_needed, "{event}");
        assert_eq!(is_denied(format!("{settings:#}")), is_needed, "{event}");
    }
}

#[test]
fn a_hook_without_the_after_entry_protects_until_init_adds_it() {
    let world = World::new();
    for agent in [&CLAUDE, &GEMINI, &COPILOT] {
        let file = agent.files(&world.machine()).remove(0);
        let mut settings = agent.hook_settings(Path::new(GUARD)).unwrap().unwrap();
        let hooks = settings["hooks"].as_object_mut().unwrap();
        hooks.retain(|_, groups| !groups.to_string().contains("--after"));
        world
            .write(file.to_str().unwrap(), &settings.to_string())
            .unwrap();
        assert_init_adds_the_notice(&world, agent);
        assert!(!read(&world, file).contains("guard"));
    }
}

#[test]
fn the_earlier_plugin_protects_and_can_be_updated_or_removed() {
    const PLUGIN: &str = ".config/opencode/plugins/guard.js";
    let frozen = include_str!("../../frozen/4314acf/home/.config/opencode/plugins/guard.js");
    let frozen_line = line::in_script(&OPENCODE, frozen).unwrap();
    let line = line::write(&OPENCODE, Path::new(GUARD)).unwrap();
    let earlier = frozen.replace(&json!(frozen_line).to_string(), &json!(line).to_string());

    let world = World::new();
    world.write(PLUGIN, &earlier).unwrap();
    assert_init_adds_the_notice(&world, &OPENCODE);
    assert!(!world.home.join(PLUGIN).exists());

    world.write(PLUGIN, &earlier).unwrap();
    succeed(&world, &["init", "opencode", "--undo"]);
    assert!(!world.home.join(PLUGIN).exists());
}

/// Ends by taking guard out.
#[track_caller]
fn assert_init_adds_the_notice(world: &World, agent: &Agent) {
    let report = succeed(world, &["doctor", agent.name]);
    assert!(
        report.starts_with("Ready, but not proved") && report.contains(NOTE),
        "{report}"
    );
    succeed(world, &["init", agent.name]);
    assert!(!succeed(world, &["doctor", agent.name]).contains(NOTE));
    succeed(world, &["init", agent.name, "--undo"]);
}

#[test]
fn codexs_trust_carries_over_to_a_new_after_entry_only() {
    const CONFIG: &str = ".codex/config.toml";
    const HOOKS: &str = ".codex/hooks.json";
    let world = World::new();
    world.write(CONFIG, "model = 'x'\n").unwrap();
    succeed(&world, &["init", "codex"]);
    assert_eq!(read(&world, CONFIG), "model = 'x'\n");

    succeed(&world, &["init", "codex", "--trust"]);
    let trusted = read(&world, CONFIG);
    let (declined, last_record) = trusted.rsplit_once("\n[hooks.state").unwrap();
    assert!(last_record.contains(":post_tool_use:0:0"));
    world.write(CONFIG, declined).unwrap();
    succeed(&world, &["init", "codex"]);
    assert_eq!(read(&world, CONFIG), declined);
    assert!(succeed(&world, &["doctor", "codex"]).contains("guard init codex --trust"));

    let mut settings: Value = serde_json::from_str(&read(&world, HOOKS)).unwrap();
    settings["hooks"]
        .as_object_mut()
        .unwrap()
        .remove("PostToolUse");
    world.write(HOOKS, &settings.to_string()).unwrap();
    assert_init_adds_the_notice(&world, &CODEX);
    assert_eq!(read(&world, CONFIG), "model = 'x'\n");
}
