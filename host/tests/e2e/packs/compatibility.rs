//! A compiled pack keeps working for good. Nothing in `tests/frozen` may ever change.

use guard::model::Verdict;
use wit_parser::Resolve;

use super::publisher::{only_finding, succeeds};
use crate::support::World;

const FROZEN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/frozen/1.0.0");

/// Its examples call every host function of 1.0.0, and installing runs them.
#[test]
fn a_pack_compiled_for_the_first_contract_installs_and_fires() {
    let world = World::new();
    let sha256 = "75bb7d5b2015390f5d8329b3ba2389651c5486066888eb40ff0afaabc9d3b446";
    succeeds(
        &world,
        &["key", "add", "frozen", &format!("{FROZEN}/frozen.pub")],
    );
    succeeds(
        &world,
        &[
            "pack",
            "install",
            &format!("{FROZEN}/frozen.wasm"),
            "--sha256",
            sha256,
        ],
    );

    let finding = only_finding(&world, "frozen-tool --release v12");
    assert_eq!(
        (&*finding.rule, finding.verdict, &*finding.reason),
        ("frozen/words", Verdict::Deny, "would release v12")
    );
}

#[test]
fn the_contract_is_compatible_with_its_first_version() {
    // Both go into one set of packages, where they cannot have the same version.
    let first = std::fs::read_to_string(format!("{FROZEN}/rules.wit")).unwrap();
    let check = |present: &str| {
        let mut resolve = Resolve::new();
        let [old, new] = [
            first.replace("@1.0.0;", "@1.0.0-first;"),
            present.to_owned(),
        ]
        .map(|text| {
            let package = resolve.push_str("rules.wit", &text).unwrap();
            resolve.select_world(&[package], None).unwrap()
        });
        wit_component::semver_check(resolve, old, new)
    };
    let present = include_str!("../../../../wit/rules.wit");
    assert!(present.contains("package guard:rules@1."));
    check(present).unwrap();
    check(&present.replace("warn, ask, deny", "warn, ask, deny, halt")).unwrap_err();
}
