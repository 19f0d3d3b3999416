//! `guard allow`

use std::os::unix::fs::symlink;

use guard::engine;
use guard::model::Verdict::{Allow, Ask, Deny};
use guard::policy::allowances::{self, Allowance};
use jiff::{SignedDuration, Timestamp};

use super::terminal::{as_person, has_room_for_a_person};
use super::{PUSH, PUSH_RULE, SYSTEM, USER, assert_all, assert_holds, hook, json_lines};
use crate::agents::{run, succeed};
use crate::support::World;

fn allowed_for(minutes: i64) -> World {
    let (world, now) = (World::new(), Timestamp::now());
    let expires = now + SignedDuration::from_mins(minutes);
    allowances::grant(
        &world.machine(),
        Allowance {
            rule: PUSH_RULE.into(),
            project: None,
            expires,
        },
        now,
    )
    .unwrap();
    world
}

#[test]
fn the_line_in_an_ask_stops_that_rule_asking_here_until_it_is_revoked() {
    let world = World::new();
    let (verdict, message) = hook(&world, "claude", PUSH);
    assert_eq!(verdict, Ask);
    let line = "allow git/force-push --here";
    assert_holds(&message, &[line]);
    if !has_room_for_a_person() {
        return;
    }
    assert_eq!(
        as_person(&world, &line.split(' ').collect::<Vec<_>>(), "").0,
        0
    );
    assert_eq!(hook(&world, "claude", PUSH).0, Allow);
    assert_all(&world, Ask, &["git reset --hard"]);
    assert_eq!(run(&world, &["check", "--cwd", "../other", PUSH]).0, 3);

    assert_holds(
        &succeed(&world, &["allow", "--list"]),
        &[PUSH_RULE, &world.project.to_string_lossy()],
    );
    assert_eq!(
        json_lines(&world, &["allow", "--json"])[0]["allowances"][0]["rule"],
        PUSH_RULE
    );
    succeed(&world, &["allow", PUSH_RULE, "--revoke"]);
    assert_all(&world, Ask, &[PUSH]);
}

#[test]
fn it_expires() {
    assert_all(&allowed_for(60), Allow, &[PUSH]);
    let world = allowed_for(-1);
    assert_all(&world, Ask, &[PUSH]);
    assert_eq!(succeed(&world, &["allow"]), "No rule is allowed.\n");
}

#[test]
fn it_lifts_no_denial_no_locked_rule_and_nothing_unattended() {
    let world = allowed_for(60);
    assert_eq!(run(&world, &["check", "--unattended", PUSH]).0, 1);
    world
        .write(SYSTEM, "locked = true\nrules.git = 'ask'")
        .unwrap();
    assert_all(&world, Ask, &[PUSH]);
    world.write(SYSTEM, "").unwrap();
    world.write(USER, "rules.git = 'deny'").unwrap();
    assert_all(&world, Deny, &[PUSH]);
}

#[test]
fn what_cannot_be_allowed_is_refused_with_the_reason() {
    let world = World::new();
    let refusals: [(&[&str], &str); 6] = [
        (&["floor/guard-command"], "nothing lifts the floor"),
        (&["lockdown/restrict-tool-paths"], "a switch of strict mode"),
        (&["guard/broken-config"], "guard's own failures"),
        (&["git/force-puhs"], "did you mean git/force-push?"),
        (&["git"], "give one rule"),
        (&[PUSH_RULE, "--for", "1year"], "30 days at most"),
    ];
    for (args, reason) in refusals {
        let (status, message) = run(&world, &[&["allow"], args].concat());
        assert_holds(&message, &[reason]);
        assert_eq!(status, 2);
    }
}

/// As `guard allow RULE --here` does in this folder of the home.
fn allow_in(world: &World, folder: &str, rule: &str) {
    let now = Timestamp::now();
    let project = Some(world.home.join(folder));
    let allowance = Allowance {
        rule: rule.into(),
        project,
        expires: now + SignedDuration::from_hours(1),
    };
    allowances::grant(&world.machine(), allowance, now).unwrap();
}

#[test]
fn here_opens_the_secrets_of_the_project_and_no_others() {
    let world = World::new();
    symlink(
        world.home.join(".ssh/id_ed25519"),
        world.project.join("key"),
    )
    .unwrap();
    allow_in(&world, "project", "credentials/read-secret");
    assert_all(
        &world,
        Allow,
        &[
            "cat .env",
            "cat .env ~/Documents/thesis.txt",
            "cd ~ && cat project/.env",
        ],
    );
    let elsewhere = [
        "cat ~/.ssh/id_ed25519",
        "cat .env ~/.aws/credentials",
        "cat .env; cat ~/.aws/credentials",
        "cat key",
        "ssh server cat .env",
        r#"@Read {"file_path": "/home/dev/.ssh/id_ed25519"}"#,
    ];
    assert_all(&world, Ask, &elsewhere);
}

