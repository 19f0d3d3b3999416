use rules_sdk::{Command, Finding, Rule};

use crate::git::Git;
use crate::refs;

pub const RULE: Rule = Rule::ask("delete-default-branch", check)
    .doc("The default branch is main, master, or the one that a remote names as its HEAD.")
    .message("would delete the default branch, {subject}")
    .safer("To bring it up to date, run git fetch and then git merge --ff-only on it.")
    .programs(&["git branch", "git update-ref"])
    .fires(&[
        "git branch -D main",
        "git branch -d topic main",
        "git update-ref -d refs/heads/main",
    ])
    .passes(&[
        "git branch -D main-old",
        "git branch -M main",
        "git branch -dr origin/main",
    ]);

fn check(command: &Command) -> Option<Finding> {
    let git = Git::new(command);
    let deleted: Vec<_> = refs::deletion(&git)?
        .refs
        .iter()
        .map(|name| git.branch_name(name))
        .collect();
    let branch = git
        .default_branches()
        .into_iter()
        .find(|branch| deleted.contains(branch))?;
    if !git.is_kept() {
        return None;
    }
    Some(Finding::about(&branch))
}
