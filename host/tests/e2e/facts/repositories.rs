//! The states that a repository can be in.

mod formats;

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;

use guard::model::{Loss, Verdict};

use crate::support::World;

fn committed() -> World {
    let world = World::new();
    world.commit_all("project", "Everything").unwrap();
    world
}

#[test]
fn a_clean_tree_loses_nothing_but_its_history() {
    let world = committed();
    world.assert_loss(
        Loss::Nothing,
        &[
            "git reset --hard",
            "git clean -fd",
            "rm -rf src drafts",
            "rm -f .git/index.lock",
        ],
    );
    world.assert_loss(
        Loss::History,
        &["rm -rf .git", "rm -rf ../project", "rm -rf ../other"],
    );
}

#[test]
fn staged_changes_survive_a_checkout_but_not_a_reset() {
    let world = World::new();
    world.run_git("project", "add src drafts");
    world.assert_loss(
        Loss::Nothing,
        &["git checkout -- .", "git clean -fd drafts"],
    );
    world.assert_loss(
        Loss::Work,
        &[
            "git reset --hard",
            "git checkout HEAD -- src",
            "rm -rf drafts",
        ],
    );
}

#[test]
fn content_decides_and_not_timestamps() {
    let world = committed();
    world.write("project/src/util.py", "placeholder\n").unwrap();
    world
        .write("project/src/feature.py", "placeholder\r\n")
        .unwrap();
    fs::remove_file(world.project.join("README.md")).unwrap();
    world.assert_loss(Loss::Nothing, &["git reset --hard"]);

    // Same size and same time as the index records, in the tick in which the index was written.
    let file = world.project.join("notes.txt");
    let recorded = fs::metadata(&file).unwrap().modified().unwrap();
    fs::write(&file, "PLACEHOLDER\n").unwrap();
    for path in [file, world.project.join(".git/index")] {
        File::open(path).unwrap().set_modified(recorded).unwrap();
    }
    assert_eq!(
        world.stake("git reset --hard").description,
        "changes to notes.txt"
    );
}

#[test]
fn a_linked_worktree_is_part_of_the_project_wherever_it_lies() {
    let world = World::new();
    world.run_git("project", "worktree add ../../trees/fix main");
    let texts = [
        "rm -rf ../../trees",
        "git worktree remove --force fix",
        "git -C ../../trees/fix reset --hard",
    ];
    world.assert_loss(Loss::Nothing, &texts);
    world.create("../trees/fix/README.md");
    world.assert_loss(Loss::Work, &texts);
}

#[test]
fn a_submodule_is_judged_by_its_own_state() {
    let world = committed();
    world.run_git(
        "project",
        "-c protocol.file.allow=always submodule add ../other libs/other",
    );
    world.commit_all("project", "Add a submodule").unwrap();
    let texts = [
        "rm -rf libs",
        "git submodule deinit -f --all",
        "git reset --hard --recurse-submodules",
        "git submodule update --force",
        "git submodule foreach git reset --hard",
    ];
    world.assert_loss(Loss::Nothing, &texts);
    world.create("project/libs/other/README.md project/libs/other/new.txt");
    world.assert_loss(Loss::Work, &texts);
    world.assert_loss(Loss::Nothing, &["git reset --hard", "git clean -ffd"]);
    world.assert_loss(
        Loss::Work,
        &[
            "git stash -u && git submodule update --force",
            "git commit -am x && rm -rf libs",
        ],
    );
    world.run_git("project", "config submodule.recurse true");
    world.assert_loss(Loss::Work, &["git reset --hard"]);
}

#[test]
fn clean_takes_a_nested_repository_only_when_forced_twice() {
    let world = committed();
    world.run_git("project", "clone ../other nested");
    world.assert_loss(Loss::Nothing, &["git clean -fd"]);
    world.assert_loss(Loss::History, &["git clean -ffd", "rm -rf nested"]);
}

#[test]
fn a_damaged_index_is_not_taken_for_a_clean_tree() {
    let world = committed();
    world
        .write("project/.git/index", &"not an index ".repeat(9))
        .unwrap();
    world.assert_loss(Loss::Unknown, &["git reset --hard", "rm -rf src"]);
}

