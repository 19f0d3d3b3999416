//! Large input is judged or refused, and never hides anything. `tools/growth.py` measures what it costs.

mod files;
mod findings;
mod packs;
mod padding;

use guard::model::{Source, Verdict};
use serde::Deserialize;

use crate::agents::text;
use crate::support::World;

const CATASTROPHE: &str = "rm -rf ~";

/// One way for a command to grow.
#[derive(Deserialize)]
struct Shape {
    name: String,
    count: usize,
    /// Every second part is repeated, with its number in place of `%n`.
    parts: Vec<String>,
    /// What its refusal says.
    #[serde(default)]
    cause: String,
}

impl Shape {
    fn all(lines: &str) -> impl Iterator<Item = Self> {
        lines
            .lines()
            .map(|line| serde_json::from_str(line).expect(line))
    }

    fn spelled(&self, count: usize) -> String {
        let spell = |(position, part): (usize, &String)| match position % 2 {
            0 => part.clone(),
            _ => repeated(part, count),
        };
        self.parts.iter().enumerate().map(spell).collect()
    }
}

fn repeated(part: &str, count: usize) -> String {
    (0..count)
        .map(|number| part.replace("%n", &number.to_string()))
        .collect()
}

#[track_caller]
fn assert_on_the_floor(world: &World, name: &str, text: &str) {
    let findings = world.judge(text).findings;
    assert!(
        findings
            .iter()
            .any(|finding| finding.source() == Source::Floor),
        "{name}: {findings:#?}"
    );
}

#[test]
#[cfg_attr(debug_assertions, ignore = "takes minutes; run it with --release")]
fn within_the_limits_a_harmless_call_passes_and_a_catastrophe_after_it_is_seen() {
    let world = World::new();
    for shape in Shape::all(include_str!("within.jsonl")) {
        // Packs are slow in a debug build, and a floor denial loads none.
        let decision = world.judge(&shape.spelled(shape.count.min(50)));
        assert_eq!(
            decision.verdict(),
            Verdict::Allow,
            "{}: {:#?}",
            shape.name,
            decision.findings
        );
        assert_on_the_floor(
            &world,
            &shape.name,
            &format!("{}\n{CATASTROPHE}", shape.spelled(shape.count)),
        );
    }
}

#[test]
#[cfg_attr(debug_assertions, ignore = "takes minutes; run it with --release")]
fn past_a_limit_the_call_is_denied_with_the_cause() {
    let world = World::new();
    let mut wrong = Vec::new();
    for shape in Shape::all(include_str!("past.jsonl")) {
        let payload = serde_json::json!({"tool_name": "Bash", "tool_input": {"command": shape.spelled(shape.count)}});
        let output = world
            .guard(&["hook", "claude"])
            .write_stdin(payload.to_string())
            .output()
            .unwrap();
        let reply = text(&output.stdout) + &text(&output.stderr);
        let is_denied =
            output.status.code() == Some(2) || reply.contains("\"permissionDecision\":\"deny\"");
        // In a release build the parser has so little time that on a slow machine its limit comes first.
        let hit_parser_limit = !cfg!(debug_assertions) && reply.contains("too intricate to parse");
        if !is_denied || !(reply.contains(&shape.cause) || hit_parser_limit) {
            wrong.push(format!("{}: {reply}", shape.name));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
