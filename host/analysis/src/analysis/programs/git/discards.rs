//! The subcommands that throw work away, apart from checkouts.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use gix::index::Entry;
use gix::index::entry::Flags;
use guard_base::model::{Class, Command, Effect, Extent, GitScope, Mark, Marks, Target};
use rules_sdk::{Args, Syntax};

use super::context::{Git, word_for};
use super::{checkouts, remotes, saves};
use crate::analysis::target::Reach;
use crate::facts::git::{Location, Repository};
use crate::facts::notes;

const RESET: Syntax = Syntax::gnu(
    "--hard --soft --mixed --merge --keep --recurse-submodules=? --pathspec-from-file=",
);
const CLEAN: Syntax =
    Syntax::gnu("-f|--force -n|--dry-run -i|--interactive -e|--exclude= -q|--quiet");
const REMOVE: Syntax = Syntax::gnu("-f|--force -n|--dry-run --cached --pathspec-from-file=");
const READ_TREE: Syntax = Syntax::gnu("--reset -n|--dry-run --prefix= --recurse-submodules");
const STASH: Syntax = Syntax::gnu("-m|--message= -S|--staged -p|--patch --pathspec-from-file=");
const WORKTREE: Syntax = Syntax::gnu("-f|--force -b= -B= --reason= --expire=");

/// One discard: of what, and whether it reaches into submodules and nested repositories.
#[derive(Clone)]
pub struct Discard {
    pub scope: GitScope,
    pub recurses: bool,
}

impl Discard {
    pub fn of(scope: GitScope, args: &Args) -> Self {
        Self {
            scope,
            recurses: args.has("--recurse-submodules")
                && args.value("--recurse-submodules") != Some("no"),
        }
    }

    pub fn everywhere(&self, git: &mut Git) {
        let root = git.root();
        self.at(git, &root);
    }

    /// Discards at these pathspecs, or at those in the file that the arguments name.
    pub fn at_pathspecs(&self, git: &mut Git, args: &Args, words: &[&str]) {
        if args.has("--pathspec-from-file") {
            return self.everywhere(git);
        }
        // Git refuses an empty pathspec.
        if words.contains(&"") {
            return;
        }
        let pathspecs = git.pathspecs(words);
        let excluded: Vec<_> = pathspecs
            .iter()
            .flatten()
            .filter(|pathspec| pathspec.excludes)
            .collect();
        let included = pathspecs
            .iter()
            .zip(words)
            .filter_map(|(pathspec, word)| match pathspec {
                Some(pathspec) => (!pathspec.excludes).then(|| word_for(&pathspec.path)),
                None => Some((*word).to_owned()),
            });
        let all_but = (!words.is_empty() && excluded.len() == words.len()).then(|| git.root());
        for word in included.chain(all_but) {
            let effect = self.at(git, &word);
            excluded
                .iter()
                .for_each(|pathspec| pathspec.exclude_from(effect));
        }
    }

    pub fn at<'g>(&self, git: &'g mut Git, word: &str) -> &'g mut Effect {
        let root = git
            .run
            .path(word)
            .is_none()
            .then(|| git.location())
            .flatten()
            .map(|location| location.root);
        let is_on =
            |value: String| matches!(value.to_lowercase().as_str(), "true" | "yes" | "on" | "1");
        let heeds_setting = matches!(
            git.subcommand,
            "reset" | "checkout" | "switch" | "restore" | "read-tree"
        );
        let recurses =
            self.recurses || (heeds_setting && git.setting("submodule.recurse").is_some_and(is_on));
        // Asked for as a write, since the path is still there afterwards.
        let effect = git.run.file(Class::Write, word, Reach::Name);
        effect.class = Class::Delete;
        effect.marks = Marks::from(Mark::Discard) | Mark::Sweeping;
        if let Target::File(file) = &mut effect.target {
            match (&file.extent, root) {
                (Extent::Selected(_), _) | (Extent::Unknown(_), None) => {}
                // Whatever the name is, git touches nothing outside the worktree.
                (Extent::Unknown(_), Some(root)) if !file.path.starts_with(&root) => {
                    (file.path, file.extent) = (root, Extent::Git(self.scope.clone()));
                }
                _ => file.extent = Extent::Git(self.scope.clone()),
            }
        }
        if recurses {
            effect.note(notes::RECURSES, "true");
        }
        effect
    }
}

