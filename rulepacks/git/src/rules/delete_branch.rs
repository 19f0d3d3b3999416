use rules_sdk::{Command, Fact, Finding, Rule};

use crate::git::Git;
use crate::refs;

pub const RULE: Rule = Rule::warn("delete-branch", check)
    .doc(
        "A branch that is deleted by force may hold unmerged commits, and its reflog goes with it. So may a \
         removed worktree that is on no branch. The commits stay in the repository for some weeks, so the warning \
         gives their ids.",
    )
    .message("deletes a branch or ref at commit {subject}")
    .safer("To get it back, run `{way-back}`.")
    .programs(&["git branch", "git update-ref", "git worktree"])
    .grant_also_lifts("unattended", &["branch"])
    .fires(&[
        "git checkout main && git branch -D feature",
        "git branch --delete --force feature",
        "git update-ref -d refs/heads/feature",
    ])
    .passes(&["git branch -d feature", "git branch -D no-such-branch"]);

fn check(command: &Command) -> Option<Finding> {
    let git = Git::new(command);
    if let Some(commit) = git.fact(Fact::GitStrandedCommit, "") {
        return Some(Finding::about(&commit));
    }
    let deletion = refs::deletion(&git).filter(|deletion| deletion.is_forced)?;
    Some(Finding::about(
        &git.fact(Fact::GitCommit, &deletion.refs.join(" "))?,
    ))
}
