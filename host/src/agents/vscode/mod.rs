//! VS Code's own agent, from its documentation and source.
//!
//! It has no profile, since it is not wired by itself: it runs the hooks of Copilot CLI and of Claude Code.

use anyhow::Context;
use serde_json::Value;

use super::claude::hook as claude;
use super::copilot::hook as copilot;
use super::payload::{Fields, as_claude_tool, mcp, shell};
use super::{Agent, COPILOT, Request, patch};
use crate::engine::Asking;
use crate::model::{Call, Content, FileUse};
use crate::system::Machine;

const FILE: (&str, &str) = ("file_path", "filePath");

/// Tools that no other agent has.
const OWN_TOOLS: [&str; 6] = [
    "run_in_terminal",
    "create_and_run_task",
    "replace_string_in_file",
    "multi_replace_string_in_file",
    "insert_edit_into_file",
    "fetch_webpage",
];

pub static VSCODE: Agent = Agent {
    name: "vscode",
    title: "VS Code",
    folder: |machine| COPILOT.catalogued_folder(machine),
    wiring: copilot::WIRING,
    read,
    shell_payload: |command| serde_json::json!({"tool_name": "run_in_terminal", "tool_input": {"command": command}}),
    reply: claude::reply,
    heeds_exit_two: true,
};

pub fn has_sent(payload: &Value, _: &Machine) -> bool {
    let tool = payload["tool_name"].as_str().unwrap_or_default();
    let has_own_envelope = payload["timestamp"].is_string() && payload["tool_use_id"].is_string();
    !claude::may_be_own(payload) && (has_own_envelope || OWN_TOOLS.contains(&tool))
}

fn read(mut payload: Value, machine: &Machine) -> anyhow::Result<Request> {
    let input = payload.take_arguments("tool_input");
    let (tool, cwd) = (payload.text("tool_name")?, payload.optional_text("cwd")?);
    let conversation = match &payload["session_id"] {
        Value::Null => &payload["sessionId"],
        id => id,
    };
    let workdir = match tool {
        "create_and_run_task" => input.optional_text("workspaceFolder")?.map(str::to_owned),
        _ => None,
    };
    Request::new(tool, call(tool, input)?, conversation, Asking::Possible)
        .started_in(cwd)
        .within(&[cwd, workdir.as_deref()], machine)
}

fn call(tool: &str, mut input: Value) -> anyhow::Result<Call> {
    Ok(match tool {
        "run_in_terminal" => shell(&input, "command")?,
        "create_and_run_task" => task(&input["task"])?,
        "read_file" | "view_image" => as_claude_tool("Read", input, &[FILE])?,
        "create_file" => as_claude_tool("Write", input, &[FILE, ("content", "content")])?,
        "replace_string_in_file" => replacement(input)?,
        "multi_replace_string_in_file" => replacements(input.take_arguments("replacements"))?,
        "insert_edit_into_file" | "edit_notebook_file" => {
            let path = input.text("filePath")?.to_owned();
            Call::Files(vec![FileUse::Write(path, Content::Patched)])
        }
        "apply_patch" => patch::read(input.text("input")?),
        "create_directory" => {
            let folder = shlex::try_quote(input.text("dirPath")?)?;
            Call::Shell(format!("mkdir -p -- {folder}"))
        }
        "list_dir" => as_claude_tool("LS", input, &[("path", "path")])?,
        "file_search" => as_claude_tool("Glob", input, &[("pattern", "query")])?,
        "grep_search" => match input.optional_text("includePattern")? {
            Some(pattern) => Call::Files(vec![FileUse::matching(".", pattern, true)]),
            None => as_claude_tool("Grep", input, &[])?,
        },
        "fetch_webpage" => {
            let urls = serde_json::from_value(input.take_arguments("urls"));
            Call::Fetch(urls.context("the tool's \"urls\" is not a list of texts")?)
        }
        _ => match server_and_tool(tool) {
            Some((server, tool)) => mcp(server, tool, input),
            None => Call::from_claude_tool(tool, input)?,
        },
    })
}

fn server_and_tool(name: &str) -> Option<(&str, &str)> {
    let both = name.strip_prefix("mcp_")?.split_once('_');
    both.filter(|(server, _)| !server.is_empty())
}

/// VS Code hands a task's words to a shell, and quotes only those with a space.
fn task(task: &Value) -> anyhow::Result<Call> {
    let mut text = task.text("command")?.to_owned();
    for word in task.texts("args")? {
        text.push(' ');
        if word.contains(' ') {
            text.push_str(&shlex::try_quote(word)?);
        } else {
            text.push_str(word);
        }
    }
    Ok(Call::Shell(text))
}

fn replacement(input: Value) -> anyhow::Result<Call> {
    let fields = [
        FILE,
        ("old_string", "oldString"),
        ("new_string", "newString"),
    ];
    as_claude_tool("Edit", input, &fields)
}

fn replacements(listed: Value) -> anyhow::Result<Call> {
    let Value::Array(listed) = listed else {
        anyhow::bail!("the tool's \"replacements\" is not a list");
    };
    let mut uses = Vec::new();
    for input in listed {
        if let Call::Files(more) = replacement(input)? {
            uses.extend(more);
        }
    }
    Ok(Call::Files(uses))
}
