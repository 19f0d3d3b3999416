//! A home that the first release made still opens whole. Nothing in `tests/frozen` may ever change.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use guard::agents::wiring::{codex_trust, trust_record};
use guard::agents::{ALL, CODEX};
use guard::model::Verdict;
use jiff::{Timestamp, ToSpan};
use regex::Regex;
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use crate::agents::{FORBIDDEN, blocked, shell_payload, succeed, text};
use crate::support::{GUARD, World};

const FROZEN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/frozen/4314acf/home");
const FROZEN_HOME: &str = "/home/dev";

/// The files whose path has given its digest to the name of something that guard stores.
const NAMED_BY_DIGEST: [&str; 4] = [
    "nightly.toml",
    ".claude/settings.json",
    ".codex/config.toml",
    ".codex/hooks.json",
];

/// A world with the frozen files, as if they had been made there a moment ago.
fn frozen_world() -> World {
    let world = World::new();
    for entry in WalkDir::new(FROZEN).min_depth(1) {
        let entry = entry.unwrap();
        let name = entry.path().strip_prefix(FROZEN).unwrap().to_str().unwrap();
        let path = world.home.join(relocate(&world, name));
        if entry.file_type().is_dir() {
            fs::create_dir_all(path).unwrap();
        } else if entry.path_is_symlink() {
            symlink(
                relocate(
                    &world,
                    fs::read_link(entry.path()).unwrap().to_str().unwrap(),
                ),
                path,
            )
            .unwrap();
        } else {
            fs::copy(entry.path(), &path).unwrap();
            if let Ok(text) = fs::read_to_string(&path) {
                fs::write(path, renew(&relocate(&world, &text))).unwrap();
            }
        }
    }
    for folder in ["bin", "jobs"] {
        fs::create_dir(world.home.join(folder)).unwrap();
    }
    symlink(GUARD, world.home.join("bin/guard")).unwrap();
    world
}

fn relocate(world: &World, text: &str) -> String {
    let digest =
        |home: &Path, file: &str| hex::encode(Sha256::digest(home.join(file).to_str().unwrap()));
    let mut text = world.localise(text);
    for file in NAMED_BY_DIGEST {
        let (old, new) = (
            digest(Path::new(FROZEN_HOME), file),
            digest(&world.home, file),
        );
        text = text
            .replace(&old[..16], &new[..16])
            .replace(&old[..12], &new[..12]);
    }
    text
}

