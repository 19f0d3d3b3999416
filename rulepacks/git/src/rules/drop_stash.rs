use rules_sdk::{Command, Fact, Finding, Rule};

use crate::git::Git;
use crate::refs;

pub const RULE: Rule = Rule::warn("drop-stash", check)
    .doc(
        "A dropped stash stays in the repository for some weeks, but only its commit id leads to it. The warning \
         gives that id.",
    )
    .message("drops {subject}")
    .safer("To get it back, run git stash apply with its commit id.")
    .programs(&["git drop"])
    .grant_also_lifts("unattended", &["stash"])
    .fires(&["git stash drop", "git stash drop -q 'stash@{2}'"])
    .passes(&["git stash pop", "git stash push -m drop"]);

fn check(command: &Command) -> Option<Finding> {
    let git = Git::new(command);
    let commit = git.fact(Fact::GitCommit, &refs::dropped_stash(&git)?);
    Some(Finding::about(commit.as_deref().unwrap_or("stash")))
}
