//! What still works while a pack or the config is broken, so that nobody is locked out.

use std::path::Path;

use crate::model::{Analysis, Class, Command, Effect, Fact, Finding, Mark};
use crate::policy::{BROKEN_CONFIG, Policy};
use crate::system::paths;

/// guard's commands that run nothing else. The floor has already refused those that would relax guard.
const OWN_COMMANDS: [&str; 13] = [
    "sync",
    "config",
    "doctor",
    "pack",
    "key",
    "rules",
    "log",
    "stats",
    "check",
    "help",
    "--help",
    "-h",
    "--version",
];

const READERS: [&str; 6] = ["tool:file", "cat", "head", "tail", "nl", "grep"];

pub(crate) fn is_breakage(finding: &Finding) -> bool {
    [BROKEN_CONFIG, "guard/broken-pack", "guard/missing-pack"].contains(&finding.rule.as_str())
}

/// Whether the call only runs guard's own commands and reads the broken files.
pub(super) fn only_repairs(analysis: &Analysis, policy: &Policy) -> bool {
    let is_harmless = |effect: &Effect| match effect.file() {
        Some(file) if effect.class == Class::Read => {
            policy
                .faults
                .iter()
                .any(|fault| is_same_file(&fault.path, &file.path))
                && !effect.marks.has(Mark::Secret)
        }
        Some(file) => effect.class == Class::Write && file.path == Path::new("/dev/null"),
        None => effect.class == Class::Unknown,
    };
    let repairs = |command: &Command| {
        let reads = READERS.contains(&command.program.as_str()) && command.spelled_path.is_none();
        (reads || is_own_command(command))
            && !command.has_fact(Fact::Env)
            && command.effects.iter().all(is_harmless)
    };
    analysis.problems.is_empty()
        && !analysis.commands.is_empty()
        && analysis.commands.iter().all(repairs)
}

/// Whether the real path is that file itself. A broken file may be a link to anything.
fn is_same_file(file: &Path, real: &Path) -> bool {
    paths::resolve(file, false, &|link| link.read_link().ok()) == real
}

fn is_own_command(command: &Command) -> bool {
    let is_this_binary =
        |path: &String| paths::own_binary().is_ok_and(|own| own == paths::real(path.as_ref()));
    let words: Vec<_> = command.args.iter().map(|arg| arg.text.as_str()).collect();
    command.program == "guard"
        && command.spelled_path.as_ref().is_none_or(is_this_binary)
        && words
            .first()
            .is_some_and(|word| OWN_COMMANDS.contains(word))
        && !matches!(words[..], ["pack", "build" | "test", ..])
}
