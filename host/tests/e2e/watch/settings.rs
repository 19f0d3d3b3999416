//! Flags, guard's config and AgentSentinel's.

use super::dialog;
use super::stage::{Stage, Watcher};
use crate::policy::{USER, assert_holds};
use crate::support::GUARD;

const OLD_FILE: &str = ".agentsentinel.yaml";
const OLD_SETTINGS: &str = "\
watch:
  interval: 150ms
  lines: 12
patterns:
  - '(?i)ship it'
danger_patterns:
  - 'make\\s+deploy'
";

fn first_words(stage: &Stage, flags: &[&str]) -> String {
    let watcher = Watcher::start(stage.program(GUARD).arg("watch").args(flags));
    watcher.wait_for("waiting for tmux", 1);
    watcher.output()
}

#[test]
fn agentsentinels_patterns_are_honoured() {
    let stage = Stage::new();
    stage.world.write(OLD_FILE, OLD_SETTINGS).unwrap();
    let panes = [
        "Ship it",
        &dialog("claude", "make deploy"),
        "$ make deploy\nShip it",
    ]
    .map(|screen| stage.pane("claude", screen));
    let watcher = stage.watch(&[]);
    watcher.assert_approves(&panes[0], "y\r");
    for pane in &panes[1..] {
        watcher.assert_leaves(pane, "config/danger-pattern");
    }
}

#[test]
fn a_flag_beats_guards_config_which_replaces_agentsentinels() {
    let stage = Stage::new();
    assert_holds(&first_words(&stage, &[]), &["interval=1s lines=30"]);
    stage.world.write(OLD_FILE, OLD_SETTINGS).unwrap();
    assert_holds(
        &first_words(&stage, &[]),
        &["interval=150ms lines=12", "using AgentSentinel's settings"],
    );
    stage
        .world
        .write(USER, "[watch]\ninterval = '2s'\n")
        .unwrap();
    assert_holds(
        &first_words(&stage, &[]),
        &["interval=2s lines=30", "replace it"],
    );
    assert_holds(
        &first_words(&stage, &["-i", "0.5s", "--lines=7", "--stats=false"]),
        &["interval=500ms lines=7"],
    );
}

#[test]
fn it_refuses_to_start_on_what_it_cannot_honour() {
    let cases: [(&str, &str, &[&str], &str); 6] = [
        (
            OLD_FILE,
            "danger_patterns: ['(']",
            &[],
            "no regular expression",
        ),
        (OLD_FILE, "watch: [", &[], ".agentsentinel.yaml"),
        (
            USER,
            "[stats]\nlog_file = '~/project'",
            &[],
            "stats.log_file",
        ),
        (
            USER,
            "strict = true",
            &["--block-danger=false"],
            "strict mode",
        ),
        (USER, "", &["-i", "0"], "above zero"),
        (USER, "", &["--pane", ""], "such as %3"),
    ];
    for (file, text, flags, cause) in cases {
        let stage = Stage::new();
        stage.world.write(file, text).unwrap();
        let mut command = assert_cmd::Command::from_std(stage.program(GUARD));
        let refusal = command
            .arg("watch")
            .args(flags)
            .timeout(std::time::Duration::from_secs(60))
            .assert()
            .code(2);
        assert_holds(
            &String::from_utf8_lossy(&refusal.get_output().stderr),
            &[cause],
        );
    }
}

#[test]
fn without_tmux_it_says_so() {
    let stage = Stage::new();
    let output = stage
        .program(GUARD)
        .arg("watch")
        .env("PATH", "/nonexistent")
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert_holds(&String::from_utf8_lossy(&output.stderr), &["install tmux"]);
}
