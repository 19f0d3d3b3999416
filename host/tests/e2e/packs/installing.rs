//! Installing and removing packs, and what happens when an installed one goes bad.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use guard::model::Verdict;
use guard::packs::{Scope, signature};
use serde_json::json;

use super::publisher::{
    Publisher, assert_broken, flip_a_byte, installed_path, json_of, only_finding, refuses, succeeds,
};
use super::test_pack::TestPack;
use crate::support::World;

const INDEX: &str = ".local/share/guard/packs/index.json";

#[test]
fn a_pack_is_installed_listed_shown_and_removed() {
    let world = World::new();
    let pack = TestPack::new("widgets").with("meter", json!("widget-runs"));
    let path = Publisher::trusted(&world, "acme").publish(&pack);
    let sha256 = signature::sha256(&pack.wasm());
    refuses(
        &world,
        &["pack", "install", &path, "--sha256", &"0".repeat(64)],
        &format!("its SHA-256 is {sha256}"),
    );
    let shown = succeeds(
        &world,
        &["pack", "install", &path, "--sha256", &sha256.to_uppercase()],
    );
    assert!(
        shown.contains("widgets/only (deny)") && shown.contains("Safer: Leave {program} alone."),
        "{shown}"
    );

    let finding = only_finding(&world, "widget a");
    assert_eq!(
        (&*finding.rule, &*finding.safer),
        ("widgets/only", "Leave widget alone.")
    );
    assert_eq!(finding.meter.as_deref(), Some("widget-runs"));

    let listed = json_of(&world, &["pack", "list", "--json"]);
    let last = listed["packs"].as_array().unwrap().last().unwrap();
    assert_eq!(
        [
            &last["name"],
            &last["scope"],
            &last["publisher"],
            &last["sha256"]
        ],
        ["widgets", "user", "acme", &sha256]
    );
    assert_eq!(
        json_of(&world, &["pack", "show", "widgets", "--json"])["rules"][0]["id"],
        "widgets/only"
    );

    let stored = installed_path(&world, "widgets");
    assert_eq!(
        json_of(&world, &["pack", "remove", "widgets", "--json"])["removed"]["version"],
        "1.0.0"
    );
    assert!(!stored.exists());
    world.assert_verdict(Verdict::Allow, "widget a");
    refuses(
        &world,
        &["pack", "remove", "widgets"],
        "no user pack is named widgets",
    );
    refuses(&world, &["pack", "remove", "git"], "bundled");
}

#[test]
fn a_downgrade_or_a_new_publisher_needs_its_flag() {
    let world = World::new();
    let acme = Publisher::trusted(&world, "acme");
    let rival = Publisher::trusted(&world, "rival");
    acme.install(&TestPack::new("widgets").version("1.10.0"));

    let older = acme.publish(&TestPack::new("widgets").version("1.9.0"));
    refuses(
        &world,
        &["pack", "install", &older, "--allow-new-publisher"],
        "add --allow-downgrade",
    );
    succeeds(&world, &["pack", "install", &older, "--allow-downgrade"]);

    let foreign = rival.publish(&TestPack::new("widgets").version("2.0.0"));
    refuses(
        &world,
        &["pack", "install", &foreign, "--allow-downgrade"],
        "add --allow-new-publisher",
    );
    succeeds(
        &world,
        &["pack", "install", &foreign, "--allow-new-publisher"],
    );
    assert_eq!(
        json_of(&world, &["pack", "show", "widgets", "--json"])["publisher"],
        "rival"
    );
}

#[test]
fn a_reserved_name_or_a_failing_example_is_refused() {
    let world = World::new();
    let acme = Publisher::trusted(&world, "acme");
    for name in ["git", "floor", "guard"] {
        let path = acme.publish(&TestPack::new(name));
        refuses(
            &world,
            &["pack", "install", &path, "--allow-new-publisher"],
            "the name of a bundled pack",
        );
    }
    let wrong = acme.publish(&TestPack::new("widgets").with("passes", json!(["widget --safe"])));
    refuses(
        &world,
        &["pack", "install", &wrong],
        "widgets/only: must pass, but says",
    );
    refuses(
        &world,
        &["pack", "test", &wrong],
        "1 of its 2 examples failed",
    );
}

#[test]
fn the_signature_is_checked_before_anything_is_parsed() {
    let world = World::new();
    let path = Publisher::stranger(&world, "stranger").publish_bytes("junk", b"not WebAssembly");
    refuses(&world, &["pack", "install", &path], "unknown key");
}

