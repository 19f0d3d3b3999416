//! What each agent's payloads are understood to mean.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use guard::agents::{ALL, Agent, Request, hook};
use guard::system::Machine;
use serde_json::Value;

use super::blocked;
use crate::support::World;

fn understand(agent: &Agent, payload: &str) -> String {
    let machine = Machine::with_env(BTreeMap::from([(
        "HOME".to_owned(),
        "/home/dev".to_owned(),
    )]));
    match hook::read(agent, payload.as_bytes(), &machine) {
        Ok(Request {
            invocation: it,
            asking,
        }) => format!(
            "{} in {}, started in {:?}, conversation {:?}, asking {asking:?}\n  {:?}",
            it.tool,
            it.cwd
                .display()
                .to_string()
                .replace(env!("CARGO_MANIFEST_DIR"), "the hook's folder"),
            it.started_in,
            it.conversation,
            it.call
        ),
        Err(error) => format!("refused: {error:#}"),
    }
}

fn recorded(agent: &Agent) -> BTreeMap<String, String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/e2e/agents/payloads")
        .join(agent.name);
    let files = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap());
    files
        .map(|file| {
            (
                file.file_name().into_string().unwrap(),
                fs::read_to_string(file.path()).unwrap(),
            )
        })
        .collect()
}

/// Copilot sends some of its payloads to the hooks in Claude Code's settings.
fn receiver(sender: &'static Agent, file: &str) -> &'static Agent {
    if file.contains("via-claude-settings") {
        Agent::named("claude").unwrap()
    } else {
        sender
    }
}

#[test]
fn every_recorded_payload_is_understood() {
    let mut report = String::new();
    for agent in ALL {
        for (file, payload) in recorded(agent) {
            writeln!(
                report,
                "{}/{file}: {}",
                agent.name,
                understand(receiver(agent, &file), &payload)
            )
            .unwrap();
        }
    }
    insta::assert_snapshot!(report);
}

#[test]
fn every_recorded_payload_is_let_through_in_silence() {
    let world = World::new();
    for agent in ALL {
        for (file, payload) in recorded(agent) {
            let output = super::hook(&world, receiver(agent, &file), world.localise(&payload));
            assert!(
                output.status.success() && output.stdout.is_empty(),
                "{}/{file}: {output:?}",
                agent.name
            );
        }
    }
}

/// Payloads written from the agents' documentation. Each is harmful, and is only judged.
fn documented() -> impl Iterator<Item = (&'static Agent, String)> {
    include_str!("documented.jsonl").lines().map(|row| {
        let row: Value = serde_json::from_str(row).unwrap();
        (
            Agent::named(row[0].as_str().unwrap()).unwrap(),
            row[1].to_string(),
        )
    })
}

#[test]
fn every_documented_tool_is_understood() {
    let lines: Vec<_> = documented()
        .map(|(agent, it)| format!("{}: {}", agent.name, understand(agent, &it)))
        .collect();
    insta::assert_snapshot!(lines.join("\n"));
}

#[test]
fn no_tool_is_a_way_round_the_rules() {
    let world = World::new();
    for (agent, payload) in documented() {
        let mut guard = world.guard(&["hook", agent.name]);
        let output = guard
            .env("GUARD_UNATTENDED", "1")
            .write_stdin(world.localise(&payload))
            .output()
            .unwrap();
        let message = blocked(agent, &output).unwrap_or_default();
        assert!(
            message.contains("deliberately"),
            "{} {payload}: {output:?}",
            agent.name
        );
    }
}
