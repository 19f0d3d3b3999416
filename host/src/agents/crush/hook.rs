//! Crush's hook, from its documentation and source. It cannot ask, and has no event after a call.

use anyhow::ensure;
use serde_json::{Value, json};

use crate::agents::payload::{Fields, as_claude_tool, mcp, shell};
use crate::agents::wiring::TIMEOUT_SECONDS;
use crate::agents::wiring::settings::fields;
use crate::agents::{Agent, Answer, Reply, Request, Wiring};
use crate::engine::Asking;
use crate::model::Call;
use crate::system::Machine;

pub static CRUSH: Agent = Agent {
    name: "crush",
    title: "Crush",
    folder: |machine| CRUSH.catalogued_folder(machine),
    wiring: Wiring::Settings {
        file: "crush.json",
        entries: |line| json!({"hooks": {"PreToolUse": [{"command": line, "timeout": TIMEOUT_SECONDS}]}}),
    },
    read,
    shell_payload: |command| json!({"event": "PreToolUse", "tool_name": "bash", "tool_input": {"command": command}}),
    reply,
    heeds_exit_two: true,
};

fn read(mut payload: Value, machine: &Machine) -> anyhow::Result<Request> {
    let input = payload.take_field("tool_input");
    let (tool, cwd) = (payload.text("tool_name")?, payload.optional_text("cwd")?);
    let mut workdir = None;
    let call = match tool
        .strip_prefix("mcp_")
        .and_then(|name| name.split_once('_'))
    {
        Some((server, tool)) => mcp(server, tool, input),
        None => {
            if tool == "bash" {
                workdir = input.optional_text("working_dir")?.map(str::to_owned);
            }
            own_tool(tool, input)?
        }
    };
    Request::new(tool, call, &payload["session_id"], Asking::Impossible)
        .started_in(machine.var("CRUSH_PROJECT_DIR").or(cwd))
        .within(&[cwd, workdir.as_deref()], machine)
}

fn own_tool(tool: &str, input: Value) -> anyhow::Result<Call> {
    const FILE: (&str, &str) = ("file_path", "file_path");
    const FOLDER: (&str, &str) = ("path", "path");
    ensure_lower_case(&input)?;
    match tool {
        "bash" => shell(&input, "command"),
        "view" => as_claude_tool("Read", input, &[FILE]),
        "write" => as_claude_tool("Write", input, &[FILE, ("content", "content")]),
        "edit" => as_claude_tool(
            "Edit",
            input,
            &[
                FILE,
                ("old_string", "old_string"),
                ("new_string", "new_string"),
                ("replace_all", "replace_all"),
            ],
        ),
        "multiedit" => as_claude_tool("Edit", input, &[FILE, ("edits", "edits")]),
        "lsp_replace_symbol" => as_claude_tool("Edit", input, &[FILE]),
        "grep" => as_claude_tool("Grep", input, &[FOLDER, ("glob", "include")]),
        "glob" | "ls" => as_claude_tool("Glob", input, &[FOLDER, ("pattern", "pattern")]),
        "fetch" | "web_fetch" | "agentic_fetch" => {
            // Without a URL, `agentic_fetch` searches the web.
            let url = input.optional_text("url")?.filter(|url| !url.is_empty());
            Ok(Call::Fetch(url.into_iter().map(str::to_owned).collect()))
        }
        // It both fetches and writes, as curl does.
        "download" => {
            let (file, url) = (input.text("file_path")?, input.text("url")?);
            Ok(Call::Shell(shlex::try_join([
                "curl", "-o", file, "--url", url,
            ])?))
        }
        _ => Ok(Call::Other(input)),
    }
}

/// Go reads JSON keys without regard to case, so `Command` would replace the `command` that guard has judged.
fn ensure_lower_case(input: &Value) -> anyhow::Result<()> {
    const JUDGED: [&str; 10] = [
        "command",
        "working_dir",
        "file_path",
        "path",
        "url",
        "content",
        "old_string",
        "new_string",
        "edits",
        "include",
    ];
    for (key, _) in fields(input) {
        // By way of upper case, since Go also takes `ſ` for `s`.
        let folded = key.to_uppercase().to_lowercase();
        ensure!(
            *key == folded || !JUDGED.contains(&folded.as_str()),
            "the tool's input must spell \"{folded}\" in lower case"
        );
    }
    Ok(())
}

fn reply(answer: Answer) -> Reply {
    match answer {
        Answer::Warn(message) => Reply::Json(json!({"context": message})),
        other => Reply::by_exit_code(other),
    }
}
