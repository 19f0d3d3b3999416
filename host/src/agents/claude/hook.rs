//! Claude Code's hook. Other agents also run the hooks in its settings: see `sender`.

use serde_json::{Value, json};

use super::skills;
use crate::agents::payload::Fields;
use crate::agents::profile::{AfterTool, AfterWiring};
use crate::agents::wiring::TIMEOUT_SECONDS;
use crate::agents::{Agent, Answer, Reply, Request, Wiring};
use crate::engine::Asking;
use crate::model::Call;
use crate::system::Machine;

pub static CLAUDE: Agent = Agent {
    name: "claude",
    title: "Claude Code",
    folder: |machine| CLAUDE.catalogued_folder(machine),
    wiring: Wiring::Settings {
        file: "settings.json",
        entries,
    },
    read,
    shell_payload,
    reply,
    heeds_exit_two: true,
};

pub const AFTER_TOOL: AfterTool = AfterTool {
    // A command that exits with an error is reported by the second event alone.
    wiring: AfterWiring::Hooks(
        |line| json!({"PostToolUse": after_groups(line), "PostToolUseFailure": after_groups(line)}),
    ),
    is_event: |payload| {
        // Cursor spells the names with a small letter.
        matches!(
            payload["hook_event_name"].as_str(),
            Some("PostToolUse" | "PostToolUseFailure" | "postToolUse" | "postToolUseFailure")
        )
    },
    notice: |notice, event| with_context(notice, event.as_str().unwrap_or("PostToolUse")),
};

/// For an agent that has only the first of those events.
pub const POST_TOOL_USE: AfterTool = AfterTool {
    wiring: AfterWiring::Hooks(|line| json!({"PostToolUse": after_groups(line)})),
    ..AFTER_TOOL
};

pub fn after_groups(line: &str) -> Value {
    let hook = json!({"type": "command", "command": line, "timeout": TIMEOUT_SECONDS});
    json!([{"matcher": "*", "hooks": [hook]}])
}

/// The reply that shows a message to the person and to the model, and decides nothing.
pub fn with_context(message: &str, event: &str) -> Value {
    json!({
        "systemMessage": message,
        "hookSpecificOutput": {"hookEventName": event, "additionalContext": message},
    })
}

pub fn entries(line: &str) -> Value {
    let hook = json!({"type": "command", "command": line, "timeout": TIMEOUT_SECONDS, "onFailure": "block"});
    json!({"hooks": {"PreToolUse": [{"matcher": "*", "hooks": [hook]}]}})
}

pub fn shell_payload(command: &str) -> Value {
    json!({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}})
}

/// Whether a payload has a mark of Claude Code's: its permission mode, or a tool with a capital letter.
pub fn may_be_own(payload: &Value) -> bool {
    let tool = payload["tool_name"].as_str().unwrap_or_default();
    payload["permission_mode"].is_string() || tool.starts_with(char::is_uppercase)
}

fn read(mut payload: Value, machine: &Machine) -> anyhow::Result<Request> {
    let input = payload.take_field("tool_input");
    let tool = payload.text("tool_name")?;
    let mut request = Request::new(
        tool,
        call(tool, input)?,
        &payload["session_id"],
        Asking::Possible,
    )
    .started_in(machine.var("CLAUDE_PROJECT_DIR"))
    .within(&[payload.optional_text("cwd")?], machine)?;
    skills::reveal(&mut request.invocation, machine)?;
    Ok(request)
}

fn call(tool: &str, input: Value) -> anyhow::Result<Call> {
    Ok(match tool {
        "Monitor" if input["command"].is_null() && input["ws"].is_object() => {
            Call::Fetch(vec![input["ws"].text("url")?.to_owned()])
        }
        "Artifact" if input["file_path"].is_string() => Call::from_claude_tool("Read", input)?,
        "ExitWorktree" if input["action"] == "remove" && input["discard_changes"] == true => {
            Call::Shell("git worktree remove --force .".to_owned())
        }
        _ => Call::from_claude_tool(tool, input)?,
    })
}

pub fn reply(answer: Answer) -> Reply {
    let decide = |decision: &str, reason: &str| {
        let output = json!({"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason});
        Reply::Json(json!({"hookSpecificOutput": output}))
    };
    match answer {
        Answer::Allow => Reply::Silence,
        Answer::Warn(message) => Reply::Json(with_context(message, "PreToolUse")),
        Answer::Ask(message) => decide("ask", message),
        Answer::Deny(message) => decide("deny", message),
    }
}