/// Notes one of the facts that [`GitScope`] lists.
pub fn note(git: &mut Git, fact: &'static str) {
    git.run.note(fact, "", "true");
}

/// Makes the index and the whole worktree match a revision, whatever stands in the way.
pub fn reset_hard(git: &mut Git, args: &Args, revision: &str) {
    git.run.note(GitScope::SOURCE, "", revision);
    note(git, GitScope::HEEDS_SKIP_WORKTREE);
    Discard::of(GitScope::Uncommitted, args).everywhere(git);
}

/// Throws away what is staged or has a conflict, and keeps other changes.
pub fn reset_merge(git: &mut Git, args: &Args) {
    note(git, GitScope::KEEPS_UNSTAGED);
    note(git, GitScope::INCIDENTAL);
    Discard::of(GitScope::Uncommitted, args).everywhere(git);
}

/// Whether this command meets the repository as it is now, since nothing before it in the call can change it.
pub fn is_first_change(git: &Git) -> bool {
    // The command itself is one of them.
    changes_so_far(git).nth(1).is_none()
}

/// Whether a conflict that is there now is still there when this command runs.
pub fn meets_same_conflicts(git: &Git) -> bool {
    // During a conflict git neither makes nor applies a stash.
    let may_resolve =
        |command: &&Command| !matches!(subcommand_of(command), Some("stash" | "fetch"));
    let itself = usize::from(git.subcommand != "stash");
    changes_so_far(git)
        .filter(may_resolve)
        .nth(itself)
        .is_none()
}

/// The commands of the call, up to this one, that may change a repository.
fn changes_so_far<'g>(git: &'g Git) -> impl Iterator<Item = &'g Command> {
    git.run.walker.analysis.commands.iter().filter(|command| {
        command.noted("git-folder", "").next().is_some()
            || command
                .effects
                .iter()
                .any(|effect| effect.class == Class::Unknown)
    })
}

fn subcommand_of(command: &Command) -> Option<&str> {
    command.noted("git-arguments", "").next()
}

/// Removes a whole checkout, with its changes and the files that git does not track.
pub fn checkout_at(git: &mut Git, word: &str) {
    for scope in [GitScope::Uncommitted, ignored_files(true)] {
        Discard {
            scope,
            recurses: true,
        }
        .at(git, word);
    }
}

fn ignored_files(and_untracked: bool) -> GitScope {
    GitScope::Clean {
        untracked: and_untracked,
        ignored: true,
        directories: true,
        excludes: Vec::new(),
    }
}

pub fn reset(git: &mut Git) {
    match git.acts(&RESET) {
        Some(args) if args.has("--hard") => {
            reset_hard(git, &args, args.operand(0).unwrap_or("HEAD"))
        }
        Some(args) if args.has("--merge") => reset_merge(git, &args),
        Some(args) if args.has("--soft") => {}
        Some(args) => {
            let paths: Vec<_> = args
                .operands()
                .iter()
                .copied()
                .filter(|word| checkouts::is_path(git, word))
                .collect();
            saves::unstage(git, &paths);
        }
        None => {}
    }
}

pub fn read_tree(git: &mut Git) {
    if let Some(args) = git
        .acts(&READ_TREE)
        .filter(|args| args.has("--reset") && args.has("-u"))
    {
        reset_hard(
            git,
            &args,
            args.operands().last().copied().unwrap_or("HEAD"),
        );
    }
}

pub fn clean(git: &mut Git) {
    let Some(args) = git.acts(&CLEAN) else { return };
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
    let discard = Discard {
        scope,
        recurses: args.count("--force") > 1,
    };
    discard.at_pathspecs(git, &args, if paths.is_empty() { &["."] } else { paths });
}

