//! A broken config file, and one that is only saved in another way.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use guard::model::Verdict::{Allow, Ask, Deny};

use super::{PROJECT, PUSH, SYSTEM, USER, assert_all, assert_holds, configured, hook};
use crate::agents::{FORBIDDEN, run};
use crate::support::World;

#[test]
fn a_mistake_gives_the_file_the_line_and_a_suggestion() {
    let mistakes = [
        (
            "[security]\npython_sandbx = true",
            "did you mean `python_sandbox`?",
        ),
        (
            "[security]\nrestrictToolPaths = true",
            "did you mean `restrict_tool_paths`?",
        ),
        ("[paths]\nstrict = true", "above the first [table]"),
        ("\npython_sandbox = true", "under [security]"),
        ("[rules]\ngit = 'dney'", "did you mean `deny`?"),
        (
            "[rules]\n'git/force-psuh' = 'deny'",
            "did you mean `git/force-push`?",
        ),
        (
            "[rules]\nforce-push = 'deny'",
            "did you mean `git/force-push`?",
        ),
        ("[rules]\ngit/force-push = 'deny'", "in quotes"),
        ("[rules]\ngit = false", "`off`"),
        ("\n[packs.egres]", "did you mean `egress`?"),
        (
            "[budgets]\npaid_api_calls = 1",
            "did you mean `paid-api-calls`?",
        ),
        ("[budgets]\nmessages = -1", "a whole number"),
        ("\nstrict = 'yes'", "true or false"),
        ("\ndanger_patterns = ['(']", "unclosed group"),
        ("\ndanger_patterns = 'x'", "a list"),
        ("\ndanger_patterns = [\"a\\s\"]", "single quotes"),
        (
            "[egress]\nallow = ['https://a.example']",
            "no scheme or port",
        ),
        ("[mcp]\n'a/b' = 'delte'", "did you mean `delete`?"),
        ("[require]\nacme = 'abc'", "64 hex digits"),
        ("\nstrict\u{a0}= true", "invisible space"),
        ("[rules]\ngit = “off”", "curly quotes"),
        ("\nversion = 2", "upgrade"),
        ("\n[floor]", "nothing can change the floor"),
    ];
    let world = configured(USER, "");
    for (config, suggestion) in mistakes {
        world.write(USER, config).unwrap();
        let (status, report) = run(&world, &["config", "check"]);
        assert_holds(&report, &[&format!("{USER}:2: "), suggestion]);
        assert_eq!(status, 1);
    }
}

#[test]
fn every_call_asks_until_the_file_is_mended_and_nothing_is_more_lenient_meanwhile() {
    let world = configured(PROJECT, "version = 1\nstrcit = true");
    let (verdict, message) = hook(&world, "claude", "ls");
    assert_holds(
        &message,
        &[
            "guard/broken-config",
            ".guard/config.toml:2",
            "did you mean `strict`?",
        ],
    );
    assert_eq!(
        (verdict, run(&world, &["check", "--unattended", "ls"]).0),
        (Ask, 1)
    );
    assert_all(&world, Deny, &[FORBIDDEN]);
    assert_all(
        &world,
        Allow,
        &[
            "guard config check",
            "guard doctor",
            "cat .guard/config.toml",
        ],
    );
    assert_all(&world, Ask, &["guard config check; make", "cat README.md"]);
    assert_holds(&run(&world, &["doctor"]).1, &[".guard/config.toml:2"]);

    world.write(PROJECT, "version = 1").unwrap();
    assert_all(&world, Allow, &["ls"]);
}

#[test]
fn a_file_that_cannot_be_used_is_a_fault_that_names_the_cause() {
    let world = configured(USER, "");
    let path = world.home.join(USER);
    let assert_fault = |cause| {
        assert_holds(
            &hook(&world, "claude", "ls").1,
            &["guard/broken-config", cause],
        )
    };
    fs::write(&path, b"\xff\xfes\0").unwrap();
    assert_fault("not UTF-8");
    fs::write(&path, "#".repeat(2 << 20)).unwrap();
    assert_fault("over the limit");
    fs::set_permissions(&path, fs::Permissions::from_mode(0o666)).unwrap();
    assert_fault("chmod o-w");
    fs::remove_file(&path).unwrap();
    nix::unistd::mkfifo(&path, nix::sys::stat::Mode::S_IRWXU).unwrap();
    assert_fault("not a regular file");
}

#[test]
fn a_file_from_windows_means_the_same() {
    let world = configured(
        USER,
        "\u{feff}# Mine\r\n\r\n[rules]\r\n\t\"git/force-push\" = \"deny\"  \r\n",
    );
    assert_all(&world, Deny, &[PUSH]);
    assert_all(&world, Allow, &["ls"]);
}

fn with_dangling_link(path: &str) -> World {
    let world = World::new();
    let link = world.home.join(path);
    fs::create_dir_all(link.parent().unwrap()).unwrap();
    symlink(world.home.join("moved-away"), link).unwrap();
    world
}

#[test]
fn a_config_behind_a_dangling_link_is_broken_and_not_absent() {
    for link in [USER, ".config", PROJECT, "project/.guard"] {
        let world = with_dangling_link(link);
        assert_holds(
            &hook(&world, "claude", "ls").1,
            &["guard/broken-config", "moved-away, which is not there"],
        );
        let (status, report) = run(&world, &["config", "check"]);
        assert!(
            status == 1 && report.contains("is a link to"),
            "{link}: {report}"
        );
        assert_holds(&run(&world, &["doctor"]).1, &["is a link to"]);
    }
    assert_all(&with_dangling_link(SYSTEM), Ask, &["ls"]);

    let world = with_dangling_link(".config");
    fs::create_dir(world.home.join("moved-away")).unwrap();
    assert_all(&world, Allow, &["ls"]);
}

#[test]
fn packs_and_counts_behind_a_dangling_link_are_not_taken_for_none() {
    let (verdict, message) = hook(
        &with_dangling_link(".local/share/guard/packs"),
        "claude",
        "ls",
    );
    assert!(
        verdict == Deny && message.contains("is a link to"),
        "{message}"
    );

    let world = with_dangling_link(".local/state/guard/budgets.json");
    world.write(USER, "budgets.cloud-launches = 1").unwrap();
    let (verdict, message) = hook(&world, "claude", "aws ec2 run-instances --image-id ami-1");
    assert!(
        verdict == Deny && message.contains("is a link to"),
        "{message}"
    );
}
