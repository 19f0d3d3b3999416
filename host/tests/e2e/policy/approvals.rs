//! `guard approve`

use guard::engine::{self, Asking};
use guard::model::Verdict::{Ask, Deny, Warn};
use guard::policy::approvals::{self, APPROVAL_LIFE, CODE_LIFE};
use jiff::Timestamp;

use super::terminal::{as_agent, as_person, has_room_for_a_person};
use super::{
    PUSH, PUSH_RULE, SYSTEM, USER, assert_all, assert_holds, configured, hook, json_lines, race,
    send,
};
use crate::agents::{FORBIDDEN, run, succeed};
use crate::support::World;

fn code_for(world: &World, call: &str) -> String {
    let (verdict, message) = hook(world, "codex", call);
    assert_eq!(verdict, Deny);
    message
        .split_once("guard approve ")
        .expect(&message)
        .1
        .split('`')
        .next()
        .unwrap()
        .to_owned()
}

/// What a person's yes does, as if it had come at this time.
fn approve_at(world: &World, time: Timestamp) {
    let machine = world.machine();
    approvals::waiting(&machine, time)
        .unwrap()
        .pop()
        .unwrap()
        .approve(&machine, time)
        .unwrap();
}

#[test]
fn a_person_sees_the_call_and_lets_it_through_once() {
    let world = World::new();
    let code = code_for(&world, PUSH);
    assert_holds(&succeed(&world, &["approve", "--list"]), &[&code, PUSH]);
    if !has_room_for_a_person() {
        return;
    }
    let (status, shown) = as_person(&world, &["approve", &code], "n");
    assert_holds(
        &shown,
        &[
            PUSH,
            PUSH_RULE,
            &world.project.to_string_lossy(),
            "not approved",
        ],
    );
    assert_eq!((status, hook(&world, "codex", PUSH).0), (2, Deny));

    assert_eq!(
        as_person(&world, &["approve", &code.to_uppercase()], "y").0,
        0
    );
    assert_holds(
        &as_person(&world, &["approve", &code], "y").1,
        &["mistyped, used or expired"],
    );
    assert_eq!(
        [hook(&world, "codex", PUSH).0, hook(&world, "codex", PUSH).0],
        [Warn, Deny]
    );
    assert_eq!(
        json_lines(&world, &["log", "--json", "--verdict", "warn"])[0]["lifted"][0]["by"],
        "approval"
    );
}

#[test]
fn a_person_sees_what_a_file_tool_would_write_as_harmless_text() {
    let world = configured(super::PROJECT, "");
    let code = code_for(
        &world,
        r#"@Write {"file_path": ".guard/config.toml", "content": "one\n\u001b[2Jtwo"}"#,
    );
    if has_room_for_a_person() {
        assert_holds(
            &as_person(&world, &["approve", &code], "n").1,
            &["| + one", r"| + \u{1b}[2Jtwo"],
        );
    }
}

#[test]
fn it_is_refused_without_a_terminal_and_below_an_agent() {
    let world = World::new();
    let code = code_for(&world, PUSH);
    for args in [["approve", &code], ["allow", PUSH_RULE]] {
        let (status, message) = run(&world, &args);
        assert_holds(
            &format!("{status} {message}"),
            &["2 guard: ", "needs a terminal"],
        );
        let (status, message) = as_agent(&world, &args, "y");
        assert_holds(&message, &["below the agent codex"]);
        assert_eq!(status, 2);
    }
    assert_eq!(hook(&world, "codex", PUSH).0, Deny);
}

#[test]
fn an_agent_cannot_run_it_or_type_it_into_another_terminal() {
    let calls = [
        "guard approve 0123abcd",
        "script -qc 'guard approve 0123abcd' /dev/null",
        "tmux send-keys -t 1 'guard approve 0123abcd' Enter y Enter",
        "tmux new-window 'guard allow git/force-push'",
        "guard config trust",
        "echo '{}' > ~/.local/state/guard/approvals.json",
    ];
    let world = World::new();
    assert_all(&world, Deny, &calls);
    let harmless = [
        "guard approve --list",
        "guard allow",
        "guard allow git/force-push --revoke",
        "guard config show",
    ];
    assert_all(&world, guard::model::Verdict::Allow, &harmless);
}

#[test]
fn of_racing_calls_exactly_one_gets_through() {
    let world = World::new();
    code_for(&world, PUSH);
    approve_at(&world, Timestamp::now());
    let verdicts = race(&world, "codex", &[PUSH; 32]);
    assert_eq!(
        verdicts
            .into_iter()
            .filter(|&verdict| verdict != Deny)
            .collect::<Vec<_>>(),
        [Warn]
    );
}

#[test]
fn it_covers_that_call_in_that_folder_and_a_check_does_not_use_it_up() {
    let world = World::new();
    code_for(&world, PUSH);
    approve_at(&world, Timestamp::now());
    assert_eq!(hook(&world, "codex", &format!("{PUSH} other")).0, Deny);
    let mut elsewhere = world.guard(&["hook", "codex"]);
    elsewhere.current_dir(world.project.join("src"));
    assert_eq!(send(&world, elsewhere, PUSH).0, Deny);
    assert_eq!(run(&world, &["check", PUSH]).0, 3);
    assert_eq!(hook(&world, "codex", PUSH).0, Warn);
}

