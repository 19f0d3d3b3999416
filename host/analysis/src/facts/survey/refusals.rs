//! Commits and resets that git is sure to refuse, so that what waits for their success never runs.

use guard_base::model::{Command, Fact};
use guard_base::system::Machine;

use super::snapshot::Snapshot;
use crate::facts::git::{Config, Repository};
use crate::facts::notes;

/// Only the plainest spellings are known, since many options make git go ahead after all.
pub(super) fn is_refused(command: &Command, repository: &Repository, machine: &Machine) -> bool {
    // A setting or a folder given with the command could name other hooks.
    if command.has_fact(Fact::GitSetting) || notes::has(command, notes::GIT_DIR) {
        return false;
    }
    let words = command
        .noted(Fact::GitArguments, "")
        .filter(|word| !matches!(*word, "-q" | "--quiet"));
    match words.collect::<Vec<_>>().as_slice() {
        ["commit", "-m" | "-qm" | "--message", _] => {
            has_conflict(repository)
                || (!is_merging(repository) && has_nothing_to_commit(repository, machine))
        }
        ["reset", "--soft", _] => has_conflict(repository) || is_merging(repository),
        _ => false,
    }
}

fn has_conflict(repository: &Repository) -> bool {
    repository
        .index()
        .is_ok_and(|index| index.entries().iter().any(|entry| entry.stage_raw() != 0))
}

fn is_merging(repository: &Repository) -> bool {
    repository.location.git_dir.join("MERGE_HEAD").exists()
}

fn has_nothing_to_commit(repository: &Repository, machine: &Machine) -> bool {
    let location = &repository.location;
    let (Ok(index), Some(head)) = (repository.index(), Snapshot::of(repository, "HEAD")) else {
        return false;
    };
    let is_unchanged = index
        .tree()
        .is_some_and(|tree| tree.num_entries.is_some() && tree.id == head.root);
    // A hook may stage something before git looks.
    is_unchanged
        && !location.common_dir.join("hooks/pre-commit").exists()
        && Config::read(machine, Some(location))
            .value("core.hooksPath")
            .is_none()
}
