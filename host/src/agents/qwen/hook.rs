//! Qwen Code's hook. It has Claude Code's events and replies, and its own names for the tools.

use serde_json::{Value, json};

use crate::agents::claude::hook as claude;
use crate::agents::gemini::hook::groups;
use crate::agents::payload::{Fields, mcp, shell};
use crate::agents::profile::{AfterTool, AfterWiring};
use crate::agents::{Agent, Request, Wiring};
use crate::engine::Asking;
use crate::model::Call;
use crate::system::Machine;

pub static QWEN: Agent = Agent {
    name: "qwen",
    title: "Qwen Code",
    folder: |machine| QWEN.catalogued_folder(machine),
    wiring: Wiring::Settings {
        file: "settings.json",
        // Gemini's groups give the timeout in milliseconds, which old and new versions both understand.
        entries: |line| json!({"hooks": {"PreToolUse": groups(line)}}),
    },
    read,
    shell_payload: |command| json!({"tool_name": "run_shell_command", "tool_input": {"command": command}}),
    reply: claude::reply,
    heeds_exit_two: true,
};

pub const AFTER_TOOL: AfterTool = AfterTool {
    wiring: AfterWiring::Hooks(
        |line| json!({"PostToolUse": groups(line), "PostToolUseFailure": groups(line)}),
    ),
    ..claude::AFTER_TOOL
};

fn read(mut payload: Value, machine: &Machine) -> anyhow::Result<Request> {
    let input = payload.take_field("tool_input");
    let (tool, cwd) = (payload.text("tool_name")?, payload.optional_text("cwd")?);
    let mut workdir = None;
    let call = match tool {
        "run_shell_command" | "monitor" => {
            workdir = input.optional_text("directory")?;
            shell(&input, "command")?
        }
        "exit_worktree" if input["action"] == "remove" && input["discard_changes"] == true => {
            let worktree = format!(".qwen/worktrees/{}", input.text("name")?);
            let worktree = shlex::try_quote(&worktree)?;
            Call::Shell(format!("git worktree remove --force {worktree}"))
        }
        "read_mcp_resource" => {
            let server = input.text("server_name")?.to_owned();
            mcp(&server, "read_resource", input)
        }
        other => Call::from_claude_tool(claude_name(other), input)?,
    };
    Request::new(tool, call, &payload["session_id"], Asking::Possible)
        .started_in(machine.var("QWEN_PROJECT_DIR").or(cwd))
        .within(&[cwd, workdir], machine)
}

/// The tool of Claude Code that takes the same input. MCP tools are named alike in both.
fn claude_name(tool: &str) -> &str {
    match tool {
        "read_file" | "zoom_image" | "display_image" | "artifact" => "Read",
        "write_file" => "Write",
        "edit" | "replace" => "Edit",
        "notebook_edit" => "NotebookEdit",
        "grep_search" | "search_file_content" => "Grep",
        "glob" | "list_directory" => "Glob",
        "web_fetch" => "WebFetch",
        other => other,
    }
}
