//! `guard config show`, `init`, `check` and `schema`

use std::{env, fs};

use guard::model::Verdict::{Allow, Deny};
use serde_json::json;

use super::{PROJECT, PUSH, USER, assert_all, assert_holds, configured, json_lines};
use crate::agents::{run, succeed, text};
use crate::support::World;

const DOCS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs");

#[test]
fn show_gives_each_value_with_its_file_and_what_was_ignored() {
    let world = configured(USER, "security.hard_max_iterations = 50");
    world
        .write(
            PROJECT,
            "[security]\nhard_max_iterations = 90\npython_sandbox = true",
        )
        .unwrap();
    let report = json_lines(&world, &["config", "show", "--json"]).remove(0);
    let setting = |key: &str| {
        let found = report["settings"]
            .as_array()
            .unwrap()
            .iter()
            .find(|setting| setting["key"] == key)
            .unwrap();
        json!([found["value"], found["file"]])
    };
    assert_eq!(
        setting("security.hard_max_iterations"),
        json!([50, world.home.join(USER)])
    );
    assert_eq!(
        setting("security.python_sandbox"),
        json!([true, world.home.join(PROJECT)])
    );
    assert_eq!(setting("strict"), json!([false, null]));
    assert_eq!(report["ignored"][0]["key"], "security.hard_max_iterations");
    assert_holds(
        &succeed(&world, &["config", "show"]),
        &["security.hard_max_iterations = 50", USER, "ignored: "],
    );
}

#[test]
fn check_names_what_would_silently_do_nothing() {
    let world = configured("project/src/.guard/config.toml", "strict = true");
    let mut check = world.guard(&["config", "check"]);
    let output = check
        .current_dir(world.project.join("src"))
        .env("GUARD_SECURITY", "stirct")
        .output()
        .unwrap();
    assert_holds(
        &text(&output.stdout),
        &["belongs in its root", "GUARD_SECURITY: only `strict`"],
    );
}

#[test]
fn init_writes_a_file_that_changes_nothing_and_never_overwrites_one() {
    let world = World::new();
    let defaults = succeed(&world, &["config", "show"]);
    succeed(&world, &["config", "init"]);
    assert_eq!(succeed(&world, &["config", "show"]), defaults);

    let template = fs::read_to_string(world.home.join(USER)).unwrap();
    let switched_on = template.replace("\n#", "\n").replace("\n ", "\n# ");
    world.write(USER, &switched_on).unwrap();
    succeed(&world, &["config", "check"]);
    assert_all(&world, Deny, &[PUSH]);
    assert_all(&world, Allow, &["ls"]);
    assert_eq!(run(&world, &["config", "init"]).0, 2);
    assert_eq!(
        fs::read_to_string(world.home.join(USER)).unwrap(),
        switched_on
    );
}

#[test]
fn the_committed_schema_is_current() {
    let (schema, path) = (
        succeed(&World::new(), &["config", "schema"]),
        format!("{DOCS}/config.schema.json"),
    );
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, &schema).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap() == schema,
        "run `UPDATE_DOCS=1 cargo test committed_schema`"
    );
}

#[test]
fn every_example_in_the_docs_is_a_valid_config() {
    let world = World::new();
    let pages = ["config", "strict-mode"]
        .map(|page| fs::read_to_string(format!("{DOCS}/{page}.md")).unwrap())
        .concat();
    let examples: Vec<_> = pages
        .split("```toml\n")
        .skip(1)
        .filter_map(|rest| rest.split("```").next())
        .collect();
    assert!(examples.len() > 3);
    for example in examples {
        world.write(USER, example).unwrap();
        assert_holds(&run(&world, &["config", "check"]).1, &["ok: "]);
    }
}
