//! opencode 1 and 2. Their hooks are JavaScript plugins, so guard brings a small one that runs the hook line.
//!
//! The plugin sends the calls of both versions in the first one's envelope. It never asks: version 2 could,
//! but its `--auto` approves every ask.

use serde_json::{Value, json};

use crate::agents::payload::{Fields, as_claude_tool, mcp, shell};
use crate::agents::profile::{AfterTool, AfterWiring, EarlierScript};
use crate::agents::wiring::line::into_plugin;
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
        text: |line| into_plugin(&OPENCODE, include_str!("plugin.js"), line),
    },
    read,
    shell_payload: |command| json!({"input": {"tool": "bash"}, "output": {"args": {"command": command}}}),
    reply,
    heeds_exit_two: true,
};

pub const AFTER_TOOL: AfterTool = AfterTool {
    wiring: AfterWiring::Script,
    is_event: |payload| payload["event"] == "tool.execute.after",
    notice: |notice, _| json!({"notice": notice}),
};

pub const EARLIER_PLUGINS: &[EarlierScript] = &[
    EarlierScript {
        text: |line| into_plugin(&OPENCODE, include_str!("earlier/without_notice.js"), line),
        fault: "it does not run guard after a call, and opencode 2 would skip it",
    },
    EarlierScript {
        text: |line| into_plugin(&OPENCODE, include_str!("earlier/version_1_only.js"), line),
        fault: "opencode 2 would skip it",
    },
];

fn read(mut payload: Value, machine: &Machine) -> anyhow::Result<Request> {
    let input = payload.take_field("output").take_field("args");
    let (tool, directory) = (
        payload["input"].text("tool")?,
        payload.optional_text("directory")?,
    );
    // Each version ignores the other's name for this field, so neither name may stand in for the other.
    let is_version_2 = payload["version"] == 2;
    let file = ("file_path", if is_version_2 { "path" } else { "filePath" });
    let mut workdir = None;
    let call = match tool {
        "bash" | "shell" => {
            workdir = input.optional_text("workdir")?;
            shell(&input, "command")?
        }
        "read" => as_claude_tool("Read", input, &[file])?,
        "write" => as_claude_tool("Write", input, &[file, ("content", "content")])?,
        "edit" | "multiedit" => as_claude_tool(
            "Edit",
            input,
            &[
                file,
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
        "execute" if input["code"].is_string() => Call::Fetch(fetched_urls(input.text("code")?)),
        "opencode_worktree_remove" => remove_worktree(&input)?,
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

/// The addresses written in an `execute` script that uses `fetch`. Such a script has no other way out but
/// tools, and the plugin reports each of those calls by itself.
fn fetched_urls(code: &str) -> Vec<String> {
    let mut names = code.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    if !names.any(|name| name == "fetch") {
        return Vec::new();
    }
    let is_url = |text: &&str| {
        let scheme = text
            .split_once("://")
            .map(|(scheme, _)| scheme.to_ascii_lowercase());
        matches!(scheme.as_deref(), Some("http" | "https" | "file"))
    };
    code.split(['"', '\'', '`'])
        .map(str::trim)
        .filter(is_url)
        .map(str::to_owned)
        .collect()
}

fn remove_worktree(input: &Value) -> anyhow::Result<Call> {
    let force = if input["force"] == true {
        " --force"
    } else {
        ""
    };
    let folder = shlex::try_quote(input.text("directory")?)?;
    Ok(Call::Shell(format!(
        "git worktree remove{force} -- {folder}"
    )))
}

fn reply(answer: Answer) -> Reply {
    match answer {
        Answer::Allow => Reply::Silence,
        Answer::Warn(message) => Reply::Json(json!({"warning": message})),
        Answer::Ask(message) | Answer::Deny(message) => Reply::Blocked(message.to_owned()),
    }
}
