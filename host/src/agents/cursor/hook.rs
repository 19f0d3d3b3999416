//! Cursor, from its documentation. Only an MCP call can be asked about: Cursor ignores an ask for a file
//! tool, and in Auto-review mode it runs a shell command without one. No payload tells the mode.

use serde_json::{Value, json};

use crate::agents::payload::{Fields, as_claude_tool, mcp, shell};
use crate::agents::wiring::TIMEOUT_SECONDS;
use crate::agents::{Agent, Answer, Reply, Request, Wiring};
use crate::engine::Asking;
use crate::model::{Call, FileUse};
use crate::system::Machine;

/// Every tool but `Shell` and `MCP:…`, which have events of their own and must not be judged twice.
/// It is spelled out because Cursor does not say whether its patterns can look ahead.
const OTHER_TOOLS: &str = "^([^SM]|S[^h]|Sh[^e]|She[^l]|Shel[^l]|Shell.|M[^C]|MC[^P]|MCP[^:]).*";

pub static CURSOR: Agent = Agent {
    name: "cursor",
    title: "Cursor",
    folder: |machine| CURSOR.catalogued_folder(machine),
    wiring: Wiring::Settings {
        file: "hooks.json",
        entries,
    },
    read,
    shell_payload: |command| json!({"hook_event_name": "beforeShellExecution", "command": command}),
    reply,
    heeds_exit_two: true,
};

fn entries(line: &str) -> Value {
    let hook = json!({"command": line, "timeout": TIMEOUT_SECONDS, "failClosed": true});
    let mut other_tools = hook.clone();
    other_tools["matcher"] = json!(OTHER_TOOLS);
    json!({
        "version": 1,
        "hooks": {"beforeShellExecution": [hook], "beforeMCPExecution": [hook], "preToolUse": [other_tools]},
    })
}

fn read(mut payload: Value, machine: &Machine) -> anyhow::Result<Request> {
    let input = payload.take_arguments("tool_input");
    let workdir = input["working_directory"]
        .as_str()
        .filter(|folder| !folder.is_empty())
        .or(input["cwd"].as_str())
        .map(str::to_owned);
    let (tool, call, asking) = match payload.text("hook_event_name")? {
        "beforeShellExecution" => ("Shell", shell(&payload, "command")?, Asking::Impossible),
        "beforeMCPExecution" => {
            let server = payload["mcp_server_name"].as_str().unwrap_or_default();
            let tool = payload.text("tool_name")?;
            (tool, mcp(server, tool, input), Asking::Possible)
        }
        "beforeReadFile" => (
            "Read",
            Call::Files(vec![FileUse::Read(payload.text("file_path")?.to_owned())]),
            Asking::Impossible,
        ),
        _ => {
            let tool = payload.text("tool_name")?;
            (tool, tool_call(tool, input)?, Asking::Impossible)
        }
    };
    let root = payload["workspace_roots"][0].as_str();
    let workdir = if tool == "Shell" {
        workdir.as_deref()
    } else {
        None
    };
    Request::new(tool, call, &payload["conversation_id"], asking)
        .started_in(root)
        .within(&[root, payload.optional_text("cwd")?, workdir], machine)
}

fn tool_call(tool: &str, input: Value) -> anyhow::Result<Call> {
    Ok(match tool {
        "Shell" => shell(&input, "command")?,
        "Delete" => Call::Files(vec![FileUse::Delete(
            input
                .text("path")
                .or_else(|_| input.text("file_path"))?
                .to_owned(),
        )]),
        "Write" => as_claude_tool(
            "Write",
            input,
            &[
                ("file_path", "file_path"),
                ("file_path", "path"),
                ("content", "content"),
                ("content", "contents"),
            ],
        )?,
        "Fetch" => Call::from_claude_tool("WebFetch", input)?,
        "StrReplace" => Call::from_claude_tool("Edit", input)?,
        _ => match tool.strip_prefix("MCP:") {
            Some(tool) => mcp("", tool, input),
            None => Call::from_claude_tool(tool, input)?,
        },
    })
}

fn reply(answer: Answer) -> Reply {
    let (permission, message) = match answer {
        // Cursor takes silence for a failure, and `failClosed` would then block the call.
        Answer::Allow => return Reply::Json(json!({"permission": "allow"})),
        Answer::Warn(message) => ("allow", message),
        Answer::Ask(message) => ("ask", message),
        Answer::Deny(message) => ("deny", message),
    };
    Reply::Json(
        json!({"permission": permission, "user_message": message, "agent_message": message}),
    )
}
