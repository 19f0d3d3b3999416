//! Gemini CLI. A headless run hangs on an ask, and the payload does not say whether anyone is watching.

use serde_json::{Value, json};

use crate::agents::claude::hook::with_context;
use crate::agents::payload::{Fields, as_claude_tool, mcp, shell};
use crate::agents::profile::{AfterTool, AfterWiring};
use crate::agents::wiring::TIMEOUT_SECONDS;
use crate::agents::{Agent, Answer, Reply, Request, Wiring};
use crate::engine::Asking;
use crate::model::{Call, FileUse};
use crate::system::Machine;

pub static GEMINI: Agent = Agent {
    name: "gemini",
    title: "Gemini CLI",
    folder: |machine| GEMINI.catalogued_folder(machine),
    wiring: Wiring::Settings {
        file: "settings.json",
        entries,
    },
    read,
    shell_payload: |command| json!({"tool_name": "run_shell_command", "tool_input": {"command": command}}),
    reply,
    heeds_exit_two: true,
};

pub const AFTER_TOOL: AfterTool = AfterTool {
    wiring: AfterWiring::Hooks(|line| json!({"AfterTool": groups(line)})),
    is_event: |payload| payload["hook_event_name"] == "AfterTool",
    notice: |notice, _| with_context(notice, "AfterTool"),
};

fn entries(line: &str) -> Value {
    json!({"hooks": {"BeforeTool": groups(line)}})
}

pub fn groups(line: &str) -> Value {
    let hook = json!({"type": "command", "command": line, "timeout": TIMEOUT_SECONDS * 1000});
    json!([{"matcher": ".*", "hooks": [hook]}])
}

fn read(mut payload: Value, machine: &Machine) -> anyhow::Result<Request> {
    const FILE: (&str, &str) = ("file_path", "file_path");
    const FOLDER: (&str, &str) = ("path", "dir_path");
    let input = payload.take_field("tool_input");
    let (tool, cwd) = (payload.text("tool_name")?, payload.optional_text("cwd")?);
    let mut workdir = None;
    let call = match tool {
        "run_shell_command" => {
            workdir = input.optional_text("dir_path")?;
            shell(&input, "command")?
        }
        "read_file" => as_claude_tool("Read", input, &[FILE, ("file_path", "absolute_path")])?,
        "read_many_files" => read_many(&input)?,
        "write_file" => as_claude_tool("Write", input, &[FILE, ("content", "content")])?,
        "replace" => as_claude_tool(
            "Edit",
            input,
            &[
                FILE,
                ("old_string", "old_string"),
                ("new_string", "new_string"),
                ("replace_all", "allow_multiple"),
            ],
        )?,
        "grep_search" | "search_file_content" => as_claude_tool(
            "Grep",
            input,
            &[FOLDER, ("glob", "include_pattern"), ("glob", "include")],
        )?,
        "glob" | "list_directory" => {
            as_claude_tool("Glob", input, &[FOLDER, ("pattern", "pattern")])?
        }
        "web_fetch" => Call::Fetch(urls_in(
            input.text("url").or_else(|_| input.text("prompt"))?,
        )),
        _ => match server_and_tool(tool, &payload["mcp_context"]) {
            Some((server, tool)) => mcp(server, tool, input),
            None => Call::Other(input),
        },
    };
    Request::new(tool, call, &payload["session_id"], Asking::Impossible)
        .started_in(machine.var("GEMINI_PROJECT_DIR").or(cwd))
        .within(&[cwd, workdir], machine)
}

/// Without the context that names them, they are read from the name `mcp_SERVER_TOOL`.
fn server_and_tool<'a>(name: &'a str, context: &'a Value) -> Option<(&'a str, &'a str)> {
    if let Some(server) = context["server_name"].as_str()
        && let Some(tool) = context["tool_name"].as_str()
    {
        return Some((server, tool));
    }
    name.strip_prefix("mcp_")?.split_once('_')
}

fn read_many(input: &Value) -> anyhow::Result<Call> {
    let mut uses = Vec::new();
    for pattern in [input.texts("include")?, input.texts("paths")?].concat() {
        uses.push(if pattern.contains(['*', '?', '[', '{']) {
            FileUse::matching(".", pattern, true)
        } else {
            FileUse::Read(pattern.to_owned())
        });
    }
    Ok(Call::Files(uses))
}

/// `web_fetch` takes prose, and fetches every URL in it.
fn urls_in(prose: &str) -> Vec<String> {
    let url = |word: &str| {
        let scheme_end = word.find("://")?;
        let start = word[..scheme_end]
            .trim_end_matches(|letter: char| letter.is_ascii_alphabetic())
            .len();
        Some(
            word[start..]
                .trim_end_matches(['.', ',', ';', ')', '>', '"', '\'', '`'])
                .to_owned(),
        )
    };
    prose.split_whitespace().filter_map(url).collect()
}

fn reply(answer: Answer) -> Reply {
    match answer {
        Answer::Allow => Reply::Silence,
        Answer::Warn(message) => Reply::Json(json!({"systemMessage": message})),
        Answer::Ask(message) | Answer::Deny(message) => {
            Reply::Json(json!({"decision": "deny", "reason": message}))
        }
    }
}
