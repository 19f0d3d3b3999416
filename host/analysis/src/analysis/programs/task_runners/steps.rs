//! Running the steps of a recipe.

use std::mem;

use crate::analysis::limits;
use crate::analysis::programs::recipe_commands;
use crate::analysis::run::Run;
use crate::analysis::scope::Options;
use crate::analysis::unknown;

/// Runs something whose directory and environment do not last.
pub fn apart<T>(run: &mut Run, step: impl FnOnce(&mut Run) -> T) -> T {
    let outer = run.scope.clone();
    let result = step(run);
    let inner = mem::replace(&mut run.scope, outer);
    run.scope.filled = inner.filled;
    result
}

/// Counts a recipe that `depth` others have led to, and says whether to follow it.
pub fn may_start(run: &mut Run, depth: usize) -> bool {
    if depth >= limits::NESTING {
        run.cannot_check(&format!(
            "recipes or files that lead to each other over {} deep",
            limits::NESTING
        ));
        return false;
    }
    run.walker.spend(1, 0)
}

/// Runs text in a new `sh` whose `$0`, `$1` and so on are these words.
///
/// Unlike with `sh -c`, an unknown part is a value that the tool has filled in, such as a version that
/// `curl` has fetched. So it counts as run only where it stands as a command.
pub fn shell(run: &mut Run, text: &str, options: Options, words: &[&str]) {
    let environment = run.machine().env.keys().map(String::as_str);
    let mut child = run.scope.child_shell(environment.chain(["HOME"]));
    child.options = options;
    child.set("0", words.first().unwrap_or(&"sh"));
    let arguments = words.iter().skip(1).map(|&word| word.to_owned());
    child.assign("@", vec![arguments.collect()]);
    run.printed = true;
    run.walker.follow_script(|walker| {
        let what = "a recipe that does not parse as a shell command";
        walker.forgiving_syntax(what, text, |walker| walker.shell(text, child))
    });
}

/// What a command prints for a variable. The tool stops if it fails, so that is not taken to be empty.
pub fn output_of(run: &mut Run, command: &str, start: impl FnOnce(&mut Run)) -> String {
    let output = recipe_commands::printed_by(run, command, |run| apart(run, start));
    run.scope.fill(unknown::parts(&output));
    output.strip_suffix('\n').unwrap_or(&output).to_owned()
}

/// The text as one word of a shell.
pub fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// Arguments as a tool adds them to a command, with quotes only where they are needed.
pub fn joined(words: &[&str]) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "-_./=:,@+".contains(letter);
    let mut spelled = Vec::new();
    for word in words {
        if !word.is_empty() && word.chars().all(is_plain) {
            spelled.push((*word).to_owned());
        } else {
            spelled.push(quoted(word));
        }
    }
    spelled.join(" ")
}

/// Whether so many copies of the text stay within what one file may hold.
pub fn may_repeat(text: &str, count: usize) -> bool {
    text.len().saturating_mul(count) <= limits::TEXT_BYTES
}
