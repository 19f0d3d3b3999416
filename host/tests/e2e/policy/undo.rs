//! `[undo]`, what keeps an agent from the store, and what `doctor` says of it.

use std::fs;
use std::time::Duration;

use guard::model::Verdict;
use guard::policy::{FullPolicy, UndoSettings};
use guard::undo;
use serde_json::Value;

use super::{PROJECT, SYSTEM, USER, assert_all, assert_holds, configured};
use super::{hook, judge_on};
use crate::agents::{run, succeed};
use crate::support::World;

/// So that saves work however full the disk of the tests is.
pub const NO_RESERVE: &str = "[undo]\nmin_free_disk = 0\n";

const EVERY_KEY: &str = r#"[undo]
enabled = false
instead_of_asking = true
max_size = "1.5 GB"
max_file_size = "500MiB"
min_free_disk = 4096
max_age = "3 days"
time_limit = "500ms"
"#;

/// The calls that `guard undo --list` shows, newest first.
pub fn listed_calls(world: &World) -> Vec<Value> {
    let output = world.guard(&["undo", "--list", "--json"]).output().unwrap();
    let list: Value =
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    list["calls"].as_array().unwrap().clone()
}

/// The copies in the store that hold this text.
pub fn copies_of(world: &World, text: &str) -> Vec<std::path::PathBuf> {
    walkdir::WalkDir::new(undo::folder(&world.machine()).join("objects"))
        .into_iter()
        .flatten()
        .map(walkdir::DirEntry::into_path)
        .filter(|path| fs::read(path).is_ok_and(|bytes| bytes == text.as_bytes()))
        .collect()
}

fn settings(world: &World, unattended: bool) -> UndoSettings {
    let policy = FullPolicy::load(&world.machine(), &world.project, unattended);
    assert!(policy.faults.is_empty(), "{:?}", policy.faults);
    policy.undo().clone()
}

fn switches(settings: &UndoSettings) -> (bool, bool) {
    (settings.enabled, settings.instead_of_asking)
}

fn store_bounds(settings: &UndoSettings) -> (u64, u64, Duration) {
    (settings.max_size, settings.min_free_disk, settings.max_age)
}

fn save_bounds(settings: &UndoSettings) -> (u64, Duration) {
    (settings.max_file_size, settings.time_limit)
}

const DEFAULT_STORE: (u64, u64, Duration) = (5 << 30, 2 << 30, Duration::from_hours(14 * 24));
const DEFAULT_SAVE: (u64, Duration) = (512 << 20, Duration::from_secs(2));
const CHOSEN_STORE: (u64, u64, Duration) = (1_500_000_000, 4096, Duration::from_hours(3 * 24));
const CHOSEN_SAVE: (u64, Duration) = (500 << 20, Duration::from_millis(500));

