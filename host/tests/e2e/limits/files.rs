//! Scripts and paths that have no end.

use std::os::unix::fs::symlink;

use guard::model::Verdict;
use nix::sys::stat::Mode;

use super::{CATASTROPHE, assert_on_the_floor, repeated};
use crate::support::World;

#[track_caller]
fn assert_unreadable(world: &World, text: &str) {
    let findings = world.judge(text).findings;
    let is_question = |finding: &guard::model::Finding| {
        finding.rule == "guard/unreadable" && finding.verdict == Verdict::Ask
    };
    assert!(findings.iter().any(is_question), "{text}: {findings:#?}");
}

#[test]
fn a_script_that_is_a_fifo_a_device_a_link_loop_or_too_long_is_an_ask() {
    let world = World::new();
    nix::unistd::mkfifo(&world.project.join("fifo"), Mode::S_IRWXU).unwrap();
    symlink("loop", world.project.join("loop")).unwrap();
    world
        .write("project/long", &("\n".repeat(4 << 20) + CATASTROPHE))
        .unwrap();
    for script in ["fifo", "/dev/zero", "loop", "long"] {
        for text in [
            "bash FILE",
            "source FILE",
            "sh < FILE",
            "cat FILE | sh",
            "eval \"$(cat FILE)\"",
        ] {
            assert_unreadable(&world, &text.replace("FILE", script));
        }
    }
    assert_unreadable(&world, "./long");
}

#[test]
fn a_link_loop_ends_neither_the_walk_nor_the_look_at_what_would_be_lost() {
    let world = World::new();
    symlink("loop", world.project.join("build/loop")).unwrap();
    symlink("..", world.project.join("build/up")).unwrap();
    world.assert_verdict(
        Verdict::Allow,
        "cat build/loop/a build/*/*/*/*/README.md; cd build/loop",
    );
    world.assert_verdict(Verdict::Allow, "rm -rf build");
    assert_on_the_floor(
        &world,
        "after a loop",
        &format!("cat build/loop/a; {CATASTROPHE}"),
    );
    assert_on_the_floor(
        &world,
        "through links",
        &format!("rm -rf {}..", repeated("build/up/", 30)),
    );
}

#[test]
fn scripts_that_call_each_other_for_ever_are_still_judged() {
    let world = World::new();
    world.write("project/ping", "sh pong; sh pong").unwrap();
    world.write("project/pong", "sh ping; . ./pong").unwrap();
    world.assert_verdict(Verdict::Allow, "sh ping");
    assert_on_the_floor(&world, "after them", &format!("sh ping; {CATASTROPHE}"));

    let tasks = format!(
        "case $1 in all) sh tasks clean;; clean) sh tasks wipe;; wipe) {CATASTROPHE};; esac"
    );
    world.write("project/tasks", &tasks).unwrap();
    assert_on_the_floor(&world, "a third call", "sh tasks all");
}

#[test]
fn a_glob_with_too_many_matches_still_counts_what_it_would_lose() {
    let world = World::new();
    for number in 0..300 {
        world
            .write(&format!("project/src/{number}.txt"), "")
            .unwrap();
    }
    world.commit_all("project", "Many files").unwrap();
    world.assert_verdict(Verdict::Allow, "rm src/*.txt");
    world
        .write("project/src/299.txt", "uncommitted work")
        .unwrap();
    world.assert_verdict(Verdict::Ask, "rm src/*.txt");
}

#[test]
fn a_script_that_is_too_long_to_follow_is_an_ask_and_the_floor_still_holds() {
    let world = World::new();
    let digits = "0 1 2 3 4 5 6 7 8 9";
    let many_commands =
        repeated(&format!("for a%n in {digits}; do "), 5) + ":" + &"; done".repeat(5);
    let many_words = repeated(&format!("# {digits} {digits} {digits}\n"), 10_000);
    let deep_blocks = "{ ".repeat(60) + "ls" + &"; }".repeat(60);
    for script in [many_commands, many_words, deep_blocks] {
        world.write("project/long.sh", &script).unwrap();
        world
            .write("project/wipe.sh", &format!("{CATASTROPHE}\n{script}"))
            .unwrap();
        world.assert_verdict(Verdict::Ask, "./long.sh");
        assert_on_the_floor(&world, "in the script", "sh wipe.sh");
        assert_on_the_floor(
            &world,
            "after the script",
            &format!(". ./long.sh; {CATASTROPHE}"),
        );
    }
}

#[test]
fn a_package_file_that_is_too_long_to_read_is_an_ask() {
    let world = World::new();
    world
        .write(
            "project/package.json",
            &(" ".repeat(4 << 20) + r#"{"scripts": {"clean": "rm -r drafts"}}"#),
        )
        .unwrap();
    assert_unreadable(&world, "npm run clean");
}

#[test]
fn a_makefile_that_nests_too_deeply_for_its_parser_is_an_ask() {
    let world = World::new();
    let (start, end) = ("ifndef A\n".repeat(150), "endif\n".repeat(150));
    let makefile = format!("{start}clean:\n\t{CATASTROPHE}\n{end}");
    world.write("project/Makefile", &makefile).unwrap();
    assert_unreadable(&world, "make clean");
}

#[test]
fn a_noxfile_that_is_too_long_is_an_ask_if_it_may_delete() {
    let world = World::new();
    let start = "x = 1\n".repeat(50_000) + "@nox.session\ndef clean(session):\n    ";
    world
        .write("project/noxfile.py", &format!("{start}print(x)\n"))
        .unwrap();
    world.assert_verdict(Verdict::Allow, "nox -s clean");
    world
        .write(
            "project/noxfile.py",
            &format!("{start}shutil.rmtree('/usr')\n"),
        )
        .unwrap();
    assert_unreadable(&world, "nox -s clean");
}