#[test]
fn an_altered_pack_denies_every_call_until_it_is_mended() {
    let world = World::new();
    let acme = Publisher::trusted(&world, "acme");
    let pack = TestPack::new("widgets");
    let stored = || installed_path(&world, "widgets");
    let other_build = acme.publish(&pack.clone().version("0.1.0"));
    let damages: [(&dyn Fn(), &str); 4] = [
        (&|| flip_a_byte(stored()), "altered"),
        (
            &|| fs::remove_file(signature::beside(&stored())).unwrap(),
            "unsigned",
        ),
        (&|| fs::remove_file(stored()).unwrap(), "cannot read"),
        (
            &|| {
                fs::copy(&other_build, stored()).unwrap();
                fs::copy(format!("{other_build}.sig"), signature::beside(&stored())).unwrap();
            },
            "not the pack that was installed",
        ),
    ];
    for (damage, cause) in damages {
        acme.install(&pack);
        world.assert_verdict(Verdict::Allow, "ls");
        damage();
        assert_broken(&world, "ls", "widgets", cause);
    }
    refuses(&world, &["pack", "repair"], "1 fault left");
    assert!(succeeds(&world, &["pack", "list"]).contains("BROKEN"));
    succeeds(&world, &["pack", "remove", "widgets"]);
    world.assert_verdict(Verdict::Allow, "ls");
}

#[test]
fn a_restored_copy_is_verified_and_still_works() {
    let world = World::new();
    Publisher::trusted(&world, "acme").install(&TestPack::new("widgets"));
    let stored = installed_path(&world, "widgets");
    fs::copy(&stored, world.home.join("backup")).unwrap();
    fs::rename(world.home.join("backup"), &stored).unwrap();
    assert_eq!(only_finding(&world, "widget a").rule, "widgets/only");
}

#[test]
fn removing_a_key_stops_its_packs_at_once() {
    let world = World::new();
    let acme = Publisher::trusted(&world, "acme");
    acme.install(&TestPack::new("widgets"));
    succeeds(&world, &["key", "remove", "acme"]);
    assert_broken(&world, "ls", "widgets", "the key of acme was removed");

    acme.trusted_by(Scope::User);
    world.assert_verdict(Verdict::Allow, "ls");
}

#[test]
fn a_lost_or_damaged_index_denies_and_is_rebuilt() {
    let world = World::new();
    let acme = Publisher::trusted(&world, "acme");
    acme.install(&TestPack::new("widgets"));
    let damages: [&dyn Fn(); 2] = [
        &|| world.write(INDEX, "{\"format\":1,\"pa").unwrap(),
        &|| fs::remove_file(world.home.join(INDEX)).unwrap(),
    ];
    for damage in damages {
        damage();
        let finding = only_finding(&world, "ls");
        assert!(
            finding.verdict == Verdict::Deny && finding.safer.contains("guard pack repair"),
            "{finding:?}"
        );
        succeeds(&world, &["pack", "repair"]);
        assert_eq!(only_finding(&world, "widget a").rule, "widgets/only");
    }

    flip_a_byte(installed_path(&world, "widgets"));
    world.write(INDEX, "").unwrap();
    refuses(&world, &["pack", "repair"], "1 fault left");
    assert_broken(&world, "ls", "widgets", "altered");
}

#[test]
fn an_index_from_a_later_guard_is_left_alone() {
    let world = World::new();
    world.write(INDEX, r#"{"format":3}"#).unwrap();
    refuses(&world, &["pack", "repair"], "upgrade guard");
    world.assert_verdict(Verdict::Deny, "ls");
}

#[test]
fn the_machines_packs_need_the_machines_keys_and_cannot_be_displaced() {
    let world = World::new();
    let user = Publisher::trusted(&world, "me");
    let company = Publisher::stranger(&world, "it").trusted_by(Scope::System);
    let refusal = user
        .install_for(Scope::System, &TestPack::new("widgets"))
        .unwrap_err();
    assert!(refusal.to_string().starts_with("unknown key"), "{refusal}");

    company
        .install_for(Scope::System, &TestPack::new("widgets"))
        .unwrap();
    user.install(
        &TestPack::new("widgets")
            .version("9.0.0")
            .with("verdict", json!("warn")),
    );
    world.assert_verdict(Verdict::Deny, "widget a");

    for entry in walkdir::WalkDir::new(Scope::System.packs_folder(&world.machine())) {
        let entry = entry.unwrap();
        let mode = entry.metadata().unwrap().permissions().mode();
        assert!(
            entry.file_name() == "lock" || mode & 0o026 == 0o004,
            "{entry:?} has mode {mode:o}"
        );
    }
}
