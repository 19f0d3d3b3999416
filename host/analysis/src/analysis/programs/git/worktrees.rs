//! Adding and removing linked worktrees.

use guard_base::model::{Class, Fact, Mark};

use super::clones;
use super::context::{Git, word_for};
use super::discard::{self, Discard};
use crate::facts::git::{Location, Repository};

const SHORT_ID_LENGTH: usize = 12;

pub fn worktree(git: &mut Git) {
    let Some(args) = git.acts() else { return };
    match args.operands() {
        ["add", folder, ..] if !git.run.exists(folder) => clones::create(git, folder),
        ["remove", name] => remove(git, name, args.has("--force")),
        _ => {}
    }
}

fn remove(git: &mut Git, name: &str, is_forced: bool) {
    let folder = &folder_of(git, name).unwrap_or_else(|| name.to_owned());
    note_stranded_commit(git, folder);
    let exists = git.run.exists(folder);
    if is_forced && (exists || git.run.path(folder).is_none()) {
        discard::whole_checkout(git, folder);
    } else if is_forced {
        git.run.named(Class::Delete, folder).mark(Mark::Discard);
    } else if exists {
        // Git refuses a worktree that holds work, but takes no notice of ignored files.
        let effect = Discard::new(discard::ignored_files(false), false).at(git, folder);
        effect.marks = Mark::Sweeping.into();
    }
}

/// A worktree may be named by the end of its path.
fn folder_of(git: &mut Git, name: &str) -> Option<String> {
    let worktrees = git.location()?.worktrees();
    let root = worktrees.iter().find(|root| root.ends_with(name))?;
    Some(word_for(root))
}

/// A worktree's reflog goes with it, so nothing leads any more to commits that were made there on no branch.
fn note_stranded_commit(git: &mut Git, folder: &str) {
    let Some(location) = git.run.path(folder).and_then(|root| Location::at(&root)) else {
        return;
    };
    if let Some(commit) = Repository::new(location, git.run.machine()).head_on_no_ref() {
        git.run.note(
            Fact::GitStrandedCommit,
            "",
            &commit.to_hex_with_len(SHORT_ID_LENGTH).to_string(),
        );
    }
}
