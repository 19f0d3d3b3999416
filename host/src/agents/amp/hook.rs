//! Amp, from its documentation. Its hooks are TypeScript plugins, so guard brings one that runs the hook line.

use serde_json::{Value, json};

use crate::agents::payload::{Fields, as_claude_tool, shell};
use crate::agents::profile::{AfterTool, AfterWiring};
use crate::agents::wiring::line::into_plugin;
use crate::agents::{Agent, Answer, Reply, Request, Wiring, patch};
use crate::engine::Asking;
use crate::model::Call;
use crate::system::Machine;

pub static AMP: Agent = Agent {
    name: "amp",
    title: "Amp",
    folder: |machine| AMP.catalogued_folder(machine),
    wiring: Wiring::Scripts {
        files: |machine| AMP.catalogued_hook_files(machine),
        text: |line| into_plugin(&AMP, include_str!("plugin.ts"), line),
    },
    read,
    shell_payload: |command| json!({"tool": "Bash", "input": {"cmd": command}, "shell": {"command": command}}),
    reply,
    heeds_exit_two: true,
};

pub const AFTER_TOOL: AfterTool = AfterTool {
    wiring: AfterWiring::Script,
    is_event: |payload| payload["event"] == "tool.result",
    notice: |notice, _| json!({"message": notice}),
};

fn read(mut payload: Value, machine: &Machine) -> anyhow::Result<Request> {
    let input = payload.take_field("input");
    let tool = payload.text("tool")?;
    // Amp has several shell tools, and itself tells the plugin which command a call runs.
    let command = &payload["shell"];
    let call = if command.is_null() {
        tool_call(tool, input)?
    } else {
        shell(command, "command")?
    };
    let root = payload.optional_text("directory")?;
    Request::new(tool, call, &payload["thread"], Asking::Impossible)
        .started_in(root)
        .within(&[root, command.optional_text("dir")?], machine)
}

fn tool_call(tool: &str, input: Value) -> anyhow::Result<Call> {
    const FILE: (&str, &str) = ("file_path", "path");
    Ok(match tool {
        "create_file" => as_claude_tool("Write", input, &[FILE, ("content", "content")])?,
        "edit_file" => as_claude_tool(
            "Edit",
            input,
            &[
                FILE,
                ("old_string", "old_str"),
                ("new_string", "new_str"),
                ("replace_all", "replace_all"),
            ],
        )?,
        "apply_patch" if input["patchText"].is_string() => patch::read(input.text("patchText")?),
        "read_web_page" => as_claude_tool("WebFetch", input, &[("url", "url")])?,
        // `Read`, `Grep` and the names of MCP tools are as in Claude Code.
        _ => Call::from_claude_tool(tool, input)?,
    })
}

fn reply(answer: Answer) -> Reply {
    match answer {
        Answer::Allow => Reply::Silence,
        Answer::Warn(message) => Reply::Json(json!({"message": message})),
        Answer::Ask(message) | Answer::Deny(message) => Reply::Blocked(message.to_owned()),
    }
}
