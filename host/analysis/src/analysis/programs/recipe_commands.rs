//! What make, just and Task learn from a command: whether to go on, and what it has printed.

use crate::analysis::run::Run;
use crate::analysis::unknown::{is_known, is_unknown};

/// A line that starts with one of these may be there to stop the tool, as `test -n "$(OUT)"` is.
const CHECKS: [&str; 8] = ["test", "[", "[[", "if", "false", "exit", "echo", ":"];

/// These are programs too, but a command that prints one is giving an answer.
const ANSWERS: [&str; 3] = ["yes", "true", "false"];

/// Walks a line on whose failure the tool stops, and says whether it is a check that surely fails.
/// `start` must hand the text to a POSIX shell.
pub fn stops(run: &mut Run, line: &str, start: impl FnOnce(&mut Run, &str)) -> bool {
    let follows = run.scope.follows;
    run.walker.control.take_shell_end();
    let is_check = is_check(line);
    match with_last_subshell_as_block(line) {
        Some(text) if is_check => start(run, &text),
        _ => start(run, line),
    }
    let end = run.walker.control.take_shell_end();
    run.scope.follows = end.as_ref().and_then(|end| end.follows).or(follows);
    is_check && end.is_some_and(|end| !end.reaches_success)
}

/// Whether it can only succeed by reaching its end, as far as its text shows.
fn is_check(line: &str) -> bool {
    let first_word = line.split_whitespace().next().unwrap_or_default();
    let is_failure = |status: &str| {
        status
            .trim_start()
            .starts_with(|digit: char| ('1'..='9').contains(&digit))
    };
    CHECKS.contains(&first_word)
        && line.split("exit").skip(1).all(is_failure)
        && !["exec ", "source ", " . ", "eval "]
            .iter()
            .any(|word| line.contains(word))
}

/// The walk takes it that any subshell may succeed. At the end of a line, a block means the same.
fn with_last_subshell_as_block(line: &str) -> Option<String> {
    let (test, otherwise) = line.split_once("||")?;
    let otherwise = otherwise.trim_start_matches([' ', '\t', '\\', '\n']);
    let inner = otherwise.trim_end().strip_prefix('(')?.strip_suffix(')')?;
    if inner.contains(['(', ')']) || !inner.contains("exit") {
        return None;
    }
    Some(format!("{test}|| {{ {inner}\n}}"))
}

/// What a command prints for a variable.
///
/// In `git rev-parse --show-toplevel || pwd`, what the two branches print runs together. One path or
/// command then stands for all, since they are meant to serve alike. Any other value is unknown.
pub fn printed_by(run: &mut Run, command: &str, start: impl FnOnce(&mut Run)) -> String {
    let forks = run.walker.control.forks();
    let printed = run.piped("", start);
    let has_branches = command.contains("||") || command.contains("else");
    if !has_branches || run.walker.control.forks() == forks {
        return printed;
    }
    let branches: Vec<_> = printed.lines().flat_map(split_after_unknown).collect();
    if branches.len() < 2 {
        return printed;
    }
    for branch in branches {
        let name = branch.split(' ').next().unwrap_or_default();
        let is_program = run.walker.catalogue.program(name).is_some() && !ANSWERS.contains(&name);
        if is_known(branch) && (is_program || name.contains('/')) {
            return branch.to_owned();
        }
    }
    run.unknown("$(…)", &printed)
}

/// Unknown output ends with no line break, so the next branch's first word follows it at once.
fn split_after_unknown(line: &str) -> Vec<&str> {
    match line.strip_prefix(is_unknown) {
        Some(rest) if rest.starts_with(char::is_alphanumeric) => {
            vec![&line[..line.len() - rest.len()], rest]
        }
        _ => vec![line],
    }
}
