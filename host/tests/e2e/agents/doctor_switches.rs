//! Managed settings and untrusted folders. `/etc` is a folder in the throwaway home.

use std::fs;
use std::path::Path;

use guard::agents::Agent;
use guard::doctor::{self, Check};
use guard::system::Machine;
use serde_json::json;

use super::{run, succeed};
use crate::support::{GUARD, World};

const CLAUDE_MAIN: &str = "etc/claude-code/managed-settings.json";
const CLAUDE_DROP_IN: &str = "etc/claude-code/managed-settings.d/20-hooks.json";
const CODEX_REQUIREMENTS: &str = "etc/codex/requirements.toml";
const GEMINI_SYSTEM: &str = "etc/gemini-cli/settings.json";
const COPILOT_MANAGED: &str = "etc/github-copilot/managed-settings.json";
const COPILOT_POLICY: &str = "etc/github-copilot/policy.d/company.json";
const ONLY_MANAGED: &str = r#"{"allowManagedHooksOnly": true}"#;
const GEMINI_OFF: &str = r#"{"hooksConfig": {"enabled": false}}"#;

fn wired() -> World {
    let world = World::new();
    succeed(
        &world,
        &[
            "init", "--trust", "claude", "codex", "gemini", "copilot", "opencode",
        ],
    );
    world
}

fn machine(world: &World) -> Machine {
    let mut machine = world.machine();
    machine.folders.system = world.home.join("etc/guard");
    machine.env.remove("PATH");
    machine
}

fn details(checks: Vec<Check>) -> String {
    checks
        .into_iter()
        .map(|check| check.detail + "\n")
        .collect()
}

fn switches(world: &World, name: &str) -> String {
    let agent = Agent::named(name).unwrap();
    details(doctor::switches::examine(
        agent,
        &world.project,
        &machine(world),
    ))
}

#[test]
fn each_managed_file_that_can_switch_a_hook_off_is_read() {
    let world = wired();
    let cases = [
        (
            "claude",
            CLAUDE_MAIN,
            "\u{feff}{\"disableAllHooks\": true}\r\n",
        ),
        ("claude", CLAUDE_DROP_IN, ONLY_MANAGED),
        (
            "claude",
            CLAUDE_DROP_IN,
            r#"{"strictPluginOnlyCustomization": ["hooks"]}"#,
        ),
        (
            "codex",
            CODEX_REQUIREMENTS,
            "\u{feff}allow_managed_hooks_only = true\r\n",
        ),
        ("codex", CODEX_REQUIREMENTS, "[features]\nhooks = false"),
        (
            "codex",
            "etc/codex/managed_config.toml",
            "features.hooks = false",
        ),
        ("codex", "etc/codex/config.toml", "features.hooks = false"),
        ("gemini", GEMINI_SYSTEM, GEMINI_OFF),
        ("gemini", "etc/gemini-cli/system-defaults.json", GEMINI_OFF),
        (
            "copilot",
            COPILOT_MANAGED,
            r#"{"strictPluginOnlyCustomization": true}"#,
        ),
        ("copilot", COPILOT_POLICY, ONLY_MANAGED),
        (
            "opencode",
            "etc/opencode/opencode.jsonc",
            r#"{"plugins": ["-*"]}"#,
        ),
    ];
    for (name, file, text) in cases {
        assert_eq!(switches(&world, name), "");
        world.write(file, text).unwrap();
        assert!(switches(&world, name).contains(file), "{file}: {text}");
        fs::remove_file(world.home.join(file)).unwrap();
    }
}

#[test]
fn a_switch_that_is_overruled_is_no_problem() {
    let world = wired();
    let cases = [
        (
            "claude",
            CLAUDE_MAIN,
            ONLY_MANAGED,
            CLAUDE_DROP_IN,
            r#"{"allowManagedHooksOnly": false}"#,
        ),
        (
            "codex",
            "project/.codex/config.toml",
            "features.hooks = false",
            CODEX_REQUIREMENTS,
            "features.hooks = true",
        ),
        (
            "gemini",
            "project/.gemini/settings.json",
            GEMINI_OFF,
            GEMINI_SYSTEM,
            r#"{"hooksConfig": {"enabled": true}}"#,
        ),
        (
            "opencode",
            "project/opencode.json",
            r#"{"plugins": ["-guard"]}"#,
            "etc/opencode/opencode.json",
            r#"{"plugins": ["guard"]}"#,
        ),
    ];
    for (name, lower, off, higher, on) in cases {
        world.write(lower, off).unwrap();
        assert!(switches(&world, name).contains(lower), "{name}");
        world.write(higher, on).unwrap();
        assert_eq!(switches(&world, name), "");
    }
}

#[test]
fn a_hook_in_the_managed_settings_counts_and_outlasts_their_lock() {
    let world = World::new();
    let agents = ["claude", "codex"].map(|name| Agent::named(name).unwrap());
    let [claude, mut codex] =
        agents.map(|agent| agent.hook_settings(Path::new(GUARD)).unwrap().unwrap());
    codex["allow_managed_hooks_only"] = json!(true);
    world
        .write(CODEX_REQUIREMENTS, &toml::to_string(&codex).unwrap())
        .unwrap();
    world.write(CLAUDE_DROP_IN, &claude.to_string()).unwrap();
    world.write(CLAUDE_MAIN, ONLY_MANAGED).unwrap();
    world
        .write(".claude/settings.json", r#"{"disableAllHooks": true}"#)
        .unwrap();
    world
        .write("etc/claude-code/managed-settings.d/broken.json", "{,")
        .unwrap();

    let report = doctor::examine(&agents, true, &world.project, &machine(&world));
    assert!(report.protected, "{report:#?}");
    let details = details(report.checks);
    assert_eq!(details.matches("blocked a forbidden call").count(), 2);
    assert!(
        details.contains("broken.json switches hooks off: it is not valid JSON"),
        "{details}"
    );
}

#[test]
fn gemini_skips_the_hook_in_an_untrusted_folder() {
    let world = wired();
    let [home, project] = [&world.home, &world.project].map(|path| path.to_str().unwrap());
    let mark = |marks: serde_json::Value| {
        world
            .write(".gemini/trustedFolders.json", &marks.to_string())
            .unwrap();
        switches(&world, "gemini")
    };
    assert_eq!(mark(json!({format!("{home}/proj"): "DO_NOT_TRUST"})), "");
    assert_eq!(
        mark(json!({home: "DO_NOT_TRUST", project: "TRUST_FOLDER"})),
        ""
    );
    assert_eq!(
        mark(json!({home: "DO_NOT_TRUST", format!("{project}/src"): "TRUST_PARENT"})),
        ""
    );
    assert!(mark(json!({home: "TRUST_FOLDER", project: "DO_NOT_TRUST"})).contains("DO_NOT_TRUST"));
    let (code, output) = run(&world, &["doctor", "gemini"]);
    assert!(code == 1 && output.contains("/permissions"), "{output}");

    world
        .write(
            GEMINI_SYSTEM,
            r#"{"security": {"folderTrust": {"enabled": false}}}"#,
        )
        .unwrap();
    assert_eq!(switches(&world, "gemini"), "");
}
