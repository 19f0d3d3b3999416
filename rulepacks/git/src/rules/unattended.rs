use rules_sdk::{Command, Fact, Finding, Rule};

use crate::git::Git;
use crate::push::Push;
use crate::refs;
use crate::rules::{expire_recovery, rewrite_history};

pub const RULE: Rule = Rule::deny("unattended", check)
    .doc("With nobody attending, forced pushes and git's destructive commands are refused whatever they would lose.")
    .message("would run destructive git with nobody attending: {command}")
    .safer("Use a command that can be undone, such as git stash, git revert or a push to a new branch.")
    .programs(&[
        "git push",
        "git send-pack",
        "git branch",
        "git update-ref",
        "git drop",
        "git clear",
        "git reflog",
        "git gc",
        "git prune",
        "git filter-branch",
        "git filter-repo",
        "git-filter-repo",
    ])
    .effects(&["delete discard"])
    .only_unattended()
    .fires(&[
        "git -C ../other reset --hard",
        "git push --force-with-lease origin feature",
        "git branch -D feature",
        "git stash drop",
        "git clean -fdx build",
    ])
    .passes(&[
        "git push origin feature",
        "git stash",
        "git branch -d feature",
        "git checkout main",
        "git reset --merge",
    ]);

fn check(command: &Command) -> Option<Finding> {
    let git = Git::new(command);
    let overwrites =
        |push: Push| push.is_forced() || push.is_leased() || push.mirrors() || push.deletes();
    // An abort or the like is refused only if it would lose something, which other rules find out.
    let is_meant_to_discard =
        git.discards().next().is_some() && !git.command.has_fact(Fact::GitDiscardIsIncidental);
    let is_destructive = is_meant_to_discard
        || Push::new(&git).is_some_and(overwrites)
        || refs::deletion(&git).is_some_and(|deletion| deletion.is_forced)
        || refs::dropped_stash(&git).is_some()
        || refs::clears_stashes(&git)
        || rewrite_history::rewrites(&git)
        || expire_recovery::expires(&git);
    if !is_destructive {
        return None;
    }
    Some(Finding::about(git.subcommand()))
}
