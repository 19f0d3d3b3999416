//! A damaged bundle is never an allow, and never locks anybody out.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use guard::model::Verdict;

use super::Company;
use crate::packs::publisher::{flip_a_byte, refuses, succeeds};

const HARMS: [fn(&Path); 4] = [
    |path| flip_a_byte(path),
    |path| fs::write(path, "").unwrap(),
    |path| fs::remove_file(path).unwrap(),
    |path| fs::set_permissions(path, PermissionsExt::from_mode(0o666)).unwrap(),
];

fn pack_file(company: &Company) -> String {
    let sha256 = guard::packs::signature::sha256(&company.read("widgets.wasm"));
    format!("1/{sha256}.wasm")
}

#[test]
fn damage_to_one_file_changes_no_verdict_and_a_sync_mends_it() {
    let company = Company::joined();
    for file in ["in-force.json", "1/bundle.json", &pack_file(&company)] {
        for harm in HARMS {
            harm(&company.stored(file));
            company.assert_in_force(1);
            assert!(company.status()["damage"].is_string(), "{file}");
            company.sync();
            assert!(company.status()["damage"].is_null(), "{file}");
        }
    }
}

#[test]
fn a_changed_letter_that_still_parses_is_noticed_and_mended_offline() {
    let company = Company::joined();
    let path = company.stored("in-force.json");
    let text = fs::read_to_string(&path).unwrap();
    fs::write(&path, text.replace("v1.example", "v9.example")).unwrap();
    company.assert_in_force(1);
    fs::remove_file(company.world.project.join("acme.bundle")).unwrap();
    company.assert_refused("cannot read", 1);
    assert_eq!(fs::read_to_string(&path).unwrap(), text);
}

#[test]
fn with_both_copies_lost_every_call_asks_until_the_next_sync() {
    let company = Company::new();
    company.publish(2, "", "first");
    company.join();
    for harm in HARMS {
        harm(&company.stored("in-force.json"));
        harm(&company.stored("2/bundle.json"));
        let finding = company.world.judge("ls").findings.remove(0);
        assert_eq!(finding.verdict, Verdict::Ask);
        assert!(finding.reason.contains("`guard sync`"), "{finding:?}");
        assert!(company.world.judge("guard sync").verdict() < Verdict::Ask);
        company.sync();
        company.assert_in_force(2);
    }

    fs::remove_file(company.stored("in-force.json")).unwrap();
    fs::remove_file(company.stored("2/bundle.json")).unwrap();
    company.publish(1, "", "first");
    refuses(&company.world, &["sync"], "older version");
}

#[test]
fn a_lost_pack_denies_only_the_calls_that_concern_it() {
    let company = Company::joined();
    flip_a_byte(company.stored(&pack_file(&company)));
    flip_a_byte(company.stored("1/bundle.json"));
    company.world.assert_verdict(Verdict::Allow, "ls");
    let finding = company.world.judge("widget a").findings.remove(0);
    assert_eq!(finding.rule, "guard/broken-pack");
    assert!(finding.safer.contains("`guard sync`"), "{finding:?}");
    company.sync();
    company.assert_in_force(1);
}

#[test]
fn lost_notes_cost_only_the_source() {
    let company = Company::joined();
    fs::write(company.stored("sync.json"), "{").unwrap();
    company.assert_refused("name the source again", 1);
    succeeds(&company.world, &["sync", "acme.bundle"]);
    company.sync();
}
