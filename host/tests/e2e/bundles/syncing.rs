//! What `guard sync` takes and refuses, and that a call never sees half of a switch.

use std::process::{Child, Stdio};
use std::time::Instant;
use std::{fs, thread};

use guard::model::Verdict;
use guard::packs::bundle::{Bundle, Key, signing};
use guard::packs::{self, keys, signature};
use guard::policy::FullPolicy;
use serde_json::json;

use super::Company;
use crate::packs::download::serve;
use crate::packs::publisher::{flip_a_byte, refuses, succeeds};
use crate::packs::test_pack::TestPack;
use crate::support::{GUARD, World};

const ONLY_SECOND: &str = "[[keys]]\nfile = 'second.pub'";

impl Company {
    /// Signs a bundle that `guard bundle build` would refuse.
    fn publish_unchecked(&self, bundle: &Bundle) {
        let key = keys::read_private(&self.world.project.join("first")).unwrap();
        let content = bundle.to_bytes().unwrap();
        self.put("acme.bundle.sig", signing::sign(&content, &[key]).unwrap());
        self.put("acme.bundle", content);
    }

    fn start_sync(&self) -> Child {
        let mut guard = self.world.program(GUARD);
        guard.arg("sync").stdout(Stdio::null()).spawn().unwrap()
    }
}

#[test]
fn a_machine_joins_rolls_forward_and_leaves() {
    let company = Company::new();
    let world = &company.world;
    company.publish(1, "", "first");
    refuses(world, &["sync"], "start with `guard sync SOURCE --key");
    refuses(world, &["sync", "acme.bundle"], "add --key");
    let wrong_key = ["sync", "acme.bundle", "--key", "second.pub"];
    refuses(world, &wrong_key, "unknown key");
    world.assert_verdict(Verdict::Allow, "widget a");

    company.join();
    company.assert_in_force(1);
    assert_eq!(company.sync(), "acme 1 is up to date.\n");
    company.publish(2, "", "first");
    assert_eq!(
        company.sync(),
        "acme 2 is in force. Its 2 examples passed.\n"
    );
    company.assert_in_force(2);
    world.assert_verdict(Verdict::Allow, "curl https://v1.example");
    let sha256 = signature::sha256(&company.read("acme.bundle"));
    assert_eq!(company.status()["sha256"], sha256);

    succeeds(world, &["sync", "--leave"]);
    world.assert_verdict(Verdict::Allow, "widget a");
    assert!(company.status().is_null());
    refuses(world, &["sync", "--leave"], "no user bundle");
}

#[test]
fn only_a_true_successor_is_taken() {
    let company = Company::new();
    company.publish(2, "", "first");
    company.join();

    company.publish(1, "", "first");
    company.assert_refused("older version", 2);
    company.publish(2, "oldest_guard = '0.0.1'", "first");
    company.assert_refused("same version", 2);
    company.publish(3, "", "second");
    company.assert_refused("unknown key", 2);
    company.publish_unchecked(&Bundle::new("other".into(), 3, String::new()));
    company.assert_refused("another bundle", 2);

    company.publish(3, "", "first");
    flip_a_byte(company.world.project.join("acme.bundle"));
    company.assert_refused("altered", 2);
    company.build("first");
    let key = keys::read_private(&company.world.project.join("first")).unwrap();
    let as_a_pack = signature::sign(&company.read("acme.bundle"), &key).unwrap();
    company.put("acme.bundle.sig", as_a_pack);
    company.assert_refused("wrong namespace", 2);
    fs::remove_file(company.world.project.join("acme.bundle.sig")).unwrap();
    company.assert_refused("unsigned", 2);
}

#[test]
fn each_machine_checks_a_bundle_for_itself() {
    let company = Company::joined();
    let mut bundle = Bundle::new("acme".into(), 2, "a_later_key = true".into());
    company.publish_unchecked(&bundle);
    company.assert_refused("unknown key `a_later_key`", 1);
    bundle.oldest_guard = Some("999.0.0".into());
    company.publish_unchecked(&bundle);
    company.assert_refused("needs guard 999.0.0 or newer", 1);

    let mut bundle = Bundle::new("acme".into(), 2, String::new());
    let failing = TestPack::new("widgets").with("passes", json!(["widget a"]));
    bundle.enclose(&failing.wasm()).unwrap();
    company.publish_unchecked(&bundle);
    company.assert_refused("examples failed", 1);

    let own = "[require]\nwidgets = { publisher = 'acme', version = '1' }";
    company.publish(2, "", "first");
    company
        .world
        .write(".config/guard/config.toml", own)
        .unwrap();
    company.assert_refused("every call would be denied", 1);
}

#[test]
fn a_bundle_brings_its_successors_key_and_retires_its_own() {
    let company = Company::joined();
    let world = &company.world;
    company.write(2, ONLY_SECOND);
    assert!(company.build("first").contains("retires the key first"));
    company.sync();
    assert_eq!(company.sync(), "acme 2 is up to date.\n");

    company.publish(3, "", "first");
    company.assert_refused("unknown key", 2);
    let set_up_again = ["sync", "acme.bundle", "--key", "first.pub"];
    refuses(world, &set_up_again, "unknown key");
    company.publish(3, "", "second");
    company.sync();
    company.assert_in_force(3);

    company.publish(4, "", "first");
    succeeds(world, &["sync", "--key", "first.pub", "--replace-key"]);
    company.assert_in_force(4);
}

