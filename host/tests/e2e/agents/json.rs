//! `guard hook json`

use std::io::Write;
use std::process::{Output, Stdio};
use std::{env, fs};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::{Value, json};

use super::{FORBIDDEN, QUESTIONABLE, succeed, text};
use crate::support::{GUARD, World};

const SCHEMA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/hook.schema.json");

fn answer(output: &Output) -> (i32, Value) {
    let reply = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    (output.status.code().unwrap(), reply)
}

fn send(world: &World, args: &[&str], payload: &str) -> Output {
    let mut guard = world.guard(args);
    guard.write_stdin(payload).output().unwrap()
}

fn before(world: &World, call: &Value) -> (i32, Value) {
    answer(&send(world, &["hook", "json"], &call.to_string()))
}

fn after(world: &World, call: &Value) -> (i32, Value) {
    let args = ["hook", "json", "--after"];
    answer(&send(world, &args, &call.to_string()))
}

fn last_record(world: &World) -> Value {
    serde_json::from_str(&succeed(world, &["log", "--json", "-n", "1"])).unwrap()
}

#[track_caller]
fn assert_fault(output: &Output, cause: &str) {
    let (code, reply) = answer(output);
    assert_eq!((code, &reply["verdict"]), (2, &json!("deny")), "{reply}");
    let finding = &reply["findings"][0];
    assert_eq!(finding["rule"], "guard/fault");
    let reason = finding["reason"].as_str().unwrap();
    assert!(reason.contains(cause), "{reason}");
}

#[test]
fn a_command_is_answered_as_check_answers_it() {
    let world = World::new();
    for (command, code) in [("ls", 0), (FORBIDDEN, 1), ("cat .env", 3)] {
        let command = world.localise(command);
        let checked = answer(&send(&world, &["check", "--json", &command], ""));
        assert_eq!(checked.0, code, "{command}");
        let call = json!({"tool": "shell", "command": command, "cwd": world.project});
        let (code, reply) = before(&world, &call);
        // Only a hook saves, so only its asks say what can be undone.
        let reply = reply.to_string().replace("; guard cannot undo this", "");
        assert_eq!((code, reply), (checked.0, checked.1.to_string()));
    }
}

#[test]
fn each_kind_of_call_is_judged_and_logged() {
    let world = World::new();
    let config = "~/.config/guard/config.toml";
    let query = |sql: &str| json!({"tool": "mcp", "server": "postgres", "name": "query", "arguments": {"sql": sql}});
    let cases = [
        (json!({"tool": "read", "path": "README.md"}), "allow"),
        (json!({"tool": "read", "path": ".env"}), "ask"),
        (
            json!({"tool": "write", "path": "new.txt", "content": ""}),
            "allow",
        ),
        (
            json!({"tool": "write", "path": config, "content": ""}),
            "deny",
        ),
        (
            json!({"tool": "edit", "path": "README.md", "old": "a", "new": "b"}),
            "allow",
        ),
        (
            json!({"tool": "edit", "path": config, "old": "a", "new": "b"}),
            "deny",
        ),
        (json!({"tool": "delete", "path": "README.md"}), "allow"),
        (json!({"tool": "delete", "path": ".env"}), "ask"),
        (
            json!({"tool": "fetch", "url": "https://example.com/"}),
            "allow",
        ),
        (
            json!({"tool": "fetch", "url": format!("file://{}/.env", world.project.display())}),
            "ask",
        ),
        (query("SELECT 1"), "allow"),
        (query("DROP TABLE users"), "ask"),
    ];
    for (mut call, verdict) in cases {
        call["conversation"] = json!("chat-1");
        call["call_id"] = json!("call-7");
        let (_, reply) = before(&world, &call);
        assert_eq!(reply["verdict"], verdict, "{call} {reply}");
        assert_eq!(reply["call_id"], "call-7");
        let record = last_record(&world);
        assert_eq!(record["agent"], "json");
        assert_eq!(record["tool"], call["tool"]);
        assert_eq!(record["conversation"], "chat-1");
        assert_eq!(record["verdict"], verdict);
    }
}

#[test]
fn a_call_is_placed_by_its_folder_and_its_project() {
    let world = World::new();
    let call = json!({"tool": "read", "path": "x", "cwd": "~/.ssh", "project": world.project});
    before(&world, &call);
    let record = last_record(&world);
    assert_eq!(record["cwd"], json!(world.home.join(".ssh")));
    assert_eq!(record["project"], json!(world.project));
}

