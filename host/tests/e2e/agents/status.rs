//! The screens of `guard status`, `guard init` and `guard --help`.

use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use guard::policy::allowances::{self, Allowance};
use jiff::{SignedDuration, Timestamp};
use regex::Regex;
use serde_json::{Value, json};

use super::{FORBIDDEN, read, run, succeed, text};
use crate::policy::terminal::as_person;
use crate::policy::undo::NO_RESERVE;
use crate::policy::{PUSH, PUSH_RULE, USER, assert_holds, configured, hook};
use crate::support::{GUARD, World};

const STATE: &str = ".local/state/guard";

/// What a command prints, without what differs from run to run. It must fit 80 columns.
#[track_caller]
fn screen(world: &World, args: &[&str]) -> String {
    let output = succeed(world, args);
    for line in output.lines() {
        assert!(line.chars().count() <= 80, "too wide:\n{output}");
    }
    let codes = Regex::new(r"\b[0-9a-f]{8}\b").unwrap();
    let minutes = Regex::new(r"\d+ minutes? ago").unwrap();
    let output = codes.replace_all(&output, "0000c0de");
    let output = minutes.replace_all(&output, "just now");
    format!("$ guard {}\n{output}", args.join(" "))
}

fn as_json(world: &World) -> Value {
    serde_json::from_str(&succeed(world, &["status", "--json"])).unwrap()
}

fn live_claude(config: &str) -> World {
    let world = configured(USER, config);
    succeed(&world, &["init", "claude"]);
    let _ = hook(&world, "claude", "ls");
    world
}

fn allow(world: &World, rule: &str) {
    let now = Timestamp::now();
    let allowance = Allowance {
        rule: rule.to_owned(),
        project: None,
        expires: now + SignedDuration::from_mins(5 * 60 + 59),
    };
    allowances::grant(&world.machine(), allowance, now).unwrap();
}

/// Plays a call that deletes the project's notes.
fn lose_notes(world: &World) {
    let call = "python3 tidy.py";
    let _ = hook(world, "claude", call);
    fs::remove_file(world.project.join("notes.txt")).unwrap();
    let ended = json!({
        "hook_event_name": "PostToolUse",
        "session_id": "talk-1",
        "tool_name": "Bash",
        "tool_input": {"command": call},
    });
    let mut after = world.guard(&["hook", "claude", "--after"]);
    after.write_stdin(ended.to_string()).assert().success();
}

fn files(world: &World) -> Vec<(PathBuf, SystemTime)> {
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(&world.home).sort_by_file_name() {
        let entry = entry.unwrap();
        let written = entry.metadata().unwrap().modified().unwrap();
        files.push((entry.into_path(), written));
    }
    files
}

#[test]
fn a_fresh_home_has_a_status_and_stays_as_it_is() {
    let world = World::new();
    let before = files(&world);
    let mut bare = world.guard(&[]);
    bare.env("PATH", "").env_remove("XDG_CACHE_HOME");
    assert_eq!(
        text(&bare.output().unwrap().stdout),
        succeed(&world, &["status"])
    );
    assert_eq!(files(&world), before);
    insta::assert_snapshot!(screen(&world, &["status"]));
}

#[test]
fn a_busy_day_fits_one_screen() {
    let world = live_claude(NO_RESERVE);
    let quiet = screen(&world, &["status"]);

    succeed(&world, &["init", "codex", "gemini"]);
    world.write(".qwen/settings.json", "{}").unwrap();
    let config = format!("{NO_RESERVE}\n[rules]\ninfrastructure = 'off'\n");
    world.write(USER, &config).unwrap();
    let long = format!("git reset --hard # \x1b[2J{}", "long ".repeat(30));
    let _ = hook(&world, "codex", &long);
    let _ = hook(&world, "claude", FORBIDDEN);
    allow(&world, PUSH_RULE);
    let _ = hook(&world, "claude", PUSH);
    lose_notes(&world);
    world
        .write(&format!("{STATE}/not-saved"), "the disk is full")
        .unwrap();

    let before = files(&world);
    insta::assert_snapshot!([quiet, screen(&world, &["status"])].join("\n"));
    let status = as_json(&world);
    assert_eq!(files(&world), before);
    assert_eq!(status["agents"][0]["state"], "protected");
    assert_eq!(status["allowances"][0]["uses"], 1);
    assert_eq!(status["lowered"], json!({"infrastructure": "allow"}));
    assert_eq!(status["waiting"][0]["agent"], "codex");
    assert_eq!(
        status["today"],
        json!({"calls": 5, "asked": 1, "denied": 1, "by_allowance": 1})
    );
    assert_eq!(status["undo"]["calls"][0]["call"], "python3 tidy.py");
}

#[test]
fn a_long_list_is_cut_on_the_screen_and_whole_in_json() {
    let world = live_claude("");
    for number in 0..5 {
        allow(&world, &format!("git/rule-{number}"));
    }
    assert_holds(
        &screen(&world, &["status"]),
        &["with 5 exceptions", "and 2 more"],
    );
    assert_eq!(as_json(&world)["allowances"].as_array().unwrap().len(), 5);
}

