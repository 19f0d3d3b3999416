//! What `guard bundle build` takes, and what it refuses.

use serde_json::json;

use super::Company;
use crate::packs::publisher::{refuses, succeeds};
use crate::packs::test_pack::TestPack;

#[test]
fn the_same_sources_give_the_same_bundle_however_they_were_saved() {
    let company = Company::new();
    company.publish(1, "", "first");
    let clean = company.read("acme.bundle");
    for file in ["bundle.toml", "config.toml"] {
        let text = String::from_utf8(company.read(file)).unwrap();
        company.put(file, format!("\u{feff}{}", text.replace('\n', "\r\n")));
    }
    company.build("first");
    assert_eq!(company.read("acme.bundle"), clean);
}

#[test]
fn a_bundle_that_would_break_its_machines_is_not_built() {
    let company = Company::new();
    let build = ["bundle", "build", "--key", "first"];
    let other_digest = format!("[require]\nwidgets = '{}'", "0".repeat(64));
    for (config, cause) in [
        ("strct = true", "config.toml:1: unknown key `strct`"),
        ("[rules]\n'git/force-psh' = 'deny'", "`git/force-push`?"),
        ("[rules]\n'widgets/onyl' = 'ask'", "`widgets/only`?"),
        (other_digest.as_str(), "every call would be denied"),
    ] {
        company.write(1, "");
        company.put("config.toml", config);
        refuses(&company.world, &build, cause);
    }
    for (description, cause) in [
        ("oldest_guard = '999.0.0'", "needs guard 999.0.0 or newer"),
        ("oldest_guard = 'new'", "not a version such as"),
        ("pack = []", "unknown field `pack`"),
        ("[[keys]]\nfile = 'first'", "is a secret key"),
        ("[[keys]]\nfile = 'first.pub'\nexpires = 5", "takes a date"),
        (
            "[[keys]]\nfile = 'first.pub'\nexpires = 2020-01-01",
            "expired",
        ),
    ] {
        company.write(1, description);
        refuses(&company.world, &build, cause);
    }
    for (pack, cause) in [
        (TestPack::new("git"), "the name of a bundled pack"),
        (
            TestPack::new("widgets").with("passes", json!(["widget a"])),
            "examples failed",
        ),
    ] {
        company.write(1, "");
        company.put("widgets.wasm", pack.wasm());
        refuses(&company.world, &build, cause);
    }
    assert!(!company.world.project.join("acme.bundle").exists());
}

#[test]
fn check_needs_no_key_and_names_settings_that_do_nothing() {
    let company = Company::new();
    company.write(1, "");
    company.put("config.toml", "[rules]\n'floor/wipe' = 'off'");
    insta::assert_snapshot!(succeeds(&company.world, &["bundle", "check"]));
}
