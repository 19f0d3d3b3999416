//! Droid's hook. It has Claude Code's events, but runs a call that the hook asks about.

use serde_json::{Value, json};

use crate::agents::claude::hook as claude;
use crate::agents::payload::{Fields, as_claude_tool, mcp, shell};
use crate::agents::{Agent, Reply, Request, Wiring, patch};
use crate::engine::Asking;
use crate::model::{Call, FileUse};
use crate::system::Machine;

pub static DROID: Agent = Agent {
    name: "droid",
    title: "Droid",
    folder: |machine| DROID.catalogued_folder(machine),
    wiring: Wiring::Settings {
        file: "settings.json",
        entries: |line| json!({"hooks": {"PreToolUse": claude::after_groups(line)}}),
    },
    read,
    shell_payload: |command| json!({"tool_name": "Execute", "tool_input": {"command": command}}),
    // Of the decisions in JSON it takes the first, so another hook's allow would beat guard's denial.
    reply: Reply::by_exit_code,
    heeds_exit_two: true,
};

fn read(mut payload: Value, machine: &Machine) -> anyhow::Result<Request> {
    let input = payload.take_field("tool_input");
    let (tool, cwd) = (payload.text("tool_name")?, payload.optional_text("cwd")?);
    Request::new(
        tool,
        call(tool, input)?,
        &payload["session_id"],
        Asking::Impossible,
    )
    .started_in(machine.var("FACTORY_PROJECT_DIR").or(cwd))
    .within(&[cwd], machine)
}

fn call(tool: &str, input: Value) -> anyhow::Result<Call> {
    const FILE: (&str, &str) = ("file_path", "file_path");
    match tool {
        "Execute" => shell(&input, "command"),
        "Read" => as_claude_tool("Read", input, &[FILE]),
        "Create" => as_claude_tool("Write", input, &[FILE, ("content", "content")]),
        "Edit" => as_claude_tool(
            "Edit",
            input,
            &[
                FILE,
                ("old_string", "old_str"),
                ("new_string", "new_str"),
                ("replace_all", "change_all"),
            ],
        ),
        "ApplyPatch" => apply_patch(input),
        "Grep" => Ok(Call::Files(vec![FileUse::Search {
            path: input.optional_text("path")?.unwrap_or(".").to_owned(),
            glob: input.optional_text("glob_pattern")?.map(str::to_owned),
            shows_content: input["output_mode"] == "content",
        }])),
        "Glob" => glob(&input),
        "LS" => as_claude_tool("LS", input, &[("path", "directory_path")]),
        "FetchUrl" => as_claude_tool("WebFetch", input, &[("url", "url")]),
        _ => Ok(match tool.split_once("___") {
            Some((server, tool)) => mcp(server, tool, input),
            None => Call::Other(input),
        }),
    }
}

/// Droid puts whatever the model sent under `input`: the patch, or JSON that holds it under that key again.
fn apply_patch(mut input: Value) -> anyhow::Result<Call> {
    match input.take_arguments("input") {
        Value::String(text) => Ok(patch::read(&text)),
        sent => Ok(patch::read(sent.text("input")?)),
    }
}

/// `patterns` is one pattern or a list.
fn glob(input: &Value) -> anyhow::Result<Call> {
    let folder = input.optional_text("folder")?.unwrap_or(".");
    let patterns = match &input["patterns"] {
        Value::Array(patterns) => patterns.as_slice(),
        pattern => std::slice::from_ref(pattern),
    };
    let search =
        |pattern: &Value| FileUse::matching(folder, pattern.as_str().unwrap_or_default(), false);
    Ok(Call::Files(patterns.iter().map(search).collect()))
}
