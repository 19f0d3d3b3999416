use rules_sdk::{Command, Finding, Rule, Syntax};

use crate::git::Git;

pub const RULE: Rule = Rule::ask("rewrite-history", check)
    .doc(
        "filter-branch and filter-repo replace every commit that they touch. filter-repo also expires the reflog, \
         so there is no way back.",
    )
    .message("would rewrite the repository's history")
    .safer("Try it on a fresh clone in a temporary folder, or change recent commits with git rebase.")
    .programs(&["git filter-branch", "git filter-repo", "git-filter-repo"])
    .grant_also_lifts("unattended", &["filter-branch", "filter-repo"])
    .fires(&["git filter-branch --tree-filter 'rm -f big.bin' HEAD", "git filter-repo --invert-paths --path big.bin"])
    .passes(&["git filter-repo --analyze", "git rebase main", "git log --grep filter-branch"]);

const FILTER: Syntax = Syntax::gnu("--analyze --dry-run");

pub fn rewrites(git: &Git) -> bool {
    let args = git
        .runs("filter-branch", &FILTER)
        .or_else(|| git.runs("filter-repo", &FILTER));
    args.is_some_and(|args| !args.has("--analyze"))
}

fn check(command: &Command) -> Option<Finding> {
    let git = Git::new(command);
    Finding::when(rewrites(&git) && git.is_kept())
}
