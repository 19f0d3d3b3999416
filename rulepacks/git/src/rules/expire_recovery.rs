use rules_sdk::{Command, Fact, Finding, Rule, Syntax};

use crate::git::Git;

pub const RULE: Rule = Rule::ask("expire-recovery", check)
    .doc(
        "The reflog and unreachable objects are how a bad reset, rebase or deletion is undone. Git expires them by \
         itself once they are old.",
    )
    .message("would destroy git's means of recovering lost commits")
    .safer("Run plain git gc, which keeps what is recent.")
    .programs(&["git reflog", "git gc", "git prune"])
    .grant_also_lifts("unattended", &["gc", "prune", "reflog"])
    .fires(&[
        "git reflog expire --expire=now --all",
        "git gc --prune=now",
        "git prune",
        "git -c gc.reflogExpire=now gc",
    ])
    .passes(&[
        "git gc --aggressive",
        "git gc --prune=2.weeks.ago",
        "git prune -n",
        "git remote prune origin",
        "git reflog expire --dry-run --expire=now --all",
    ]);

const EXPIRY: Syntax = Syntax::gnu("--expire= --expire-unreachable= --prune=? -n|--dry-run");
const SETTINGS: [&str; 3] = [
    "gc.pruneexpire",
    "gc.reflogexpire",
    "gc.reflogexpireunreachable",
];

pub fn expires(git: &Git) -> bool {
    if let Some(args) = git.runs("reflog", &EXPIRY) {
        return args.is("drop|delete")
            || (args.is("expire")
                && args
                    .values("--expire --expire-unreachable")
                    .into_iter()
                    .any(is_recent));
    }
    if let Some(args) = git.runs("gc", &EXPIRY) {
        let is_set_to_recent = |key: &&str| {
            git.fact(Fact::GitSetting, key)
                .is_some_and(|time| is_recent(&time))
        };
        return args.value("--prune").is_some_and(is_recent)
            || SETTINGS.iter().any(is_set_to_recent);
    }
    git.runs("prune", &EXPIRY)
        .is_some_and(|args| args.value("--expire").is_none_or(is_recent))
}

/// Whether a time, as git spells it, is less than a day ago.
fn is_recent(time: &str) -> bool {
    matches!(time, "all" | "0")
        || time.starts_with("0.")
        || ["now", "second", "minute", "hour"]
            .iter()
            .any(|word| time.contains(word))
}

fn check(command: &Command) -> Option<Finding> {
    let git = Git::new(command);
    Finding::when(expires(&git) && git.is_kept())
}
