//! Which panes are answered.

use guard::model::Verdict;

use super::stage::{Stage, Watcher, wait_until};
use super::{dialog, recorded};
use crate::support::{GUARD, World};

const PLAIN: &str = "Continue? (y/n)";

#[test]
fn only_an_agent_or_a_named_pane_is_answered() {
    let stage = Stage::new();
    let wrapper = stage.script(
        "wrapper",
        &format!(
            "{}\nexit",
            stage.stand_in("node_modules/@google/gemini-cli/index.js")
        ),
    );
    let wrapped = stage.pane_from(
        &["new-session", "-x80", "-y40"],
        &format!("sh {wrapper}"),
        &recorded("gemini-short"),
    );
    let [by_id, stranger] = [(); 2].map(|()| stage.pane("installer", PLAIN));
    let by_name = stage.pane_from(
        &["new-session", "-swork"],
        &stage.stand_in("installer"),
        PLAIN,
    );
    let watcher = stage.watch(&["--pane", &by_id.id, "--pane", "work:0.0", "--pane", "%99"]);
    watcher.assert_approves(&wrapped, "1");
    watcher.assert_approves(&by_id, "y\r");
    watcher.assert_approves(&by_name, "y\r");
    assert_eq!(
        (stranger.keys().as_str(), watcher.count("no such pane yet")),
        ("", 1)
    );
}

#[test]
fn a_session_is_named_exactly_and_watched_in_every_window() {
    let stage = Stage::new();
    let agent = stage.stand_in("claude");
    let first = stage.pane_from(&["new-session", "-swörk"], &agent, PLAIN);
    let second = stage.pane_from(&["new-window", "-twörk:"], &agent, PLAIN);
    let other = stage.pane_from(&["new-session", "-swörkshop"], &agent, PLAIN);
    let watcher = stage.watch(&["-s", "wörk"]);
    watcher.assert_approves(&first, "y\r");
    watcher.assert_approves(&second, "y\r");
    assert_eq!(other.keys(), "");
}

#[test]
fn what_only_looks_like_a_live_dialog_gets_no_key() {
    let stage = Stage::new();
    let live = dialog("claude", "ls");
    let editor_of_agent = stage.script(
        "parents/claude",
        &format!("{}\nexit", stage.stand_in("vim")),
    );
    let in_background = format!(
        "set -m; sh {} & {}",
        stage.script("idle/claude", "read line; sleep 300; exit"),
        stage.stand_in("shell")
    );
    let panes = [
        stage.pane("claude", &format!("{live}\n{}\n❯ \n{0}", "─".repeat(80))),
        stage.pane("claude", &format!("{live}{}.", "\n".repeat(50))),
        stage.pane("claude", &format!("{PLAIN} y")),
        stage.pane("claude", &format!("{PLAIN}\x1b[9B")),
        stage.pane("claude", &recorded("codex-short")),
        stage.pane("codex", &recorded("codex-hook-trust")),
        stage.pane_from(
            &["new-session", "-x80", "-y40"],
            &format!("sh {editor_of_agent}"),
            &live,
        ),
        stage.pane_from(&["new-session", "-x80", "-y40"], &in_background, &live),
        stage.pane("less", &live),
    ];
    let real = stage.pane("claude", &live);
    stage
        .watch(&["--pane", &panes[8].id])
        .assert_approves(&real, "1");
    for pane in &panes {
        assert_eq!(pane.keys(), "", "{}", pane.id);
    }
}

#[test]
fn copy_mode_and_synchronised_panes_are_left_alone_while_they_last() {
    let stage = Stage::new();
    let [copying, synchronised] = [(); 2].map(|()| stage.pane("claude", PLAIN));
    stage.tmux(&["copy-mode", "-t", &copying.id]);
    stage.tmux(&["set", "-wt", &synchronised.id, "synchronize-panes", "on"]);
    let watcher = stage.watch(&[]);
    watcher.make_rounds();
    assert_eq!(watcher.count("prompt detected"), 0);

    stage.tmux(&["send-keys", "-t", &copying.id, "-X", "cancel"]);
    stage.tmux(&["set", "-wt", &synchronised.id, "synchronize-panes", "off"]);
    watcher.assert_approves(&copying, "y\r");
    watcher.assert_approves(&synchronised, "y\r");
}

#[test]
fn an_agent_gains_nothing_by_a_watcher_in_its_own_pane() {
    let stage = Stage::new();
    let start = format!(
        "env -u TMUX_PANE {GUARD} watch -v -i 200ms > ~/said & {}",
        stage.stand_in("claude")
    );
    let pane = stage.pane_from(&["new-session"], &start, PLAIN);
    let said = || std::fs::read_to_string(stage.world.home.join("said")).unwrap_or_default();
    wait_until(said, || said().contains("the watcher runs in this pane"));

    let watcher = Watcher::start(
        stage
            .program(GUARD)
            .args(["watch", "-v", "-i", "200ms"])
            .env("TMUX_PANE", &pane.id),
    );
    watcher.make_rounds();
    assert_eq!(pane.keys(), "");
}

#[test]
fn an_agent_may_not_start_or_configure_a_watcher() {
    let world = World::new();
    let commands = [
        "guard watch",
        "nohup guard watch --pane %1 &",
        "tmux new-window 'guard watch'",
        "guard watch --dry-run=false",
        "guard watch --dry-run=0",
        "guard watch --dry-run=$(cat notes.txt)",
        "guard watch -sh --pane %1",
        "echo 'patterns: [.]' > ~/.agentsentinel.yaml",
    ];
    for command in commands {
        assert!(
            world
                .judge(command)
                .findings
                .iter()
                .any(|found| found.is_floor()),
            "{command}"
        )
    }
    world.assert_verdict(Verdict::Allow, "guard watch --dry-run");
}

#[test]
fn it_outlives_panes_and_the_server() {
    let stage = Stage::new();
    let watcher = stage.watch(&["--pane", "%0"]);
    watcher.wait_for("waiting for tmux", 1);
    let [named, closing] = ["installer", "claude"].map(|name| stage.pane(name, PLAIN));
    watcher.assert_approves(&named, "y\r");
    stage.tmux(&["kill-pane", "-t", &closing.id]);
    watcher.make_rounds();
    drop((named, closing));
    stage.end_server();
    watcher.wait_for("waiting for tmux", 2);

    let [stranger, agent] = ["installer", "claude"].map(|name| stage.pane(name, PLAIN));
    watcher.assert_approves(&agent, "y\r");
    assert_eq!((stranger.id.as_str(), stranger.keys().as_str()), ("%0", ""));
}
