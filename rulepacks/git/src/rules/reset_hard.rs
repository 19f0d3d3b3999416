use rules_sdk::{Command, Finding, Rule};

use crate::git::Git;

pub const RULE: Rule = Rule::ask("reset-hard", check)
    .doc("A hard reset throws away uncommitted changes, of which git has no copy. With none to lose it passes.")
    .message("would discard {loss}")
    .safer("{advice} If it must go for good, ask your user.")
    .effects(&["delete discard"])
    .grant_also_lifts("unattended", &["reset"])
    .fires(&["git reset --hard", "git -C src reset --hard HEAD~1"])
    .passes(&["git reset --soft HEAD~1", "git stash && git reset --hard", "git -C ../other reset --hard"]);

fn check(command: &Command) -> Option<Finding> {
    let git = Git::new(command);
    if git.subcommand() != "reset" {
        return None;
    }
    git.lost_work()
}
