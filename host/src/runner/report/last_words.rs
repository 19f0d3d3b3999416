//! What a job said last.

use serde_json::Value;

use crate::facts::secrets::redact;
use crate::system::text::printable;

const MAX_LINES: usize = 5;
const MAX_LINE_CHARS: usize = 400;

/// Where Claude Code, Gemini CLI and Codex put an answer when they are told to print JSON.
const ANSWERS: [&str; 3] = ["/result", "/response", "/item/text"];

/// The last lines of the output that have any text, without colours or secrets.
pub fn of(output: &str) -> Vec<String> {
    let answer = output.lines().rev().take(MAX_LINES).find_map(answer_in);
    let plain = anstream::adapter::strip_str(answer.as_deref().unwrap_or(output)).to_string();
    let mut lines: Vec<_> = redact(&plain)
        .lines()
        // A progress bar draws over its own line.
        .filter_map(|line| line.trim().rsplit('\r').next())
        .filter(|line| !line.is_empty())
        .rev()
        .take(MAX_LINES)
        .map(|line| printable(line, MAX_LINE_CHARS))
        .collect();
    lines.reverse();
    lines
}

fn answer_in(line: &str) -> Option<String> {
    let event: Value = serde_json::from_str(line).ok()?;
    let answer = ANSWERS.iter().find_map(|at| event.pointer(at)?.as_str())?;
    Some(answer.to_owned())
}