#[test]
fn here_is_where_the_work_lies_and_not_where_the_agent_stands() {
    let world = World::new();
    world
        .git("project", &["worktree", "add", "../linked"])
        .unwrap();
    world.write("linked/README.md", "changed").unwrap();
    world.write("other/README.md", "changed").unwrap();
    allow_in(&world, "linked", "git/reset-hard");
    allow_in(&world, "project", PUSH_RULE);

    for stands_in in ["project", "linked", "other"] {
        for (target, expected) in [("project", Allow), ("linked", Allow), ("other", Ask)] {
            for call in [
                format!("git -C ../{target} reset --hard"),
                format!("git -C ../project reset --hard; cd ../{target} && git reset --hard"),
                format!("git -C ../{target} push --force origin feature"),
                format!(
                    "git -C ../project push -f origin feature; cd ../{target} && git push -f origin feature"
                ),
            ] {
                let mut invocation = world.invocation(&call);
                invocation.cwd = world.home.join(stands_in);
                let decision = engine::judge(invocation, &world.machine()).decision;
                assert_eq!(
                    decision.verdict(),
                    expected,
                    "in {stands_in}: {call}\n{:#?}",
                    decision.findings
                );
            }
        }
    }
    assert_all(
        &world,
        Ask,
        &[
            r#"cd "$(pick)" && git push -f"#,
            "git --git-dir ../other/.git push -f origin feature",
        ],
    );
    succeed(&world, &["allow", "git/reset-hard", "--here", "--revoke"]);
    assert_all(&world, Ask, &["git reset --hard"]);
}

#[test]
fn allowing_the_loss_of_work_allows_no_loss_of_history_or_secrets() {
    let world = World::new();
    for number in 0..150 {
        for folder in ["many", "with-secret", "with-history"] {
            world
                .write(&format!("project/{folder}/note-{number}.md"), "work")
                .unwrap();
        }
    }
    world
        .write("project/with-secret/z/.env", "TOKEN=1")
        .unwrap();
    world.write("project/with-history/z/file", "work").unwrap();
    world.git("project/with-history/z", &["init"]).unwrap();
    allow_in(&world, "project", "destructive/uncommitted-work");
    allow_in(&world, "project", "git/clean");

    let folded: String = (0..12)
        .map(|number| format!("rm -rf many/note-{number}.md; "))
        .collect();
    assert_all(
        &world,
        Allow,
        &[
            "rm -rf drafts",
            "rm -rf drafts many dist /tmp/none",
            "git clean -fd drafts",
            &folded,
        ],
    );
    let graver = [
        "rm -rf .",
        "rm -rf ../other",
        "rm -rf drafts ../other",
        "mv ~/Documents drafts/ && rm -rf drafts",
        "rm -rf drafts .env",
        "rm -rf with-secret",
        "rm -rf with-history",
        "git clean -fdx",
        &format!("{folded} rm -rf .env"),
    ];
    assert_all(&world, Ask, &graver);
}

#[test]
fn an_allowance_for_every_project_allows_no_loss_of_history_either() {
    let (world, now) = (World::new(), Timestamp::now());
    world.write("Documents/code/one/file", "work").unwrap();
    world.git("Documents/code/one", &["init"]).unwrap();
    world.write("Documents/letters/one.txt", "work").unwrap();
    for rule in [
        "destructive/uncommitted-work",
        "destructive/outside-project",
    ] {
        let allowance = Allowance {
            rule: rule.into(),
            project: None,
            expires: now + SignedDuration::from_hours(1),
        };
        allowances::grant(&world.machine(), allowance, now).unwrap();
    }
    assert_all(
        &world,
        Allow,
        &["rm -rf drafts", "rm -rf ~/Documents/letters"],
    );
    assert_all(
        &world,
        Ask,
        &["rm -rf drafts ../other", "rm -rf ~/Documents/code"],
    );
}

#[test]
fn an_allowance_is_suggested_only_where_it_would_end_the_asking() {
    let calls = [
        ("cat .env", true),
        ("rm -rf drafts; git reset --hard", true),
        ("terraform destroy", true),
        ("deploy-it", true),
        ("cd ../other && deploy-it", false),
        ("terraform -chdir=../other destroy", false),
        ("cat ~/.ssh/id_ed25519", false),
        ("rm -rf drafts .env", false),
        (
            "git reset --hard; git -C ../other push --force origin feature",
            false,
        ),
    ];
    for (call, is_suggested) in calls {
        let world = super::configured(
            USER,
            "[[rule]]\nid = 'deploy'\nprogram = 'deploy-it'\nverdict = 'ask'",
        );
        let decision = world.judge(call);
        assert_eq!(
            (decision.verdict(), !decision.allowable_rules.is_empty()),
            (Ask, is_suggested),
            "{call}"
        );
        for finding in &decision.findings {
            allow_in(&world, "project", &finding.rule);
        }
        assert_eq!(world.judge(call).verdict() < Ask, is_suggested, "{call}");
    }
}

#[test]
fn a_home_is_no_project() {
    let world = World::new();
    allow_in(&world, "", "credentials/read-secret");
    assert_all(&world, Ask, &["cat ~/.ssh/id_ed25519"]);
    let output = world
        .guard(&["allow", PUSH_RULE, "--here"])
        .current_dir(&world.home)
        .output()
        .unwrap();
    assert_holds(&crate::agents::text(&output.stderr), &["is not a project"]);
}
