//! `--config` and `--pack`.

use super::{refusal, report, screen, world_with, write};

const FROZEN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/frozen/1.0.0/frozen");

#[test]
fn a_config_shows_only_the_verdicts_that_would_change() {
    let world = world_with(&["ls", "cat .env", "git reset --hard", "cargo clean"]);
    let config = "danger_patterns = ['cargo clean']\n[rules]\n'credentials/read-secret' = 'off'\n";
    write(&world, "project/new.toml", config);
    insta::assert_snapshot!(screen(&world, &["--config", "new.toml"]));

    write(&world, ".config/guard/config.toml", config);
    assert_eq!(report(&world, &["--config", "new.toml"])["changed"], 0);
}

#[test]
fn a_broken_or_missing_config_is_refused() {
    let world = world_with(&["ls"]);
    write(&world, "project/new.toml", "[rules\n");
    assert!(refusal(&world, &["--config", "new.toml"]).contains("new.toml"));
    assert!(refusal(&world, &["--config", "none.toml"]).contains("no such file"));
}

#[test]
fn a_trusted_pack_is_tried_and_not_installed() {
    let world = world_with(&["ls", "cat .env", "frozen-tool --release v12"]);
    let (pack, key) = (format!("{FROZEN}.wasm"), format!("{FROZEN}.pub"));
    assert!(refusal(&world, &["--pack", &pack]).contains("unknown key"));

    world
        .guard(&["key", "add", "frozen", &key])
        .assert()
        .success();
    let report = report(&world, &["--pack", &pack]);
    assert_eq!(report["changed"], 1);
    let rule = &report["rules"][0];
    assert_eq!(
        [&rule["rule"], &rule["was"], &rule["verdict"]],
        ["frozen/words", "allow", "deny"]
    );
    assert!(!world.machine().folders.data.exists());
}
