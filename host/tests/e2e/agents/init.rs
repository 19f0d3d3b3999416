use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use guard::agents::wiring::line;
use guard::agents::{ALL, CLAUDE};
use serde_json::{Value, json};

use super::{FORBIDDEN, blocked, read, run, shell_payload, succeed};
use crate::support::{GUARD, World};

const SETTINGS: &str = ".claude/settings.json";

fn hooks(world: &World) -> Value {
    serde_json::from_str::<Value>(&read(world, SETTINGS)).unwrap()["hooks"]["PreToolUse"].take()
}

fn tree(world: &World) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(&world.home)
        .sort_by_file_name()
        .into_iter();
    entries
        .filter_entry(|entry| entry.file_name() != ".local")
        .map(|entry| entry.unwrap().into_path())
        .collect()
}

#[test]
fn every_agent_is_wired_once_and_undone_without_a_trace() {
    let world = World::new();
    let (names, before) = (ALL.map(|agent| agent.name), tree(&world));
    assert!(
        succeed(&world, &[&["init", "--dry-run"], &names[..]].concat()).contains("hook windsurf")
    );
    assert_eq!(tree(&world), before);

    succeed(&world, &[&["init", "--trust"], &names[..]].concat());
    let files = ALL
        .iter()
        .flat_map(|agent| agent.files(&world.machine()))
        .filter(|file| !file.ends_with("guard.js"));
    let shown = files.map(|file| {
        format!(
            "{}\n{}",
            file.strip_prefix(&world.home).unwrap().display(),
            read(&world, &file)
        )
    });
    insta::assert_snapshot!(
        shown
            .collect::<String>()
            .replace(&*shlex::try_quote(GUARD).unwrap(), "/bin/guard")
    );
    assert_eq!(
        succeed(&world, &["init", "--trust"])
            .matches("already wired")
            .count(),
        ALL.len()
    );

    succeed(&world, &["init", "--undo"]);
    assert_eq!(tree(&world), before);
}

#[test]
fn settings_keep_their_form_and_come_back_byte_for_byte() {
    let world = World::new();
    let originals = [
        "",
        "{}",
        "{\"hooks\":{\"PreToolUse\":[]},\"model\":\"x\"}",
        "\u{feff}{\r\n\t// mine\r\n\t\"z\": 1.50, /* and */\r\n\t\"a\": [1,2,],\r\n}\r\n",
    ];
    for original in originals {
        world.write(SETTINGS, original).unwrap();
        succeed(&world, &["init", "claude"]);
        let wired = read(&world, SETTINGS);
        assert!(wired.contains("hook claude"));
        if original.contains("mine") {
            assert!(
                wired.starts_with(&original[..original.len() - 3]),
                "{wired}"
            );
            assert_eq!(wired.matches('\n').count(), wired.matches("\r\n").count());
        }
        succeed(&world, &["init", "claude", "--undo"]);
        assert_eq!(read(&world, SETTINGS), original);
    }
}

#[test]
fn undo_keeps_what_was_changed_in_between() {
    let world = World::new();
    world
        .write(SETTINGS, "{\n  \"model\": \"old\"\n}\n")
        .unwrap();
    succeed(&world, &["init", "claude"]);
    world
        .write(SETTINGS, &read(&world, SETTINGS).replace("old", "new"))
        .unwrap();
    succeed(&world, &["init", "claude", "--undo"]);
    assert_eq!(read(&world, SETTINGS), "{\n  \"model\": \"new\"\n}\n");
}

