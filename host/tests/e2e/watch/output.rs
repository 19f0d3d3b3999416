//! Totals, logs and notifications.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use super::stage::Stage;
use super::{PUSH, dialog};
use crate::policy::{USER, assert_holds, json_lines};

#[test]
fn totals_and_json_lines_keep_agentsentinels_shape_and_hold_no_secret() {
    let stage = Stage::new();
    stage
        .world
        .write(USER, "[stats]\nlog_file = '~/logs/watch.jsonl'\n")
        .unwrap();
    let secret = "0123456789abcdef";
    let panes = [&format!("API_TOKEN={secret} make"), PUSH]
        .map(|command| stage.pane("claude", &dialog("claude", command)));
    let watcher = stage.watch(&["--stats"]);
    watcher.assert_leaves(&panes[1], "git/force-push");
    let output = watcher.stop(Signal::SIGINT);
    let detected =
        r#"prompt detected pane=%0 type=Proceed line="Do you want to proceed?" blocked=false"#;
    assert_holds(
        &output,
        &[
            detected,
            "Total Approvals: 1\n",
            "Total Blocked:   1\n",
            "  %0: 1\n",
            "  Proceed: 1\n",
        ],
    );

    let path = stage.world.home.join("logs/watch.jsonl");
    let log = fs::read_to_string(&path).unwrap();
    let entry = |line| {
        let entry: Value = serde_json::from_str(line).unwrap();
        entry["timestamp"]
            .as_str()
            .unwrap()
            .parse::<jiff::Timestamp>()
            .unwrap();
        Value::from_iter(
            ["pane_id", "type", "line", "blocked", "command", "rule"]
                .map(|field| entry[field].clone()),
        )
    };
    let expected = [
        json!([
            "%0",
            "Proceed",
            "Do you want to proceed?",
            false,
            "API_TOKEN=[redacted] make",
            null
        ]),
        json!([
            "%1",
            "Proceed",
            "Do you want to proceed?",
            true,
            PUSH,
            "git/force-push"
        ]),
    ];
    assert_eq!(log.lines().map(entry).collect::<Vec<_>>(), expected);
    assert_eq!(
        fs::metadata(&path).unwrap().permissions().mode() & 0o777,
        0o600
    );

    let audit = json_lines(&stage.world, &["log", "--json"]);
    assert_eq!(
        audit
            .iter()
            .filter(|record| record["agent"] == "watch")
            .count(),
        2
    );
    assert!(!format!("{output}{log}{audit:?}").contains(secret));
}

#[test]
fn a_notification_carries_a_panes_text_as_one_argument() {
    let stage = Stage::new();
    for notifier in ["bin/notify-send", "bin/osascript"] {
        stage.script(notifier, "#!/bin/sh\nprintf '%s\\n' \"$@\" >> ~/notified\n");
    }
    stage
        .world
        .write(USER, "[notifications]\ntitle = 'Night shift'\n")
        .unwrap();
    let panes = ["echo \"$(date)\"; ls", PUSH]
        .map(|command| stage.pane("claude", &dialog("claude", command)));
    stage
        .watch(&["--notify"])
        .assert_leaves(&panes[1], "git/force-push");
    let notified = fs::read_to_string(stage.world.home.join("notified")).unwrap();
    let blocked = format!("\nNight shift\nBlocked in pane %1 (git/force-push): {PUSH}\n");
    assert_holds(
        &notified,
        &[
            "\nNight shift\nApproved in pane %0: echo \"$(date)\"; ls\n",
            &blocked,
        ],
    );
}

#[test]
fn the_warning_that_only_the_floor_is_left_shows_at_every_level() {
    let stage = Stage::new();
    let watcher = stage.watch(&["-l", "ERROR", "--block-danger=false"]);
    watcher.wait_for("only the floor is left", 1);
    assert_eq!(watcher.stop(Signal::SIGTERM).lines().count(), 1);
}
