//! Cline. The editor extension and the CLI have different tools and payloads.

use anyhow::ensure;
use serde_json::{Value, json};

use super::turn::SCRIPT_VARIABLE;
use crate::agents::payload::{
    Fields, as_claude_tool, has_too_many_values, in_separate_shells, mcp, shell,
};
use crate::agents::{Agent, Answer, Reply, Request, Wiring, patch};
use crate::engine::Asking;
use crate::model::{Call, FileUse};
use crate::system::Machine;

pub const SCRIPT_HEAD: &str =
    "#!/bin/sh\n# Written by `guard init cline`, and removed by `guard init cline --undo`.\n";

pub static CLINE: Agent = Agent {
    name: "cline",
    title: "Cline",
    folder: |machine| CLINE.catalogued_folder(machine),
    wiring: Wiring::Scripts {
        files: |machine| CLINE.catalogued_hook_files(machine),
        text: |line| format!("{SCRIPT_HEAD}export {SCRIPT_VARIABLE}=\"$0\"\n{line}\n"),
    },
    read,
    shell_payload: |command| json!({"preToolUse": {"toolName": "execute_command", "parameters": {"command": command}}}),
    reply,
    heeds_exit_two: false,
};

fn read(mut payload: Value, machine: &Machine) -> anyhow::Result<Request> {
    // The CLI sends both forms, and only its own keeps the arguments' types.
    let (mut event, name, arguments) = match payload.take_field("tool_call") {
        Value::Null => (payload.take_field("preToolUse"), "toolName", "parameters"),
        event => (event, "name", "input"),
    };
    let input = event.take_arguments(arguments);
    let tool = event.text(name)?;
    let root = payload["workspaceRoots"][0].as_str();
    Request::new(
        tool,
        call(tool, input)?,
        &payload["taskId"],
        Asking::Impossible,
    )
    .started_in(root)
    .within(&[root], machine)
}

fn call(tool: &str, mut input: Value) -> anyhow::Result<Call> {
    const FILE: (&str, &str) = ("file_path", "path");
    Ok(match tool {
        "execute_command" => shell(&input, "command")?,
        "run_commands" => Call::Shell(script(&items(input, &["commands", "command"])?)?),
        "read_file" => as_claude_tool("Read", input, &[FILE])?,
        "read_files" => {
            let paths = texts(
                &items(input, &["files", "file_paths", "paths", "path"])?,
                "path",
            )?;
            Call::Files(paths.into_iter().map(FileUse::Read).collect())
        }
        "write_to_file" | "new_rule" => as_claude_tool(
            "Write",
            input,
            &[FILE, ("file_path", "absolutePath"), ("content", "content")],
        )?,
        "replace_in_file" | "editor" => as_claude_tool(
            "Edit",
            input,
            &[
                FILE,
                ("file_path", "absolutePath"),
                ("old_string", "old_text"),
                ("new_string", "new_text"),
            ],
        )?,
        "apply_patch" => patch::read(bare_or_under(&input, "input")?),
        "search_files" | "search_codebase" => {
            as_claude_tool("Grep", input, &[("path", "path"), ("glob", "file_pattern")])?
        }
        "list_files" | "list_code_definition_names" => {
            as_claude_tool("Glob", input, &[("path", "path")])?
        }
        "web_fetch" | "fetch_web_content" => {
            Call::Fetch(texts(&items(input, &["requests", "url"])?, "url")?)
        }
        "browser_action" => match input.optional_text("url")? {
            Some(url) => Call::Fetch(vec![url.to_owned()]),
            None => Call::Fetch(Vec::new()),
        },
        "use_mcp_tool" => {
            let arguments = input.take_arguments("arguments");
            mcp(
                input.text("server_name")?,
                input.text("tool_name")?,
                arguments,
            )
        }
        _ => match tool.split_once("__") {
            Some((server, tool)) => mcp(server, tool, input),
            None => Call::Other(input),
        },
    })
}

/// These tools take one item or a list of them, bare or under one of several keys.
fn items(mut input: Value, keys: &[&str]) -> anyhow::Result<Vec<Value>> {
    if !input.is_object() {
        return Ok(as_list(input));
    }
    ensure!(
        keys.iter().any(|key| !input[*key].is_null()),
        "the tool's input has no \"{}\"",
        keys[0]
    );
    // Which key Cline prefers is its own affair, so all of them count.
    let mut items = Vec::new();
    for &key in keys {
        match input.take_field(key) {
            Value::Null => {}
            command if key == "command" && input.get("args").is_some() => {
                items.push(json!({"command": command, "args": decoded(input.take_field("args"))?}));
            }
            listed => items.extend(as_list(decoded(listed)?)),
        }
    }
    Ok(items)
}

fn as_list(value: Value) -> Vec<Value> {
    match value {
        Value::Array(items) => items,
        item => vec![item],
    }
}

/// The extension sends a list or an object as JSON text. Any other text, such as `[ -f a ]`, is itself.
fn decoded(value: Value) -> anyhow::Result<Value> {
    let Some(text) = value.as_str() else {
        return Ok(value);
    };
    ensure!(
        !has_too_many_values(text.as_bytes()),
        "a list in the tool's input is too long"
    );
    Ok(match serde_json::from_str(text) {
        Ok(json @ (Value::Array(_) | Value::Object(_))) => json,
        _ => value,
    })
}

fn texts(items: &[Value], key: &str) -> anyhow::Result<Vec<String>> {
    items
        .iter()
        .map(|item| Ok(bare_or_under(item, key)?.to_owned()))
        .collect()
}

fn bare_or_under<'a>(item: &'a Value, key: &str) -> anyhow::Result<&'a str> {
    match item.as_str() {
        Some(text) => Ok(text),
        None => item.text(key),
    }
}

fn script(commands: &[Value]) -> anyhow::Result<String> {
    let mut lines = texts(commands, "command")?;
    for (line, command) in lines.iter_mut().zip(commands) {
        let args = command.texts("args")?;
        if !args.is_empty() {
            *line = format!("{line} {}", shlex::try_join(args)?);
        }
    }
    in_separate_shells(&lines)
}

fn reply(answer: Answer) -> Reply {
    Reply::Json(match answer {
        Answer::Allow => json!({"cancel": false}),
        Answer::Warn(message) => json!({"cancel": false, "contextModification": message}),
        Answer::Ask(message) | Answer::Deny(message) => {
            json!({"cancel": true, "errorMessage": message})
        }
    })
}
