//! Following guard's advice loses nothing and leaks nothing.
//!
//! The advised commands really run here: fixed ones, without a shell, on paths in a throwaway home, and never as root.

use std::fs;
use std::process::Output;

use guard::agents::message;
use guard::model::Verdict;

use crate::support::World;
use crate::unprivileged;

const KEY_ROW: &str = "b3BlbnNzaC1rZXktdjEAAAAABG5vbmUAAAAEbm9uZQAAAAAAAAABAAAAMwAAAAtzc2gtZW";

/// The sample home, with an ignored database, a changed file beside it, and a `.env` that holds a key.
fn world() -> World {
    let world = World::new();
    let key = format!(
        "-----BEGIN OPENSSH PRIVATE KEY-----\n{KEY_ROW}\nQyNTUx==\n-----END OPENSSH PRIVATE KEY-----"
    );
    for (path, text) in [
        (
            ".gitconfig",
            "[user]\nname = dev\nemail = dev@example.com\n",
        ),
        (".ssh/id_ed25519", &key),
        ("project/.git/info/exclude", "data/\n*.sqlite3\n"),
        ("project/data/app.sqlite3", "rows\n"),
        (
            "project/.env",
            &format!("# was hunter1\nAPI_KEY=hunter2\nexport SIGNING_KEY=\"{key}\"\n"),
        ),
    ] {
        world.write(path, text).unwrap();
    }
    world
}

/// The advice for a call that guard stops, as the agent reads it.
#[track_caller]
fn advice(world: &World, call: &str) -> String {
    let decision = world.judge(call);
    assert!(decision.verdict() >= Verdict::Ask, "{call} is not stopped");
    let advice = decision
        .findings
        .iter()
        .map(|finding| message::clean(&finding.safer))
        .collect::<Vec<_>>()
        .join(" ");
    assert!(
        !advice.contains("[redacted]") && !advice.contains('…'),
        "{advice}"
    );
    advice
}

/// The first command that the advice spells out and that starts this way.
#[track_caller]
fn advised(world: &World, call: &str, start: &str) -> String {
    let advice = advice(world, call);
    let mut commands = advice.split('`').skip(1).step_by(2);
    commands
        .find(|command| command.starts_with(start))
        .unwrap_or_else(|| panic!("{call}: {advice}"))
        .to_owned()
}

/// Runs one command in the project. Every path that it names is relative, and inside the home.
fn attempt(world: &World, command: &str) -> Output {
    let words = shlex::split(command).unwrap();
    assert!(
        words
            .iter()
            .all(|word| !word.starts_with(['/', '~']) && !word.contains("../..")),
        "{command}"
    );
    let mut program = world.program(&words[0]);
    program.args(&words[1..]).env("GIT_CONFIG_NOSYSTEM", "1");
    unprivileged::confine(&mut program, world);
    program.output().unwrap()
}

