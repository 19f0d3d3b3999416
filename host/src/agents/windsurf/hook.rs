//! Windsurf, from its documentation. A hook can only block, by its exit code.

use serde_json::{Value, json};

use crate::agents::payload::{Fields, as_claude_tool, hook_folder, mcp, shell};
use crate::agents::{Agent, Reply, Request, Wiring};
use crate::engine::Asking;
use crate::model::Call;
use crate::system::Machine;

pub static WINDSURF: Agent = Agent {
    name: "windsurf",
    title: "Windsurf",
    folder: |machine| WINDSURF.catalogued_folder(machine),
    wiring: Wiring::Settings {
        file: "hooks.json",
        entries,
    },
    read,
    shell_payload: |command| json!({"agent_action_name": "pre_run_command", "tool_info": {"command_line": command}}),
    reply: Reply::by_exit_code,
    heeds_exit_two: true,
};

fn entries(line: &str) -> Value {
    let hooks = json!([{"command": line}]);
    json!({
        "hooks": {"pre_run_command": hooks, "pre_read_code": hooks, "pre_write_code": hooks, "pre_mcp_tool_use": hooks},
    })
}

fn read(mut payload: Value, machine: &Machine) -> anyhow::Result<Request> {
    const FILE: (&str, &str) = ("file_path", "file_path");
    let mut info = payload.take_field("tool_info");
    let action = payload.text("agent_action_name")?;
    let cwd = info.optional_text("cwd")?.map(str::to_owned);
    let call = match action {
        "pre_run_command" => shell(&info, "command_line")?,
        "pre_read_code" => as_claude_tool("Read", info, &[FILE])?,
        "pre_write_code" => as_claude_tool("Edit", info, &[FILE, ("edits", "edits")])?,
        "pre_mcp_tool_use" => {
            let arguments = info.take_arguments("mcp_tool_arguments");
            mcp(
                info.text("mcp_server_name")?,
                info.text("mcp_tool_name")?,
                arguments,
            )
        }
        _ => Call::Other(info),
    };
    Request::new(action, call, &payload["trajectory_id"], Asking::Impossible)
        .started_in(hook_folder(machine))
        .within(&[cwd.as_deref()], machine)
}
