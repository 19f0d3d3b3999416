use rules_sdk::{Command, Finding, Rule};

use crate::git::Git;

pub const RULE: Rule = Rule::ask("remove-dirty-worktree", check)
    .doc("With --force, git removes a worktree or submodule together with its uncommitted work. A clean one passes.")
    .message("would delete {loss}")
    .safer("{advice} If it must go for good, ask your user.")
    .effects(&["delete discard"])
    .grant_also_lifts("unattended", &["worktree", "submodule"])
    .fires(&["git worktree remove --force drafts", "git submodule deinit -f src"])
    .passes(&["git worktree remove drafts", "git worktree remove --force ../no-such-worktree"]);

fn check(command: &Command) -> Option<Finding> {
    let git = Git::new(command);
    if !matches!(git.subcommand(), "worktree" | "submodule") {
        return None;
    }
    git.lost_work()
}
