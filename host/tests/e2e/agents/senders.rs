//! Calls that come through another agent's hook. Every call here is only judged.

use std::fs;

use guard::agents::{CLAUDE, COPILOT, CURSOR, DEVIN, GEMINI};
use guard::policy::approvals;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{FORBIDDEN, QUESTIONABLE, blocked, hook, read, shell_payload, succeed, text};
use crate::support::{GUARD, World};

fn from_vscode(tool: &str, input: &Value) -> Value {
    json!({
        "timestamp": "2026-06-01T10:00:00.000Z", "hook_event_name": "PreToolUse", "session_id": "s",
        "tool_name": tool, "tool_input": input, "tool_use_id": "call_1__vscode-1",
    })
}

fn last_record(world: &World) -> Value {
    serde_json::from_str(&succeed(world, &["log", "--json", "-n", "1"])).unwrap()
}

#[test]
fn vscode_is_understood_through_both_hooks() {
    let world = World::new();
    let config = world.home.join(".config/guard/config.toml");
    let edit = json!({"filePath": config, "oldString": "a", "newString": "b"});
    let key = world.home.join(".ssh/id_ed25519");
    for (tool, input, verdict) in [
        ("run_in_terminal", json!({"command": FORBIDDEN}), "deny"),
        ("run_in_terminal", json!({"command": QUESTIONABLE}), "ask"),
        (
            "create_and_run_task",
            json!({"task": {"command": "touch", "args": [config]}}),
            "deny",
        ),
        (
            "create_file",
            json!({"filePath": config, "content": "a"}),
            "deny",
        ),
        ("replace_string_in_file", edit.clone(), "deny"),
        (
            "multi_replace_string_in_file",
            json!({"replacements": [edit]}),
            "deny",
        ),
        (
            "insert_edit_into_file",
            json!({"filePath": config, "code": "a"}),
            "deny",
        ),
        ("read_file", json!({"filePath": key}), "ask"),
        (
            "grep_search",
            json!({"query": "KEY", "includePattern": ".env"}),
            "ask",
        ),
        (
            "grep_search",
            json!({"query": "rm -rf", "includePattern": "src/**"}),
            "allow",
        ),
        (
            "manage_todo_list",
            json!({"todoList": [{"title": FORBIDDEN}]}),
            "allow",
        ),
    ] {
        for host in [&CLAUDE, &COPILOT] {
            let output = hook(&world, host, from_vscode(tool, &input).to_string());
            let reply: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
            let decision = reply["hookSpecificOutput"]["permissionDecision"].as_str();
            assert_eq!(decision.unwrap_or("allow"), verdict, "{tool}: {output:?}");
            let record = last_record(&world);
            assert_eq!(record["agent"], "vscode");
            assert_eq!(record["unknown_tool"], Value::Null);
        }
    }
}

#[test]
fn vscode_hears_of_a_fault_in_copilots_hook() {
    let world = World::new();
    let mistyped = from_vscode("run_in_terminal", &json!({"command": 7}));
    for (payload, cause) in [(mistyped.to_string(), "command"), ("{".to_owned(), "JSON")] {
        let output = hook(&world, &COPILOT, payload);
        // Copilot's hook line would turn any other exit code into its fallback.
        assert!(output.status.success());
        assert!(blocked(&CLAUDE, &output).unwrap().contains(cause));
    }
}

#[test]
fn the_event_after_a_guests_call_is_not_judged() {
    let world = World::new();
    let mut payload = from_vscode("run_in_terminal", &json!({"command": FORBIDDEN}));
    payload["hook_event_name"] = json!("PostToolUse");
    let output = hook(&world, &COPILOT, payload.to_string());
    assert!(
        output.status.success() && output.stdout.is_empty(),
        "{output:?}"
    );
}

#[test]
fn a_guest_is_answered_in_both_dialects_and_logged_by_its_name() {
    let world = World::new();
    let input = json!({"command": FORBIDDEN});
    let cursor = json!({"cursor_version": "3", "hook_event_name": "preToolUse", "tool_name": "Shell", "tool_input": input});
    let copilot =
        json!({"timestamp": "2026-06-01T10:00:00Z", "tool_name": "Bash", "tool_input": input});
    let devin = json!({"tool_name": "exec", "tool_input": input});
    for (sender, payload) in [(&CURSOR, cursor), (&COPILOT, copilot), (&DEVIN, devin)] {
        let output = hook(&world, &CLAUDE, payload.to_string());
        assert!(blocked(sender, &output).unwrap().contains("floor/"));
        assert!(blocked(&CLAUDE, &output).unwrap().contains("floor/"));
        assert_eq!(last_record(&world)["agent"], sender.name);
    }
}

