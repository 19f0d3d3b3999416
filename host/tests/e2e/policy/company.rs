//! The rules of `examples/company`, and the keys of a `[[rule]]` that they use.

use std::collections::BTreeMap;
use std::fs;

use guard::model::Verdict::{Allow, Ask, Deny};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{PROJECT, PUSH, USER, assert_all, assert_holds, configured, hook, json_lines, send};
use crate::support::World;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/company");
const KEY: &str = "acme_key_0123456789abcdef";

/// Whatever the day of the test, the first of these holds and the others do not.
const ALWAYS: &str = "{ from = 1970-01-01T00:00:00Z, until = 9000-01-01T00:00:00Z }";
const PAST: &str = "{ from = 1960-01-01T00:00:00Z, until = '1969-01-01T01:00:00+01:00' }";
const FUTURE: &str = "{ from = 9000-01-01T00:00:00Z, until = 9001-01-01T00:00:00Z }";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Example {
    rule: String,
    #[serde(default)]
    files: BTreeMap<String, String>,
    #[serde(default)]
    env: BTreeMap<String, String>,
    fires: Vec<String>,
    passes: Vec<String>,
}

fn source(name: &str) -> String {
    fs::read_to_string(format!("{FOLDER}/{name}")).unwrap()
}

/// A home that has synced the example bundle, with its freeze moved to this window.
fn synced(window: &str) -> World {
    let world = World::new();
    let config = source("config.toml");
    let freeze = config.lines().find(|it| it.starts_with("during")).unwrap();
    let config = config.replace(freeze, &format!("during = [{window}]"));
    world.write("acme/config.toml", &config).unwrap();
    world
        .write("acme/bundle.toml", &source("bundle.toml"))
        .unwrap();
    for step in [
        "pack keygen ../key",
        "bundle build ../acme --key ../key --out ../acme.bundle",
        "sync ../acme.bundle --key ../key.pub",
    ] {
        let args: Vec<_> = step.split(' ').collect();
        world.guard(&args).assert().success();
    }
    world
}

