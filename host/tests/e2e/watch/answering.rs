//! Each prompt is answered once, and only while it is there.

use nix::sys::signal::Signal;

use super::stage::{Stage, Watcher};
use super::{PUSH, dialog};
use crate::support::GUARD;

#[test]
fn a_dialog_that_is_slow_to_clear_is_answered_once_and_an_equal_one_after_it_again() {
    let stage = Stage::new();
    let pane = stage.pane("claude", &dialog("claude", "ls"));
    let watcher = stage.watch(&[]);
    watcher.assert_approves(&pane, "1");
    pane.show(&dialog("claude", "ls").replace("● Running", "  Running"));
    watcher.outlast_hold();
    assert_eq!(pane.keys(), "1");

    pane.show("Working");
    watcher.make_rounds();
    pane.show(&dialog("claude", "ls"));
    watcher.assert_approves(&pane, "11");
}

#[test]
fn a_pane_is_held_for_five_seconds_after_a_key() {
    let stage = Stage::new();
    let pane = stage.pane("claude", &dialog("claude", "ls"));
    let before_first_key = std::time::Instant::now();
    let watcher = stage.watch(&[]);
    watcher.wait_for("INFO approved", 1);
    pane.show(&dialog("claude", "pwd"));
    watcher.wait_for("INFO approved", 2);
    assert!(before_first_key.elapsed().as_secs() >= 5);
    assert_eq!(pane.keys(), "11");
}

/// Stands in for tmux, and swaps the pane's screen just before the watcher's `$LOOK`th look at it.
const SWAPPING_TMUX: &str = r#"#!/bin/sh
PATH=${PATH#*:}
case "$*" in *capture-pane*)
    echo >> ~/looks
    if [ "$(wc -l < ~/looks)" -eq "$LOOK" ]; then
        cat ~/next > "$TERMINAL"
        until tmux capture-pane -p | grep -q force; do sleep 0.1; done
    fi
esac
exec tmux "$@"
"#;

#[test]
fn a_dialog_that_changes_before_any_look_up_to_the_last_gets_no_key() {
    for look in ["2", "3", "4"] {
        let stage = Stage::new();
        let pane = stage.pane("claude", &dialog("claude", "ls"));
        stage
            .world
            .write(
                "next",
                &format!("\x1b[H\x1b[2J{}", dialog("claude", PUSH).trim_end()),
            )
            .unwrap();
        stage.script("bin/tmux", SWAPPING_TMUX);
        let mut command = stage.program(GUARD);
        command
            .args(["watch", "-v", "-i", "200ms"])
            .env("LOOK", look)
            .env("TERMINAL", &pane.terminal);
        let watcher = Watcher::start(&mut command);
        watcher.wait_for("prompt detected", 1);
        watcher.assert_leaves(&pane, "git/force-push");
    }
}

#[test]
fn of_two_watchers_one_answers_and_the_other_takes_over_without_answering_again() {
    let stage = Stage::new();
    let pane = stage.pane("claude", &dialog("claude", "ls"));
    let first = stage.watch(&[]);
    first.assert_approves(&pane, "1");
    let second = stage.watch(&[]);
    second.wait_for("another watcher has this pane", 1);
    first.stop(Signal::SIGTERM);
    second.outlast_hold();
    assert_eq!(pane.keys(), "1");

    pane.show(&dialog("claude", "pwd"));
    second.wait_for("INFO approved", 1);
    assert_eq!(pane.keys(), "11");
}

#[test]
fn past_the_cap_safe_prompts_wait_and_dangerous_ones_are_still_reported() {
    let stage = Stage::new();
    let panes =
        ["ls", "ls", "ls", PUSH].map(|command| stage.pane("claude", &dialog("claude", command)));
    let watcher = stage.watch(&["--max-per-minute", "2"]);
    watcher.wait_for("git/force-push", 1);
    assert_eq!(panes.each_ref().map(|pane| pane.keys()), ["1", "1", "", ""]);
    assert_eq!(watcher.count("the cap on approvals"), 1);
}

#[test]
fn a_dry_run_judges_and_sends_no_key() {
    let stage = Stage::new();
    let [safe, dangerous] =
        ["ls", PUSH].map(|command| stage.pane("claude", &dialog("claude", command)));
    let dry = stage.watch(&["--dry-run"]);
    dry.assert_leaves(&dangerous, "git/force-push");
    assert_eq!(
        (dry.count("dry run: would approve"), safe.keys().as_str()),
        (1, "")
    );
    stage.watch(&[]).assert_approves(&safe, "1");
}