#[test]
fn a_framework_that_cannot_ask_gets_a_denial_with_a_code() {
    let world = World::new();
    let call = json!({"tool": "shell", "command": QUESTIONABLE, "can_ask": false});
    let (code, reply) = before(&world, &call);
    assert_eq!((code, &reply["verdict"]), (1, &json!("deny")));
    let waiting = succeed(&world, &["approve", "--list"]);
    assert!(waiting.contains(reply["approval_code"].as_str().unwrap()));
}

#[test]
fn what_a_call_destroyed_is_reported_and_can_be_undone() {
    let world = World::new();
    world.write("project/ideas.txt", "Not in git.\n").unwrap();
    let ideas = world.project.join("ideas.txt");
    let call = json!({"tool": "shell", "command": "python3 tidy.py", "conversation": "chat-1"});
    assert_eq!(before(&world, &call).0, 0);
    assert_eq!(after(&world, &call), (0, json!({"notice": null})));

    assert_eq!(before(&world, &call).0, 0);
    fs::remove_file(&ideas).unwrap();
    let (code, reply) = after(&world, &call);
    assert_eq!(code, 0);
    assert!(reply["notice"].as_str().unwrap().contains("ideas.txt"));
    succeed(&world, &["undo", "--yes"]);
    assert_eq!(fs::read_to_string(ideas).unwrap(), "Not in git.\n");
}

#[test]
fn a_malformed_payload_is_a_denial_that_names_the_cause() {
    let world = World::new();
    for (payload, cause) in [
        ("", "empty"),
        (r#"{"tool": "she"#, "not valid JSON"),
        ("[]", "not a JSON object"),
        ("{}", "missing field `tool`"),
        (r#"{"tool": 0, "command": "ls"}"#, "\"tool\" is not text"),
        (
            r#"{"tool": "bash", "command": "ls"}"#,
            "`bash`, expected one of `shell`",
        ),
        (
            r#"{"tool": "shell", "command": null}"#,
            "missing field `command`",
        ),
        (
            r#"{"tool": "shell", "command": ["ls"]}"#,
            "\"command\" is not text",
        ),
        (
            r#"{"tool": "shell", "command": "ls", "workdir": "/"}"#,
            "unknown field `workdir`",
        ),
        (
            r#"{"tool": "read", "path": "a", "command": "ls"}"#,
            "unknown field `command`",
        ),
        (
            r#"{"tool": "read", "path": "a", "can_ask": "no"}"#,
            "\"can_ask\" is not true or false",
        ),
        (
            r#"{"tool": "read", "path": "a", "project": "b"}"#,
            "not an absolute path",
        ),
    ] {
        assert_fault(&send(&world, &["hook", "json"], payload), cause);
        assert_eq!(last_record(&world)["rules"], json!(["guard/fault"]));

        let output = send(&world, &["hook", "json", "--after"], payload);
        assert_eq!(output.status.code(), Some(2));
        assert!(text(&output.stderr).contains(cause), "{output:?}");
    }
}

#[test]
fn a_byte_order_mark_and_a_null_change_nothing() {
    let payload = "\u{feff}{\"tool\": \"shell\", \"command\": \"ls\", \"cwd\": null}\r\n";
    let (code, reply) = answer(&send(&World::new(), &["hook", "json"], payload));
    assert_eq!((code, &reply["verdict"]), (0, &json!("allow")));
}

#[test]
fn a_fatal_signal_or_the_deadline_is_a_denial_in_the_same_shape() {
    let world = World::new();
    for (signal, cause) in [
        (Signal::SIGALRM, "deadline"),
        (Signal::SIGABRT, "out of memory"),
        (Signal::SIGTERM, "stopped"),
    ] {
        let mut guard = world.program(GUARD);
        guard.args(["hook", "json"]);
        guard.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = guard.spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        // More than a pipe holds, so guard is reading, and therefore armed, by the time this returns.
        stdin.write_all(&vec![b' '; 2 << 20]).unwrap();
        kill(Pid::from_raw(child.id().try_into().unwrap()), signal).unwrap();
        assert_fault(&child.wait_with_output().unwrap(), cause);
    }
}

#[test]
fn the_committed_schema_is_current() {
    let schema = format!("{:#}\n", guard::agents::json::schema());
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(SCHEMA, &schema).unwrap();
    }
    assert!(
        fs::read_to_string(SCHEMA).unwrap() == schema,
        "run `UPDATE_DOCS=1 cargo test committed_schema`"
    );
}