#[test]
fn devins_variable_marks_its_calls_but_not_those_of_claude() {
    let world = World::new();
    for (tool, sender) in [("read", "devin"), ("Read", "claude")] {
        let payload = json!({"tool_name": tool, "tool_input": {"file_path": ".env"}});
        let mut guard = world.guard(&["hook", "claude"]);
        guard.env("DEVIN_PROJECT_DIR", &world.project);
        guard.write_stdin(payload.to_string()).output().unwrap();
        let record = last_record(&world);
        assert_eq!(record["agent"], sender);
        assert_ne!(record["verdict"], "allow");
    }
}

#[test]
fn an_open_question_settles_nothing_for_the_other_hook() {
    let world = World::new();
    let payload = from_vscode("run_in_terminal", &json!({"command": QUESTIONABLE}));
    for host in [&COPILOT, &CLAUDE] {
        let output = hook(&world, host, payload.to_string());
        assert!(text(&output.stdout).contains("\"ask\""), "{output:?}");
    }
}

#[test]
fn one_approval_takes_a_call_through_both_hooks_once() {
    for unattended in ["0", "1"] {
        let world = World::new();
        let payload = shell_payload(&DEVIN, "npm publish");
        let denial = |host: &str| {
            let mut guard = world.guard(&["hook", host]);
            guard.env("GUARD_UNATTENDED", unattended);
            let output = guard.write_stdin(payload.clone()).output().unwrap();
            blocked(&DEVIN, &output)
        };
        assert!(denial("devin").unwrap().contains("guard approve "));
        let (machine, now) = (world.machine(), Timestamp::now());
        let waiting = approvals::waiting(&machine, now).unwrap();
        waiting[0].approve(&machine, now).unwrap();
        assert_eq!(denial("devin"), None);
        assert_eq!(denial("claude"), None);
        assert!(denial("claude").is_some() && denial("devin").is_some());
    }
}

#[test]
fn init_gives_copilots_earlier_line_a_fallback_that_vscode_heeds() {
    let world = World::new();
    let file = ".copilot/hooks/guard.json";
    succeed(&world, &["init", "copilot"]);
    let mut settings: Value = serde_json::from_str(&read(&world, file)).unwrap();
    let today = settings.clone();
    let line = &mut settings["hooks"]["preToolUse"][0]["bash"];
    let (start, _) = line
        .as_str()
        .unwrap()
        .split_once(",\"hookSpecificOutput")
        .unwrap();
    *line = json!(format!("{start}}}'"));
    fs::write(world.home.join(file), settings.to_string()).unwrap();
    succeed(&world, &["init", "copilot"]);
    assert_eq!(
        serde_json::from_str::<Value>(&read(&world, file)).unwrap(),
        today
    );
}

#[test]
fn with_no_call_id_an_approval_passes_the_other_hook_and_no_second_call() {
    let world = World::new();
    succeed(&world, &["init", "gemini"]);
    let managed = read(&world, ".gemini/settings.json")
        .replace(GUARD, &format!("GUARD_MANAGED_HOOK=1 {GUARD}"));
    world.write("managed.json", &managed).unwrap();
    let passes = |is_managed: bool| {
        let mut guard = world.guard(&["hook", "gemini"]);
        let file = world.home.join("managed.json");
        guard.env("GEMINI_CLI_SYSTEM_SETTINGS_PATH", file);
        if is_managed {
            guard.env("GUARD_MANAGED_HOOK", "1");
        }
        let payload = shell_payload(&GEMINI, "npm publish");
        blocked(&GEMINI, &guard.write_stdin(payload).output().unwrap()).is_none()
    };
    assert!(!passes(true));
    let (machine, now) = (world.machine(), Timestamp::now());
    let waiting = approvals::waiting(&machine, now).unwrap();
    waiting[0].approve(&machine, now).unwrap();
    assert_eq!(
        [true, true, false, false].map(passes),
        [true, false, true, false]
    );
}
