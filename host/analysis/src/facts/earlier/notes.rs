//! What the analysis notes on a command for the sake of later ones. Unless said otherwise, the value is a path.
//! A key is `staged`, `tracked`, `untracked` or `ignored`: which files at that path are meant.

use guard_base::model::{Class, Command, Fact};

/// The repository that `--git-dir` names.
pub const GIT_DIR: &str = "git-dir";
/// The worktree that goes with [`GIT_DIR`].
pub const WORK_TREE: &str = "git-work-tree";
/// Puts files into a stash.
pub const STASHES: &str = "git-stashes";
/// Takes changes out of the index again, or with `tracked` out of a stash.
pub const UNSAVES: &str = "git-unsaves";
/// Moves files in the index too, so that a hard reset removes them from their new place.
pub const RENAMES: &str = "git-renames";
pub const STAGES: &str = "git-stages";
/// Adds some of the files to the index, and perhaps all.
pub const MAY_STAGE: &str = "git-may-stage";
pub const COMMITS: &str = "git-commits";
/// Moves the branch to another commit, and leaves the worktree as it is.
pub const UNCOMMITS: &str = "git-uncommits";
/// Takes files out of the index, and leaves them on disk.
pub const UNTRACKS: &str = "git-untracks";
/// Makes the whole index match `HEAD`.
pub const RESETS_INDEX: &str = "git-resets-index";
/// Writes a stash's files into the worktree. The value names the stash.
pub const APPLIES: &str = "git-applies";
/// Removes a stash. The value means nothing.
pub const DROPS: &str = "git-drops";
/// Writes another revision's files into the worktree. The value is the revision.
pub const CHECKS_OUT: &str = "git-checks-out";
/// Makes a new repository.
pub const CREATES: &str = "git-creates";
/// A move that may succeed without moving, as `mv -n` does. The value means nothing.
pub const MAY_STAY: &str = "may-stay";
/// On an effect: it reaches into submodules and nested repositories.
pub const RECURSES: &str = "git-recurses";
/// Of an effect: it removes the tracked files, changed or not.
pub const REMOVES: &str = "git-removes";

/// Copies all that is at the path in the key to the path in the value, or into the archive there.
pub const COPIES: &str = "copies";
/// Of a write: it brings files whose names cannot be known, which may land on any that its target names.
pub const UNSEEN: &str = "unseen-files";

/// Whether the analysis has made this note on the command.
pub fn has(command: &Command, note: &str) -> bool {
    command.facts.iter().any(|(name, ..)| *name == note)
}

/// The subcommand, if this is a git command.
pub(in crate::facts) fn git_subcommand(command: &Command) -> Option<&str> {
    command.noted(Fact::GitArguments, "").next()
}

/// Whether the command can make a later loss smaller, and so counts only where it is sure to have succeeded.
pub fn must_succeed(command: &Command) -> bool {
    let is_save =
        |name: &str| [STASHES, STAGES, COMMITS, APPLIES, RESETS_INDEX, COPIES].contains(&name);
    command.facts.iter().any(|(name, ..)| is_save(name))
        || crate::facts::sql::creation_may_fail(command)
        || command
            .effects
            .iter()
            .any(|effect| effect.class == Class::Move)
}