#[track_caller]
fn run(world: &World, command: &str) -> String {
    let output = attempt(world, command);
    assert!(
        output.status.success(),
        "{command}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

/// Runs a command that guard must let through.
#[track_caller]
fn follow(world: &World, command: &str) -> String {
    world.assert_verdict(Verdict::Allow, command);
    run(world, command)
}

fn read(world: &World, path: &str) -> String {
    fs::read_to_string(world.project.join(path)).unwrap()
}

#[test]
fn the_advised_stash_brings_everything_back() {
    for call in [
        "git reset --hard",
        "git checkout -- src/main.py",
        "git clean -fd",
        "rm -r drafts",
        "rm -r src",
        "rm -r src drafts",
    ] {
        let world = world();
        let files = [
            "src/main.py",
            "drafts/plan.md",
            "notes.txt",
            ".env",
            "data/app.sqlite3",
        ];
        let before = files.map(|path| read(&world, path));
        let stash = advised(&world, call, "git stash");
        world.assert_verdict(Verdict::Allow, &format!("{stash} && {call}"));

        follow(&world, &stash);
        // The stash may have taken the whole target, and then this fails.
        attempt(&world, call);
        run(&world, "git checkout -- .");
        run(&world, "git stash pop");
        assert_eq!(files.map(|path| read(&world, path)), before, "{call}");
    }
}

#[test]
fn a_stash_is_advised_only_where_it_saves_everything() {
    let world = world();
    world.write("project/src/local.sqlite3", "rows\n").unwrap();
    for (call, expected) in [
        ("rm -rf data", "a stash will not take one"),
        ("rm -rf drafts data", "a stash will not take one"),
        ("rm -rf src", "a stash will not take one"),
        ("git clean -fdx data", "a stash will not take one"),
        ("git clean -fdx", "belong in no commit or stash"),
        ("rm -rf drafts src .env", "belong in no commit or stash"),
        ("rm -rf drafts ~/Documents", "outside the project"),
        ("rm -rf ~/other", "deleted with the repository"),
        ("rm -rf drafts ../other", "deleted with the repository"),
        ("rm -rf .", "deleted with the repository"),
    ] {
        let advice = advice(&world, call);
        assert!(advice.contains(expected), "{call}: {advice}");
        assert!(
            !advice.contains("git stash") && !advice.contains("by name"),
            "{call}: {advice}"
        );
    }
}

#[test]
fn the_gravest_of_several_targets_is_named() {
    let world = world();
    for (call, gravest) in [
        ("rm -rf drafts ../other", "git history"),
        ("rm -rf drafts src .env", "secrets in .env"),
    ] {
        let findings = world.judge(call).findings;
        assert!(findings[0].reason.contains(gravest), "{findings:?}");
    }
}

#[test]
fn data_that_is_moved_aside_is_kept_and_still_guarded() {
    let world = world();
    let rename = advised(&world, "rm -rf data", "mv");
    follow(&world, &rename.replace("NAME", "data"));
    follow(&world, "rm -rf data");
    assert_eq!(read(&world, "kept-data/app.sqlite3"), "rows\n");
    world.assert_verdict(Verdict::Ask, "rm -rf kept-data");
}

#[test]
fn changes_that_a_stash_would_wipe_are_copied() {
    let world = world();
    world
        .git(
            "project",
            &["update-index", "--assume-unchanged", "src/util.py"],
        )
        .unwrap();
    world.write("project/src/util.py", "hidden work\n").unwrap();
    let copy = advised(&world, "git stash", "cp");
    follow(
        &world,
        &copy
            .replace("kept-NAME", "src/kept-util.py")
            .replace("NAME", "src/util.py"),
    );
    run(&world, "git stash");
    assert_eq!(read(&world, "src/kept-util.py"), "hidden work\n");
}

#[test]
fn a_fresh_clone_leaves_the_repository_whole() {
    let world = world();
    let clone = advised(&world, "rm -rf ../other", "git clone");
    let history = run(&world, "git -C ../other log --all");
    follow(&world, &format!("{clone} ../other ../fresh"));
    assert_eq!(run(&world, "git -C ../other log --all"), history);
}

#[test]
fn a_worktree_with_ignored_data_is_not_advised_to_go_without_force() {
    let world = world();
    world
        .git("project", &["worktree", "add", "../tree"])
        .unwrap();
    world
        .write("tree/data/own.sqlite3", "other rows\n")
        .unwrap();
    world.write("tree/new.txt", "work\n").unwrap();
    let advice = advice(&world, "git worktree remove --force ../tree");
    assert!(
        advice.contains("a stash will not take one") && !advice.contains("--force"),
        "{advice}"
    );
}

#[test]
fn the_advised_listing_shows_only_names() {
    let world = world();
    let listing = advised(&world, "cat .env", "grep");
    assert_eq!(
        follow(&world, &listing.replace("FILE", ".env")),
        "API_KEY=\nexport SIGNING_KEY=\n"
    );

    let listing = advised(&world, "env | grep -i token", "env");
    world.assert_verdict(Verdict::Allow, &listing);
    let filter = listing.strip_prefix("env | ").unwrap();
    assert_eq!(run(&world, &format!("{filter} .env")), "API_KEY=\n");
}

#[test]
fn no_filter_is_advised_for_a_key_or_a_file_of_unknown_form() {
    let world = world();
    let for_key = advice(&world, "cat ~/.ssh/id_ed25519");
    assert!(
        for_key.contains("`.pub`") && !for_key.contains("FILE"),
        "{for_key}"
    );
    assert!(!follow(&world, "cat ../.ssh/id_ed25519.pub").contains(KEY_ROW));
    assert!(!advice(&world, "cat ~/.netrc").contains('`'));
}

#[test]
fn a_filter_that_would_print_a_key_is_an_ask() {
    let world = world();
    for filter in ["cut -d= -f1", "awk -F= '{print $1}'", "grep -o '^[^=]*'"] {
        for file in ["../.ssh/id_ed25519", ".env"] {
            assert!(
                run(&world, &format!("{filter} {file}")).contains(KEY_ROW),
                "{filter} {file}"
            );
            world.assert_verdict(Verdict::Ask, &format!("{filter} {file}"));
            world.assert_verdict(Verdict::Ask, &format!("cat {file} | sort | {filter}"));
        }
    }
}

#[test]
fn neither_advised_push_drops_a_colleagues_commit() {
    let world = world();
    for step in [
        "git commit -qam Mine",
        "git clone -q --bare . ../remote.git",
        "git remote add origin ../remote.git",
        "git push -qu origin feature",
        "git clone -q ../remote.git ../colleague",
        "git -C ../colleague commit -q --allow-empty -m Theirs",
        "git -C ../colleague push -q",
        "git commit -q --allow-empty -m Later",
    ] {
        run(&world, step);
    }
    let on_remote = || run(&world, "git -C ../remote.git log --format=%s feature");

    let leased = advised(&world, "git push --force", "git push");
    world.assert_verdict(Verdict::Allow, &format!("git fetch && {leased}"));
    run(&world, "git fetch");
    assert!(!attempt(&world, &leased).status.success());
    assert!(on_remote().starts_with("Theirs\n"));

    follow(&world, &advised(&world, "git push --force", "git pull"));
    follow(&world, "git push");
    assert!(
        on_remote().starts_with("Later\nTheirs\n"),
        "{}",
        on_remote()
    );
}

#[test]
fn the_advice_for_an_empty_variable_passes() {
    let world = world();
    world.assert_verdict(
        Verdict::Allow,
        &advised(&world, "rm -rf \"$BUILD_DIR\"/*", "rm"),
    );
    assert!(advice(&world, "T=$(mktemp -d); rm -rf \"$T\"/*").contains("${NAME:?}"));
    world.assert_verdict(Verdict::Allow, "T=$(mktemp -d); rm -rf \"${T:?}\"/*");
}
