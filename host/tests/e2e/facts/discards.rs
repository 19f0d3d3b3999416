//! What git's discarding commands lose, and what they leave. `tools/git_truth.py` checks the same against git itself.

use std::fs;

use guard::model::{Loss, Verdict};

use crate::support::World;

/// A clean `feature` branch. Both it and `main` have changed `src/main.py` and one end of `list.txt`, and only `main`
/// has `extra.txt` and `docs/guide.md`.
fn diverged() -> World {
    let world = World::new();
    let list = |first: &str, last: &str| format!("{first}\n2\n3\n4\n5\n6\n{last}\n");
    world.write("project/list.txt", &list("1", "7")).unwrap();
    world.commit_all("project", "Everything").unwrap();
    world.run_git("project", "checkout -B main");
    world.write("project/list.txt", &list("one", "7")).unwrap();
    for name in ["src/main.py", "extra.txt", "docs/guide.md"] {
        world.write(&format!("project/{name}"), "theirs\n").unwrap();
    }
    world.commit_all("project", "Theirs").unwrap();
    world.run_git("project", "checkout feature");
    world
        .write("project/list.txt", &list("1", "seven"))
        .unwrap();
    world.write("project/src/main.py", "ours\n").unwrap();
    world.commit_all("project", "Ours").unwrap();
    world
}

/// Stopped at a conflict in `src/main.py`.
fn in_conflict(subcommand: &str) -> World {
    let world = diverged();
    world.git("project", &[subcommand, "main"]).unwrap_err();
    world
}

impl World {
    #[track_caller]
    fn assert_all(&self, expected: Verdict, texts: &[&str]) {
        for text in texts {
            self.assert_verdict(expected, text);
        }
    }
}

#[test]
fn a_conflict_is_work_once_someone_has_touched_it() {
    for subcommand in ["merge", "rebase", "cherry-pick"] {
        let world = in_conflict(subcommand);
        let abort = format!("git {subcommand} --abort");
        let texts = [
            abort.as_str(),
            "git reset --hard",
            "git reset --merge",
            "git checkout --theirs src/main.py",
            "git checkout -m src/main.py",
            "git restore --ours src",
            "git restore --source=HEAD src",
            "git rm src/main.py",
        ];
        world.assert_all(Verdict::Allow, &texts);
        world.create("project/src/main.py");
        world.assert_all(Verdict::Ask, &texts);
        world.run_git("project", "add src/main.py");
        world.assert_all(Verdict::Ask, &texts[..3]);
        assert_eq!(world.stake(&abort).description, "changes to src/main.py");
    }
}

#[test]
fn a_rebase_resets_hard_and_a_merge_keeps_unstaged_changes() {
    let world = in_conflict("rebase");
    world.create("project/README.md");
    world.assert_all(Verdict::Ask, &["git rebase --abort", "git rebase --skip"]);
    world.assert_all(
        Verdict::Allow,
        &[
            "git rebase --continue",
            "git rebase --quit",
            "git merge --abort",
        ],
    );

    let world = in_conflict("cherry-pick");
    world.create("project/README.md");
    let texts = [
        "git cherry-pick --abort",
        "git cherry-pick --skip",
        "git revert --abort",
        "git reset --merge",
    ];
    world.assert_all(Verdict::Allow, &texts);
    world.assert_verdict(Verdict::Allow, "git rebase --abort");
    world.assert_verdict(Verdict::Ask, "git add -u && git cherry-pick --abort");
    world.run_git("project", "add README.md");
    world.assert_all(Verdict::Ask, &texts);
}

#[test]
fn reset_merge_drops_staged_work_with_no_merge_under_way() {
    let world = World::new();
    world.assert_verdict(Verdict::Allow, "git reset --merge");
    world.run_git("project", "add notes.txt");
    world.assert_verdict(Verdict::Ask, "git reset --merge");
    world.assert_all(
        Verdict::Allow,
        &[
            "git merge --abort",
            "git am --abort",
            "git checkout HEAD -- notes.txt",
        ],
    );
}

#[test]
fn what_a_popped_stash_staged_is_not_taken_for_a_merge() {
    let world = diverged();
    world.create("project/new.txt");
    for step in [
        "add new.txt",
        "stash",
        "commit --allow-empty -m Later",
        "stash pop",
    ] {
        world.run_git("project", step);
    }
    world.assert_verdict(Verdict::Ask, "git reset --hard");
}

#[test]
fn what_git_refuses_during_a_conflict_loses_nothing() {
    let world = in_conflict("merge");
    world.create("project/README.md");
    world.assert_all(
        Verdict::Allow,
        &["git checkout .", "git restore .", "git switch -f main"],
    );
    world.assert_all(
        Verdict::Allow,
        &[
            "git stash pop; git checkout .",
            "git commit -m x && git reset --hard",
        ],
    );
    world.assert_all(
        Verdict::Ask,
        &[
            "git checkout -f .",
            "git checkout README.md",
            "git restore --ignore-unmerged .",
            "git add src && git checkout .",
            "git merge --abort && git switch -f main",
        ],
    );
}

#[test]
fn a_commit_with_nothing_staged_fails_unless_a_hook_stages_something() {
    let world = World::new();
    world.assert_verdict(Verdict::Allow, "git commit -m x && git checkout .");
    world.assert_all(
        Verdict::Ask,
        &[
            "git commit -m x; git checkout .",
            "git commit --allow-empty -m x && git checkout .",
            "git add notes.txt && git commit -m x && git checkout .",
        ],
    );
    world.create("project/.git/hooks/pre-commit");
    world.assert_verdict(Verdict::Ask, "git commit -m x && git checkout .");
}

