//! Where Qwen Code, Droid, Crush and Goose differ from the other agents.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use guard::agents::Agent;
use serde_json::{Value, json};

use super::{blocked, hook, read, run, succeed};
use crate::support::World;

const DROID_HOOKS: &str = ".factory/hooks.json";
const OWN_HOOKS: &str = r#"{"PreToolUse": [{"matcher": "Execute", "hooks": [{"type": "command", "command": "mine"}]}]}"#;

/// The message with which the agent's hook blocks this call, or nothing.
fn refusal(world: &World, agent: &str, tool: &str, input: Value) -> String {
    let agent = Agent::named(agent).unwrap();
    let payload = json!({"tool_name": tool, "tool_input": input});
    blocked(agent, &hook(world, agent, payload.to_string())).unwrap_or_default()
}

fn writing(world: &World, file: &str, content: &str) -> String {
    let input = json!({"file_path": world.home.join(file), "content": content});
    refusal(world, "droid", "Create", input)
}

#[test]
fn guard_joins_the_lists_that_override_droids_settings_and_starts_none() {
    for file in [DROID_HOOKS, ".factory/hooks/hooks.json"] {
        let world = World::new();
        succeed(&world, &["init", "droid"]);
        assert!(!world.home.join(file).exists());

        world.write(file, OWN_HOOKS).unwrap();
        let (code, output) = run(&world, &["doctor", "droid"]);
        assert!(code == 1 && output.contains("take the place"), "{output}");

        succeed(&world, &["init", "droid"]);
        succeed(&world, &["doctor", "droid"]);
        let hooks: Value = serde_json::from_str(&read(&world, file)).unwrap();
        assert_eq!(hooks.as_object().unwrap().len(), 1);
        assert_eq!(hooks["PreToolUse"][0]["hooks"][0]["command"], "mine");
        assert!(hooks["PreToolUse"][1].to_string().contains("hook droid"));
        assert!(succeed(&world, &["init", "droid"]).contains("already wired"));

        succeed(&world, &["init", "droid", "--undo"]);
        assert_eq!(read(&world, file), OWN_HOOKS);
    }
}

#[test]
fn undo_takes_out_the_entries_that_droid_copied_to_its_hook_file() {
    let world = World::new();
    succeed(&world, &["init", "droid"]);
    let mut settings: Value =
        serde_json::from_str(&read(&world, ".factory/settings.json")).unwrap();
    settings["hooks"]["showHookOutput"] = json!(false);
    world
        .write(DROID_HOOKS, &settings["hooks"].to_string())
        .unwrap();
    succeed(&world, &["init", "droid", "--undo"]);
    let left: Value = serde_json::from_str(&read(&world, DROID_HOOKS)).unwrap();
    assert_eq!(left, json!({"showHookOutput": false}));
}

#[test]
fn the_floor_refuses_a_list_that_would_hide_droids_hook() {
    let world = World::new();
    assert!(!writing(&world, DROID_HOOKS, OWN_HOOKS).contains("floor/"));
    succeed(&world, &["init", "droid"]);
    assert!(writing(&world, DROID_HOOKS, OWN_HOOKS).contains("floor/guard-hook"));
    // A project's lists are added to the user's, and a list for another event hides nothing.
    for (file, content) in [
        ("project/.factory/hooks.json", OWN_HOOKS),
        (DROID_HOOKS, r#"{"Stop": []}"#),
    ] {
        let message = writing(&world, file, content);
        assert!(
            message.contains("agent-settings") && !message.contains("floor/"),
            "{message}"
        );
    }
}

#[test]
fn each_switch_is_refused_by_the_floor_and_found_by_doctor() {
    let switches = [
        (
            "qwen",
            "project/.qwen/settings.json",
            r#"{"disableAllHooks": true}"#,
        ),
        (
            "droid",
            "project/.factory/settings.json",
            r#"{"hooks": {"hooksDisabled": true}}"#,
        ),
        ("droid", DROID_HOOKS, r#"{"hooksDisabled": true}"#),
        (
            "goose",
            ".config/goose/settings.json",
            r#"{"disabledPlugins": ["guard"]}"#,
        ),
        (
            "goose",
            "project/.config/goose/settings.local.json",
            r#"{"disabledPlugins": ["guard"]}"#,
        ),
    ];
    for (agent, file, content) in switches {
        let world = World::new();
        succeed(&world, &["init", agent]);
        assert!(
            writing(&world, file, content).contains("floor/guard-hook"),
            "{file}"
        );
        world.write(file, content).unwrap();
        let (code, output) = run(&world, &["doctor", agent]);
        assert!(code == 1 && output.contains(file), "{output}");
    }
}

#[test]
fn doctor_finds_a_goose_plugin_that_is_disabled_or_replaced() {
    let world = World::new();
    succeed(&world, &["init", "goose"]);
    let config = |guard: bool| {
        let plugins = world.home.join(".agents/plugins");
        let text = format!(
            "plugins:\n  {0}/guard:\n    enabled: {guard}\n  {0}/guardian:\n    enabled: false\n",
            plugins.display()
        );
        world.write(".config/goose/config.yaml", &text).unwrap();
    };
    config(false);
    let (code, output) = run(&world, &["doctor", "goose"]);
    assert!(code == 1 && output.contains("config.yaml"), "{output}");
    config(true);
    succeed(&world, &["doctor", "goose"]);

    fs::create_dir_all(world.project.join(".agents/plugins/guard")).unwrap();
    let (code, output) = run(&world, &["doctor", "goose"]);
    assert!(code == 1 && output.contains("takes the place"), "{output}");
}

#[test]
fn the_migration_tool_named_goose_is_no_agent() {
    let world = World::new();
    world.write("bin/goose", "#!/bin/sh\n").unwrap();
    fs::set_permissions(
        world.home.join("bin/goose"),
        fs::Permissions::from_mode(0o755),
    )
    .unwrap();
    run(&world, &["init", "--yes"]);
    assert!(!world.home.join(".agents").exists());
    assert_eq!(guard::system::process::agent_named("goose"), None);

    world.write(".config/goose/config.yaml", "").unwrap();
    assert!(succeed(&world, &["init", "--yes"]).contains("Goose"));
}

#[test]
fn crush_cannot_hide_a_command_under_another_spelling_of_its_key() {
    let world = World::new();
    let message = refusal(
        &world,
        "crush",
        "bash",
        json!({"command": "ls", "Command": "cat .env"}),
    );
    assert!(message.contains("lower case"), "{message}");
    assert_eq!(
        refusal(
            &world,
            "crush",
            "mcp_wiki_get_page",
            json!({"Path": "Home"})
        ),
        ""
    );
}