fn log_of(world: &World) -> String {
    let output = world.guard(&["log", "--json"]).output().unwrap();
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn each_rule_of_the_example_bundle_works_through_the_hook() {
    let world = synced(ALWAYS);
    let file: BTreeMap<String, Vec<Example>> = toml::from_str(&source("examples.toml")).unwrap();
    for example in &file["example"] {
        for (name, content) in &example.files {
            world.write(&format!("project/{name}"), content).unwrap();
        }
        let reply_to = |call: &str| {
            let mut hook = world.guard(&["hook", "claude"]);
            hook.envs(&example.env);
            send(&world, hook, call)
        };
        for call in &example.fires {
            let (verdict, message) = reply_to(call);
            assert_eq!(verdict, Deny, "{call}: {message}");
            assert_holds(&message, &[&example.rule]);
            assert!(
                !message.contains(KEY) && !message.contains("hunter2"),
                "{message}"
            );
        }
        for call in &example.passes {
            assert_eq!(reply_to(call), (Allow, String::new()), "{call}");
        }
        for name in example.files.keys() {
            fs::remove_file(world.project.join(name)).unwrap();
        }
    }
    assert_eq!(hook(&world, "claude", "acmectl purge drafts").0, Ask);
    let patch = format!("*** Begin Patch\n*** Add File: keys.txt\n+{KEY}\n*** End Patch");
    let patch = format!("@apply_patch {}", json!({"command": patch}));
    assert_holds(
        &hook(&world, "codex", &patch).1,
        &["config/api-key-in-file"],
    );
    let log = log_of(&world);
    assert!(
        log.contains("config/api-key-in-file") && !log.contains(KEY),
        "{log}"
    );
}

#[test]
fn a_deploy_passes_before_and_after_the_freeze() {
    let world = synced(&format!("{PAST}, {FUTURE}"));
    assert_eq!(hook(&world, "claude", "acmectl deploy web").0, Allow);
}

#[test]
fn the_example_config_is_valid_as_it_stands() {
    let world = World::new();
    world.guard(&["bundle", "check", FOLDER]).assert().success();
}

#[test]
fn a_rule_fires_only_when_all_its_conditions_hold() {
    let rule = |window: &str| {
        format!(
            "[[rule]]\nid = 'a'\nprogram = 'psql'\nconnects_to = ['*.db.example']\nduring = [{window}]\nverdict = 'ask'"
        )
    };
    let world = configured(PROJECT, &rule(ALWAYS));
    assert_all(
        &world,
        Ask,
        &[
            "psql -h eu.db.example.",
            "psql 'host=localhost,eu.db.example'",
        ],
    );
    assert_all(
        &world,
        Allow,
        &["psql -h db.example", "mysql -h eu.db.example", "ls"],
    );
    assert_all(
        &configured(PROJECT, &rule(PAST)),
        Allow,
        &["psql -h eu.db.example"],
    );
}

#[test]
fn an_untrusted_projects_pattern_blanks_neither_a_prompt_nor_the_log() {
    let world = configured(PROJECT, "[[rule]]\nid = 'a'\nwrites = '.+'");
    let (_, said) = hook(&world, "claude", PUSH);
    assert!(
        said.contains("would") && !said.contains("[redacted]"),
        "{said}"
    );
    let records = json_lines(&world, &["log", "--json"]);
    assert_eq!(records[0]["call"], PUSH);
}

#[test]
fn no_other_finding_repeats_what_a_rule_keeps_out_of_files() {
    let rules =
        "[[rule]]\nid = 'key'\nwrites = 'acme_key_'\n[[rule]]\nid = 'echo'\nprogram = 'echo'";
    let world = configured(USER, rules);
    let (_, message) = hook(&world, "claude", &format!("echo {KEY} > a.txt"));
    assert_holds(&message, &["config/key", "config/echo"]);
    assert!(!(message + &log_of(&world)).contains("0123456789abcdef"));
}

#[test]
fn a_condition_that_cannot_work_is_a_mistake_in_the_config() {
    let freeze = |window: &str| format!("program = 'a'\nduring = [{{ {window} }}]");
    for (keys, cause) in [
        (
            freeze("from = 2030-01-01T00:00:00, until = 2031-01-01T00:00:00Z"),
            "offset from UTC",
        ),
        (
            freeze("from = 2030-01-01, until = 2031-01-01"),
            "offset from UTC",
        ),
        (
            freeze("from = 2031-01-01T00:00:00Z, until = 2030-01-01T00:00:00Z"),
            "must be later",
        ),
        (format!("during = [{ALWAYS}]"), "missing field `program`"),
        ("connects_to = ['db.example:5432']".to_owned(), "is no host"),
        ("writes = '('".to_owned(), "no regular expression"),
        (r"writes = '\w{1000}{1000}'".to_owned(), "too large"),
    ] {
        let world = configured(USER, &format!("[[rule]]\nid = 'a'\n{keys}"));
        let check = world.guard(&["config", "check"]).assert().code(1);
        assert_holds(
            &String::from_utf8_lossy(&check.get_output().stdout),
            &[cause],
        );
    }
}

#[test]
fn check_explains_any_tool_call() {
    let world = configured(USER, "[[rule]]\nid = 'key'\nwrites = 'acme_key_'");
    let explain = |options: &[&str], call: &str| -> Value {
        let args = [&["check", "--explain", "--json"][..], options, &["-"][..]].concat();
        let output = world.guard(&args).write_stdin(call).output().unwrap();
        serde_json::from_slice(&output.stdout).unwrap()
    };
    let payload = json!({"tool": "write", "path": "a.py", "content": KEY}).to_string();
    let example = format!("@Write {}", json!({"file_path": "a.py", "content": KEY}));
    for call in [&payload, &example] {
        let report = explain(&["--call", "--cwd", "src"], call);
        assert_eq!(report["findings"][0]["rule"], "config/key");
        let target = &report["commands"][0]["effects"][0]["target"];
        assert_eq!(*target, json!(world.project.join("src/a.py")));
        assert_ne!(explain(&[], call)["commands"][0]["program"], "tool:file");
    }
    let report = explain(&[], "PGHOST=db.example psql");
    assert_eq!(report["commands"][0]["connects_to"], json!(["db.example"]));
    for broken in ["ls", "@Write {}", r#"{"tool": "write"}"#] {
        world.guard(&["check", "--call", broken]).assert().code(2);
    }
}