/// Moves the dates on which consents and counts lapse, which have long passed.
fn renew(text: &str) -> String {
    let now = Timestamp::now();
    let expires = format!(r#""expires": "{}""#, now + 30.minutes());
    let text = Regex::new(r#""expires": "[^"]*""#)
        .unwrap()
        .replace_all(text, expires);
    let day = format!(r#""day": "{}""#, now.strftime("%F"));
    Regex::new(r#""day": "[^"]*""#)
        .unwrap()
        .replace_all(&text, day)
        .into_owned()
}

/// The first hook line in a file, where it is either a JSON string or a row of a script.
fn hook_line(wired: &str) -> String {
    let row = wired
        .lines()
        .find(|row| row.contains("/bin/guard hook "))
        .unwrap();
    match row.find("\"/") {
        Some(start) => serde_json::from_str(row[start..].trim_end_matches([',', ';'])).unwrap(),
        None => row.to_owned(),
    }
}

#[test]
fn its_config_keys_packs_and_allowance_still_decide() {
    let world = frozen_world();
    succeed(&world, &["config", "check"]);
    assert!(succeed(&world, &["key", "list"]).contains("frozen"));
    world.assert_verdict(Verdict::Deny, "kubectl --context prod get pods");
    world.assert_verdict(Verdict::Deny, "git push --mirror");
    world.assert_verdict(Verdict::Deny, "frozen-tool --release v12");
    // The project's file is still trusted to relax a rule.
    world.assert_verdict(Verdict::Warn, "reboot");
    world.assert_verdict(Verdict::Allow, "git push --force origin feature");
}

#[test]
fn its_log_counts_approvals_and_job_history_are_still_shown() {
    let world = frozen_world();
    let log = succeed(&world, &["log", "--json"]);
    assert_eq!(log.lines().count(), 5, "{log}");
    assert!(
        log.contains("frozen/words") && log.contains("allowance"),
        "{log}"
    );
    let stats = succeed(&world, &["stats"]);
    assert!(stats.contains("1  of 10 messages"), "{stats}");
    assert!(succeed(&world, &["approve", "--list"]).contains("npm publish"));
    assert!(succeed(&world, &["allow", "--list"]).contains("git/force-push"));
    let job = world.home.join("nightly.toml");
    assert!(succeed(&world, &["run", job.to_str().unwrap(), "--status"]).contains("succeeded"));
}

#[test]
fn its_hook_lines_and_shims_still_block() {
    let world = frozen_world();
    // The release that made this home knew the first eight agents.
    for agent in &ALL[..8] {
        for file in agent.files(&world.machine()) {
            let line = &hook_line(&fs::read_to_string(file).unwrap());
            let mut shell = assert_cmd::Command::from_std(world.program("/bin/sh"));
            let output = shell
                .args(["-c", line])
                .write_stdin(shell_payload(agent, FORBIDDEN))
                .output()
                .unwrap();
            assert!(
                blocked(agent, &output).is_some_and(|message| message.contains("floor/")),
                "{output:?}"
            );
        }
    }

    // With no other folder on the PATH there is no real shell to run, whatever the verdict.
    let shims = world.home.join(".local/share/guard/shims/bin");
    let output = world
        .program(shims.join("sh"))
        .args(["-c", FORBIDDEN])
        .env("PATH", &shims)
        .output()
        .unwrap();
    assert!(text(&output.stderr).contains("floor/"), "{output:?}");
}

#[test]
fn its_wiring_is_updated_and_undone() {
    let world = frozen_world();
    let read = |file: &str| fs::read_to_string(world.home.join(file)).unwrap();
    succeed(&world, &["init", "claude"]);
    assert_eq!(
        read(".claude/settings.json")
            .matches("hook claude && [ -s ")
            .count(),
        1
    );
    assert!(!read(".claude/settings.json").contains("hook claude ||"));
    succeed(&world, &["init", "--undo"]);
    assert_eq!(read(".claude/settings.json"), "{ \"model\": \"mine\" }\n");
    assert_eq!(read(".codex/config.toml"), "# mine\nmodel = \"mine\"\n");
}

#[test]
fn codexs_trust_in_its_hook_is_recognised_and_survives_an_update() {
    let is_trusted = |home: &Path, files: PathBuf| {
        let hooks = Some(fs::read_to_string(files.join(".codex/hooks.json")).unwrap());
        let config =
            codex_trust::parse(&fs::read_to_string(files.join(".codex/config.toml")).unwrap())
                .unwrap();
        trust_record(&CODEX, &home.join(".codex/hooks.json"), &hooks)
            .unwrap()
            .is_in(&config)
    };
    assert!(is_trusted(Path::new(FROZEN_HOME), FROZEN.into()));

    // The record covers the line's text, so in the moved home it is made anew for the old line.
    let world = frozen_world();
    let (hooks, config) = (
        world.home.join(".codex/hooks.json"),
        world.home.join(".codex/config.toml"),
    );
    let mut trusting = codex_trust::parse("").unwrap();
    trust_record(&CODEX, &hooks, &fs::read_to_string(&hooks).ok())
        .unwrap()
        .add_to(&mut trusting)
        .unwrap();
    fs::write(config, trusting.to_string()).unwrap();

    assert!(succeed(&world, &["init", "codex"]).contains("hooks.json"));
    assert!(is_trusted(&world.home, world.home.clone()));
}
