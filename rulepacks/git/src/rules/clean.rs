use rules_sdk::{Command, Finding, Rule};

use crate::git::Git;

pub const RULE: Rule = Rule::ask("clean", check)
    .doc(
        "git clean deletes files that git has no copy of. Build output passes; new files, secrets and databases do \
         not.",
    )
    .message("would delete {loss}")
    .safer("{advice} If it must go for good, ask your user.")
    .effects(&["delete discard"])
    .grant_also_lifts("unattended", &["clean"])
    .fires(&["git clean -fd", "git clean -fdX", "git stash && git clean -f"])
    .passes(&[
        "git clean -nd",
        "git clean -fdx build dist",
        "git clean -fdX -e '!.env'",
        "git stash -u && git clean -fd",
    ]);

fn check(command: &Command) -> Option<Finding> {
    let git = Git::new(command);
    if git.subcommand() != "clean" {
        return None;
    }
    git.lost_work()
}
