//! Judging the call that the hook saw.

use serde_json::json;

use super::stage::{Pane, Stage};
use super::{PUSH, dialog, recorded};
use crate::policy::{USER, send};
use crate::support::GUARD;

/// The command of the recordings that are taller than the screen.
fn tall() -> String {
    (1..=60)
        .map(|line| format!("touch line_{line:02}\n"))
        .collect()
}

fn hook_sees(stage: &Stage, pane: &Pane, call: &str) {
    let socket = stage.tmux(&["display", "-p", "#{socket_path},#{pid},0"]);
    hook_on_server_sees(stage, &socket, pane, call);
}

fn hook_on_server_sees(stage: &Stage, server: &str, pane: &Pane, call: &str) {
    let mut hook = stage.program(GUARD);
    hook.args(["hook", "claude"])
        .env("TMUX", server)
        .env("TMUX_PANE", &pane.id);
    let _ = send(&stage.world, hook.into(), call);
}

#[test]
fn a_cut_off_command_is_judged_by_the_hooks_record() {
    let stage = Stage::new();
    let cases = [
        (vec![tall()], None),
        (vec![format!("{PUSH}\n{}", tall())], Some("git/force-push")),
        (
            vec![format!("rm -rf build\n{}", tall())],
            Some("watch/danger-list"),
        ),
        (
            vec![format!("{PUSH}\n{}", tall()), tall()],
            Some("git/force-push"),
        ),
        (vec![PUSH.to_owned(), tall()], None),
        (
            vec![tall().replace("line_45", "other")],
            Some("watch/cut-off"),
        ),
        // Part of this one is kept out of the log, so the record cannot speak for it.
        (
            vec![format!("export API_TOKEN=abcdef0123456789\n{}", tall())],
            Some("watch/cut-off"),
        ),
    ];
    let panes = cases.map(|(calls, rule)| {
        let pane = stage.pane("claude", &recorded("claude-taller-than-screen"));
        for call in calls.iter() {
            hook_sees(&stage, &pane, call);
        }
        (pane, rule)
    });
    let watcher = stage.watch(&[]);
    for (pane, rule) in &panes {
        match rule {
            Some(rule) => watcher.assert_leaves(pane, rule),
            None => watcher.assert_approves(pane, "1"),
        }
    }
}

#[test]
fn a_record_speaks_for_one_prompt_of_its_own_pane_and_server() {
    let stage = Stage::new();
    let [own, other] =
        [(); 2].map(|()| stage.pane("claude", &recorded("claude-taller-than-screen")));
    hook_sees(&stage, &own, &tall());
    hook_on_server_sees(&stage, "/elsewhere/default,1,0", &other, &tall());
    let watcher = stage.watch(&[]);
    watcher.assert_approves(&own, "1");
    watcher.assert_leaves(&other, "watch/cut-off");

    own.show("");
    watcher.make_rounds();
    own.show(&recorded("claude-taller-than-screen"));
    watcher.wait_for("watch/cut-off", 2);
    assert_eq!(own.keys(), "1");
}

#[test]
fn a_screen_that_shows_something_other_than_the_pending_call_is_left() {
    let stage = Stage::new();
    let pane = stage.pane("claude", &dialog("claude", "touch marker"));
    hook_sees(&stage, &pane, "touch marker; touch more");
    stage.watch(&[]).assert_leaves(&pane, "watch/mismatch");
}

#[test]
fn guards_own_ask_is_never_approved() {
    let stage = Stage::new();
    let pane = stage.pane("claude", &dialog("claude", PUSH));
    hook_sees(&stage, &pane, PUSH);
    stage.world.write(USER, "[rules]\ngit = 'off'\n").unwrap();
    stage
        .watch(&["--block-danger=false"])
        .assert_leaves(&pane, "git/force-push");
}

#[test]
fn a_file_tool_is_approved_on_its_record() {
    let stage = Stage::new();
    let [edit, read] =
        ["claude-edit", "claude-read"].map(|name| stage.pane("claude", &recorded(name)));
    let input = json!({"file_path": "/home/dev/project/sub/new.txt", "old_string": "one", "new_string": "three"});
    hook_sees(&stage, &edit, &format!("@Edit {input}"));
    hook_sees(
        &stage,
        &read,
        r#"@Read {"file_path": "/home/dev/project/README.md"}"#,
    );
    let watcher = stage.watch(&[]);
    watcher.assert_approves(&edit, "1");
    watcher.assert_leaves(&read, "watch/unknown-call");
}
