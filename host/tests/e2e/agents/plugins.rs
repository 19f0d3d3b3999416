//! The plugins and scripts that guard writes for opencode, Cline and Amp, and Cursor's matcher.

use std::fs;
use std::path::Path;

use guard::agents::wiring::line;
use guard::agents::{CLINE, CURSOR, OPENCODE};
use serde_json::{Value, json};

use super::{QUESTIONABLE, hook, read, succeed, text};
use crate::support::{GUARD, World};

const CLINES_SCRIPTS: [&str; 2] = [
    ".cline/hooks/PreToolUse.sh",
    "Documents/Cline/Hooks/PreToolUse",
];

fn clines_reply(world: &World, script: &str, command: &str) -> Value {
    let call = json!({"id": "call_1", "name": "run_commands", "input": {"commands": [command]}});
    let output = assert_cmd::Command::from_std(world.program(world.home.join(script)))
        .write_stdin(json!({"tool_call": call}).to_string())
        .output()
        .unwrap();
    serde_json::from_slice(&output.stdout).unwrap()
}

fn records(world: &World) -> usize {
    let log = guard::audit::Log::new(&world.machine()).path();
    fs::read_to_string(log).unwrap().lines().count()
}

#[test]
fn clines_two_scripts_judge_a_call_once() {
    let world = World::new();
    succeed(&world, &["init", "cline"]);
    let [first, second] = CLINES_SCRIPTS.map(|script| clines_reply(&world, script, QUESTIONABLE));
    assert_eq!(first["cancel"], true);
    assert_eq!((&second, records(&world)), (&first, 1));

    // A reply serves only the other script, and only for the same call.
    clines_reply(&world, CLINES_SCRIPTS[0], "touch a");
    clines_reply(&world, CLINES_SCRIPTS[0], "touch a");
    let other = clines_reply(&world, CLINES_SCRIPTS[1], QUESTIONABLE);
    assert_eq!((&other["cancel"], records(&world)), (&json!(true), 4));
}

#[test]
fn an_earlier_script_is_pointed_out_and_can_be_updated_or_removed() {
    let [cline, opencode] =
        [&CLINE, &OPENCODE].map(|agent| line::write(agent, Path::new(GUARD)).unwrap());
    let plugin = include_str!("../../../src/agents/opencode/earlier/version_1_only.js")
        .replace("\"guard hook opencode\"", &json!(opencode).to_string());
    let script = format!(
        "#!/bin/sh\n# Written by `guard init cline`, and removed by `guard init cline --undo`.\n{cline}\n"
    );
    for (agent, file, earlier) in [
        ("opencode", ".config/opencode/plugins/guard.js", plugin),
        ("cline", CLINES_SCRIPTS[0], script),
    ] {
        let world = World::new();
        succeed(&world, &["init", agent]);
        let (path, current) = (world.home.join(file), read(&world, file));
        fs::write(&path, &earlier).unwrap();
        assert!(succeed(&world, &["doctor", agent]).contains("from an older guard"));
        succeed(&world, &["init", agent]);
        assert_eq!(read(&world, file), current);

        fs::write(&path, &earlier).unwrap();
        succeed(&world, &["init", agent, "--undo"]);
        assert!(!path.exists());
    }
}

#[test]
fn an_address_in_an_opencode_script_counts_only_beside_fetch() {
    let world = World::new();
    let address = format!("'file://{}/.env'", world.project.display());
    for (code, exit) in [
        (format!("return fetch({address})"), 2),
        (format!("return {address}"), 0),
    ] {
        let payload =
            json!({"version": 2, "input": {"tool": "execute"}, "output": {"args": {"code": code}}});
        let output = hook(&world, &OPENCODE, payload.to_string());
        assert_eq!(output.status.code(), Some(exit), "{}", text(&output.stderr));
    }
}

#[test]
fn cursors_matcher_leaves_out_only_the_tools_with_events_of_their_own() {
    let settings = CURSOR.hook_settings(Path::new(GUARD)).unwrap().unwrap();
    let matcher = settings["hooks"]["preToolUse"][0]["matcher"]
        .as_str()
        .unwrap();
    let others = "Fetch\nWebFetch\nRead\nStrReplace\nShellScript\nMove\n";
    let matched = assert_cmd::Command::new("grep")
        .args(["-E", matcher])
        .write_stdin(format!("Shell\nMCP:query\n{others}"))
        .output()
        .unwrap();
    assert_eq!(text(&matched.stdout), others);
}
