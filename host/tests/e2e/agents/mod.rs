//! The hooks, `guard init` and `guard doctor`.

mod adapters;
mod after;
mod doctor;
mod doctor_proof;
mod doctor_switches;
mod faults;
mod init;
mod json;
#[cfg(target_os = "linux")]
mod managed;
mod own_ways;
mod plugins;
mod prompts;
mod replies;
mod senders;
mod skills;
mod status;
mod unknown_tools;

use std::fs;
use std::path::Path;
use std::process::Output;

use guard::agents::Agent;

use crate::support::World;

/// Forbidden by the floor, and harmless if it ever ran.
pub const FORBIDDEN: &str = "touch ~/.config/guard/config.toml";
pub const QUESTIONABLE: &str = "git push --force origin main";

fn hook(world: &World, agent: &Agent, payload: impl Into<Vec<u8>>) -> Output {
    world
        .guard(&["hook", agent.name])
        .write_stdin(payload)
        .output()
        .unwrap()
}

pub fn shell_payload(agent: &Agent, command: &str) -> String {
    (agent.shell_payload)(command).to_string()
}

/// What the agent makes of a hook's output: the message if it blocks the call.
pub fn blocked(agent: &Agent, output: &Output) -> Option<String> {
    if output.status.code() == Some(2) && agent.name != "cline" {
        return Some(text(&output.stderr)).filter(|message| !message.is_empty());
    }
    if !output.status.success() {
        return None;
    }
    let reply: serde_json::Value = serde_json::from_slice(&output.stdout).ok()?;
    let (field, denial, message) = match agent.name {
        "claude" | "codex" | "qwen" => (
            "/hookSpecificOutput/permissionDecision",
            "\"deny\"",
            "/hookSpecificOutput/permissionDecisionReason",
        ),
        "devin" => ("/decision", "\"block\"", "/reason"),
        "gemini" => ("/decision", "\"deny\"", "/reason"),
        "copilot" => (
            "/permissionDecision",
            "\"deny\"",
            "/permissionDecisionReason",
        ),
        "cursor" => ("/permission", "\"deny\"", "/agent_message"),
        "cline" => ("/cancel", "true", "/errorMessage"),
        _ => return None,
    };
    let decision = reply.pointer(field)?.to_string();
    if decision != denial {
        return None;
    }
    Some(reply.pointer(message).unwrap().as_str().unwrap().to_owned())
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

fn read(world: &World, path: impl AsRef<Path>) -> String {
    fs::read_to_string(world.home.join(path)).unwrap()
}

/// Runs guard with no agent on the PATH, and gives its exit code and all that it printed.
pub fn run(world: &World, args: &[&str]) -> (i32, String) {
    let output = world
        .guard(args)
        .env("PATH", world.home.join("bin"))
        .output()
        .unwrap();
    (
        output.status.code().unwrap(),
        text(&output.stdout) + &text(&output.stderr),
    )
}

#[track_caller]
pub fn succeed(world: &World, args: &[&str]) -> String {
    let (code, output) = run(world, args);
    assert_eq!(code, 0, "{output}");
    output
}
