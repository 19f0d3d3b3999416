//! The floor's own examples, and the parts of it that depend on what is on disk.

use guard::model::Verdict;
use guard::packs::examples;
use guard::{analysis, floor};

use crate::support::World;

#[test]
fn every_rule_fires_on_its_examples_and_passes_its_near_misses() {
    let world = World::new();
    let machine = world.machine();
    for rule in floor::RULES {
        let fires = |example: &str| {
            let analysis = analysis::analyse(
                &examples::invocation(&world, &world.localise(example)).unwrap(),
                &machine,
                &|_, _| None,
            );
            floor::check(&analysis, &machine).is_some_and(|finding| finding.rule == rule.id)
        };
        assert!(
            !rule.fires.is_empty() && !rule.passes.is_empty(),
            "{}",
            rule.id
        );
        for example in rule.fires {
            assert!(fires(example), "{} must fire on {example}", rule.id);
        }
        for example in rule.passes {
            assert!(!fires(example), "{} must pass {example}", rule.id);
        }
    }
}

#[test]
fn taking_guards_entry_out_is_denied_and_other_edits_are_asked_about() {
    let world = World::new();
    let settings = r#"{"model": "a", "hooks": {"PreToolUse": [{"hooks": [{"command": "guard hook claude"}]}]}}"#;
    world.write(".claude/settings.json", settings).unwrap();
    for removal in [
        "echo '{}' > ~/.claude/settings.json",
        "rm ~/.claude/settings.json",
        "mv ~/.claude ~/.claude.old",
        "sed -i /guard/d ~/.claude/settings.json",
        "cp README.md ~/.claude/settings.json",
    ] {
        world.assert_verdict(Verdict::Deny, removal);
    }
    let kept = settings.replace("\"a\"", "\"b\"");
    world.assert_verdict(
        Verdict::Ask,
        &format!("echo '{kept}' > ~/.claude/settings.json"),
    );
}

#[test]
fn a_link_to_the_home_counts_only_where_the_command_follows_it() {
    let world = World::new();
    std::os::unix::fs::symlink(&world.home, world.project.join("dist/door")).unwrap();
    for followed in [
        "rm -rf dist/door/",
        "rm -rf dist/door/*",
        "cd dist/door && rm -rf *",
        "find -H dist/door -delete",
    ] {
        world.assert_verdict(Verdict::Deny, followed);
    }
    for not_followed in ["rm -rf dist/door", "rm -rf dist", "find dist -delete"] {
        world.assert_verdict(Verdict::Allow, not_followed);
    }
}

#[test]
fn a_floor_denial_needs_no_pack_and_no_config_lifts_it() {
    let world = World::new();
    world
        .write(
            ".config/guard/config.toml",
            "[rules]\nfloor = \"off\"\ndestructive = \"off\"\n",
        )
        .unwrap();
    let cache = world.home.join("fresh-cache");
    world
        .guard(&["check", "--", "rm -rf ~"])
        .env("XDG_CACHE_HOME", &cache)
        .assert()
        .code(1);
    assert!(!cache.exists());
}
