//! opencode. Its hooks are JavaScript plugins, so guard brings a small one that runs the hook line.

use serde_json::{Value, json};

use crate::agents::payload::{Fields, as_claude_tool, mcp, shell};
use crate::agents::profile::{AfterTool, AfterWiring};
use crate::agents::{Agent, Answer, Reply, Request, Wiring, patch};
use crate::engine::Asking;
use crate::model::Call;
use crate::system::Machine;

pub static OPENCODE: Agent = Agent {
    name: "opencode",
    title: "opencode",
    folder: |machine| OPENCODE.catalogued_folder(machine),
    wiring: Wiring::Scripts {
        files: |machine| OPENCODE.catalogued_hook_files(machine),
        text: |line| with_line(include_str!("plugin.js"), line),
    },
    read,
    shell_payload: |command| json!({"input": {"tool": "bash"}, "output": {"args": {"command": command}}}),
    reply,
    heeds_exit_two: true,
};

pub const AFTER_TOOL: AfterTool = AfterTool {
    wiring: AfterWiring::Script {
        earlier: |line| with_line(include_str!("plugin_without_notice.js"), line),
    },
    is_event: |payload| payload["event"] == "tool.execute.after",
    notice: |notice, _| json!({"notice": notice}),
};

fn with_line(plugin: &str, line: &str) -> String {
    plugin.replacen("\"guard hook opencode\"", &json!(line).to_string(), 1)
}

fn read(mut payload: Value, machine: &Machine) -> anyhow::Result<Request> {
    const FILE: (&str, &str) = ("file_path", "filePath");
    let input = payload.take_field("output").take_field("args");
    let (tool, directory) = (
        payload["input"].text("tool")?,
        payload.optional_text("directory")?,
    );
    let mut workdir = None;
    let call = match tool {
        "bash" => {
            workdir = input.optional_text("workdir")?;
            shell(&input, "command")?
        }
        "read" => as_claude_tool("Read", input, &[FILE])?,
        "write" => as_claude_tool("Write", input, &[FILE, ("content", "content")])?,
        "edit" | "multiedit" => as_claude_tool(
            "Edit",
            input,
            &[
                FILE,
                ("old_string", "oldString"),
                ("new_string", "newString"),
                ("replace_all", "replaceAll"),
            ],
        )?,
        "patch" | "apply_patch" => patch::read(input.text("patchText")?),
        "grep" => as_claude_tool("Grep", input, &[("path", "path"), ("glob", "include")])?,
        "glob" | "list" => {
            as_claude_tool("Glob", input, &[("path", "path"), ("pattern", "pattern")])?
        }
        "webfetch" => as_claude_tool("WebFetch", input, &[("url", "url")])?,
        _ => match tool.split_once('_') {
            Some((server, tool)) => mcp(server, tool, input),
            None => Call::Other(input),
        },
    };
    Request::new(
        tool,
        call,
        &payload["input"]["sessionID"],
        Asking::Impossible,
    )
    .started_in(directory)
    .within(&[directory, workdir], machine)
}

fn reply(answer: Answer) -> Reply {
    match answer {
        Answer::Allow => Reply::Silence,
        Answer::Warn(message) => Reply::Json(json!({"warning": message})),
        Answer::Ask(message) | Answer::Deny(message) => Reply::Blocked(message.to_owned()),
    }
}
