use rules_sdk::{Command, Finding, Rule};

use crate::git::Git;

pub const RULE: Rule = Rule::ask("discard-changes", check)
    .doc(
        "Checking out or restoring a path, a forced switch, git rm --force and their plumbing overwrite \
         uncommitted changes, of which git has no copy. Unchanged files pass.",
    )
    .message("would discard {loss}")
    .safer("{advice} If it must go for good, ask your user.")
    .effects(&["delete discard"])
    .grant_also_lifts("unattended", &["checkout", "restore", "switch", "rm"])
    .fires(&[
        "git checkout -- src/main.py",
        "git restore .",
        "git switch --discard-changes main",
        "git rm -f src/main.py",
    ])
    .passes(&[
        "git checkout main",
        "git restore src/util.py",
        "git restore --staged .",
        "git rm -f --cached src/main.py",
    ]);

fn check(command: &Command) -> Option<Finding> {
    let git = Git::new(command);
    let has_own_rule = matches!(
        git.subcommand(),
        "reset" | "clean" | "worktree" | "submodule"
    );
    if has_own_rule {
        return None;
    }
    git.lost_work()
}
