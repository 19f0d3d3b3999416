//! Goose's hook, from its documentation and source. It can only block, and shows no other output.

use serde_json::{Value, json};

use crate::agents::payload::{Fields, as_claude_tool, mcp, shell};
use crate::agents::profile::{AfterTool, AfterWiring};
use crate::agents::wiring::TIMEOUT_SECONDS;
use crate::agents::{Agent, Reply, Request, Wiring};
use crate::engine::Asking;
use crate::model::{Call, FileUse};
use crate::system::Machine;

pub static GOOSE: Agent = Agent {
    name: "goose",
    title: "Goose",
    folder: |machine| GOOSE.catalogued_folder(machine),
    wiring: Wiring::Settings {
        file: "~/.agents/plugins/guard/hooks/hooks.json",
        entries: |line| json!({"hooks": {"PreToolUse": groups(line)}}),
    },
    read,
    shell_payload: |command| json!({"event": "PreToolUse", "tool_name": "shell", "tool_input": {"command": command}}),
    reply: Reply::by_exit_code,
    heeds_exit_two: true,
};

/// Goose shows the notice to nobody, but the event tells `guard undo` exactly what the call changed.
pub const AFTER_TOOL: AfterTool = AfterTool {
    wiring: AfterWiring::Hooks(
        |line| json!({"PostToolUse": groups(line), "PostToolUseFailure": groups(line)}),
    ),
    is_event: |payload| {
        matches!(
            payload["event"].as_str(),
            Some("PostToolUse" | "PostToolUseFailure")
        )
    },
    notice: |notice, _| json!({"notice": notice}),
};

/// There is no matcher, since Goose skips a group whose matcher is `*`. It heeds `on_failure` only before a call.
fn groups(line: &str) -> Value {
    let hook = json!({"type": "command", "command": line, "timeout": TIMEOUT_SECONDS, "on_failure": "block"});
    json!([{"hooks": [hook]}])
}

fn read(mut payload: Value, machine: &Machine) -> anyhow::Result<Request> {
    let input = payload.take_field("tool_input");
    let tool = payload.text("tool_name")?;
    let cwd = payload.optional_text("working_dir")?;
    Request::new(
        tool,
        call(tool, input)?,
        &payload["session_id"],
        Asking::Impossible,
    )
    .started_in(cwd)
    .within(&[cwd], machine)
}

fn call(tool: &str, input: Value) -> anyhow::Result<Call> {
    const FILE: (&str, &str) = ("file_path", "path");
    match tool.strip_prefix("developer__").unwrap_or(tool) {
        "shell" => shell(&input, "command"),
        "write" => as_claude_tool("Write", input, &[FILE, ("content", "content")]),
        "edit" => as_claude_tool(
            "Edit",
            input,
            &[FILE, ("old_string", "before"), ("new_string", "after")],
        ),
        "tree" | "analyze" => as_claude_tool("Glob", input, &[FILE]),
        "read_image" => {
            let source = input.text("source")?.to_owned();
            if source.contains("://") {
                Ok(Call::Fetch(vec![source]))
            } else {
                Ok(Call::Files(vec![FileUse::Read(source)]))
            }
        }
        "computercontroller__automation_script" => script(&input),
        _ => Ok(match tool.split_once("__") {
            Some((extension, tool)) => mcp(extension, tool, input),
            None => Call::Other(input),
        }),
    }
}

fn script(input: &Value) -> anyhow::Result<Call> {
    let [program, option] = match input.text("language")? {
        "ruby" => ["ruby", "-e"],
        "powershell" => ["pwsh", "-Command"],
        "batch" => ["cmd", "/c"],
        _ => return shell(input, "script"),
    };
    let words = [program, option, input.text("script")?];
    Ok(Call::Shell(shlex::try_join(words)?))
}
