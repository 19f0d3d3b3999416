//! Codex's transcripts. A call is recorded as the model's request, as the item that ran, or as both under one id.
//!
//! The newer models request only `exec`, which runs JavaScript. Its calls are known by their items alone.

use std::path::Path;

use serde_json::{Value, json};
use url::Url;

use super::hook::CODEX;
use crate::agents::payload::Fields;
use crate::agents::transcript::{Conversation, ToolUse, text, time_of};

/// A tool's name and input as the hook gets them.
type HookCall = (String, Value);

pub fn read_line(line: &mut Value, conversation: &mut Conversation) -> Option<Vec<ToolUse>> {
    if !line["type"].is_string() || !line["payload"].is_object() {
        return None;
    }
    let mut record = line.take_field("payload");
    if line["type"] == "session_meta" || line["type"] == "turn_context" {
        *conversation.started_in = text(&record["cwd"]).or(conversation.started_in.take());
    }
    if record["item"].is_object() {
        record = record.take_field("item");
    }
    let arguments = record.take_arguments("arguments");
    let workdir = workdir(&record, &arguments);
    let (tool, input) = match record["type"].as_str() {
        Some("CommandExecution") => shell(&record["command"])?,
        Some("local_shell_call") => shell(&record["action"]["command"])?,
        Some("FileChange") => apply_patch(&as_patch(&record["changes"])?),
        Some("custom_tool_call") if record["name"] == "apply_patch" => {
            apply_patch(record["input"].as_str()?)
        }
        Some("McpToolCall") => {
            let (server, tool) = (record["server"].as_str()?, record["tool"].as_str()?);
            (format!("mcp__{server}__{tool}"), arguments)
        }
        Some("function_call") => function_call(&record, arguments)?,
        _ => return Some(Vec::new()),
    };
    let started_in = conversation.started_in.clone();
    let cwd = match (&started_in, workdir) {
        (Some(start), Some(workdir)) => Some(Path::new(start).join(workdir).display().to_string()),
        (start, workdir) => workdir.or(start.clone()),
    };
    Some(vec![ToolUse {
        agent: CODEX.name.to_owned(),
        id: text(&record["call_id"]).or_else(|| text(&record["id"])),
        time: time_of(line),
        tool,
        input,
        cwd,
        started_in,
    }])
}

fn workdir(record: &Value, arguments: &Value) -> Option<String> {
    let places = [
        &record["cwd"],
        &record["action"]["working_directory"],
        &arguments["workdir"],
    ];
    let place = places.into_iter().find_map(Value::as_str)?;
    match Url::parse(place).map(|url| url.to_file_path()) {
        Ok(Ok(path)) => Some(path.display().to_string()),
        _ => Some(place.to_owned()),
    }
}

fn function_call(record: &Value, arguments: Value) -> Option<HookCall> {
    let name = record["name"].as_str()?;
    if let Some(server) = record["namespace"].as_str()
        && server.starts_with("mcp__")
    {
        return Some((
            format!("{}__{name}", server.trim_end_matches('_')),
            arguments,
        ));
    }
    match name {
        "exec_command" => shell(&arguments["cmd"]),
        "shell" | "shell_command" => shell(&arguments["command"]),
        "apply_patch" => Some(apply_patch(arguments["input"].as_str()?)),
        _ => Some((name.to_owned(), arguments)),
    }
}

/// A command is text, or a list of words. Codex wraps text in `SHELL -lc`, which the hook does not see.
fn shell(command: &Value) -> Option<HookCall> {
    let script = match command {
        Value::String(script) => script.clone(),
        _ => {
            let words: Option<Vec<&str>> = command.as_array()?.iter().map(Value::as_str).collect();
            match words?.as_slice() {
                [program, "-c" | "-lc", script] if program.ends_with("sh") => (*script).to_owned(),
                words => shlex::try_join(words.iter().copied()).ok()?,
            }
        }
    };
    Some(("Bash".to_owned(), json!({"command": script})))
}

fn apply_patch(patch: &str) -> HookCall {
    ("apply_patch".to_owned(), json!({"command": patch}))
}

/// The patch that would make these changes.
fn as_patch(changes: &Value) -> Option<String> {
    let mut rows = Vec::new();
    for (path, change) in changes.as_object()? {
        match change["type"].as_str()? {
            "add" => {
                rows.push(format!("*** Add File: {path}"));
                rows.extend(
                    change["content"]
                        .as_str()?
                        .lines()
                        .map(|row| format!("+{row}")),
                );
            }
            "delete" => rows.push(format!("*** Delete File: {path}")),
            _ => {
                rows.push(format!("*** Update File: {path}"));
                rows.extend(
                    change["move_path"]
                        .as_str()
                        .map(|to| format!("*** Move to: {to}")),
                );
                rows.extend(text(&change["unified_diff"]));
            }
        }
    }
    Some(rows.join("\n"))
}