#[test]
fn a_file_that_has_left_the_index_is_overwritten_from_head() {
    let world = diverged();
    let texts = [
        "git reset --hard",
        "git checkout -f",
        "git reset && git checkout .",
        "git restore -SW src",
    ];
    world.run_git("project", "rm --cached src/util.py");
    world.assert_loss(Loss::Nothing, &texts);
    world.create("project/src/util.py");
    world.assert_loss(Loss::Work, &texts);
    world.assert_loss(
        Loss::Nothing,
        &["git checkout .", "git checkout HEAD -- README.md"],
    );
    fs::remove_file(world.project.join(".git/index")).unwrap();
    assert_eq!(
        world.stake("git reset --hard").description,
        "the untracked file src/util.py"
    );
}

#[test]
fn an_untracked_file_in_the_way_of_another_commit_is_work() {
    let texts = [
        "git reset --hard main",
        "git checkout -f main",
        "git checkout -f -",
        "git switch -f -c new main",
        "git checkout main -- .",
        "git restore --source=main .",
        "git read-tree --reset -u main",
    ];
    // A file for a file, a file for a folder, and a folder for a file.
    for path in [
        "project/docs/guide.md",
        "project/docs",
        "project/extra.txt/plan.md",
    ] {
        let world = diverged();
        world.write("project/unrelated.txt", "untracked\n").unwrap();
        world.assert_loss(Loss::Nothing, &texts);
        world.create(path);
        world.assert_loss(Loss::Work, &texts);
        world.assert_loss(
            Loss::Nothing,
            &[
                "git reset --hard",
                "git checkout main -- src",
                "git stash -u && git reset --hard main",
            ],
        );
    }
}

#[test]
fn a_skip_worktree_file_is_left_alone_while_its_entry_stays() {
    let world = diverged();
    world.run_git("project", "update-index --skip-worktree src/main.py");
    world.create("project/src/main.py");
    world.assert_loss(
        Loss::Nothing,
        &[
            "git reset --hard",
            "git checkout .",
            "git checkout HEAD -- src",
        ],
    );
    world.assert_loss(
        Loss::Work,
        &[
            "git checkout main -- src",
            "git checkout --ignore-skip-worktree-bits .",
            "git update-index --no-skip-worktree src/main.py && git checkout .",
            "git ls-files | xargs rm",
        ],
    );
}

#[test]
fn git_does_not_notice_that_an_assume_unchanged_file_has_changed() {
    let world = World::new();
    let texts = [
        "git stash",
        "git add -u && git checkout .",
        "git commit -am x && git reset --hard",
        "git stash push -u -m later",
        "git rm src/util.py",
    ];
    world.run_git("project", "update-index --assume-unchanged src/util.py");
    world.assert_all(Verdict::Allow, &texts);
    world.create("project/src/util.py");
    world.assert_all(Verdict::Ask, &texts);
    world.assert_all(
        Verdict::Allow,
        &["git stash list", "git stash push src/main.py"],
    );
}

#[test]
fn a_forced_rename_overwrites_its_destination() {
    let world = World::new();
    world.create("project/drafts/README.md");
    world.assert_all(
        Verdict::Ask,
        &[
            "git mv -f README.md notes.txt",
            "git mv --force README.md src/main.py",
            "git mv -f README.md drafts",
        ],
    );
    world.assert_all(
        Verdict::Allow,
        &[
            "git mv README.md notes.txt",
            "git mv -f README.md src/util.py",
            "git mv -f README.md src",
        ],
    );
}

#[test]
fn removing_a_detached_worktree_gives_the_commit_that_it_strands() {
    let world = World::new();
    let texts = [
        "git worktree remove ../trial",
        "git worktree remove --force trial",
    ];
    world.run_git("project", "worktree add --detach ../trial");
    world.run_git("project", "commit -am Later");
    world.assert_all(Verdict::Allow, &texts);
    world.run_git("trial", "commit --allow-empty -m Stranded");
    let commit = fs::read_to_string(world.project.join(".git/worktrees/trial/HEAD")).unwrap();
    for text in texts {
        let decision = world.judge(text);
        assert_eq!(decision.verdict(), Verdict::Warn, "{text}");
        assert!(
            decision.findings[0].reason.contains(&commit[..12]),
            "{:?}",
            decision.findings
        );
    }
}

#[test]
fn clean_takes_the_changes_in_a_nested_worktree_when_forced_twice() {
    let world = diverged();
    world.run_git("project", "worktree add trial main");
    world.assert_loss(Loss::Nothing, &["git clean -ffd"]);
    world.create("project/trial/src/util.py");
    world.assert_loss(Loss::Nothing, &["git clean -fd"]);
    world.assert_loss(Loss::Work, &["git clean -ffd"]);
    world.write("project/.git/info/exclude", "trial\n").unwrap();
    world.assert_loss(Loss::Nothing, &["git clean -ffd"]);
    world.assert_loss(Loss::Work, &["git clean -ffdx trial"]);
}

#[test]
fn clearing_stashes_matters_only_if_there_may_be_one() {
    let world = World::new();
    let texts = ["git stash clear", "git update-ref -d refs/stash"];
    world.assert_all(Verdict::Allow, &texts);
    world.assert_all(
        Verdict::Ask,
        &[
            "git stash; git stash clear",
            "cd \"$(cat where)\" && git stash clear",
        ],
    );
    world.run_git("project", "stash");
    world.assert_all(Verdict::Ask, &texts);
}

#[test]
fn a_damaged_index_is_named_as_the_cause() {
    let world = World::new();
    world
        .write("project/.git/index", &"not an index ".repeat(9))
        .unwrap();
    for text in ["git clean -fd src", "git reset --hard", "rm -rf src"] {
        let description = world.stake(text).description;
        assert!(
            description.contains(".git/index is damaged"),
            "{text}: {description}"
        );
    }
}