#[test]
fn a_broken_file_is_named_and_the_rest_is_shown() {
    for file in [
        "allowances.json",
        "approvals.json",
        "../../../.config/guard/config.toml",
    ] {
        let world = live_claude("");
        world
            .write(&format!("{STATE}/{file}"), "broken = ")
            .unwrap();
        let name = file.rsplit('/').next().unwrap();
        assert_holds(&succeed(&world, &[]), &[name, "claude is live", "1 call,"]);
    }

    let world = live_claude("");
    let log = world.home.join(STATE).join("audit.jsonl");
    fs::remove_file(&log).unwrap();
    fs::create_dir(&log).unwrap();
    assert_holds(
        &succeed(&world, &[]),
        &["not proved live", "the log cannot be read"],
    );
    assert_eq!(as_json(&world)["today"], Value::Null);
}

#[test]
fn an_earlier_call_does_not_vouch_for_a_guard_that_has_gone() {
    const SETTINGS: &str = ".claude/settings.json";
    let world = live_claude("");
    let moved = read(&world, SETTINGS).replace(GUARD, "/gone/guard");
    world.write(SETTINGS, &moved).unwrap();
    assert_holds(
        &succeed(&world, &[]),
        &["Not protected", "claude is NOT live"],
    );
}

#[test]
fn doctor_names_each_exception() {
    let world = live_claude("[rules]\ninfrastructure = 'off'\n'git/reset-hard' = 'warn'\n");
    allow(&world, PUSH_RULE);
    assert_holds(
        &succeed(&world, &["doctor"]),
        &[
            "Protected, with 3 exceptions.",
            "git/force-push does not ask in any project; 5 hours left",
            "switches off the pack infrastructure",
            "lets the rule git/reset-hard only warn",
        ],
    );

    let stricter = "[rules]\ninfrastructure = 'deny'\n";
    world.write("project/.guard/config.toml", stricter).unwrap();
    assert_holds(&succeed(&world, &["doctor"]), &["with 2 exceptions."]);
}

#[test]
fn init_gives_a_line_for_each_agent_and_one_sentence() {
    let world = World::new();
    for folder in [".claude", ".codex", ".gemini"] {
        fs::create_dir_all(world.home.join(folder)).unwrap();
    }
    let runs: [&[&str]; 7] = [
        &["init"],
        &["init", "codex"],
        &["init", "codex", "--trust"],
        &["init", "claude"],
        &["init"],
        &["init", "--undo"],
        &["init", "claude", "--undo"],
    ];
    insta::assert_snapshot!(runs.map(|args| screen(&world, args)).join("\n"));
}

#[test]
fn init_calls_no_agent_ready_that_failed_or_skips_the_hook() {
    let world = World::new();
    world.write(".gemini/settings.json", "{,").unwrap();
    world
        .write(".claude/settings.json", "{\"disableAllHooks\": true}")
        .unwrap();
    let (code, output) = run(&world, &["init"]);
    assert_eq!(code, 2);
    assert_holds(
        &output,
        &["disableAllHooks", "failed", "0 of 2 agents are ready."],
    );
}

#[test]
fn on_a_terminal_init_offers_to_record_codexs_trust() {
    const OFFER: &str = "Record your trust now?";
    let world = World::new();
    let (_, unasked) = as_person(&world, &["init", "codex", "--yes"], "y");
    assert!(!unasked.contains(OFFER), "{unasked}");
    let (_, declined) = as_person(&world, &["init", "codex"], "n");
    assert_holds(&declined, &[OFFER, "Codex CLI is not ready"]);
    assert!(!world.home.join(".codex/config.toml").exists());

    let (code, agreed) = as_person(&world, &["init", "codex"], "y");
    assert_holds(&agreed, &[OFFER, "Codex CLI is ready once restarted"]);
    assert!(code == 0 && read(&world, ".codex/config.toml").contains("trusted_hash"));
    assert!(!as_person(&world, &["init", "codex"], "y").1.contains(OFFER));
}

#[test]
fn on_a_terminal_a_bare_init_changes_nothing_after_a_no() {
    let world = World::new();
    world.write(".claude/settings.json", "{}").unwrap();
    let (_, output) = as_person(&world, &["init"], "n");
    assert_holds(
        &output,
        &["Wire guard into Claude Code", "Nothing was changed."],
    );
    assert_eq!(read(&world, ".claude/settings.json"), "{}");
}

#[test]
fn the_help_groups_the_commands() {
    insta::assert_snapshot!(screen(&World::new(), &["--help"]));
}

#[test]
fn a_job_that_failed_needs_a_look() {
    let world = World::new();
    world
        .write("project/my job.toml", "command = ['false']\n")
        .unwrap();
    world.guard(&["run", "my job.toml"]).assert().code(1);
    assert_holds(
        &screen(&world, &["status"]),
        &[
            "needs a look",
            "`guard run ~/'project/my job.toml' --status`",
        ],
    );
    assert_eq!(as_json(&world)["jobs"].as_array().unwrap().len(), 1);
}