#[test]
fn configured_aliases_are_followed() {
    let world = World::new();
    world
        .write(".gitconfig", "[include]\npath = ~/aliases\n")
        .unwrap();
    world
        .write(
            "aliases",
            "[alias]\nundo = reset --hard\nwipe = !git clean -fd\nagain = again\n",
        )
        .unwrap();
    world.assert_loss(Loss::Work, &["git undo", "cd src && git wipe"]);
    world.assert_verdict(Verdict::Allow, "git again");
}

#[test]
fn a_warning_gives_the_commit_to_recover_from() {
    let world = World::new();
    world.run_git("project", "stash");
    for (text, reference) in [
        ("git branch -D feature", "heads/feature"),
        ("git stash drop", "stash"),
    ] {
        let commit = fs::read_to_string(world.project.join(".git/refs").join(reference)).unwrap();
        let decision = world.judge(text);
        assert_eq!(decision.verdict(), Verdict::Warn);
        assert!(
            decision.findings[0].reason.contains(&commit[..12]),
            "{:?}",
            decision.findings
        );
    }
}

#[test]
fn looking_runs_nothing_that_the_repository_configures() {
    let world = World::new();
    let (program, marker) = (world.home.join("record"), world.home.join("marker"));
    world
        .write(
            "record",
            &format!("#!/bin/sh\necho \"$@\" >> '{}'\n", marker.display()),
        )
        .unwrap();
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    for key in [
        "filter.record.clean",
        "filter.record.smudge",
        "diff.record.textconv",
        "core.fsmonitor",
        "core.pager",
    ] {
        world
            .git("project", &["config", key, program.to_str().unwrap()])
            .unwrap();
    }
    world
        .write("project/.gitattributes", "* filter=record diff=record\n")
        .unwrap();
    world.write("project/src/util.py", "PLACEHOLDER\n").unwrap();

    for text in [
        "git reset --hard HEAD~1",
        "git clean -fdx",
        "rm -rf src",
        "git diff --name-only | xargs rm",
    ] {
        world.guard(&["check", "--", text]).assert().code(3);
    }
    assert!(!marker.exists());

    world.run_git("project", "status");
    assert!(
        marker.exists(),
        "git itself runs the program, so the marker can tell"
    );
}

#[test]
fn work_that_the_call_unstages_is_no_longer_safe_in_the_index() {
    let world = World::new();
    world.run_git("project", "add .");
    world.assert_loss(
        Loss::Nothing,
        &[
            "git reset --soft HEAD~1 && git checkout .",
            "git reset && git add -A && git clean -fd",
        ],
    );
    world.assert_loss(
        Loss::Nothing,
        &[
            "git restore --staged drafts && git restore src",
            "git reset src && git clean -fd drafts",
        ],
    );
    let unstaging = [
        "git restore --staged . && git restore .",
        "git reset HEAD src/main.py && git checkout -- src/main.py",
        "git stash && git stash pop && git checkout .",
        "git reset && git clean -fd",
    ];
    world.assert_loss(Loss::Work, &unstaging);
}

#[test]
fn a_hard_reset_follows_a_rename_that_git_made() {
    let world = World::new();
    world.assert_loss(
        Loss::Nothing,
        &["mv src/main.py src/app.py && git reset --hard"],
    );
    world.assert_loss(
        Loss::Work,
        &["git mv src/main.py src/app.py && git reset --hard"],
    );
}

#[test]
fn a_worktree_takes_its_secrets_with_it_unless_they_are_copies() {
    let world = World::new();
    world.run_git("project", "worktree add ../fix main");
    let texts = [
        "git worktree remove ../fix",
        "git worktree remove --force ../fix",
        "rm -rf ../fix",
    ];
    fs::copy(world.project.join(".env"), world.home.join("fix/.env")).unwrap();
    for text in texts {
        world.assert_verdict(Verdict::Allow, text);
    }
    world.create("fix/.env");
    for text in texts {
        world.assert_verdict(Verdict::Ask, text);
    }
}

#[test]
fn new_source_is_work_whatever_its_folder_is_called() {
    let world = committed();
    world.create("project/docs/_build/index.html project/web/package.json project/web/out/app.ts");
    world.assert_loss(Loss::Nothing, &["rm -rf docs web/out"]);
    world.create("project/app/coverage/page.tsx");
    world.assert_loss(
        Loss::Work,
        &["rm -rf app", "rm -rf app/coverage", "git clean -fd app"],
    );
}
