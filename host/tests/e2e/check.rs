//! `guard check`

use serde_json::Value;

use crate::support::World;

fn check(world: &World, args: &[&str]) -> (Option<i32>, String) {
    let output = world.guard(&["check"]).args(args).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (
        output.status.code(),
        text.replace(world.home.to_str().unwrap(), "/home/dev"),
    )
}

#[test]
fn each_verdict_has_its_exit_code_and_its_words() {
    let world = World::new();
    let calls = [
        "ls",
        "git checkout -q main && git branch -D feature",
        "rm -rf src",
        "rm -rf \"$BUILD_DIR\"/*",
    ];
    let (codes, texts): (Vec<_>, Vec<_>) = calls
        .iter()
        .map(|call| check(&world, &["--", call]))
        .unzip();
    assert_eq!(codes, [0, 0, 3, 1].map(Some));
    insta::assert_snapshot!(texts[0].clone() + &texts[2] + &texts[3]);
}

#[test]
fn explain_shows_each_command_and_its_effects() {
    let (_, text) = check(
        &World::new(),
        &[
            "--explain",
            "--",
            "cd src && timeout 5 rm -f util.py > ../notes.txt",
        ],
    );
    insta::assert_snapshot!(text);
}

#[test]
fn json_names_the_rule_the_verdict_and_the_reason() {
    let (code, text) = check(
        &World::new(),
        &["--json", "--unattended", "--", "rm -rf drafts"],
    );
    let report: Value = serde_json::from_str(&text).unwrap();
    assert_eq!((code, &report["verdict"]), (Some(1), &"deny".into()));
    let finding = &report["findings"][0];
    assert_eq!(
        (&finding["rule"], &finding["verdict"]),
        (&"destructive/uncommitted-work".into(), &"deny".into())
    );
    assert!(
        finding["reason"]
            .as_str()
            .unwrap()
            .contains("drafts/plan.md"),
        "{finding}"
    );
}

#[test]
fn the_folder_and_the_command_can_come_from_elsewhere() {
    let world = World::new();
    world
        .guard(&["check", "--cwd", "dist", "-"])
        .write_stdin("rm -rf *\r\n")
        .assert()
        .code(0);
    world
        .guard(&["check", "--cwd", "src", "-"])
        .write_stdin("rm -rf *\r\n")
        .assert()
        .code(3);
}

#[test]
fn an_error_exits_with_2_and_names_its_cause() {
    let world = World::new();
    let (code, text) = check(&world, &["--cwd", "missing", "--", "ls"]);
    assert!(
        code == Some(2) && text.contains("cannot use the folder missing"),
        "{text}"
    );
    world
        .guard(&["check", "-"])
        .write_stdin(*b"ls \xff")
        .assert()
        .code(2);
}

#[test]
fn a_command_cannot_drive_the_terminal_or_leak_a_token() {
    let token = format!("ghp_{}", "a1B2".repeat(9));
    let (_, text) = check(
        &World::new(),
        &["--explain", "--", &format!("sudo echo '\u{1b}[2J' {token}")],
    );
    assert!(
        text.contains("destructive/privilege")
            && !text.contains('\u{1b}')
            && !text.contains(&token),
        "{text}"
    );
}
