use rules_sdk::{Command, Fact, Finding, Rule};

use crate::git::Git;
use crate::refs;

pub const RULE: Rule = Rule::ask("clear-stashes", check)
    .doc("Clearing removes every stash, the user's own among them, and prints none of their ids.")
    .message("would delete every stash")
    .safer("Leave the stashes where they are: they cost nothing, and some may be your user's.")
    .programs(&["git clear", "git update-ref"])
    .grant_also_lifts("unattended", &["stash"])
    .fires(&[
        "git stash && git stash clear",
        "git stash; git update-ref -d refs/stash",
    ])
    .passes(&["git stash list", "git stash push -m clear"]);

fn check(command: &Command) -> Option<Finding> {
    let git = Git::new(command);
    let has_stashes = || !git.command.has_fact(Fact::GitHasNoStash);
    Finding::when(refs::clears_stashes(&git) && git.is_kept() && has_stashes())
}
