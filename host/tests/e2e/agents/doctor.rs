use guard::agents::ALL;
use serde_json::Value;

use super::{read, run, succeed};
use crate::support::{GUARD, World};

#[track_caller]
fn assert_problem(world: &World, agent: &str, cause: &str) {
    let (code, output) = run(world, &["doctor", "--json", agent]);
    let report: Value = serde_json::from_str(&output).unwrap();
    let mut problems = report["checks"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|check| check["status"] == "problem");
    let problem = problems.find(|check| check["detail"].as_str().unwrap().contains(cause));
    assert!(
        problem.is_some_and(|problem| problem["cure"].is_string()),
        "{output}"
    );
    assert!(code == 1 && report["protected"] == false);
}

#[test]
fn a_home_is_unprotected_until_it_is_wired() {
    let world = World::new();
    let (code, output) = run(&world, &["doctor"]);
    assert!(
        code == 1 && output.starts_with("Not protected") && output.contains("guard init"),
        "{output}"
    );

    succeed(
        &world,
        &[&["init", "--trust"], &ALL.map(|agent| agent.name)[..]].concat(),
    );
    let output = succeed(&world, &["doctor"]);
    assert!(
        output.starts_with("Ready, but not proved") && output.contains(" ms"),
        "{output}"
    );
    assert_eq!(
        output.matches("blocked a forbidden call").count(),
        ALL.len()
    );
    assert!(
        !succeed(&world, &["log"]).contains("floor/"),
        "its own calls stay out of the log"
    );
}

#[test]
fn each_way_to_silence_claudes_hook_is_found() {
    let world = World::new();
    succeed(&world, &["init", "claude"]);
    let wired = read(&world, ".claude/settings.json");
    let edits = [
        (GUARD, "/gone/guard", "did not refuse"),
        (
            "hook claude &&",
            "hook claude >/dev/null &&",
            "said nothing",
        ),
        ("\"*\"", "\"Bash\"", "every tool"),
        ("{", "{\"model\": 7,", "wrong type"),
        ("{", "{ // mine", "plain JSON"),
        ("{", "{,", "not valid JSON"),
    ];
    for (old, new, cause) in edits {
        world
            .write(".claude/settings.json", &wired.replacen(old, new, 1))
            .unwrap();
        assert_problem(&world, "claude", cause);
    }
    world.write(".claude/settings.json", &wired).unwrap();
    world
        .write(
            "project/.claude/settings.local.json",
            "{\"disableAllHooks\": true}",
        )
        .unwrap();
    assert_problem(&world, "claude", "settings.local.json sets disableAllHooks");
}

#[test]
fn codex_must_trust_the_entry_as_it_stands() {
    let world = World::new();
    world
        .write(".codex/config.toml", "# mine\nmodel = 'x'\n")
        .unwrap();
    assert!(succeed(&world, &["init", "codex"]).contains("guard init codex --trust"));
    assert_problem(&world, "codex", "no trust");

    succeed(&world, &["init", "codex", "--trust"]);
    assert!(read(&world, ".codex/config.toml").starts_with("# mine\nmodel = 'x'\n"));
    succeed(&world, &["doctor"]);

    let wired = read(&world, ".codex/hooks.json");
    for (old, new) in [
        ("\"timeout\": 30", "\"timeout\": 31"),
        ("[", "[{\"hooks\": []},"),
    ] {
        world
            .write(".codex/hooks.json", &wired.replacen(old, new, 1))
            .unwrap();
        assert_problem(&world, "codex", "no trust");
    }
}

#[test]
fn the_other_agents_switches_and_a_broken_config_are_found() {
    let world = World::new();
    succeed(&world, &["init", "gemini", "opencode"]);
    world
        .write(
            "project/.gemini/settings.json",
            "{\"hooksConfig\": {\"enabled\": false}}",
        )
        .unwrap();
    assert_problem(&world, "gemini", "hooksConfig.enabled");

    let plugin = ".config/opencode/plugins/guard.js";
    world.write(plugin, &(read(&world, plugin) + "}")).unwrap();
    assert_problem(&world, "opencode", "plugin");

    world
        .write(".config/guard/config.toml", "no such = ")
        .unwrap();
    assert_problem(&world, "opencode", "config.toml");
}