#[test]
fn it_lapses_when_more_is_at_stake_than_was_shown() {
    let grown = [
        ("rm -rf drafts", "project/drafts/later.md"),
        ("rm -rf drafts", "project/drafts/.env"),
        ("rm -rf drafts later", "project/later/note.md"),
        ("git reset --hard", "project/src/main.py"),
    ];
    for (call, file) in grown {
        let world = World::new();
        code_for(&world, call);
        approve_at(&world, Timestamp::now());
        world.write(file, "one\ntwo\nthree\n").unwrap();
        let (verdict, message) = hook(&world, "codex", call);
        assert_eq!(verdict, Deny, "{call} with {file}");
        assert_holds(&message, &["the approval has lapsed", "guard approve "]);
        approve_at(&world, Timestamp::now());
        assert_eq!(hook(&world, "codex", call).0, Warn, "{call} with {file}");
    }
}

#[test]
fn it_holds_when_less_is_at_stake() {
    let world = World::new();
    world.write("project/drafts/later.md", "work").unwrap();
    code_for(&world, "rm -rf drafts");
    approve_at(&world, Timestamp::now());
    std::fs::remove_file(world.project.join("drafts/later.md")).unwrap();
    world.write("project/elsewhere.md", "work").unwrap();
    assert_eq!(hook(&world, "codex", "rm -rf drafts").0, Warn);
}

#[test]
fn a_yes_is_for_what_was_on_the_screen_even_if_the_call_was_sent_again_meanwhile() {
    let world = World::new();
    let (machine, now) = (world.machine(), Timestamp::now());
    code_for(&world, "rm -rf drafts");
    let on_screen = approvals::waiting(&machine, now).unwrap().remove(0);
    world.write("project/drafts/later.md", "work").unwrap();
    code_for(&world, "rm -rf drafts");
    on_screen.approve(&machine, now).unwrap();
    assert_eq!(hook(&world, "codex", "rm -rf drafts").0, Deny);
}

#[test]
fn the_confirmation_shows_all_that_is_at_stake() {
    let world = World::new();
    let code = code_for(&world, "rm -rf drafts src .env");
    if has_room_for_a_person() {
        let shown = as_person(&world, &["approve", &code], "n").1;
        let screen = &shown[shown.find("codex wants").unwrap()..];
        insta::assert_snapshot!(screen.replace(&*world.home.to_string_lossy(), "/home/dev"));
    }
}

#[test]
fn codes_and_approvals_expire() {
    let world = World::new();
    code_for(&world, PUSH);
    assert_eq!(
        approvals::waiting(&world.machine(), Timestamp::now() + CODE_LIFE).unwrap(),
        []
    );
    approve_at(&world, Timestamp::now() - APPROVAL_LIFE);
    assert_eq!(hook(&world, "codex", PUSH).0, Deny);
}

#[test]
fn the_floor_a_switch_and_a_locked_rule_give_no_code() {
    let world = configured(SYSTEM, "locked = true\nrules = {'git/force-push' = 'ask'}");
    let switch_that_asks =
        "security.restrict_tool_paths = true\nrules.'lockdown/restrict-tool-paths' = 'ask'";
    world.write(USER, switch_that_asks).unwrap();
    assert_all(&world, Ask, &[PUSH, "cat ../other/README.md"]);
    for call in [FORBIDDEN, PUSH, "cat ../other/README.md"] {
        let decision = engine::decide(world.invocation(call), &world.machine(), Asking::Impossible);
        assert_eq!(
            (
                decision.verdict(),
                decision.approval_code,
                decision.allowable_rules
            ),
            (Deny, None, vec![])
        );
    }
}

#[test]
fn a_patch_is_approved_by_its_content() {
    let world = World::new();
    world.write(".codex/hooks.json", "{\n\"a\": 1\n}").unwrap();
    for value in [2, 3] {
        let patch = format!(
            "*** Begin Patch\n*** Update File: ../.codex/hooks.json\n@@\n {{\n-\"a\": 1\n+\"a\": {value}\n*** End Patch"
        );
        let payload = serde_json::json!({"cwd": world.project, "tool_name": "apply_patch", "tool_input": {"command": patch}});
        world
            .guard(&["hook", "codex"])
            .write_stdin(payload.to_string())
            .output()
            .unwrap();
    }
    let waiting = approvals::waiting(&world.machine(), Timestamp::now()).unwrap();
    assert_eq!(waiting.len(), 2);
    assert_holds(&waiting[1].call, &["- \"a\": 1", "+ \"a\": 3"]);
}

#[test]
fn a_store_that_cannot_be_read_is_named_with_its_cure() {
    let world = World::new();
    for (text, cure) in [
        ("", "move it away"),
        (r#"{"version": 2, "entries": {}}"#, "upgrade"),
    ] {
        world
            .write(".local/state/guard/approvals.json", text)
            .unwrap();
        assert_holds(&hook(&world, "codex", PUSH).1, &["approvals.json", cure]);
        assert_holds(
            &guard::policy::examine_state(&world.machine())[0].reason,
            &[cure],
        );
    }
}

#[test]
fn an_approval_outlasts_any_number_of_calls_that_wait() {
    let world = World::new();
    code_for(&world, PUSH);
    approve_at(&world, Timestamp::now());
    let machine = world.machine();
    for number in 0..55 {
        let waits = world.invocation(&format!("git push --force origin branch-{number}"));
        approvals::Request::new(&waits, "", &[], Timestamp::now())
            .submit(&machine, Timestamp::now())
            .unwrap();
    }
    assert_eq!(
        approvals::waiting(&machine, Timestamp::now())
            .unwrap()
            .len(),
        50
    );
    assert_eq!(hook(&world, "codex", PUSH).0, Warn);
}
