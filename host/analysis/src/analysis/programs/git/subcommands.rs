//! Which of git's own subcommands change a repository.

#[rustfmt::skip]
const READING: &[&str] = &[
    "annotate", "archive", "blame", "cat-file", "check-attr", "check-ignore", "check-ref-format",
    "cherry", "count-objects", "describe", "diff", "diff-files", "diff-index", "diff-tree",
    "difftool", "for-each-ref", "fsck", "grep", "help", "log", "ls-files", "ls-remote", "ls-tree",
    "merge-base", "merge-tree", "name-rev", "range-diff", "rev-list", "rev-parse", "shortlog",
    "show", "show-branch", "show-ref", "status", "var", "verify-commit", "verify-tag", "version",
    "whatchanged",
];

/// These change something only if they are given more than options and a word such as `list`.
#[rustfmt::skip]
const LISTING: &[&str] = &[
    "branch", "config", "notes", "reflog", "remote", "submodule", "symbolic-ref", "tag", "worktree",
];

#[rustfmt::skip]
const WRITING: &[&str] = &[
    "add", "am", "apply", "bisect", "bundle", "checkout", "checkout-index", "cherry-pick", "clean",
    "clone", "commit", "commit-tree", "fast-import", "fetch", "filter-branch", "filter-repo",
    "format-patch", "gc", "hash-object", "init", "maintenance", "merge", "mergetool", "mv", "prune",
    "pull", "push", "read-tree", "rebase", "repack", "replace", "rerere", "reset", "restore",
    "revert", "rm", "send-pack", "sparse-checkout", "stage", "stash", "switch", "update-index",
    "update-ref", "write-tree",
];

/// Git lets no alias hide these.
pub fn is_built_in(subcommand: &str) -> bool {
    READING.contains(&subcommand) || LISTING.contains(&subcommand) || always_writes(subcommand)
}

pub fn always_writes(subcommand: &str) -> bool {
    WRITING.contains(&subcommand)
}

/// Whether the subcommand changes the repository when these words follow it.
pub fn writes(subcommand: &str, words: &[&str]) -> bool {
    let first_operand = words.iter().find(|word| !word.starts_with('-'));
    let only_lists = matches!(first_operand, None | Some(&("list" | "show" | "status")));
    always_writes(subcommand) || (LISTING.contains(&subcommand) && !only_lists)
}
