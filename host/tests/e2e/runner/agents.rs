//! How each agent is started. `tools/clients` shows that the real ones obey.

use std::fs;

use serde_json::Value;

use super::{Site, assert_has};

/// Runs a stand-in for the agent, and gives its arguments.
fn arguments(site: &Site, agent: &str, keys: &str) -> Vec<String> {
    site.script(
        &format!(".local/bin/{agent}"),
        "printf '%s\\n' \"$@\" > args; echo \"$CODEX_HOME$GEMINI_CLI_HOME\" > folder",
    );
    site.write_job(keys);
    site.run(0);
    site.read("args").lines().map(str::to_owned).collect()
}

fn in_own_folder(site: &Site, name: &str) -> String {
    fs::read_to_string(format!("{}/{name}", site.read("folder").trim())).unwrap()
}

#[test]
fn claude_gets_generated_settings_and_keeps_no_session() {
    let site = Site::new("", "");
    for keys in [
        "agent = 'claude'\nprompt = '--tidy up'",
        "command = ['claude', '-p', '--', '--tidy up']",
    ] {
        let args = arguments(&site, "claude", keys);
        assert_eq!(
            [&args[0], &args[2], &args[3]],
            ["--settings", "--no-session-persistence", "-p"]
        );
        assert_eq!(args[args.len() - 2..], ["--", "--tidy up"]);
        let settings: Value = serde_json::from_slice(&fs::read(&args[1]).unwrap()).unwrap();
        assert_has(
            settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
                .as_str()
                .unwrap(),
            " hook claude",
        );
        assert_eq!(
            (
                &settings["disableAllHooks"],
                &settings["env"]["GUARD_UNATTENDED"]
            ),
            (&false.into(), &"1".into())
        );
    }
    site.write_job("agent = 'claude'\nprompt = 'tidy up'\nagent_args = ['--bare']");
    assert_has(&site.run(2), "--bare would keep");
}

#[test]
fn codex_gets_the_users_config_and_a_trusted_hook() {
    let site = Site::new("", "");
    site.world
        .write(".codex/config.toml", "model = 'mine'\n")
        .unwrap();
    let args = arguments(&site, "codex", "agent = 'codex'\nprompt = 'tidy up'");
    assert_eq!(args[..4], ["--enable", "hooks", "exec", "--ephemeral"]);
    assert_has(&in_own_folder(&site, "hooks.json"), " hook codex");
    for part in ["model = 'mine'", "trusted_hash"] {
        assert_has(&in_own_folder(&site, "config.toml"), part);
    }
    assert_eq!(site.read("../.codex/config.toml"), "model = 'mine'\n");
}

#[test]
fn gemini_gets_its_hook_switched_on_or_does_not_start() {
    let site = Site::new("", "");
    site.world
        .write(
            ".gemini/settings.json",
            r#"{"theme": "mine", "hooksConfig": {"enabled": false}}"#,
        )
        .unwrap();
    assert_eq!(
        arguments(&site, "gemini", "agent = 'gemini'\nprompt = 'tidy up'")
            .last()
            .unwrap(),
        "--prompt=tidy up"
    );
    let settings = in_own_folder(&site, ".gemini/settings.json");
    for part in ["mine", " hook gemini", r#""enabled": true"#] {
        assert_has(&settings, part);
    }

    site.world
        .write(
            "project/.gemini/settings.json",
            r#"{"hooksConfig": {"enabled": false}}"#,
        )
        .unwrap();
    assert_has(&site.run(2), "switches guard's hook off");

    let in_latin_1 = b"{\"hooksConfig\": {\"enabled\": false}, \"name\": \"caf\xe9\"}";
    fs::write(site.path(".gemini/settings.json"), in_latin_1).unwrap();
    assert_has(&site.run(2), "it is not UTF-8");
}

#[test]
fn a_link_left_in_the_agents_folder_is_not_written_through() {
    let site = Site::new("", "");
    arguments(&site, "codex", "agent = 'codex'\nprompt = 'tidy up'");
    let hooks = format!("{}/hooks.json", site.read("folder").trim());
    fs::remove_file(&hooks).unwrap();
    std::os::unix::fs::symlink(site.world.home.join(".bashrc"), &hooks).unwrap();
    site.run(0);
    assert_eq!(site.read("../.bashrc"), "placeholder\n");
}

#[test]
fn the_agents_binary_passes_the_trusted_folder_check() {
    let site = Site::new("", "");
    site.script("opt/claude", "echo started >> ran");
    site.write_job("command = ['~/opt/claude']");
    assert_has(&site.run(0), "outside the trusted folders");
    let strict = site
        .command(&[])
        .env("GUARD_SECURITY", "strict")
        .output()
        .unwrap();
    assert_has(&site.expect(&strict, 2), "outside the trusted folders");

    let shared = tempfile::tempdir_in("/tmp").unwrap();
    fs::copy(
        site.world.home.join("opt/claude"),
        shared.path().join("claude"),
    )
    .unwrap();
    site.write_job(&format!("command = ['{}/claude']", shared.path().display()));
    assert_has(&site.run(2), "where anyone could have put it");
    assert_eq!(site.starts(), 1);
}
