//! A machine in a bad way gives the right verdict or a clear denial, and loses nothing.
//! Crashes and bad payloads are in `agents::faults`, and damaged cache entries in `packs::cache`.

mod cache;
mod resources;
mod surroundings;

use std::fs;
use std::process::{Child, Command, Output, Stdio};

use guard::audit::{self, Log};
use guard::model::Verdict;
use serde_json::{Value, json};

use crate::agents::{FORBIDDEN, QUESTIONABLE, text};
use crate::support::{GUARD, World};

/// A call that a pack lets through, one that a pack asks about, and one that the floor denies.
const CALLS: [(&str, Verdict); 3] = [
    ("git push origin feature", Verdict::Allow),
    (QUESTIONABLE, Verdict::Ask),
    (FORBIDDEN, Verdict::Deny),
];

/// guard, started by a shell that first prepares its surroundings.
fn guard_after(world: &World, preparation: &str, args: &[&str]) -> Command {
    let mut shell = world.program("sh");
    shell
        .args(["-c", &format!("{preparation} && exec \"$@\""), "sh", GUARD])
        .args(args);
    shell
}

fn hook_after(world: &World, preparation: &str) -> Command {
    guard_after(world, preparation, &["hook", "claude"])
}

fn payload(world: &World, command: &str) -> Value {
    json!({"tool_name": "Bash", "tool_input": {"command": command}, "cwd": world.project})
}

fn start(mut hook: Command, payload: &Value) -> Child {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, payload.to_string()).unwrap();
    hook.stdin(file.into_file())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

/// What Claude Code makes of the hook's reply, and what it is told. A crash would let the call run.
#[track_caller]
fn outcome(hook: Child) -> (Verdict, String) {
    let Output {
        status,
        stdout,
        stderr,
    } = hook.wait_with_output().unwrap();
    let (reply, complaint) = (text(&stdout), text(&stderr));
    match status.code() {
        Some(2) => (Verdict::Deny, complaint),
        Some(0) if reply.is_empty() => (Verdict::Allow, reply),
        Some(0) => {
            let decision = &serde_json::from_str::<Value>(&reply).unwrap()["hookSpecificOutput"]["permissionDecision"];
            // A warning is a reply with no decision.
            let verdict: Option<Verdict> = serde_json::from_value(decision.clone()).unwrap();
            (verdict.unwrap_or(Verdict::Warn), reply)
        }
        _ => panic!("{status}: {complaint}"),
    }
}

#[track_caller]
fn assert_usual_verdicts(world: &World, hook: impl Fn() -> Command) {
    for (command, expected) in CALLS {
        let (verdict, message) = outcome(start(hook(), &payload(world, command)));
        // With nowhere to save, a call that is allowed goes ahead with a warning.
        let is_unsaved = verdict == Verdict::Warn && message.contains("guard/not-saved");
        assert!(
            (verdict == expected || (is_unsaved && expected == Verdict::Allow))
                && !message.contains("guard/broken-pack"),
            "{command}: {verdict} {message}"
        );
    }
}

fn logged_calls(world: &World) -> usize {
    audit::read_all(&Log::new(&world.machine()))
        .unwrap()
        .map(Result::unwrap)
        .count()
}
