//! The subcommands that store work in git, so that a later discard loses less.

use std::fs;
use std::path::{Path, PathBuf};

use guard_base::model::{Class, Mark};
use rules_sdk::Args;

use super::context::{Git, word_for};
use crate::analysis::target::Reach;
use crate::analysis::unknown::is_known;
use crate::facts::git::Pathspec;
use crate::facts::secrets::{is_secret_file_in, is_secret_folder};
use crate::facts::{Files, notes};

/// With one of these, what is taken cannot be told from the arguments.
const PARTIAL: &str = "--patch --interactive --refresh --intent-to-add --pathspec-from-file";

/// How many entries of a folder are looked at for secrets.
const MOST_ENTRIES: usize = 1000;

pub fn add(git: &mut Git) {
    let Some(args) = git.acts() else { return };
    if args.operands().is_empty() && !args.has("--all --update") {
        return;
    }
    let pathspecs = git.pathspecs_or_all(args.operands());
    let kinds = [
        (Files::Tracked, true),
        (Files::Untracked, !args.has("--update")),
        (Files::Ignored, args.has("--force")),
    ];
    note_taken(git, notes::STAGES, &args, &kinds, &pathspecs);
    // A hard reset deletes the new files in the index, so each one that may get there is noted too.
    for start in git.starts(args.operands()) {
        for (files, is_taken) in kinds {
            if is_taken {
                git.note_path(notes::MAY_STAGE, files.into(), &start);
            }
        }
    }
    commit_named_secrets(git, args.operands());
    if !args.has("--update") {
        let pathspecs: Vec<_> = pathspecs.into_iter().flatten().collect();
        for folder in pathspecs.iter().filter(|pathspec| !pathspec.excludes) {
            for path in new_secrets_in(git, &folder.path, args.has("--force")) {
                if Pathspec::select(&pathspecs, &path) {
                    commit_named_secrets(git, &[&word_for(&path)]);
                }
            }
        }
    }
}

pub fn commit(git: &mut Git) {
    let Some(args) = git.acts() else {
        return;
    };
    let names_paths = !args.operands().is_empty();
    let kinds = [
        (Files::Staged, names_paths || !args.has("--only")),
        (Files::Tracked, names_paths || args.has("--all")),
    ];
    let pathspecs = git.pathspecs_or_all(args.operands());
    note_taken(git, notes::COMMITS, &args, &kinds, &pathspecs);
    commit_named_secrets(git, args.operands());
    if let Some(file) = args.value("--file") {
        git.run.read(file);
    }
}

pub fn stash(git: &mut Git) {
    let Some(args) = git.acts() else { return };
    let paths = match (git.words.first().copied(), args.operands()) {
        (Some("pop"), [_, stash @ ..]) | (Some("branch"), [_, _, stash @ ..]) => {
            return unstash(git, stash, true);
        }
        (Some("apply"), [_, stash @ ..]) => return unstash(git, stash, false),
        (Some("drop" | "clear"), _) => return git.note(notes::DROPS),
        (Some("push"), [_, paths @ ..]) => paths,
        (Some("save"), _) => &[],
        (first, paths) if first.is_none_or(|word| word.starts_with('-')) => paths,
        _ => return,
    };
    let kinds = [
        (Files::Staged, true),
        (Files::Tracked, !args.has("--staged")),
        (Files::Untracked, args.has("--include-untracked --all")),
        (Files::Ignored, args.has("--all")),
    ];
    let pathspecs = git.pathspecs_or_all(paths);
    note_taken(git, notes::STASHES, &args, &kinds, &pathspecs);
}

fn unstash(git: &mut Git, named: &[&str], drops: bool) {
    let stash = match named.first() {
        Some(number) if number.parse::<usize>().is_ok() => format!("stash@{{{number}}}"),
        Some(name) if is_known(name) => (*name).to_owned(),
        _ => "stash".to_owned(),
    };
    git.run.note(notes::APPLIES, "", &stash);
    if drops {
        git.note(notes::DROPS);
    }
    for root in git.starts(&[]) {
        git.note_path(notes::UNSAVES, Files::Tracked.into(), &root);
    }
}

pub fn unstage(git: &mut Git, words: &[&str]) {
    for start in git.starts(words) {
        git.note_path(notes::UNSAVES, Files::Staged.into(), &start);
    }
}

/// Notes which kinds of file are taken at each pathspec, but only where that is certain.
fn note_taken(
    git: &mut Git,
    name: &'static str,
    args: &Args,
    kinds: &[(Files, bool)],
    pathspecs: &[Option<Pathspec>],
) {
    let is_partial = args.has(PARTIAL) || (name == notes::STAGES && args.has("--edit"));
    let is_inexact = pathspecs
        .iter()
        .flatten()
        .any(|pathspec| pathspec.excludes || !pathspec.is_exact());
    if is_partial || is_inexact {
        return;
    }
    for pathspec in pathspecs.iter().flatten() {
        for (files, is_taken) in kinds {
            if *is_taken {
                git.note_path(name, files.into(), &pathspec.path);
            }
        }
    }
}

fn commit_named_secrets(git: &mut Git, words: &[&str]) {
    for word in words {
        let path = Path::new(word);
        if !word.starts_with(':')
            && (is_secret_file_in(git.run.walker.catalogue, path) || is_secret_folder(path))
        {
            git.run
                .file(Class::Read, word, Reach::NamedTree)
                .mark(Mark::Committed);
        }
    }
}

/// The secrets directly in a folder that adding the folder would bring into git for the first time.
/// Going deeper would make every `git add .` as slow as `git status`.
fn new_secrets_in(git: &mut Git, folder: &Path, takes_ignored: bool) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(folder) else {
        return Vec::new();
    };
    let mut secrets: Vec<_> = entries
        .flatten()
        .take(MOST_ENTRIES)
        .map(|entry| entry.path())
        .filter(|path| is_secret_file_in(git.run.walker.catalogue, path) && path.is_file())
        .collect();
    if secrets.is_empty() {
        return secrets;
    }
    let Some(repository) = git.repository() else {
        return Vec::new();
    };
    // An earlier command of the call may have added rules that are not on the disk yet.
    let ignore_file = word_for(&repository.location.root.join(".gitignore"));
    let new_rules = git.run.written(&ignore_file).unwrap_or_default();
    let newly_ignored = gix::ignore::Search::from_overrides(new_rules.lines(), Default::default());
    let is_ignored = |path: &Path| {
        repository
            .ruling(&newly_ignored, path, false)
            .unwrap_or_else(|| repository.ignores(path, false))
    };
    secrets.retain(|path| {
        (takes_ignored || !is_ignored(path))
            && repository
                .tracked(path)
                .is_ok_and(|entries| entries.is_empty())
    });
    secrets
}
