//! The fields that tell the lines of many machines apart.

use std::collections::BTreeSet;

use guard::audit::Log;
use serde_json::{Value, json};

use super::record;
use crate::agents::{FORBIDDEN, text};
use crate::packs::publisher::Publisher;
use crate::packs::test_pack::TestPack;
use crate::policy::{USER, configured, hook, json_lines};
use crate::support::World;

fn policy_of(world: &World, call: &str) -> String {
    drop(hook(world, "claude", call));
    let latest = json_lines(world, &["log", "--json", "-n", "1"]);
    latest[0]["policy"].as_str().unwrap().to_owned()
}

#[test]
fn each_line_has_its_own_id_and_says_who_wrote_it() {
    let world = World::new();
    let call = json!({"tool": "shell", "command": "ls", "call_id": "call-7"}).to_string();
    for payload in [call.as_str(), call.as_str(), "no call"] {
        let mut hook = world.guard(&["hook", "json"]);
        hook.write_stdin(payload).output().unwrap();
    }
    let host = text(&world.program("uname").arg("-n").output().unwrap().stdout);
    let records = json_lines(&world, &["log", "--json"]);
    for line in &records {
        assert_eq!(
            json!([
                line["version"],
                line["user"],
                line["host"],
                line["guard_version"]
            ]),
            json!([1, "dev", host.trim(), env!("CARGO_PKG_VERSION")])
        );
        assert_eq!(line["policy"], records[0]["policy"]);
    }
    let ids: BTreeSet<_> = records
        .iter()
        .map(|it| it["id"].as_str().unwrap())
        .collect();
    assert_eq!(ids.len(), 3);
    assert_eq!(
        Value::from_iter(records.iter().map(|it| it["call_id"].clone())),
        json!(["call-7", "call-7", null])
    );
}

#[test]
fn the_digest_follows_the_config_and_the_packs_and_nothing_else() {
    let config = "rules.git = 'deny'";
    let world = configured(USER, config);
    let first = policy_of(&world, "ls");
    assert_eq!(policy_of(&world, FORBIDDEN), first);
    assert_eq!(policy_of(&configured(USER, config), "pwd"), first);
    assert_eq!(
        json_lines(&world, &["config", "show", "--json"])[0]["policy"],
        first
    );

    let mut digests = BTreeSet::from([first]);
    world.write(USER, "rules.git = 'warn'").unwrap();
    digests.insert(policy_of(&world, "ls"));
    let publisher = Publisher::trusted(&world, "acme");
    for version in ["1.0.0", "1.0.1"] {
        publisher.install(&TestPack::new("widgets").version(version));
        digests.insert(policy_of(&world, "ls"));
    }
    assert_eq!(digests.len(), 4);
}

#[test]
fn a_line_without_them_is_read_as_it_was_written() {
    let world = World::new();
    let old = record(&world, "ls");
    Log::new(&world.machine()).append(&old).unwrap();
    assert_eq!(json_lines(&world, &["log", "--json"]), [json!(old)]);
}
