//! What the system's, the user's and a project's file may each change.

use guard::model::Verdict::{Allow, Ask, Deny, Warn};

use super::{PROJECT, PUSH, SYSTEM, USER, assert_all, assert_holds, configured, hook};
use crate::agents::{FORBIDDEN, run, succeed};

const RESET: &str = "git reset --hard";

#[test]
fn the_user_sets_a_rule_or_a_pack_to_any_level() {
    for (level, verdict) in [("off", Allow), ("warn", Warn), ("ask", Ask), ("deny", Deny)] {
        let world = configured(USER, &format!("[rules]\n'git/force-push' = '{level}'"));
        assert_eq!(
            [PUSH, RESET].map(|call| hook(&world, "claude", call).0),
            [verdict, Ask]
        );
    }
    let world = configured(USER, "[rules]\ngit = 'off'\n'git/force-push' = 'deny'");
    assert_eq!(
        [PUSH, RESET].map(|call| hook(&world, "claude", call).0),
        [Deny, Allow]
    );
}

#[test]
fn the_user_adds_scratch_space() {
    let world = configured(USER, "");
    assert_all(&world, Ask, &["rm -r ~/Documents"]);
    world
        .write(USER, "paths.scratch = ['~/Documents']")
        .unwrap();
    assert_all(&world, Allow, &["rm -r ~/Documents/*"]);
}

#[test]
fn a_project_tightens_at_once_and_relaxes_only_while_its_exact_content_is_trusted() {
    let config = "[rules]\n'git/force-push' = 'off'\n'git/reset-hard' = 'deny'\n";
    let world = configured(PROJECT, config);
    let verdicts = || [PUSH, RESET].map(|call| hook(&world, "claude", call).0);
    assert_eq!(verdicts(), [Ask, Deny]);
    assert_holds(
        &succeed(&world, &["config", "show"]),
        &["ignored: rules.\"git/force-push\"", "guard config trust"],
    );

    succeed(&world, &["config", "trust"]);
    assert_eq!(verdicts(), [Allow, Deny]);
    world.write("other/.guard/config.toml", config).unwrap();
    assert_eq!(run(&world, &["check", "--cwd", "../other", PUSH]).0, 3);
    world.write(PROJECT, &format!("{config}\n")).unwrap();
    assert_eq!(verdicts(), [Ask, Deny]);

    succeed(&world, &["config", "trust"]);
    succeed(&world, &["config", "trust", "--revoke"]);
    assert_eq!(verdicts(), [Ask, Deny]);
}

#[test]
fn nothing_in_an_untrusted_project_relaxes_a_verdict() {
    let world = configured(
        USER,
        "security.disable_auto_update = true\nrules.'git/force-push' = 'deny'",
    );
    let config = "strict = false\nrules = {git = 'ask', destructive = 'off', lockdown = 'off'}\n\
        paths.scratch = ['~/Documents']\nmcp.'*' = 'read'\nsecurity.disable_auto_update = false";
    world.write(PROJECT, config).unwrap();
    assert_all(&world, Deny, &[PUSH, "claude update"]);
    assert_all(
        &world,
        Ask,
        &["rm -r ~/Documents/*", "@mcp__github__delete_repository {}"],
    );
}

#[test]
fn a_projects_file_holds_in_its_subfolders_also_without_a_repository() {
    let world = configured("plain/.guard/config.toml", "danger_patterns = ['deploy']");
    world.write("plain/src/main.py", "").unwrap();
    assert_eq!(
        run(&world, &["check", "--cwd", "../plain/src", "make deploy"]).0,
        1
    );
}

#[test]
fn an_agent_cannot_quietly_take_a_projects_rules_away() {
    let world = configured(PROJECT, "rules.git = 'deny'");
    world.commit_all("project", "Add rules").unwrap();
    let edit =
        r#"@Edit {"file_path": ".guard/config.toml", "old_string": "deny", "new_string": "off"}"#;
    assert_all(
        &world,
        Ask,
        &[
            edit,
            "rm -r .guard",
            "mv .guard /tmp/x",
            "sed -i d .guard/config.toml",
        ],
    );
    assert_all(&world, Allow, &["cat .guard/config.toml"]);
}

#[test]
fn the_systems_file_is_a_default_unless_it_is_locked() {
    let system = "rules.'git/force-push' = 'deny'\nsecurity.disable_auto_update = true\negress.allow = ['a.example']";
    let calls = [PUSH, "claude update", "curl https://b.example"];
    let world = configured(SYSTEM, system);
    let verdicts = || calls.map(|call| world.judge(call).verdict());
    assert_eq!(verdicts(), [Deny, Deny, Ask]);

    let user = "rules = {git = 'off', lockdown = 'off'}\nsecurity.disable_auto_update = false\negress.allow = ['*']";
    world.write(USER, user).unwrap();
    assert_eq!(verdicts(), [Allow; 3]);
    world
        .write(SYSTEM, &format!("locked = true\n{system}"))
        .unwrap();
    assert_eq!(verdicts(), [Deny, Deny, Ask]);
    assert_all(&world, Allow, &[RESET]);
}

#[test]
fn nothing_touches_the_floor_and_trying_says_so() {
    let world = configured(USER, "rules.floor = 'off'\npaths.scratch = ['~']");
    let (verdict, message) = hook(&world, "claude", FORBIDDEN);
    assert_eq!(verdict, Deny);
    assert_holds(&message, &["nothing can change the floor"]);
    assert_holds(
        &succeed(&world, &["config", "check"]),
        &["ignored: rules.\"floor\"", "nothing can change the floor"],
    );
    assert_all(&world, Deny, &["rm -r ~"]);
}

#[test]
fn with_nobody_attending_the_bundled_packs_are_not_relaxed() {
    let world = configured(USER, "rules.git = 'off'");
    assert_eq!(
        [
            run(&world, &["check", PUSH]).0,
            run(&world, &["check", "--unattended", PUSH]).0
        ],
        [0, 1]
    );
}

#[test]
fn an_mcp_tools_class_is_set_by_name_or_glob() {
    let calls = [
        "@mcp__crm__ping_customer {}",
        "@mcp__crm__ping_server {}",
        "@mcp__github__delete_repository {}",
    ];
    let world = configured(USER, "");
    let verdicts = || calls.map(|call| hook(&world, "claude", call).0);
    assert_eq!(verdicts(), [Allow, Allow, Ask]);
    let classes =
        "[mcp]\n'crm/ping_*' = 'send'\n'crm/ping_server' = 'read'\n'mcp__github__*' = 'read'";
    world.write(USER, classes).unwrap();
    assert_eq!(verdicts(), [Ask, Allow, Allow]);
}
