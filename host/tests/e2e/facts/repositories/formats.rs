//! Each way in which git stores refs and objects gives the same answers.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use guard::facts::git::{Location, Repository};
use guard::model::{Loss, Verdict};

use crate::support::World;

const FORMATS: [&str; 3] = [
    "--ref-format=reftable",
    "--object-format=sha256",
    "--ref-format=reftable --object-format=sha256",
];

/// The sample project, all committed on `main` in a repository of this format.
fn stored_as(format: &str) -> World {
    let world = World::new();
    fs::rename(world.project.join(".git"), world.home.join("old-history")).unwrap();
    world.run_git("project", &format!("init -b main {format}"));
    world.commit_all("project", "Everything").unwrap();
    world
}

fn location(world: &World) -> Location {
    Location::at(&world.project).unwrap()
}

fn commit_by_git(world: &World, revision: &str) -> Option<String> {
    let mut git = world.program("git");
    let output = git
        .args([
            "rev-parse",
            "--verify",
            "-q",
            &format!("{revision}^{{commit}}"),
        ])
        .output()
        .unwrap();
    if !output.status.success() {
        return None;
    }
    Some(String::from_utf8(output.stdout).unwrap().trim().to_owned())
}

fn tables(world: &World) -> Vec<PathBuf> {
    let folder = world.project.join(".git/reftable");
    fs::read_to_string(folder.join("tables.list"))
        .unwrap()
        .lines()
        .map(|name| folder.join(name))
        .collect()
}

#[test]
fn clean_and_changed_files_are_told_apart() {
    for format in FORMATS {
        let world = stored_as(format);
        let texts = ["git reset --hard", "rm -rf src"];
        world.assert_loss(Loss::Nothing, &texts);
        world.create("project/src/main.py");
        world.assert_loss(Loss::Work, &texts);
        world.run_git("project", "add src");
        world.assert_loss(Loss::Work, &texts);
        world.assert_loss(Loss::Nothing, &["git checkout -- .", "rm -rf drafts"]);
    }
}

#[test]
fn the_current_and_the_default_branch_are_known() {
    for format in FORMATS {
        let world = stored_as(format);
        world.assert_verdict(Verdict::Ask, "git push --force-with-lease");
        world.run_git("project", "checkout -b develop");
        world.assert_verdict(Verdict::Allow, "git push --force-with-lease");
        world.run_git(
            "project",
            "symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/develop",
        );
        world.assert_verdict(Verdict::Ask, "git push --force-with-lease");

        world.run_git("project", "worktree add -b fix ../fix");
        assert_eq!(
            Location::at(&world.home.join("fix"))
                .unwrap()
                .branch()
                .as_deref(),
            Some("fix")
        );
        world.assert_loss(Loss::Nothing, &["git -C ../fix reset --hard"]);
    }
}

#[test]
fn revisions_name_the_commits_that_git_finds() {
    for format in FORMATS {
        let world = stored_as(format);
        // Small blocks, so that a few hundred refs need many of them and an index.
        world.run_git("project", "config reftable.blockSize 512");
        world.run_git("project", "tag -a -m Release v1");
        world.run_git("project", "commit --allow-empty -m Second");
        let creations: String = (0..400)
            .map(|number| format!("create refs/heads/topic/{number} HEAD\n"))
            .collect();
        world.write("creations", &creations).unwrap();
        let input = fs::File::open(world.home.join("creations")).unwrap();
        assert!(
            world
                .program("git")
                .args(["update-ref", "--stdin"])
                .stdin(input)
                .status()
                .unwrap()
                .success()
        );
        world.run_git("project", "pack-refs --all");
        // These go into newer tables, which hide what the older one says.
        world.run_git("project", "branch -D topic/7");
        world.run_git("project", "branch -f topic/399 v1");
        world.create("project/README.md");
        world.run_git("project", "stash");
        assert!(!format.contains("reftable") || tables(&world).len() > 1);

        let repository = Repository::new(location(&world), &world.machine());
        let named = "HEAD @ HEAD~1 main^ v1 refs/tags/v1 heads/main topic/0 topic/39 topic/399 topic/99 stash@{0}";
        for revision in named.split(' ') {
            let expected = commit_by_git(&world, revision).unwrap();
            assert_eq!(
                repository.commit(revision).map(|id| id.to_string()),
                Some(expected),
                "{format}: {revision}"
            );
        }
        for revision in ["topic/7", "topic", "zzz", "HEAD~2"] {
            assert_eq!(
                (repository.commit(revision), commit_by_git(&world, revision)),
                (None, None),
                "{revision}"
            );
        }
    }
}

#[test]
fn a_damaged_reftable_is_not_taken_for_an_empty_one() {
    let world = stored_as(FORMATS[0]);
    world.run_git("project", "checkout -b topic");
    world.run_git("project", "pack-refs --all");
    let [table] = &tables(&world)[..] else {
        panic!("packing leaves one table")
    };
    let whole = fs::read(table).unwrap();
    let location = location(&world);
    for length in 0..whole.len() {
        fs::write(table, &whole[..length]).unwrap();
        assert!(location.try_branch().is_err(), "cut at {length}");
    }
    world.assert_verdict(Verdict::Ask, "git push --force-with-lease");
    world.assert_loss(Loss::Unknown, &["git reset --hard"]);

    // A block has no checksum, but no damage to one reads as a detached `HEAD` unless it hits the name itself.
    let name = whole
        .windows(11)
        .position(|bytes| bytes == b"refs/heads/")
        .unwrap();
    for position in (0..whole.len()).filter(|position| !(name..name + 11).contains(position)) {
        let mut damaged = whole.clone();
        damaged[position] = 0xff;
        fs::write(table, damaged).unwrap();
        assert!(
            !matches!(location.try_branch(), Ok(None)),
            "damage at {position}"
        );
    }
}

#[test]
fn ignore_rules_count_only_where_git_reads_them() {
    let world = World::new();
    world.write("everything", "*\n").unwrap();
    symlink(
        world.home.join("everything"),
        world.project.join("drafts/.gitignore"),
    )
    .unwrap();
    world.assert_loss(Loss::Work, &["git clean -fd drafts"]);

    // Whether `plan.md` is ignored cannot be told, whatever the lists above it say.
    fs::remove_file(world.project.join("drafts/.gitignore")).unwrap();
    world
        .write("project/.git/info/exclude", "plan.md\n")
        .unwrap();
    let ignores = || {
        let repository = Repository::new(location(&world), &world.machine());
        repository
            .try_ignores(&world.project.join("drafts/plan.md"), false)
            .ok()
    };
    assert_eq!(ignores(), Some(true));
    fs::File::create(world.project.join("drafts/.gitignore"))
        .unwrap()
        .set_len(17 << 20)
        .unwrap();
    assert_eq!(ignores(), None);
}