#[test]
fn an_old_entry_is_replaced_where_it_stands_and_other_hooks_stay() {
    let world = World::new();
    let group = |command: &str| json!({"matcher": "Bash", "hooks": [{"type": "command", "command": command}]});
    let (other, customised) = (
        group("other-guard hook claude"),
        group("GUARD_SECURITY=strict guard hook claude"),
    );
    let write = |groups: Value| {
        world
            .write(
                SETTINGS,
                &json!({"hooks": {"PreToolUse": groups}}).to_string(),
            )
            .unwrap()
    };

    write(json!([group("/old/guard hook claude"), other]));
    succeed(&world, &["init", "claude"]);
    let wanted = CLAUDE.hook_settings(Path::new(GUARD)).unwrap().unwrap();
    assert_eq!(
        hooks(&world),
        json!([wanted["hooks"]["PreToolUse"][0], other])
    );
    succeed(&world, &["init", "claude", "--undo"]);
    assert_eq!(hooks(&world), json!([other]));

    write(json!([customised]));
    succeed(&world, &["init", "claude"]);
    assert_eq!(hooks(&world), json!([customised]));
}

#[test]
fn a_symlink_stays_one_and_the_file_keeps_its_mode() {
    let world = World::new();
    let (real, link) = (
        world.home.join("dotfiles/claude.json"),
        world.home.join(SETTINGS),
    );
    world.write("dotfiles/claude.json", "{}").unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o600)).unwrap();
    fs::create_dir(world.home.join(".claude")).unwrap();
    symlink(&real, &link).unwrap();
    succeed(&world, &["init", "claude"]);
    assert!(link.is_symlink() && read(&world, &real).contains("hook claude"));
    assert_eq!(
        fs::metadata(real).unwrap().permissions().mode() & 0o777,
        0o600
    );
}

#[test]
fn a_file_that_is_not_understood_is_left_alone_and_the_rest_are_wired() {
    let world = World::new();
    world.write(".gemini/settings.json", "{}").unwrap();
    world
        .write("Documents/Cline/Hooks/PreToolUse", "#!/bin/sh\n")
        .unwrap();
    for broken in [
        "{\"a\": 1",
        "[]",
        "{\"hooks\": 7}",
        "{\"hooks\": {\"PreToolUse\": {}}}",
        "{\"hooks\": {}, \"hooks\": {}}",
    ] {
        world.write(SETTINGS, broken).unwrap();
        let (code, output) = run(&world, &["init"]);
        assert!(
            code == 2
                && output.contains("settings.json as it is")
                && output.contains("not guard's"),
            "{output}"
        );
        assert_eq!(read(&world, SETTINGS), broken);
    }
    assert_eq!(
        read(&world, "Documents/Cline/Hooks/PreToolUse"),
        "#!/bin/sh\n"
    );
    assert!(read(&world, ".gemini/settings.json").contains("hook gemini"));
    assert!(!world.home.join(".codex").exists());
}

#[test]
fn the_line_names_the_link_that_an_upgrade_moves_however_odd_its_path() {
    let world = World::new();
    let link = world.home.join("it's a $folder/guard");
    fs::create_dir(link.parent().unwrap()).unwrap();
    symlink(GUARD, &link).unwrap();
    world
        .guard(&["init", "claude"])
        .env("PATH", link.parent().unwrap())
        .assert()
        .success();
    let line = hooks(&world)[0]["hooks"][0]["command"]
        .as_str()
        .unwrap()
        .to_owned();
    assert_eq!(shlex::split(&line).unwrap()[0], link.to_str().unwrap());

    let mut shell = assert_cmd::Command::from_std(world.program("/bin/sh"));
    let output = shell
        .args(["-c", &line])
        .write_stdin(shell_payload(&CLAUDE, FORBIDDEN))
        .output()
        .unwrap();
    assert!(blocked(&CLAUDE, &output).unwrap().contains("floor/"));
}

#[test]
fn the_line_blocks_when_guard_is_missing_empty_or_killed() {
    let world = World::new();
    for (program, text) in [
        ("killed/guard", "#!/bin/sh\nkill -KILL $$\n"),
        ("empty/guard", ""),
    ] {
        world.write(program, text).unwrap();
        fs::set_permissions(world.home.join(program), fs::Permissions::from_mode(0o755)).unwrap();
    }
    for agent in ALL {
        for program in ["missing/guard", "empty/guard", "killed/guard"] {
            let line = line::write(agent, &world.home.join(program)).unwrap();
            let output = world
                .program("/bin/sh")
                .args(["-c", &line])
                .output()
                .unwrap();
            assert!(
                blocked(agent, &output).is_some_and(|message| message.contains("reinstall")),
                "{output:?}"
            );
        }
    }
}

