use rules_sdk::{Command, Fact, Finding, Rule};

use crate::git::Git;
use crate::refs;

pub const RULE: Rule = Rule::ask("drop-fresh-stash", check)
    .doc("Stashing and then dropping the stash discards uncommitted work, just as a hard reset does.")
    .message("would drop the work that it has just stashed")
    .safer("Leave the stash where it is: it costs nothing and can be undone.")
    .programs(&["git drop"])
    .fires(&["git stash && git stash drop", "git stash -u; git pull; git stash drop 'stash@{0}'"])
    .passes(&["git stash drop", "git stash && git stash apply && git stash drop", "git stash && git stash drop 1"]);

fn check(command: &Command) -> Option<Finding> {
    let git = Git::new(command);
    let is_latest = refs::dropped_stash(&git)?
        .trim_end_matches("@{0}")
        .ends_with("stash");
    Finding::when(is_latest && git.command.has_fact(Fact::GitJustStashed) && git.is_kept())
}
