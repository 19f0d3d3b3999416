//! Too little disk, memory or file descriptors, and too many callers.

use std::fs;
use std::io::Write;
use std::process::Stdio;
use std::time::Duration;

use guard::model::Verdict;

use super::{
    CALLS, assert_usual_verdicts, guard_after, hook_after, logged_calls, outcome, payload, start,
};
use crate::agents::{QUESTIONABLE, text};
use crate::support::World;

const COLD_CACHE: &str = "export XDG_CACHE_HOME=~/cache";

/// Every write to a file fails, as on a full disk, and also for root.
const FULL_DISK: &str = "trap '' XFSZ; ulimit -f 0";

#[test]
fn with_nowhere_to_write_the_verdicts_are_the_same() {
    let world = World::new();
    // Not even root can make a folder below a file.
    assert_usual_verdicts(&world, || {
        hook_after(
            &world,
            "export XDG_STATE_HOME=~/.bashrc XDG_DATA_HOME=~/.bashrc",
        )
    });
}

#[test]
fn a_full_disk_changes_no_verdict_and_leaves_the_log_and_the_cache_sound() {
    let world = World::new();
    assert_usual_verdicts(&world, || hook_after(&world, "true"));
    assert_usual_verdicts(&world, || {
        hook_after(&world, &format!("{COLD_CACHE}; {FULL_DISK}"))
    });
    assert_eq!(logged_calls(&world), CALLS.len());
    let mut cached = fs::read_dir(world.home.join("cache/guard/packs")).unwrap();
    assert!(cached.all(|file| {
        file.unwrap()
            .path()
            .extension()
            .is_some_and(|ending| ending == "lock")
    }));

    assert_usual_verdicts(&world, || hook_after(&world, "true"));
    assert_eq!(logged_calls(&world), 2 * CALLS.len());
}

#[test]
fn a_full_disk_leaves_an_agents_settings_as_they_were() {
    let world = World::new();
    let settings = "{\"theme\": \"dark\"}\n";
    world.write(".claude/settings.json", settings).unwrap();
    let init = guard_after(&world, FULL_DISK, &["init", "claude"])
        .output()
        .unwrap();
    assert!(
        init.status.code() == Some(2) && text(&init.stderr).contains("settings.json"),
        "{init:?}"
    );
    assert_eq!(
        fs::read_to_string(world.home.join(".claude/settings.json")).unwrap(),
        settings
    );
}

#[test]
fn at_the_file_size_limit_a_command_names_the_cause_and_leaves_no_temporary_file() {
    let world = World::new();
    for args in [&["init", "claude"][..], &["config", "init"], &["doctor"]] {
        let output = guard_after(&world, "ulimit -f 0", args).output().unwrap();
        let said = text(&output.stdout) + &text(&output.stderr);
        assert!(matches!(output.status.code(), Some(1 | 2)), "{output:?}");
        assert!(
            said.contains("File too large") || said.contains("ulimit -f"),
            "{said}"
        );
    }
    for file in walkdir::WalkDir::new(&world.home).min_depth(1) {
        let file = file.unwrap();
        assert!(
            !file.file_name().to_string_lossy().starts_with(".tmp"),
            "{file:?}"
        );
    }
}

#[test]
fn a_program_that_guard_starts_meets_the_file_size_limit_as_it_would_without_guard() {
    let world = World::new();
    let args = [
        "exec",
        "--",
        "/bin/sh",
        "-c",
        "ulimit -f 0; echo text > file",
    ];
    assert_eq!(
        guard_after(&world, "true", &args)
            .output()
            .unwrap()
            .status
            .code(),
        None,
        "the signal kills it"
    );
    assert!(
        guard_after(&world, "trap '' XFSZ", &args)
            .output()
            .unwrap()
            .status
            .code()
            .is_some()
    );
}

#[test]
fn a_payload_from_a_busy_agent_is_waited_for() {
    let world = World::new();
    let mut hook = hook_after(&world, "true");
    let mut hook = hook
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    std::thread::sleep(Duration::from_millis(3300));
    hook.stdin
        .take()
        .unwrap()
        .write_all(payload(&world, "ls").to_string().as_bytes())
        .unwrap();
    assert_eq!(outcome(hook).0, Verdict::Allow);
}

#[test]
fn sixty_four_processes_on_a_cold_cache_agree_and_are_all_logged() {
    let world = World::new();
    let calls: Vec<_> = (0..64)
        .map(|_| {
            start(
                hook_after(&world, COLD_CACHE),
                &payload(&world, QUESTIONABLE),
            )
        })
        .collect();
    for (verdict, message) in calls.into_iter().map(outcome) {
        assert_eq!(verdict, Verdict::Ask, "{message}");
    }
    assert_eq!(logged_calls(&world), 64);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "only Linux enforces this limit")]
fn verdicts_are_right_until_too_little_address_space_is_a_denial_that_says_so() {
    let world = World::new();
    let hook_within =
        |mebibytes: u32| hook_after(&world, &format!("ulimit -v {}", mebibytes << 10));
    assert_usual_verdicts(&world, || hook_within(512));

    let ask_within = |mebibytes| {
        outcome(start(
            hook_within(mebibytes),
            &payload(&world, QUESTIONABLE),
        ))
    };
    let mut outcomes = (1..16).rev().map(|step| ask_within(step * 32));
    let (verdict, message) = outcomes
        .find(|(verdict, _)| *verdict != Verdict::Ask)
        .unwrap();
    assert!(
        verdict == Verdict::Deny && message.contains("memory"),
        "{message}"
    );
}

#[test]
fn too_few_file_descriptors_never_make_a_loss_look_harmless() {
    let world = World::new();
    for amount in 4..12 {
        let hook = hook_after(&world, &format!("ulimit -n {amount}"));
        let (verdict, message) = outcome(start(hook, &payload(&world, "git reset --hard")));
        assert!(verdict >= Verdict::Ask, "{amount}: {message}");
    }
}