#[test]
fn undoing_codexs_trust_keeps_every_comment_in_its_place() {
    const CONFIG: &str = ".codex/config.toml";
    for later_table in ["", "\n[later]\nkey = 1\n"] {
        let world = World::new();
        world.write(CONFIG, "[mine]\nname = 'x'\n").unwrap();
        succeed(&world, &["init", "codex", "--trust"]);
        let edited = read(&world, CONFIG)
            .replace("'x'\n", "'x'\n# above\n")
            .replacen("trusted_hash", "# within\ntrusted_hash", 1);
        world
            .write(CONFIG, &format!("{edited}# below\n{later_table}"))
            .unwrap();
        succeed(&world, &["init", "codex", "--undo"]);
        assert_eq!(
            read(&world, CONFIG),
            format!("[mine]\nname = 'x'\n# above\n# within\n# below\n{later_table}")
        );
    }
}

#[test]
fn undo_keeps_comments_beside_guards_entry() {
    let world = World::new();
    succeed(&world, &["init", "claude"]);
    let edited = read(&world, SETTINGS).replace("\"PreToolUse\": [", "\"PreToolUse\": [\n// mine");
    world.write(SETTINGS, &edited).unwrap();
    succeed(&world, &["init", "claude", "--undo"]);
    let left = read(&world, SETTINGS);
    assert!(
        left.contains("// mine") && !left.contains("guard"),
        "{left}"
    );
}

#[test]
fn a_users_own_hook_code_is_never_lost() {
    let world = World::new();
    let shared = json!({"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "guard hook claude && audit"}]}]}});
    world.write(SETTINGS, &shared.to_string()).unwrap();
    succeed(&world, &["init", "cline"]);
    let script = ".cline/hooks/PreToolUse.sh";
    world
        .write(script, &(read(&world, script) + "audit\n"))
        .unwrap();
    for (agent, file) in [("claude", SETTINGS), ("cline", script)] {
        let before = read(&world, file);
        world.guard(&["init", agent]).output().unwrap();
        world.guard(&["init", agent, "--undo"]).assert().code(2);
        assert_eq!(read(&world, file), before);
    }
}

#[test]
fn the_floor_protects_each_file_that_init_writes_wherever_it_lies() {
    let world = World::new();
    let variables = [
        "CLAUDE_CONFIG_DIR",
        "CODEX_HOME",
        "COPILOT_HOME",
        "GEMINI_CLI_HOME",
        "XDG_CONFIG_HOME",
    ];
    let moved =
        variables.map(|name| (name.to_owned(), world.home.join(name).display().to_string()));
    let machine =
        guard::system::Machine::with_env(world.env().into_iter().chain(moved.clone()).collect());
    for agent in ALL {
        world
            .guard(&["init", agent.name])
            .envs(moved.clone())
            .assert()
            .success();
        for file in agent.files(&machine) {
            let analysis = guard::analysis::analyse(
                &world.invocation(&format!("rm {}", file.display())),
                &machine,
                &|_, _| None,
            );
            assert_eq!(
                guard::floor::check(&analysis, &machine).unwrap().rule,
                "floor/guard-hook",
                "{}",
                file.display()
            );
        }
    }
}

#[test]
fn settings_keep_their_owner_when_root_changes_them() {
    let world = World::new();
    world.write(SETTINGS, "{}").unwrap();
    // Under root this gives the home to another user, as it is under sudo.
    crate::unprivileged::confine(&mut world.program("true"), &world);
    let owner = || {
        let file = fs::metadata(world.home.join(SETTINGS)).unwrap();
        (file.uid(), file.gid())
    };
    let before = owner();
    succeed(&world, &["init", "claude"]);
    assert!(hooks(&world).is_array());
    assert_eq!(owner(), before);
}
