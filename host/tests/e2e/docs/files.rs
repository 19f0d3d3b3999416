//! Every file that a page shows can be used as it stands.

use std::fs;

use super::assert_no_page_has;
use super::markdown::Block;
use crate::support::World;
use crate::undo::trial::shown;

#[test]
fn every_file_that_is_shown_loads() {
    let world = World::new();
    assert_no_page_has(|page| {
        let mut faults = Vec::new();
        for block in &page.blocks {
            if let Err(cause) = load(&world, block) {
                faults.push(format!("{}does not load: {cause}", block.text));
            }
        }
        faults
    });
}

fn load(world: &World, block: &Block) -> Result<(), String> {
    match block.kind.as_str() {
        "toml" => load_with(world, &block.text, &["config", "check", "shown.toml"]),
        "toml job" => load_job(world, &block.text),
        "toml bundle" => load_bundle(world, &block.text),
        "json" => match serde_json::from_str::<serde_json::Value>(&block.text) {
            Ok(_) => Ok(()),
            Err(error) => Err(error.to_string()),
        },
        kind if kind.starts_with("toml") => Err(format!("no test loads `{kind}`")),
        _ => Ok(()),
    }
}

fn load_with(world: &World, text: &str, args: &[&str]) -> Result<(), String> {
    world.write("project/shown.toml", text).unwrap();
    let output = world.guard(args).output().unwrap();
    let said = shown(&output);
    // A file may require a pack of the reader's, which guard can miss only once it has read the file.
    let lacks_a_pack = text.contains("[require]") && said.contains("guard pack install");
    if output.status.success() || lacks_a_pack {
        Ok(())
    } else {
        Err(said)
    }
}

/// A page may show only the keys that it speaks of. `--status` reads the file, and starts nothing.
fn load_job(world: &World, text: &str) -> Result<(), String> {
    let mut job: toml::Table = toml::from_str(text).map_err(|error| error.to_string())?;
    if !job.contains_key("agent") && !job.contains_key("command") {
        job.insert("command".to_owned(), vec!["true"].into());
    }
    load_with(world, &job.to_string(), &["run", "shown.toml", "--status"])
}

/// The packs and keys that it names are the reader's own, so those two lists are left out.
fn load_bundle(world: &World, text: &str) -> Result<(), String> {
    let mut bundle: toml::Table = toml::from_str(text).map_err(|error| error.to_string())?;
    bundle.remove("packs");
    bundle.remove("keys");
    fs::write(world.project.join("bundle.toml"), bundle.to_string()).unwrap();
    fs::write(world.project.join("config.toml"), "").unwrap();
    load_with(world, "", &["bundle", "check"])
}

#[test]
fn a_misspelt_key_is_noticed_in_each_kind_of_file() {
    let world = World::new();
    for (kind, text) in [
        ("toml", "strikt = true"),
        ("toml job", "worktre = true"),
        ("toml bundle", "name = 'acme'\nversion = 1\npack = []"),
    ] {
        let block = Block {
            kind: kind.to_owned(),
            text: text.to_owned(),
        };
        assert!(load(&world, &block).is_err(), "{kind}");
    }
}
