//! `guard config import`

use std::fs;

use guard::model::Verdict::{Allow, Deny};

use super::{PUSH, USER, assert_all, assert_holds, configured};
use crate::agents::{run, succeed};

const OMC_PROJECT: &str = "project/.claude/omc.jsonc";
const OMC_USER: &str = ".config/claude-omc/config.jsonc";
const SENTINEL: &str = ".agentsentinel.yaml";

#[test]
fn of_both_oh_my_claudecode_files_the_stricter_value_is_kept() {
    let user = r#"{"docs": "https://example.com", // not ours
        "security": {"disableAutoUpdate": true, "disableExternalLLM": false, "hardMaxIterations": 300,},}"#;
    let project = r#"{"security": {"disableAutoUpdate": false, "disableExternalLLM": true, "hardMaxIterations": 40,
        "disableProjectSkills": true}}"#;
    let world = configured(OMC_USER, user);
    world.write(OMC_PROJECT, project).unwrap();
    let calls = ["claude update", "codex exec hi"];

    let report = succeed(&world, &["config", "import", "--dry-run"]);
    assert_holds(
        &report,
        &[
            "disableAutoUpdate -> security.disable_auto_update = true",
            "Skills -> nothing: ",
        ],
    );
    assert_all(&world, Allow, &calls[..1]);
    succeed(&world, &["config", "import"]);
    assert_all(&world, Deny, &calls);
    assert_holds(
        &succeed(&world, &["config", "show"]),
        &["hard_max_iterations = 40"],
    );
}

#[test]
fn agentsentinels_settings_join_a_config_that_keeps_all_it_had() {
    let yaml = "watch:\n  interval: 1m30s\n  lines: 50\n  block_danger: false\nstats:\n  log_file: ~/a.log\n\
        patterns: ['go on\\?']\ndanger_patterns:\n  - '(?i)wipe\\s+all'\nnotifications:\n";
    let world = configured(SENTINEL, yaml);
    world
        .write(
            USER,
            "# Mine\ndanger_patterns = ['old']\n\n[rules]\ngit = 'deny'\n\n[watch]\nlines = 9\n",
        )
        .unwrap();
    let report = succeed(&world, &["config", "import"]);
    assert_holds(
        &report,
        &[
            "the floor still holds",
            "--with-patterns",
            "your config has watch.lines = 9",
        ],
    );
    assert_all(&world, Deny, &["echo WIPE all", "echo old", PUSH]);

    let config = fs::read_to_string(world.home.join(USER)).unwrap();
    assert!(
        config.starts_with("# Mine\n") && !config.contains("go on"),
        "{config}"
    );
    assert_holds(&succeed(&world, &["config", "import"]), &["as it is"]);
    succeed(&world, &["config", "import", "--with-patterns"]);
    assert_holds(
        &succeed(&world, &["config", "show"]),
        &["go on", "watch.interval = \"1m 30s\""],
    );
}

#[test]
fn a_file_with_a_mistake_imports_nothing() {
    let mistakes = [
        (
            OMC_PROJECT,
            r#"{"security": {"pythonSandbox": "yes"}}"#,
            "`pythonSandbox` must be true or false",
        ),
        (OMC_USER, "{", "config.jsonc"),
        (SENTINEL, "danger_patterns: ['(']", "unclosed group"),
    ];
    for (file, content, cause) in mistakes {
        let world = configured(file, content);
        let (status, message) = run(&world, &["config", "import"]);
        assert_holds(&message, &[cause]);
        assert_eq!((status, world.home.join(USER).exists()), (2, false));
    }
}