pub fn remove(git: &mut Git) {
    let Some(args) = git.acts(&REMOVE).filter(|args| !args.has("--cached")) else {
        return;
    };
    let earlier = git.run.command().effects.len();
    Discard {
        scope: GitScope::Uncommitted,
        recurses: true,
    }
    .at_pathspecs(git, &args, args.operands());
    // Without force, git refuses a file that has changes, but overlooks those to these two kinds of file.
    let mut can_lose = args.has("--force");
    if !can_lose
        && has_entry(git, |entry| {
            entry.stage_raw() != 0 || entry.flags.contains(Flags::ASSUME_VALID)
        })
    {
        can_lose = true;
        for fact in [
            GitScope::KEEPS_NOTICED,
            GitScope::OVERWRITES_CONFLICTS,
            GitScope::INCIDENTAL,
        ] {
            note(git, fact);
        }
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
    let Some(args) = git.acts(&STASH) else { return };
    match args.operands() {
        ["clear"] => note_empty_stash(git),
        [] | ["push"] | ["save", ..] if !args.has("--staged --patch --pathspec-from-file") => {
            if has_entry(git, |entry| entry.flags.contains(Flags::ASSUME_VALID)) {
                note(git, GitScope::KEEPS_NOTICED);
                note(git, GitScope::INCIDENTAL);
                if meets_same_conflicts(git) {
                    note(git, GitScope::STOPS_AT_CONFLICT);
                }
                Discard {
                    scope: GitScope::Uncommitted,
                    recurses: false,
                }
                .everywhere(git);
            }
        }
        _ => {}
    }
}

fn has_entry(git: &mut Git, is_wanted: impl Fn(&Entry) -> bool) -> bool {
    let Some(location) = git.location() else {
        return false;
    };
    let repository = Repository::new(location, git.run.machine());
    repository
        .tracked(&repository.location.root)
        .is_ok_and(|entries| entries.iter().any(is_wanted))
}

/// Tells the rules if it is certain that there is no stash to lose.
pub fn note_empty_stash(git: &mut Git) {
    if git.subcommand != "stash" && !git.words.contains(&"refs/stash") {
        return;
    }
    // A merge, pull or rebase leaves a stash behind when its `--autostash` meets a conflict.
    let may_stash = |command: &&Command| {
        matches!(
            subcommand_of(command),
            Some("stash" | "update-ref" | "merge" | "pull" | "rebase")
        ) || command
            .effects
            .iter()
            .any(|effect| effect.class == Class::Unknown)
    };
    // The command itself is one of them.
    if git
        .run
        .walker
        .analysis
        .commands
        .iter()
        .filter(may_stash)
        .nth(1)
        .is_some()
    {
        return;
    }
    if git
        .location()
        .is_some_and(|location| Repository::new(location, git.run.machine()).has_no_stash())
    {
        note(git, "git-has-no-stash");
    }
}

pub fn rename(git: &mut Git) {
    if let Some(args) = git.acts(&REMOVE) {
        git.run.note(notes::RENAMES, "", "true");
        if let (true, [sources @ .., destination]) = (args.has("--force"), args.operands()) {
            for source in sources {
                replace_by_rename(git, source, destination);
            }
        }
        git.run.exec(
            &[
                &["mv", if args.has("--force") { "-f" } else { "-n" }, "--"],
                args.operands(),
            ]
            .concat(),
        );
    }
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
        note(git, GitScope::INCIDENTAL);
        checkout_at(git, &word_for(&replaced));
    }
}

/// A worktree's reflog goes with it, so nothing leads any more to commits that were made there on no branch.
fn note_stranded_commit(git: &mut Git, folder: &str) {
    let Some(location) = git.run.path(folder).and_then(|root| Location::at(&root)) else {
        return;
    };
    if let Some(commit) = Repository::new(location, git.run.machine()).head_on_no_ref() {
        git.run.note(
            "git-stranded-commit",
            "",
            &commit.to_hex_with_len(12).to_string(),
        );
    }
}

pub fn worktree(git: &mut Git) {
    let Some(args) = git.acts(&WORKTREE) else {
        return;
    };
    match args.operands() {
        ["add", folder, ..] if !git.run.exists(folder) => remotes::create(git, folder),
        ["remove", name] => {
            // A worktree may be named by the end of its path.
            let worktrees = git
                .location()
                .map(|location| location.worktrees())
                .unwrap_or_default();
            let named = worktrees
                .iter()
                .find(|root| root.ends_with(Path::new(name)))
                .map(|root| word_for(root));
            let folder = named.as_deref().unwrap_or(name);
            note_stranded_commit(git, folder);
            match (args.has("--force"), git.run.exists(folder)) {
                (true, exists) if exists || git.run.path(folder).is_none() => {
                    checkout_at(git, folder)
                }
                (true, _) => _ = git.run.named(Class::Delete, folder).mark(Mark::Discard),
                // Git refuses a worktree that holds work, but takes no notice of ignored files.
                (false, true) => {
                    Discard {
                        scope: ignored_files(false),
                        recurses: false,
                    }
                    .at(git, folder)
                    .marks = Mark::Sweeping.into();
                }
                (false, false) => {}
            }
        }
        _ => {}
    }
}
