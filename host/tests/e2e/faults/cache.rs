//! A cache that cannot be used, and one that another guard holds up.

use std::fs::{self, File};

use guard::model::Verdict;
use serde_json::Value;

use super::{guard_after, hook_after, outcome, payload, start};
use crate::agents::{QUESTIONABLE, succeed};
use crate::support::World;

#[test]
fn the_doctor_warns_of_a_cache_that_is_of_no_use() {
    let world = World::new();
    succeed(&world, &["init", "claude"]);
    // Not even root can make a folder below a file.
    for (folder, cause) in [
        ("~/.bashrc", "cannot be written"),
        ("$PWD/cache", "inside this project"),
    ] {
        let mut doctor = guard_after(
            &world,
            &format!("export XDG_CACHE_HOME={folder}"),
            &["doctor", "--json"],
        );
        let report: Value = serde_json::from_slice(&doctor.output().unwrap().stdout).unwrap();
        let check = report["checks"]
            .as_array()
            .unwrap()
            .iter()
            .find(|check| check["subject"] == "packs")
            .unwrap();
        assert!(
            check["status"] == "warning" && check["detail"].as_str().unwrap().contains(cause),
            "{check}"
        );
        assert!(check["cure"].as_str().unwrap().contains("XDG_CACHE_HOME"));
    }
}

#[test]
fn a_suspended_compile_holds_up_no_other_call() {
    let world = World::new();
    let judge = || {
        outcome(start(
            hook_after(&world, "export XDG_CACHE_HOME=~/cache"),
            &payload(&world, QUESTIONABLE),
        ))
    };
    assert_eq!(judge().0, Verdict::Ask);

    // What a suspended guard leaves: no entry, and a lock that is held and never touched.
    let (mut locks, mut entries) = (Vec::new(), Vec::new());
    for file in fs::read_dir(world.home.join("cache/guard/packs")).unwrap() {
        let path = file.unwrap().path();
        if path.extension().unwrap() == "lock" {
            let lock = File::open(path).unwrap();
            lock.lock().unwrap();
            locks.push(lock);
        } else {
            fs::remove_file(&path).unwrap();
            entries.push(path);
        }
    }
    assert!(!locks.is_empty());
    assert_eq!(judge().0, Verdict::Ask);
    assert!(entries.iter().all(|entry| entry.exists()));
}
