//! What each agent is told.

use std::fmt::Write;

use guard::agents::{ALL, Answer, CLAUDE, Reply, message};
use guard::model::{Class, Decision, Finding, Verdict};
use serde_json::json;

use super::{FORBIDDEN, QUESTIONABLE, blocked, hook, shell_payload, text};
use crate::support::World;

#[test]
fn each_agent_is_answered_in_its_own_dialect() {
    let mut report = String::new();
    for agent in ALL {
        for answer in [
            Answer::Allow,
            Answer::Warn("M"),
            Answer::Ask("M"),
            Answer::Deny("M"),
        ] {
            match (agent.reply)(answer) {
                Reply::Json(value) => writeln!(report, "{} {answer:?}: {value}", agent.name),
                other => writeln!(report, "{} {answer:?}: {other:?}", agent.name),
            }
            .unwrap();
        }
    }
    insta::assert_snapshot!(report);
}

#[test]
fn every_agent_is_blocked_by_the_floor() {
    let world = World::new();
    for agent in ALL {
        let message =
            blocked(agent, &hook(&world, agent, shell_payload(agent, FORBIDDEN))).unwrap();
        assert!(
            message.contains("floor/") && !message.contains("guard approve"),
            "{message}"
        );
    }
}

#[test]
fn an_agent_that_cannot_ask_gets_a_denial_with_an_approval_code() {
    let world = World::new();
    for agent in ALL {
        let output = hook(&world, agent, shell_payload(agent, QUESTIONABLE));
        match agent.name {
            "claude" | "qwen" | "copilot" => {
                assert!(text(&output.stdout).contains("\"ask\""), "{output:?}")
            }
            _ => assert!(
                blocked(agent, &output).unwrap().contains("guard approve "),
                "{output:?}"
            ),
        }
        assert!(
            (text(&output.stdout) + &text(&output.stderr)).contains("guard allow git/"),
            "{output:?}"
        );
    }
}

#[test]
fn the_project_is_where_the_agent_was_started() {
    let world = World::new();
    let payload = json!({"cwd": world.home.join("other"), "tool_name": "Bash", "tool_input": {"command": "rm -r ./*"}});
    assert_eq!(text(&hook(&world, &CLAUDE, payload.to_string()).stdout), "");
    let mut guard = world.guard(&["hook", "claude"]);
    let output = guard
        .env("CLAUDE_PROJECT_DIR", &world.project)
        .write_stdin(payload.to_string())
        .output()
        .unwrap();
    assert!(text(&output.stdout).contains("\"ask\""), "{output:?}");
}

#[test]
fn a_message_is_short_printable_and_leads_with_the_gravest_finding() {
    let noise = Finding::new(
        "pack/noise",
        Verdict::Warn,
        "would print \x1b[2J\n".repeat(1000),
        "Do less.",
    );
    let mut findings = vec![noise; 100];
    findings.push(Finding::new(
        "pack/grave",
        Verdict::Deny,
        "would lose work",
        "Commit first.",
    ));
    let message = message::explain(&Decision::new(Class::Delete, findings));
    assert_eq!(
        message.lines().nth(1),
        Some("pack/grave: would lose work. Safer: Commit first.")
    );
    assert!(
        message.len() < 3000 && !message.contains('\x1b') && message.contains("And 97 more."),
        "{message}"
    );
}
