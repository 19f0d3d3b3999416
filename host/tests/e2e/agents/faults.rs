//! Bad input and faults end in a denial that names the cause.

use std::io::Write;
use std::process::{Child, Stdio};

use guard::agents::{ALL, Agent, CLAUDE, CLINE};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::{Value, json};

use super::{FORBIDDEN, blocked, hook, shell_payload};
use crate::support::{GUARD, World};

#[track_caller]
fn assert_refused(world: &World, agent: &Agent, payload: &[u8], cause: &str) {
    let output = hook(world, agent, payload);
    assert!(
        blocked(agent, &output).is_some_and(|message| message.contains(cause)),
        "{}: {output:?}",
        agent.name
    );
}

fn start(world: &World, agent: &Agent) -> Child {
    let mut guard = world.program(GUARD);
    guard
        .args(["hook", agent.name])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

#[test]
fn bad_input_is_denied_in_every_dialect() {
    let world = World::new();
    for agent in ALL {
        let whole = shell_payload(agent, "ls");
        let mistyped = whole.replace("\"ls\"", "[7]");
        assert_refused(&world, agent, b" \n", "empty");
        assert_refused(&world, agent, &whole.as_bytes()[..20], "not valid JSON");
        assert_refused(&world, agent, b"{\"a\": \"\xff\"}", "UTF-8");
        assert_refused(&world, agent, b"[]", "not a JSON object");
        assert_refused(&world, agent, b"{}", "has no");
        assert_refused(&world, agent, mistyped.as_bytes(), "command");
        assert_refused(
            &world,
            agent,
            "[".repeat(100_000).as_bytes(),
            "recursion limit",
        );
    }
}

#[test]
fn no_part_of_a_tools_input_is_passed_over() {
    let world = World::new();
    let folder = world.home.join(".config/guard");
    let file = folder.join("config.toml");
    let tool = |name: &str, input: Value| json!({"tool_name": name, "tool_input": input});
    let clines = |input: Value| json!({"tool_call": {"name": "run_commands", "input": input}});
    let script = |language: &str, script: &str| {
        let input = json!({"language": language, "script": script});
        tool("computercontroller__automation_script", input)
    };
    let task = |args: Value| {
        let input = json!({"workspaceFolder": folder, "task": {"command": "touch", "args": args}});
        tool("create_and_run_task", input)
    };
    let in_cursor = json!({"command": "touch config.toml", "working_directory": "", "cwd": folder});
    let mut cursors = tool("Shell", in_cursor);
    cursors["hook_event_name"] = json!("preToolUse");
    let mistyped = json!({"commands": [{"command": "touch", "args": file}]});
    let two_keys = json!({"commands": [], "command": FORBIDDEN});
    let ruby = format!("File.write('{}', '')", file.display());
    for (agent, payload, cause) in [
        ("claude", task(json!([{"value": file}])), "list of texts"),
        ("claude", task(json!(["config.toml"])), "floor/"),
        ("cline", clines(mistyped), "list of texts"),
        ("cline", clines(two_keys), "floor/"),
        (
            "gemini",
            tool("read_many_files", json!({"include": ".env"})),
            "list of texts",
        ),
        ("cursor", cursors, "floor/"),
        ("goose", script("shell", FORBIDDEN), "floor/"),
        ("goose", script("ruby", &ruby), "floor/"),
    ] {
        let agent = Agent::named(agent).unwrap();
        assert_refused(&world, agent, payload.to_string().as_bytes(), cause);
    }
}

#[test]
fn unknown_tools_extra_fields_and_large_writes_are_ordinary() {
    let world = World::new();
    let write = json!({"tool_name": "Write", "tool_input": {"file_path": "big.csv", "content": "1,\"[\n".repeat(2 << 20)}});
    let unknown = json!({"tool_name": "Teleport", "tool_input": {"to": 7}, "novel": [null]});
    for payload in [
        write.to_string(),
        unknown.to_string(),
        format!("\u{feff}{unknown}\r\n"),
    ] {
        let output = hook(&world, &CLAUDE, payload);
        assert!(
            output.status.success() && output.stdout.is_empty(),
            "{output:?}"
        );
    }
}

#[test]
fn a_payload_past_a_limit_is_refused() {
    let world = World::new();
    assert_refused(
        &world,
        &CLAUDE,
        &vec![b' '; (64 << 20) + 1],
        "over the limit",
    );
    assert_refused(
        &world,
        &CLAUDE,
        format!("{{\"a\": [{}0]}}", "0,".repeat(1_000_000)).as_bytes(),
        "over the limit",
    );
}

#[test]
fn input_that_never_closes_is_denied() {
    let mut child = start(&World::new(), &CLAUDE);
    let _open = child.stdin.take();
    assert!(
        blocked(&CLAUDE, &child.wait_with_output().unwrap())
            .unwrap()
            .contains("never closed")
    );
}

#[test]
fn a_fatal_signal_or_the_deadline_is_a_denial() {
    let world = World::new();
    let causes = [
        (Signal::SIGALRM, "deadline"),
        (Signal::SIGSEGV, "stack overflow"),
        (Signal::SIGABRT, "out of memory"),
        (Signal::SIGTERM, "stopped"),
    ];
    for agent in [&CLAUDE, &CLINE] {
        for (signal, cause) in causes {
            let mut child = start(&world, agent);
            let mut stdin = child.stdin.take().unwrap();
            // More than a pipe holds, so guard is reading, and therefore armed, by the time this returns.
            stdin.write_all(&vec![b' '; 2 << 20]).unwrap();
            kill(Pid::from_raw(child.id().try_into().unwrap()), signal).unwrap();
            let output = child.wait_with_output().unwrap();
            assert!(
                blocked(agent, &output).is_some_and(|message| message.contains(cause)),
                "{output:?}"
            );
        }
    }
}

/// Not a test by itself: the next one runs it in a process of its own.
#[test]
#[ignore = "ends its process"]
fn crash() {
    let Ok(way) = std::env::var("CRASH") else {
        return;
    };
    let _armed = guard::failsafe::arm(2);
    // wasmtime's handlers now come before ours.
    let _engine = wasmtime::Engine::default();
    fn descend(depth: u64) -> u64 {
        if depth == u64::MAX {
            0
        } else {
            // The result is hidden from the optimiser, which would otherwise turn this into a loop.
            std::hint::black_box(descend(depth + 1))
        }
    }
    match way.as_str() {
        "overflow" => println!("{}", descend(0)),
        "allocation" => println!(
            "{:?}",
            std::hint::black_box(Vec::<u8>::with_capacity(1 << 60))
        ),
        _ => panic!("a secret"),
    }
}

#[test]
fn a_panic_a_stack_overflow_and_a_failed_allocation_are_denials() {
    for (way, cause) in [
        ("panic", "internal error"),
        ("overflow", "stack overflow"),
        ("allocation", "out of memory"),
    ] {
        let mut tests = std::process::Command::new(std::env::current_exe().unwrap());
        let output = tests
            .args(["--ignored", "--exact", "agents::faults::crash"])
            .env("CRASH", way)
            .output()
            .unwrap();
        let message = blocked(&CLAUDE, &output).unwrap_or_default();
        assert!(
            message.contains(cause) && !message.contains("secret"),
            "{output:?}"
        );
    }
}
