use rules_sdk::{Command, Finding, Rule};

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
    (is_latest && git.fact("git-just-stashed", "").is_some() && git.is_kept()).then(Finding::new)
}
