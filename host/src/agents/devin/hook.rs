//! Devin's hook, from its documentation. It takes Claude Code's layout, and cannot ask.

use serde_json::{Value, json};

use crate::agents::claude::hook as claude;
use crate::agents::payload::{Fields, mcp, shell};
use crate::agents::profile::{AfterTool, AfterWiring};
use crate::agents::wiring::TIMEOUT_SECONDS;
use crate::agents::{Agent, Answer, Reply, Request, Wiring, patch};
use crate::engine::Asking;
use crate::model::Call;
use crate::system::Machine;

const PROJECT_VARIABLE: &str = "DEVIN_PROJECT_DIR";

pub static DEVIN: Agent = Agent {
    name: "devin",
    title: "Devin",
    folder: |machine| DEVIN.catalogued_folder(machine),
    wiring: Wiring::Settings {
        file: "config.json",
        entries: |line| json!({"hooks": {"PreToolUse": groups(line)}}),
    },
    read,
    shell_payload: |command| json!({"hook_event_name": "PreToolUse", "tool_name": "exec", "tool_input": {"command": command}}),
    reply,
    heeds_exit_two: true,
};

pub const AFTER_TOOL: AfterTool = AfterTool {
    wiring: AfterWiring::Hooks(|line| json!({"PostToolUse": groups(line)})),
    ..claude::AFTER_TOOL
};

/// The matcher is a regular expression, so `*` would not do.
fn groups(line: &str) -> Value {
    let hook = json!({"type": "command", "command": line, "timeout": TIMEOUT_SECONDS});
    json!([{"matcher": "", "hooks": [hook]}])
}

/// The variable alone is not enough: a Claude Code that Devin has started may inherit it.
pub fn has_sent(payload: &Value, machine: &Machine) -> bool {
    let is_exec = payload["tool_name"] == "exec" && payload["tool_input"]["command"].is_string();
    !claude::may_be_own(payload) && (is_exec || machine.var(PROJECT_VARIABLE).is_some())
}

fn read(mut payload: Value, machine: &Machine) -> anyhow::Result<Request> {
    let input = payload.take_arguments("tool_input");
    let tool = payload.text("tool_name")?;
    let workdir = match tool {
        "exec" => input.optional_text("workdir")?.map(str::to_owned),
        _ => None,
    };
    let project = machine.var(PROJECT_VARIABLE);
    let folders = [project, payload.optional_text("cwd")?, workdir.as_deref()];
    Request::new(
        tool,
        call(tool, input)?,
        &payload["session_id"],
        Asking::Impossible,
    )
    .started_in(project)
    .within(&folders, machine)
}

fn call(tool: &str, mut input: Value) -> anyhow::Result<Call> {
    let claude_tool = match tool {
        "exec" => return shell(&input, "command"),
        "apply_patch" => match input.as_str().or(input["patch"].as_str()) {
            Some(text) => return Ok(patch::read(text)),
            None => tool,
        },
        "write_to_process" => {
            // Keys may be meant for any program, which `Call::Other` allows for.
            let keys = input
                .text("bytes_input")
                .or_else(|_| input.text("text_input"))?;
            let text = keys.replace("<CR>", "\n").replace("<LF>", "\n");
            return Ok(Call::Other(json!({"text_input": text})));
        }
        "mcp_call_tool" => {
            let arguments = input.take_arguments("arguments");
            let (server, tool) = (input.text("server_name")?, input.text("tool_name")?);
            return Ok(mcp(server, tool, arguments));
        }
        "mcp_read_resource" => {
            let server = input.text("server_name")?.to_owned();
            return Ok(mcp(&server, "read_resource", input));
        }
        "read" | "notebook_read" => "Read",
        "write" => "Write",
        "edit" | "notebook_edit" => "Edit",
        "grep" => "Grep",
        "glob" | "find_file_by_name" => "Glob",
        "webfetch" => "WebFetch",
        _ => tool,
    };
    Ok(Call::from_claude_tool(claude_tool, input)?)
}

fn reply(answer: Answer) -> Reply {
    match answer {
        Answer::Allow | Answer::Warn(_) => claude::reply(answer),
        Answer::Ask(message) | Answer::Deny(message) => {
            Reply::Json(json!({"decision": "block", "reason": message}))
        }
    }
}
