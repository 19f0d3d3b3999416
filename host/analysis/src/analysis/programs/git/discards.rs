//! The subcommands that throw work away, apart from checkouts.

use std::fs;
use std::os::unix::fs::MetadataExt;

use gix::index::Entry;
use gix::index::entry::Flags;
use guard_base::model::{Fact, GitScope, Marks};

use super::context::{Git, word_for};
use super::discard::{self, Discard};
use super::earlier_commands::{may_have_stashed, meets_same_conflicts};
use super::saves;
use crate::facts::notes;

pub fn reset(git: &mut Git) {
    let Some(args) = git.acts() else { return };
    if args.has("--hard") {
        discard::reset_hard(git, &args, args.operand(0).unwrap_or("HEAD"));
    } else if args.has("--merge") {
        discard::reset_merge(git, &args);
    } else if !args.has("--soft") {
        let mut paths = args.operands().to_vec();
        paths.retain(|word| git.is_path(word));
        saves::unstage(git, &paths);
    }
}

pub fn read_tree(git: &mut Git) {
    let Some(args) = git.acts() else { return };
    if args.has("--reset") && args.has("-u") {
        let revision = args.operands().last().copied().unwrap_or("HEAD");
        discard::reset_hard(git, &args, revision);
    }
}

pub fn clean(git: &mut Git) {
    let Some(args) = git.acts() else { return };
    let is_off =
        |value: String| matches!(value.to_lowercase().as_str(), "false" | "no" | "off" | "0");
    if !args.has("--force --interactive") && !git.setting("clean.requireforce").is_some_and(is_off)
    {
        return;
    }
    let paths = args.operands();
    let scope = GitScope::Clean {
        untracked: !args.has("-X"),
        ignored: args.has("-x -X"),
        directories: args.has("-d") || !paths.is_empty(),
        excludes: args
            .values("--exclude")
            .into_iter()
            .map(|pattern| git.run.show(pattern))
            .collect(),
    };
    // A second `--force` also removes nested repositories.
    let discard = Discard::new(scope, args.count("--force") > 1);
    discard.at_pathspecs(git, &args, if paths.is_empty() { &["."] } else { paths });
}

pub fn remove(git: &mut Git) {
    let Some(args) = git.acts().filter(|args| !args.has("--cached")) else {
        return;
    };
    let earlier = git.run.command().effects.len();
    Discard::new(GitScope::Uncommitted, true).at_pathspecs(git, &args, args.operands());
    // Without force, git refuses a file that has changes, unless it has a conflict or is marked assume-unchanged.
    let is_overlooked =
        |entry: &Entry| entry.stage_raw() != 0 || entry.flags.contains(Flags::ASSUME_VALID);
    let mut can_lose = args.has("--force");
    if !can_lose && has_entry(git, is_overlooked) {
        can_lose = true;
        git.note(GitScope::KEEPS_NOTICED);
        git.note(GitScope::OVERWRITES_CONFLICTS);
        git.note(GitScope::INCIDENTAL);
    }
    for effect in &mut git.run.command().effects[earlier..] {
        effect.note(notes::REMOVES, "true");
        if !can_lose {
            effect.marks = Marks::default();
        }
    }
}

/// A stash ends with a hard reset, which also wipes the assume-unchanged files that the stash has passed over.
pub fn stash(git: &mut Git) {
    let Some(args) = git.acts() else { return };
    if args.operands() == ["clear"] {
        return note_empty_stash(git);
    }
    let takes_everything = matches!(args.operands(), [] | ["push"] | ["save", ..])
        && !args.has("--staged --patch --pathspec-from-file");
    if takes_everything && has_entry(git, |entry| entry.flags.contains(Flags::ASSUME_VALID)) {
        git.note(GitScope::KEEPS_NOTICED);
        git.note(GitScope::INCIDENTAL);
        if meets_same_conflicts(git) {
            git.note(GitScope::STOPS_AT_CONFLICT);
        }
        Discard::new(GitScope::Uncommitted, false).everywhere(git);
    }
}

fn has_entry(git: &mut Git, is_wanted: impl Fn(&Entry) -> bool) -> bool {
    let Some(repository) = git.repository() else {
        return false;
    };
    repository
        .tracked(&repository.location.root)
        .is_ok_and(|entries| entries.iter().any(is_wanted))
}

/// Tells the rules if it is certain that there is no stash to lose.
pub fn note_empty_stash(git: &mut Git) {
    if git.subcommand != "stash" && !git.words.contains(&"refs/stash") {
        return;
    }
    if !may_have_stashed(git)
        && git
            .repository()
            .is_some_and(|repository| repository.has_no_stash())
    {
        git.note(Fact::GitHasNoStash);
    }
}

pub fn rename(git: &mut Git) {
    let Some(args) = git.acts() else { return };
    git.note(notes::RENAMES);
    let is_forced = args.has("--force");
    if is_forced && let [sources @ .., destination] = args.operands() {
        for source in sources {
            replace_by_rename(git, source, destination);
        }
    }
    let option = if is_forced { "-f" } else { "-n" };
    git.run
        .exec(&[&["mv", option, "--"], args.operands()].concat());
}

/// `git mv --force` overwrites the file at its destination, tracked or not.
fn replace_by_rename(git: &mut Git, source: &str, destination: &str) {
    let (Some(source), Some(mut replaced)) = (git.run.path(source), git.run.path(destination))
    else {
        return;
    };
    if git.run.is_folder(destination) {
        replaced.push(source.file_name().unwrap_or_default());
    }
    let Ok(found) = fs::symlink_metadata(&replaced) else {
        return;
    };
    // Where letter case does not count, both names may be the same file.
    let is_same_file = fs::symlink_metadata(&source).is_ok_and(|moved| moved.ino() == found.ino());
    if found.is_file() && !is_same_file {
        git.note(GitScope::INCIDENTAL);
        discard::whole_checkout(git, &word_for(&replaced));
    }
}