#[test]
fn the_user_sets_every_key() {
    let world = configured(USER, &EVERY_KEY.replace('\n', "\r\n"));
    let attended = settings(&world, false);
    assert_eq!(switches(&attended), (false, true));
    assert_eq!(store_bounds(&attended), CHOSEN_STORE);
    assert_eq!(save_bounds(&attended), CHOSEN_SAVE);
    assert_eq!(switches(&settings(&world, true)), (false, false));
    assert_holds(
        &succeed(&world, &["config", "show"]),
        &["undo.enabled = false", r#"undo.max_file_size = "500 MiB""#],
    );
}

#[test]
fn a_project_needs_trust_and_never_bounds_the_store() {
    let world = configured(PROJECT, EVERY_KEY);
    let untrusted = settings(&world, false);
    assert_eq!(switches(&untrusted), (true, false));
    assert_eq!(store_bounds(&untrusted), DEFAULT_STORE);
    assert_eq!(save_bounds(&untrusted), DEFAULT_SAVE);
    let shown = succeed(&world, &["config", "show"]);
    assert_eq!(shown.matches("ignored: undo.").count(), 7, "{shown}");

    succeed(&world, &["config", "trust"]);
    let trusted = settings(&world, false);
    assert_eq!(switches(&trusted), (false, true));
    assert_eq!(store_bounds(&trusted), DEFAULT_STORE);
    assert_eq!(save_bounds(&trusted), CHOSEN_SAVE);
}

#[test]
fn strict_mode_saves_and_asks_but_keeps_the_users_store() {
    let world = configured(USER, EVERY_KEY);
    world.write(PROJECT, "strict = true").unwrap();
    let strict = settings(&world, false);
    assert_eq!(switches(&strict), (true, false));
    assert_eq!(store_bounds(&strict), CHOSEN_STORE);
}

#[test]
fn the_system_can_lock_it() {
    let locked = "locked = true\n[undo]\nenabled = true\ninstead_of_asking = false\nmax_size = 7";
    let world = configured(SYSTEM, locked);
    world.write(USER, EVERY_KEY).unwrap();
    let settings = settings(&world, false);
    assert_eq!(switches(&settings), (true, false));
    assert_eq!((settings.max_size, settings.min_free_disk), (7, 4096));
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (config, cause) in [
        ("[undo]\nmax_size = '5 gigs'", "`5 gigs` is not a size"),
        ("[undo]\nmax_size = -1", "expected a size such as"),
        ("[undo]\nmax_age = 'soon'", "not a length of time"),
        ("[undo]\nenable = false", "did you mean `enabled`"),
        ("\n[undoo]", "did you mean `undo`"),
        ("\nmax_size = 1", "under [undo]"),
    ] {
        let world = configured(USER, config);
        let faults = FullPolicy::load(&world.machine(), &world.project, false).all_faults();
        assert_eq!(faults[0].line, Some(2), "{config}");
        assert_holds(&faults[0].to_string(), &[cause]);
    }
}

#[test]
fn only_a_person_drops_saves() {
    let world = World::new();
    for call in [
        "guard undo --forget",
        "guard undo --list --forget",
        "guard undo -l --forget",
        "guard undo a1b2 --yes --forget",
        "flag=--forget; env guard undo $flag",
        "guard exec -- guard undo --forget",
        "rm -rf ~/.local/state/guard/undo/objects",
    ] {
        let findings = world.judge(call).findings;
        assert!(findings.iter().any(|found| found.is_floor()), "{call}");
    }
    let passing = [
        "guard undo --list --json",
        "guard undo --yes",
        "guard undo --redo",
        "guard undo --forget --help",
    ];
    assert_all(&world, Verdict::Allow, &passing);
}

#[test]
fn what_lies_in_the_store_is_secret_wherever_the_store_is() {
    let world = World::new();
    world.write("disk/undo/objects/ab/cdef", "copy").unwrap();
    world.write("disk/audit.jsonl", "").unwrap();
    world.write("project/guard/undo/notes.txt", "").unwrap();
    fs::create_dir(world.home.join("state")).unwrap();
    std::os::unix::fs::symlink("../disk", world.home.join("state/guard")).unwrap();
    let mut machine = world.machine();
    machine.folders.state = world.home.join("state/guard");
    for (call, is_stopped) in [
        ("cat ~/state/guard/undo/objects/ab/cdef", true),
        ("cat ~/disk/undo/objects/*/*", true),
        ("cd ~/disk/undo && grep -r KEY .", true),
        ("find ~/disk/undo -type f -exec cat {} +", true),
        ("cp ~/disk/undo/objects/ab/cdef copy.txt", true),
        ("tar czf out.tgz ~/disk/undo", true),
        (
            r#"@Read {"file_path": "/home/dev/disk/undo/objects/ab/cdef"}"#,
            true,
        ),
        ("du -sh ~/disk/undo; ls ~/disk/undo", false),
        ("cat ~/disk/audit.jsonl guard/undo/notes.txt", false),
    ] {
        let findings = judge_on(&world, &machine, call).findings;
        let stops = findings
            .iter()
            .any(|found| found.rule.starts_with("credentials/") && found.verdict >= Verdict::Ask);
        assert_eq!(stops, is_stopped, "{call}\n{findings:#?}");
    }
}

/// Each of doctor's lines on undo, as its status, detail and cure.
fn doctor_says(world: &World) -> String {
    let (_, output) = run(world, &["doctor", "--json"]);
    let report: Value = serde_json::from_str(&output).unwrap();
    let mut lines = String::new();
    for check in report["checks"].as_array().unwrap() {
        if check["subject"] == "undo" {
            assert_eq!(check["status"] == "ok", check["cure"].is_null(), "{check}");
            lines += &format!(
                "{} {} {}\n",
                check["status"], check["detail"], check["cure"]
            );
        }
    }
    lines
}

#[test]
fn doctor_shows_the_cap_or_that_saving_is_off_and_saves_nothing() {
    let world = configured(USER, NO_RESERVE);
    succeed(&world, &["init", "claude"]);
    assert_holds(&doctor_says(&world), &["ok", "0 B of at most 5 GiB"]);
    assert!(!undo::folder(&world.machine()).join("objects").exists());
    world.write(USER, "[undo]\nenabled = false").unwrap();
    assert_holds(&doctor_says(&world), &["saving is off"]);
}

#[test]
fn doctor_names_a_failed_save_and_a_damaged_record() {
    let world = configured(USER, "[undo]\nmin_free_disk = '100000 TB'");
    world.write("project/draft.txt", "unsaved").unwrap();
    let (verdict, _) = hook(&world, "claude", "sed -i s,a,b, draft.txt");
    assert_eq!(verdict, Verdict::Warn);
    assert_holds(&doctor_says(&world), &["warning", "a save failed"]);

    let record = ".local/state/guard/undo/calls/broken.json";
    world.write(record, "{").unwrap();
    assert_holds(&doctor_says(&world), &["damaged", "calls/broken.json"]);
}