#[test]
fn two_signatures_reach_a_machine_that_missed_the_change_of_key() {
    let company = Company::joined();
    company.write(3, ONLY_SECOND);
    let both = ["bundle", "build", "--key", "second", "--key", "first"];
    succeeds(&company.world, &both);
    company.sync();
    company.assert_in_force(3);
}

#[test]
fn an_expired_key_stops_new_bundles_and_no_work() {
    let company = Company::joined();
    let mut bundle = Bundle::new("acme".into(), 2, "[egress]\ndeny = ['v2.example']".into());
    bundle.enclose(&TestPack::new("widgets").wasm()).unwrap();
    let key = keys::read_public(&company.world.project.join("first.pub")).unwrap();
    bundle.keys.push(Key {
        key: signature::key_text(&key).unwrap(),
        expires: Some(1_600_000_000),
    });
    company.publish_unchecked(&bundle);
    company.sync();
    assert_eq!(company.sync(), "acme 2 is up to date.\n");
    company.publish(3, "", "first");
    company.assert_refused("expired at 2020-09-13", 2);
    assert!(succeeds(&company.world, &["status"]).contains("--replace-key"));
}

#[test]
fn status_shows_a_failed_sync_until_one_succeeds() {
    let company = Company::joined();
    company.put("acme.bundle", "cut short");
    company.assert_refused("acme 1 stays in force", 1);
    let screen = succeeds(&company.world, &["status"]);
    let rows: Vec<_> = screen
        .lines()
        .skip_while(|row| !row.starts_with("Bundle"))
        .take_while(|row| !row.starts_with("Today"))
        .collect();
    // A slow machine may have taken a minute.
    let ages = regex::Regex::new(r"\d+ minutes? ago").unwrap();
    insta::assert_snapshot!(ages.replace_all(&rows.join("\n"), "just now"));
    let doctor = company.world.guard(&["doctor"]).output().unwrap();
    assert!(String::from_utf8_lossy(&doctor.stdout).contains("a sync FAILED"));

    company.build("first");
    company.sync();
    assert!(company.status()["failure"].is_null());
}

#[test]
fn it_comes_over_https_too() {
    let company = Company::new();
    let world = &company.world;
    company.publish(1, "", "first");
    let server = serve(world, world.project.clone());
    let sync = |file: &str| {
        let url = format!("{server}/{file}");
        let mut guard = world.guard(&["sync", &url, "--key", "first.pub"]);
        guard.env("SSL_CERT_FILE", "cert.pem").assert()
    };
    sync("acme.bundle").success();
    sync("gone.bundle").code(2);
    company.assert_in_force(1);
    assert_eq!(company.status()["source"], format!("{server}/acme.bundle"));
    refuses(world, &["sync", "http://127.0.0.1/acme.bundle"], "https://");
}

#[test]
fn a_call_keeps_the_packs_of_the_config_that_it_read() {
    let company = Company::joined();
    let machine = company.world.machine();
    let policy = FullPolicy::load(&machine, &company.world.project, false);
    company.publish(2, "", "first");
    company.sync();
    assert!(policy.missing_packs(&machine).is_empty());
    assert!(packs::examine(&machine).is_empty());
    company.assert_in_force(2);
}

#[test]
fn calls_go_on_while_several_syncs_switch_at_once() {
    let company = Company::joined();
    for version in 2..4 {
        company.publish(version, "", "first");
        for mut sync in [(); 3].map(|()| company.start_sync()) {
            while sync.try_wait().unwrap().is_none() {
                let findings = company.world.judge("widget a").findings;
                let rules: Vec<_> = findings.iter().map(|finding| &finding.rule).collect();
                assert_eq!(rules, ["widgets/only"]);
            }
            assert!(sync.wait().unwrap().success());
        }
        company.assert_in_force(version);
    }
}

#[test]
fn a_killed_sync_leaves_the_old_bundle_or_the_new() {
    let company = Company::joined();
    company.publish(2, "", "first");
    let started = Instant::now();
    company.sync();
    let whole = started.elapsed();
    for version in 3..8 {
        company.publish(version, "", "first");
        let mut sync = company.start_sync();
        thread::sleep(whole * version / 7);
        sync.kill().unwrap();
        sync.wait().unwrap();
        let in_force = company.status()["version"].as_u64().unwrap();
        company.assert_in_force(in_force.try_into().unwrap());
    }
    company.sync();
    company.assert_in_force(7);
}

#[test]
fn the_timer_entries_are_for_a_user_or_for_root() {
    let world = World::new();
    let entries = |args: &[&str]| {
        let mut guard = world.guard(args);
        guard.env("XDG_CACHE_HOME", "/srv/cache");
        let output = guard.env("SSL_CERT_FILE", "/srv/ca.pem").unwrap();
        let binary = regex::Regex::new(r#"(['">])/[^'"<>\n]*/guard(['"<])"#).unwrap();
        let text = String::from_utf8_lossy(&output.stdout);
        binary.replace_all(&text, "${1}GUARD${2}").into_owned()
    };
    let user = entries(&["sync", "--schedule", "cron", "--every", "15m"]);
    let ending =
        "XDG_CACHE_HOME='/srv/cache' SSL_CERT_FILE='/srv/ca.pem' 'GUARD' 'sync' >/dev/null\n";
    assert!(
        user.contains("\n*/15 * * * * ") && user.ends_with(ending),
        "{user}"
    );
    insta::assert_snapshot!(entries(&["sync", "--system", "--schedule"]));
}
