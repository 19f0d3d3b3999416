//! Codex CLI. It speaks Claude Code's dialect, but runs a call that the hook asks about.

use serde_json::Value;

use crate::agents::claude::hook as claude;
use crate::agents::payload::{Fields, as_claude_tool, hook_folder};
use crate::agents::{Agent, Answer, Reply, Request, Wiring, patch};
use crate::engine::Asking;
use crate::model::Call;
use crate::system::Machine;

pub static CODEX: Agent = Agent {
    name: "codex",
    title: "Codex CLI",
    folder: |machine| CODEX.catalogued_folder(machine),
    wiring: Wiring::Settings {
        file: "hooks.json",
        entries: claude::entries,
    },
    read,
    shell_payload: claude::shell_payload,
    reply,
    heeds_exit_two: true,
};

fn read(mut payload: Value, machine: &Machine) -> anyhow::Result<Request> {
    let input = payload.take_field("tool_input");
    let tool = payload.text("tool_name")?;
    let call = match tool {
        "apply_patch" => patch::read(input.text("command")?),
        "view_image" => as_claude_tool("Read", input, &[("file_path", "path")])?,
        _ => Call::from_claude_tool(tool, input)?,
    };
    Request::new(tool, call, &payload["session_id"], Asking::Impossible)
        .started_in(hook_folder(machine))
        .within(&[payload.optional_text("cwd")?], machine)
}

fn reply(answer: Answer) -> Reply {
    claude::reply(match answer {
        Answer::Ask(message) => Answer::Deny(message),
        other => other,
    })
}
