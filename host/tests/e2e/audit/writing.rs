use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::MetadataExt;

use guard::audit::{self, Log, Record};
use guard::model::Verdict::{Allow, Ask};
use serde_json::{Value, json};

use super::{logged, path, record};
use crate::agents::{FORBIDDEN, run, succeed};
use crate::policy::{PUSH, PUSH_RULE, assert_holds, hook, json_lines, race, send};
use crate::support::{GUARD, World};

#[test]
fn each_decision_is_one_private_line() {
    let world = World::new();
    let _ = [("claude", "ls"), ("claude", PUSH), ("codex", FORBIDDEN)]
        .map(|(agent, call)| hook(&world, agent, call));
    let records: Vec<Value> = logged(&world)
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(
        Value::from_iter(records.iter().map(|it| it["verdict"].clone())),
        json!(["allow", "ask", "deny"])
    );

    let ask = &records[1];
    let expected = json!({
        "version": 1, "agent": "claude", "conversation": "talk-1", "cwd": world.project, "tool": "Bash", "call": PUSH,
        "class": "write", "rules": [PUSH_RULE], "unattended": false,
    });
    for (field, value) in expected.as_object().unwrap().iter() {
        assert_eq!(&ask[field], value, "{field}");
    }
    assert!(
        ask["duration_us"].as_u64().unwrap() > 0 && ask["time"].as_str().unwrap().ends_with('Z')
    );
    assert_eq!(fs::metadata(path(&world)).unwrap().mode() & 0o777, 0o600);
}

#[test]
fn a_shim_logs_too_and_a_check_does_not() {
    let world = World::new();
    succeed(&world, &["check", "ls"]);
    world
        .guard(&["exec", "--", "git", "--version"])
        .assert()
        .success();
    let records = json_lines(&world, &["log", "--json"]);
    assert_eq!(
        Value::from_iter(records.iter().map(|it| json!([it["agent"], it["call"]]))),
        json!([["shim", "git --version"]])
    );
}

#[test]
fn secrets_and_file_contents_stay_out() {
    let world = World::new();
    let token = ["ghp", &"hunter2x9".repeat(4)].join("_");
    let calls = [
        &format!("echo {token}"),
        "tool --password hunter2",
        "API_KEY=hunter2 make",
        "git push --force https://me:hunter2@example.com/a.git",
        "cat > notes.md <<'EOF'\nhunter2\nEOF",
        r#"@Write {"file_path": "notes.md", "content": "hunter2"}"#,
        r#"@Edit {"file_path": "notes.md", "old_string": "hunter2", "new_string": "hunter2"}"#,
        r#"@WebFetch {"url": "https://example.com/?access_token=hunter2"}"#,
        r#"@mcp__fs__write_file {"path": "a", "content": "hunter2", "apiKey": "hunter2"}"#,
    ];
    for call in calls.iter() {
        drop(hook(&world, "claude", call));
    }
    let log = logged(&world);
    assert!(
        log.lines().count() == calls.len() && !log.contains("hunter2"),
        "{log}"
    );
}

#[test]
fn every_line_is_whole_under_64_concurrent_writers() {
    let world = World::new();
    let calls: Vec<_> = (0..64)
        .map(|number| format!("echo {number} {}", "x".repeat(4000)))
        .collect();
    assert_eq!(
        race(
            &world,
            "claude",
            &calls.iter().map(String::as_str).collect::<Vec<_>>()
        ),
        [Allow; 64]
    );
    let mut found: Vec<_> = logged(&world)
        .lines()
        .map(|it| serde_json::from_str::<Record>(it).unwrap().call)
        .collect();
    found.sort_by_key(|call| calls.iter().position(|known| known == call));
    assert_eq!(found, calls);
}

