//! The compiled-code cache can be cold, damaged or out of reach, and the verdict is the same.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use guard::engine;
use guard::system::Machine;
use serde_json::json;

use super::publisher::{Publisher, flip_a_byte};
use super::test_pack::TestPack;
use crate::support::World;

fn world_with_pack() -> World {
    let world = World::new();
    Publisher::trusted(&world, "acme").install(&TestPack::new("widgets"));
    world
}

fn with_cache(world: &World, cache: &Path) -> Machine {
    let mut machine = world.machine();
    machine.folders.cache = cache.to_owned();
    machine
}

fn rules(world: &World, cache: &Path, text: &str) -> Vec<String> {
    let findings = engine::judge(world.invocation(text), &with_cache(world, cache))
        .decision
        .findings;
    findings.into_iter().map(|finding| finding.rule).collect()
}

fn entries(cache: &Path) -> Vec<PathBuf> {
    let files = fs::read_dir(cache.join("packs"))
        .into_iter()
        .flatten()
        .map(|file| file.unwrap().path());
    files
        .filter(|file| file.extension().is_some_and(|ending| ending == "cwasm"))
        .collect()
}

#[test]
fn a_sound_entry_is_reused_and_a_damaged_one_rebuilt() {
    let world = world_with_pack();
    let cache = world.home.join("cache");
    assert_eq!(rules(&world, &cache, "widget a"), ["widgets/only"]);
    let [entry] = &entries(&cache)[..] else {
        panic!("{:?}", entries(&cache))
    };
    let sound = fs::read(entry).unwrap();
    let written = entry.metadata().unwrap().mtime_nsec();
    assert_eq!(rules(&world, &cache, "widget a"), ["widgets/only"]);
    assert_eq!(entry.metadata().unwrap().mtime_nsec(), written);

    let truncate = |length: usize| fs::write(entry, &sound[..length]).unwrap();
    let damages: [&dyn Fn(); 3] = [
        &|| flip_a_byte(entry),
        &|| truncate(sound.len() / 2),
        &|| truncate(0),
    ];
    for damage in damages {
        damage();
        assert_eq!(rules(&world, &cache, "widget a"), ["widgets/only"]);
        assert!(fs::read(entry).unwrap() == sound);
    }
}

#[test]
fn one_packs_entry_cannot_stand_in_for_anothers() {
    let world = world_with_pack();
    let cache = world.home.join("cache");
    let mild = TestPack::new("mild").with("verdict", json!("warn"));
    Publisher::trusted(&world, "other").install(&mild);
    let verdicts = || {
        engine::judge(world.invocation("widget a"), &with_cache(&world, &cache))
            .decision
            .findings
    };
    let before = verdicts();

    let [one, other] = &entries(&cache)[..] else {
        panic!("{:?}", entries(&cache))
    };
    fs::copy(one, other).unwrap();
    assert_eq!(verdicts(), before);
}

#[test]
fn with_no_usable_cache_the_verdict_is_the_same() {
    let world = world_with_pack();
    assert_eq!(
        rules(&world, &world.home.join(".bashrc/cache"), "widget a"),
        ["widgets/only"]
    );

    let in_repository = world.project.join("cache");
    assert_eq!(rules(&world, &in_repository, "widget a"), ["widgets/only"]);
    assert!(!in_repository.exists());
}

#[test]
fn a_pack_that_a_call_does_not_concern_is_not_loaded() {
    let world = world_with_pack();
    let cache = world.home.join("cache");
    assert!(rules(&world, &cache, "gadget a").is_empty());
    assert!(!cache.exists());
}

#[test]
fn a_selector_with_a_mark_loads_its_pack_only_for_a_command_that_has_it() {
    let world = world_with_pack();
    let cache = world.home.join("cache");
    assert!(rules(&world, &cache, "ls | sed 's/^/rm -rf /'").is_empty());
    assert!(!cache.exists());
    let found = rules(&world, &cache, "ls | sed 's/^/rm -rf /' | bash");
    assert_eq!(found, ["destructive/generated-code"]);
}

#[test]
fn many_first_calls_at_once_agree() {
    let world = world_with_pack();
    let cache = world.home.join("cache");
    std::thread::scope(|threads| {
        for _ in 0..64 {
            threads.spawn(|| assert_eq!(rules(&world, &cache, "widget a"), ["widgets/only"]));
        }
    });
    assert_eq!(entries(&cache).len(), 1);
}
