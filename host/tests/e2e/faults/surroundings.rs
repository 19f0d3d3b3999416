//! Homes, folders and binaries that are not where they were.

use std::fs;
use std::os::unix::fs::symlink;

use guard::model::Verdict;
use serde_json::{Value, json};

use super::{CALLS, assert_usual_verdicts, hook_after, logged_calls, outcome, payload, start};
use crate::agents::QUESTIONABLE;
use crate::support::{GUARD, World};

#[test]
fn with_no_usable_home_variable_the_home_is_still_protected() {
    let world = World::new();
    // guard falls back on the real home of whoever runs the tests, so its own folders are moved out of there.
    let folders =
        "export XDG_CONFIG_HOME=$HOME/.config XDG_DATA_HOME=$HOME/data XDG_STATE_HOME=$HOME/state";
    for damage in ["unset HOME", "HOME=", "HOME=relative", "HOME=$HOME/missing"] {
        let judge = |command| {
            outcome(start(
                hook_after(&world, &format!("{folders}; {damage}")),
                &payload(&world, command),
            ))
        };
        for (command, expected) in &CALLS[..2] {
            assert_eq!(judge(command).0, *expected, "{damage}: {command}");
        }
        for command in ["rm -rf ~", "rm -rf \"$HOME\"/*"] {
            assert!(judge(command).1.contains("floor/"), "{damage}: {command}");
        }
    }
}

#[test]
fn a_deleted_working_directory_leaves_the_verdicts_as_they_are() {
    let world = World::new();
    let hook = || hook_after(&world, "mkdir gone && cd gone && rmdir ../gone");
    assert_usual_verdicts(&world, hook);

    let judge = |command: &str, cwd: Value| {
        outcome(start(
            hook(),
            &json!({"tool_name": "Bash", "tool_input": {"command": command}, "cwd": cwd}),
        ))
    };
    let gone = json!(world.project.join("gone"));
    assert_eq!(judge("cd .. && ls", gone.clone()).0, Verdict::Allow);
    assert_eq!(judge("rm -rf ../drafts", gone.clone()).0, Verdict::Ask);
    assert!(judge("rm -rf ../..", gone).1.contains("floor/"));

    let (verdict, message) = judge("ls", Value::Null);
    assert!(
        verdict == Verdict::Deny && message.contains("working directory"),
        "{message}"
    );
}

#[test]
fn an_upgrade_keeps_the_hook_and_the_log_and_runs_no_stale_code() {
    let world = World::new();
    let (link, cache) = (world.home.join("bin/guard"), world.home.join("cache"));
    let path = format!(
        "{}:{}",
        link.parent().unwrap().display(),
        world.env()["PATH"]
    );
    // As a package manager does it: each version in a folder of its own, and one link.
    let install = |version: &str| {
        let binary = world.home.join(version).join("guard");
        for file in [&binary, &link] {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
        }
        fs::copy(GUARD, &binary).unwrap();
        symlink(binary, &link).unwrap();
    };
    install("old");
    let mut init = world.program("sh");
    assert!(
        init.args(["-c", "guard init claude"])
            .env("PATH", &path)
            .output()
            .unwrap()
            .status
            .success()
    );
    let settings: Value =
        serde_json::from_slice(&fs::read(world.home.join(".claude/settings.json")).unwrap())
            .unwrap();
    let judge = || {
        let mut shell = world.program("sh");
        shell.args([
            "-c",
            settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
                .as_str()
                .unwrap(),
        ]);
        shell.env("XDG_CACHE_HOME", &cache);
        outcome(start(shell, &payload(&world, QUESTIONABLE)))
    };
    assert_eq!(judge().0, Verdict::Ask);
    let logged = logged_calls(&world);

    fs::remove_file(world.home.join("old/guard")).unwrap();
    fs::remove_file(&link).unwrap();
    let (verdict, message) = judge();
    assert!(
        verdict == Verdict::Deny && message.contains("reinstall guard"),
        "{message}"
    );

    install("new");
    // Entries that are whole, and that this wasmtime did not write.
    let entries = fs::read_dir(cache.join("guard/packs"))
        .unwrap()
        .map(|entry| entry.unwrap());
    let mut stale = Vec::new();
    for entry in entries {
        let name = entry.file_name().into_string().unwrap();
        let Some((digest, _)) = name.split_once('-') else {
            continue;
        };
        let checksum = crc32fast::hash(format!("{digest}older code").as_bytes());
        fs::write(
            entry.path(),
            [&b"older code"[..], &checksum.to_le_bytes()].concat(),
        )
        .unwrap();
        stale.push(entry.path());
    }
    assert_eq!(judge().0, Verdict::Ask);
    assert!(
        !stale.is_empty()
            && stale
                .iter()
                .all(|entry| !fs::read(entry).unwrap().starts_with(b"older"))
    );
    assert_eq!(logged_calls(&world), logged + 1);
}
