//! Config, strict mode, budgets and approvals.

mod allowances;
mod approvals;
mod budgets;
mod catalogue;
mod commands;
mod company;
mod egress;
mod faults;
mod idle_settings;
mod import;
mod layers;
mod narrow_allowances;
mod own_rules;
mod required_packs;
mod shadow;
mod strict;
pub mod terminal;
pub mod undo;

use std::io::Write;
use std::process::{Output, Stdio};

use guard::engine;
use guard::model::{Decision, Verdict};
use guard::packs::examples;
use guard::system::Machine;
use serde_json::{Value, json};

use crate::agents::text;
use crate::support::{GUARD, World};

pub const USER: &str = ".config/guard/config.toml";
const PROJECT: &str = "project/.guard/config.toml";
/// Only the engine in this process reads it: the binary's system folder cannot be moved.
const SYSTEM: &str = "../etc-guard/config.toml";

/// The call that most tests ask about, and its rule.
pub const PUSH: &str = "git push --force origin feature";
pub const PUSH_RULE: &str = "git/force-push";

pub fn configured(file: &str, config: &str) -> World {
    let world = World::new();
    world.write(file, &world.localise(config)).unwrap();
    world
}

fn machine_with(world: &World, variables: &[(&str, &str)]) -> Machine {
    let mut machine = world.machine();
    machine.env.extend(
        variables
            .iter()
            .map(|(name, value)| ((*name).to_owned(), world.localise(value))),
    );
    machine
}

/// A call is shell text, or `@Tool {"its": "input"}`.
fn judge_on(world: &World, machine: &Machine, call: &str) -> Decision {
    engine::judge(examples::invocation(world, call).unwrap(), machine).decision
}

#[track_caller]
fn assert_all(world: &World, expected: Verdict, calls: &[&str]) {
    for call in calls {
        let decision = judge_on(world, &world.machine(), call);
        assert_eq!(
            decision.verdict(),
            expected,
            "{call}\n{:#?}",
            decision.findings
        );
    }
}

#[track_caller]
pub fn assert_holds(output: &str, parts: &[&str]) {
    for part in parts.iter() {
        assert!(output.contains(part), "expected \"{part}\" in:\n{output}");
    }
}

fn payload(world: &World, call: &str) -> String {
    let call = world.localise(call);
    let (tool, input) = match call.strip_prefix('@').and_then(|rest| rest.split_once(' ')) {
        Some((tool, input)) => (tool, serde_json::from_str(input).unwrap()),
        None => ("Bash", json!({"command": call})),
    };
    json!({"hook_event_name": "PreToolUse", "session_id": "talk-1", "tool_name": tool, "tool_input": input}).to_string()
}

/// The verdict and message in a reply of Claude Code's dialect.
fn answer(output: &Output) -> (Verdict, String) {
    assert!(output.status.success(), "{output:?}");
    if output.stdout.is_empty() {
        return (Verdict::Allow, String::new());
    }
    let reply: Value = serde_json::from_slice(&output.stdout).unwrap();
    let field = |name: &str| reply["hookSpecificOutput"][name].as_str();
    // For an ask the context is the model's message, and the reason is the person's prompt.
    let message = field("additionalContext")
        .or(field("permissionDecisionReason"))
        .unwrap();
    (
        field("permissionDecision").map_or(Verdict::Warn, |verdict| verdict.parse().unwrap()),
        message.to_owned(),
    )
}

/// Puts a call to the real hook of `claude`, or of `codex`, which cannot ask.
pub fn hook(world: &World, agent: &str, call: &str) -> (Verdict, String) {
    send(world, world.guard(&["hook", agent]), call)
}

pub fn send(world: &World, mut hook: assert_cmd::Command, call: &str) -> (Verdict, String) {
    answer(&hook.write_stdin(payload(world, call)).output().unwrap())
}

/// Starts one hook for each call. All have their payload, and go ahead together as their input ends.
pub fn race(world: &World, agent: &str, calls: &[&str]) -> Vec<Verdict> {
    // Compiles the packs once, and not in every process.
    let _ = judge_on(world, &world.machine(), calls[0]);
    let start = |call: &&str| {
        let mut hook = world.program(GUARD);
        let mut hook = hook
            .args(["hook", agent])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        hook.stdin
            .as_mut()
            .unwrap()
            .write_all(payload(world, call).as_bytes())
            .unwrap();
        hook
    };
    let mut hooks: Vec<_> = calls.iter().map(start).collect();
    for hook in &mut hooks {
        drop(hook.stdin.take());
    }
    hooks
        .into_iter()
        .map(|hook| answer(&hook.wait_with_output().unwrap()).0)
        .collect()
}

pub fn json_lines(world: &World, args: &[&str]) -> Vec<Value> {
    let output = world.guard(args).output().unwrap();
    text(&output.stdout)
        .lines()
        .map(|line| serde_json::from_str(line).expect(line))
        .collect()
}
