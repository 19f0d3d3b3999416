//! Whether earlier commands of the call may have changed the repository that is on the disk now.

use guard_base::model::{Class, Command, Fact};

use super::context::Git;

/// Whether nothing before this command can change the repository.
pub fn is_first_change(git: &Git) -> bool {
    // The command itself is one of them.
    count_commands(git, may_change_repository) <= 1
}

/// Whether a conflict that is there now is still there when this command runs.
pub fn meets_same_conflicts(git: &Git) -> bool {
    // During a conflict git neither makes nor applies a stash.
    let may_resolve = |command: &Command| {
        may_change_repository(command) && !matches!(subcommand_of(command), Some("stash" | "fetch"))
    };
    let itself = usize::from(git.subcommand != "stash");
    count_commands(git, may_resolve) <= itself
}

/// Whether a command before this one, which itself works on the stash, may have made a stash.
pub fn may_have_stashed(git: &Git) -> bool {
    // A merge, pull or rebase leaves a stash behind when its `--autostash` meets a conflict.
    let may_stash = |command: &Command| {
        let subcommand = subcommand_of(command);
        matches!(
            subcommand,
            Some("stash" | "update-ref" | "merge" | "pull" | "rebase")
        ) || has_unknown_effect(command)
    };
    count_commands(git, may_stash) > 1
}

/// Counts commands of the call, up to and including this one. No caller needs to count past two.
fn count_commands(git: &Git, counts: impl Fn(&Command) -> bool) -> usize {
    let commands = &git.run.walker.analysis.commands;
    commands
        .iter()
        .filter(|command| counts(command))
        .take(2)
        .count()
}

fn may_change_repository(command: &Command) -> bool {
    command.noted(Fact::GitFolder, "").next().is_some() || has_unknown_effect(command)
}

fn has_unknown_effect(command: &Command) -> bool {
    command
        .effects
        .iter()
        .any(|effect| effect.class == Class::Unknown)
}

fn subcommand_of(command: &Command) -> Option<&str> {
    command.noted(Fact::GitArguments, "").next()
}