#[test]
fn rotation_under_64_writers_loses_nothing() {
    let world = World::new();
    let (sample, length) = (
        record(&world, ""),
        serde_json::to_vec(&record(&world, "")).unwrap().len() as u64,
    );
    let log = Log::new(&world.machine()).rotating_at(length * 128);
    std::thread::scope(|scope| {
        for writer in 0..64 {
            let records = (0..10).map(move |number| format!("{writer}-{number}"));
            let (log, sample) = (&log, &sample);
            scope.spawn(move || {
                for call in records {
                    log.append(&Record {
                        call,
                        ..sample.clone()
                    })
                    .unwrap()
                }
            });
        }
    });
    let calls: BTreeSet<_> = audit::read_all(&log)
        .unwrap()
        .map(|record| record.unwrap().call)
        .collect();
    assert!(path(&world).with_file_name("audit.1.jsonl").exists());
    assert_eq!(calls.len(), 640);
}

#[test]
fn only_the_newest_eight_files_are_kept() {
    let world = World::new();
    let log = Log::new(&world.machine()).rotating_at(1);
    for letter in 'a'..='j' {
        log.append(&record(&world, &letter.to_string())).unwrap();
    }
    assert_eq!(
        audit::read_all(&log)
            .unwrap()
            .map(|record| record.unwrap().call)
            .collect::<String>(),
        "cdefghij"
    );
}

#[test]
fn half_a_line_from_a_killed_writer_spoils_no_other() {
    let world = World::new();
    drop(hook(&world, "claude", "echo before"));
    fs::write(path(&world), logged(&world) + r#"{"version":1,"time":"20"#).unwrap();
    drop(hook(&world, "claude", "echo after"));
    for args in [&["log", "--json"][..], &["log", "--json", "-n", "5"]] {
        let calls = Value::from_iter(json_lines(&world, args).iter().map(|it| it["call"].clone()));
        assert_eq!(calls, json!(["echo before", "echo after"]));
    }
}

#[test]
fn a_disk_that_fills_up_mid_line_changes_no_verdict_and_leaves_the_log_whole() {
    let world = World::new();
    drop(hook(&world, "claude", PUSH));
    let before = logged(&world);
    for (call, verdict) in [("ls", Allow), (PUSH, Ask)] {
        let mut limited = assert_cmd::Command::from_std(world.program("/bin/sh"));
        limited.args(["-c", r#"ulimit -f 2; exec "$0" hook claude"#, GUARD]);
        assert_eq!(
            send(&world, limited, &format!("{call} # {}", "x".repeat(3000))).0,
            verdict
        );
    }
    assert_eq!(logged(&world), before);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "only Linux has /dev/full")]
fn a_full_disk_changes_no_verdict_and_doctor_reports_it() {
    let world = World::new();
    fs::create_dir_all(path(&world).parent().unwrap()).unwrap();
    std::os::unix::fs::symlink("/dev/full", path(&world)).unwrap();
    assert_eq!(
        ["ls", PUSH].map(|call| hook(&world, "claude", call).0),
        [Allow, Ask]
    );
    assert_holds(
        &run(&world, &["doctor"]).1,
        &["decisions are not being logged", "Free some disk space"],
    );
}

#[test]
fn a_secret_in_an_id_or_a_tools_name_stays_out_and_the_ids_stay_apart() {
    let world = World::new();
    let token = |end: &str| format!("ghp_{}{end}", "hunter2x9".repeat(4));
    for id in [token("a"), token("b")] {
        let call = json!({"tool": "shell", "command": "ls", "conversation": id, "call_id": id});
        let mut guard = world.guard(&["hook", "json"]);
        guard.write_stdin(call.to_string()).assert().success();
    }
    let tool = format!("mcp__{}.{}", "x".repeat(100_000), token("c"));
    for name in [token("c"), tool] {
        drop(hook(&world, "claude", &format!("@{name} {{}}")));
    }
    let log = logged(&world);
    assert!(!log.contains("hunter2") && log.len() < 20_000, "{log}");
    let records = json_lines(&world, &["log", "--json"]);
    assert_eq!(records.len(), 4);
    for field in ["conversation", "call_id"] {
        assert_ne!(records[0][field], records[1][field]);
    }
}
