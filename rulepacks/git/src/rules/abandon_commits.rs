use rules_sdk::{Command, Fact, Finding, Rule, Syntax};

use crate::git::Git;

pub const RULE: Rule = Rule::warn("abandon-commits", check)
    .doc("A hard reset to another commit takes the branch away from its own. The reflog keeps them for some weeks.")
    .message("moves the branch away from commit {subject}")
    .safer("To get it back, run git branch recovered {subject}.")
    .effects(&["delete discard"])
    .fires(&["git stash && git reset --hard HEAD~1", "git reset --hard main"])
    .passes(&["git reset --hard HEAD", "git reset --soft HEAD~1"]);

fn check(command: &Command) -> Option<Finding> {
    let git = Git::new(command);
    let target = git.runs("reset", &Syntax::gnu(""))?.operand(0)?;
    Some(Finding::about(&git.fact(Fact::GitLeftBehind, target)?))
}
