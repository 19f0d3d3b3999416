//! GitHub Copilot CLI.

use serde_json::{Value, json};

use crate::agents::payload::{Fields, as_claude_tool, mcp, shell};
use crate::agents::profile::{AfterTool, AfterWiring};
use crate::agents::wiring::TIMEOUT_SECONDS;
use crate::agents::{Agent, Answer, Reply, Request, Wiring, patch};
use crate::engine::Asking;
use crate::model::{Call, FileUse};
use crate::system::Machine;

pub static COPILOT: Agent = Agent {
    name: "copilot",
    title: "Copilot CLI",
    folder: |machine| COPILOT.catalogued_folder(machine),
    wiring: WIRING,
    read,
    shell_payload: |command| json!({"toolName": "bash", "toolArgs": {"command": command}}),
    reply,
    // It blocks, but drops the message.
    heeds_exit_two: false,
};

pub const WIRING: Wiring = Wiring::Settings {
    file: "hooks/guard.json",
    entries,
};

pub const AFTER_TOOL: AfterTool = AfterTool {
    wiring: AfterWiring::Hooks(
        |line| json!({"postToolUse": hooks(line), "postToolUseFailure": hooks(line)}),
    ),
    // Its payloads do not name their event.
    is_event: |payload| !payload["toolResult"].is_null() || !payload["error"].is_null(),
    notice: |notice, _| json!({"systemMessage": notice, "additionalContext": notice}),
};

fn entries(line: &str) -> Value {
    json!({"version": 1, "hooks": {"preToolUse": hooks(line)}})
}

fn hooks(line: &str) -> Value {
    json!([{"type": "command", "bash": line, "timeoutSec": TIMEOUT_SECONDS}])
}

fn read(mut payload: Value, machine: &Machine) -> anyhow::Result<Request> {
    // The hooks in Claude Code's settings get Claude Code's envelope.
    let [tool, input, conversation] = if payload["tool_name"].is_string() {
        ["tool_name", "tool_input", "session_id"]
    } else {
        ["toolName", "toolArgs", "sessionId"]
    };
    let input = payload.take_arguments(input);
    let tool = payload.text(tool)?;
    Request::new(
        tool,
        call(tool, input)?,
        &payload[conversation],
        Asking::Possible,
    )
    .started_in(
        machine
            .var("COPILOT_PROJECT_DIR")
            .or(machine.var("CLAUDE_PROJECT_DIR")),
    )
    .within(&[payload.optional_text("cwd")?], machine)
}

fn call(tool: &str, input: Value) -> anyhow::Result<Call> {
    const FILE: (&str, &str) = ("file_path", "path");
    let action = if tool == "str_replace_editor" {
        input.text("command")?
    } else {
        tool
    };
    match action {
        "bash" => shell(&input, "command"),
        // Keys typed into a running shell.
        "write_bash" => Ok(Call::Shell(input.text("input")?.replace("{enter}", "\n"))),
        "view" => as_claude_tool("Read", input, &[FILE]),
        "create" => as_claude_tool("Write", input, &[FILE, ("content", "file_text")]),
        "edit" | "str_replace" | "insert" => as_claude_tool(
            "Edit",
            input,
            &[FILE, ("old_string", "old_str"), ("new_string", "new_str")],
        ),
        "apply_patch" => match input.as_str() {
            Some(text) => Ok(patch::read(text)),
            None => Ok(patch::read(
                input.text("patch").or_else(|_| input.text("input"))?,
            )),
        },
        "grep" | "rg" | "glob" => Ok(search(&input, action != "glob")),
        "web_fetch" => as_claude_tool("WebFetch", input, &[("url", "url")]),
        // In Claude Code's envelope, tools have its names too.
        "Edit" if input.is_string() => call("apply_patch", input),
        "Grep" => Ok(search(&input, true)),
        _ if tool.starts_with("mcp__")
            || (tool.starts_with(char::is_uppercase) && !tool.contains('-')) =>
        {
            Ok(Call::from_claude_tool(tool, input)?)
        }
        _ => Ok(match server_and_tool(tool) {
            Some((server, tool)) => mcp(server, tool, input),
            None => Call::Other(input),
        }),
    }
}

fn search(input: &Value, reads_files: bool) -> Call {
    let listed = input["paths"]
        .as_array()
        .into_iter()
        .flatten()
        .chain([&input["paths"], &input["path"]]);
    let mut paths: Vec<_> = listed.filter_map(Value::as_str).collect();
    if paths.is_empty() {
        paths.push(".");
    }
    let shows_content = reads_files
        && !matches!(
            input["output_mode"].as_str(),
            Some("files_with_matches" | "count")
        );
    let glob = input["glob"].as_str().map(str::to_owned);
    let search = |path: &str| {
        if reads_files {
            FileUse::Search {
                path: path.to_owned(),
                glob: glob.clone(),
                shows_content,
            }
        } else {
            FileUse::matching(path, input["pattern"].as_str().unwrap_or_default(), false)
        }
    };
    Call::Files(paths.into_iter().map(search).collect())
}

/// Either half of `server-tool` may hold dashes. A tool that is named with underscores has none.
fn server_and_tool(name: &str) -> Option<(&str, &str)> {
    name.rsplit_once('-')
        .filter(|(_, tool)| tool.contains('_'))
        .or_else(|| name.split_once('-'))
}

fn reply(answer: Answer) -> Reply {
    let decide = |decision: &str, reason: &str| {
        Reply::Json(json!({"permissionDecision": decision, "permissionDecisionReason": reason}))
    };
    match answer {
        Answer::Allow => Reply::Silence,
        Answer::Warn(message) => Reply::Json(json!({"additionalContext": message})),
        Answer::Ask(message) => decide("ask", message),
        Answer::Deny(message) => decide("deny", message),
    }
}
