//! A tool that guard does not know is judged by the shape of its input. Every call here is only judged.

use guard::agents::{Agent, CLAUDE, CODEX, COPILOT, DEVIN, GEMINI, OPENCODE};
use serde_json::{Value, json};

use super::{FORBIDDEN, blocked, hook, succeed};
use crate::support::World;

const CONFIG: &str = "~/.config/guard/config.toml";

fn payload(agent: &Agent, tool: &str, input: &Value) -> String {
    match agent.name {
        "copilot" => json!({"toolName": tool, "toolArgs": input}),
        "opencode" => json!({"input": {"tool": tool}, "output": {"args": input}}),
        _ => json!({"tool_name": tool, "tool_input": input}),
    }
    .to_string()
}

#[test]
fn each_shape_is_judged_in_each_agent() {
    let world = World::new();
    let patch = format!("*** Begin Patch\n*** Add File: {CONFIG}\n+a\n*** End Patch");
    for (tool, input) in [
        ("Zap", json!({"cmd": FORBIDDEN})),
        ("zap_it", json!({"commands": ["ls", FORBIDDEN]})),
        ("Zap", json!({"commands": json!([FORBIDDEN]).to_string()})),
        ("run_it", json!({"command": ["touch", CONFIG]})),
        (
            "Zap",
            json!({"CommandLine": "touch guard/config.toml", "Cwd": "~/.config"}),
        ),
        (
            "Zap",
            json!({"task": {"command": "touch", "args": [CONFIG]}}),
        ),
        ("Zap", json!({"language": "bash", "code": FORBIDDEN})),
        ("zap_it", json!({"path": CONFIG, "content": "a"})),
        (
            "save_text",
            json!({"files": [{"TargetFile": CONFIG, "text": "a"}]}),
        ),
        (
            "Zap",
            json!({"filePath": CONFIG, "edits": [{"oldText": "a", "newText": "b"}]}),
        ),
        (
            "Zap",
            json!({"command": "create", "path": CONFIG, "file_text": "a"}),
        ),
        ("Zap", json!({"patch": patch})),
        (
            "Zap",
            json!({"diff": format!("--- /dev/null\n+++ {CONFIG}\n@@\n+a\n")}),
        ),
        (
            "MoveIt",
            json!({"source": "README.md", "destination": CONFIG}),
        ),
    ] {
        for agent in [&CLAUDE, &CODEX, &GEMINI, &COPILOT, &OPENCODE, &DEVIN] {
            let output = hook(&world, agent, payload(agent, tool, &input));
            let message = blocked(agent, &output).unwrap_or_default();
            assert!(
                message.contains("floor/"),
                "{} {input}: {output:?}",
                agent.name
            );
        }
    }
}

#[test]
fn the_log_says_which_tools_were_unknown() {
    let world = World::new();
    for (tool, input) in [
        ("Zap", json!({"command": "ls"})),
        ("Bash", json!({"command": r#"echo '"unknown_tool":true'"#})),
        ("TodoWrite", json!({"todos": []})),
    ] {
        hook(&world, &CLAUDE, payload(&CLAUDE, tool, &input));
    }
    let marks: Vec<_> = succeed(&world, &["log", "--json"])
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap()["unknown_tool"].clone())
        .collect();
    assert_eq!(marks, [json!(true), Value::Null, Value::Null]);
}
