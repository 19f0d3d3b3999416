//! The subcommands that put work into git's keeping, so that a later discard loses less.

use std::fs;
use std::path::{Path, PathBuf};

use guard_base::model::{Class, Mark};
use rules_sdk::{Args, Syntax};

use super::context::{Git, word_for};
use crate::analysis::target::Reach;
use crate::analysis::unknown::is_known;
use crate::facts::git::{Pathspec, Repository};
use crate::facts::secrets::{is_secret_file, is_secret_folder};
use crate::facts::{Files, notes};

const ADD: Syntax = Syntax::gnu(
    "-n|--dry-run -f|--force -A|--all -u|--update|--renormalize --refresh -p|--patch -i|--interactive -e|--edit -N|--intent-to-add --chmod= \
     --pathspec-from-file=",
);
const COMMIT: Syntax = Syntax::gnu(
    "-a|--all -o|--only -m|--message= -F|--file= -C|--reuse-message= -c|--reedit-message= -t|--template= -S|--gpg-sign=? \
     -u|--untracked-files=? -p|--patch --interactive --author= --date= --fixup= --squash= --cleanup= --trailer= \
     --dry-run|--short|--porcelain|--long --pathspec-from-file=",
);
const STASH: Syntax = Syntax::gnu(
    "-m|--message= -u|--include-untracked -a|--all -S|--staged -p|--patch --pathspec-from-file=",
);

/// With one of these, what is taken cannot be told from the arguments.
const PARTIAL: &str = "--patch --interactive --refresh --intent-to-add --pathspec-from-file";

/// How many entries of a folder are looked at for secrets.
const MOST_ENTRIES: usize = 1000;

pub fn add(git: &mut Git) {
    let Some(args) = git
        .acts(&ADD)
        .filter(|args| args.has("--all --update") || !args.operands().is_empty())
    else {
        return;
    };
    let pathspecs = pathspecs(git, args.operands());
    let kinds = [
        (Files::Tracked, true),
        (Files::Untracked, !args.has("--update")),
        (Files::Ignored, args.has("--force")),
    ];
    note(git, notes::STAGES, &args, &kinds, &pathspecs);
    // A hard reset deletes the new files in the index, so each one that may get there is noted too.
    for start in starts(git, args.operands()) {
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
            let secrets = new_secrets_in(git, &folder.path, args.has("--force"));
            let taken = secrets
                .iter()
                .filter(|path| Pathspec::select(&pathspecs, path));
            taken.for_each(|path| commit_named_secrets(git, &[&word_for(path)]));
        }
    }
}

pub fn commit(git: &mut Git) {
    let Some(args) = git.acts(&COMMIT) else {
        return;
    };
    let names_paths = !args.operands().is_empty();
    let kinds = [
        (Files::Staged, names_paths || !args.has("--only")),
        (Files::Tracked, names_paths || args.has("--all")),
    ];
    let pathspecs = pathspecs(git, args.operands());
    note(git, notes::COMMITS, &args, &kinds, &pathspecs);
    commit_named_secrets(git, args.operands());
    if let Some(file) = args.value("--file") {
        git.run.read(file);
    }
}

pub fn stash(git: &mut Git) {
    let Some(args) = git.acts(&STASH) else { return };
    let paths = match (git.words.first().copied(), args.operands()) {
        (Some("pop"), [_, stash @ ..]) | (Some("branch"), [_, _, stash @ ..]) => {
            return unstash(git, stash, true);
        }
        (Some("apply"), [_, stash @ ..]) => return unstash(git, stash, false),
        (Some("drop" | "clear"), _) => return git.run.note(notes::DROPS, "", "true"),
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
    let pathspecs = pathspecs(git, paths);
    note(git, notes::STASHES, &args, &kinds, &pathspecs);
}

fn unstash(git: &mut Git, named: &[&str], drops: bool) {
    let stash = match named.first() {
        Some(number) if number.parse::<usize>().is_ok() => format!("stash@{{{number}}}"),
        Some(name) if is_known(name) => (*name).to_owned(),
        _ => "stash".to_owned(),
    };
    git.run.note(notes::APPLIES, "", &stash);
    if drops {
        git.run.note(notes::DROPS, "", "true");
    }
    for root in starts(git, &[]) {
        git.note_path(notes::UNSAVES, Files::Tracked.into(), &root);
    }
}

pub fn unstage(git: &mut Git, words: &[&str]) {
    for start in starts(git, words) {
        git.note_path(notes::UNSAVES, Files::Staged.into(), &start);
    }
}

/// Paths that hold all that these pathspecs may name. Every path starts with the empty one.
pub fn starts(git: &mut Git, words: &[&str]) -> Vec<PathBuf> {
    let root = git
        .location()
        .map(|location| location.root)
        .unwrap_or_default();
    let pathspecs = pathspecs(git, words);
    let included = pathspecs
        .iter()
        .filter(|pathspec| pathspec.as_ref().is_none_or(|known| !known.excludes));
    let start = |pathspec: &Option<Pathspec>| {
        pathspec
            .as_ref()
            .map_or(root.as_path(), Pathspec::start)
            .to_owned()
    };
    let starts: Vec<_> = included.map(start).collect();
    if starts.is_empty() {
        vec![root]
    } else {
        starts
    }
}

/// No pathspec means the whole worktree.
fn pathspecs(git: &mut Git, words: &[&str]) -> Vec<Option<Pathspec>> {
    git.pathspecs(if words.is_empty() { &[":/"] } else { words })
}

fn note(
    git: &mut Git,
    name: &'static str,
    args: &Args,
    kinds: &[(Files, bool)],
    pathspecs: &[Option<Pathspec>],
) {
    let is_partial = args.has(PARTIAL) || (name == notes::STAGES && args.has("--edit"));
    if is_partial
        || pathspecs
            .iter()
            .flatten()
            .any(|pathspec| pathspec.excludes || !pathspec.is_exact())
    {
        return;
    }
    for pathspec in pathspecs.iter().flatten() {
        for (files, _) in kinds.iter().filter(|(_, is_taken)| *is_taken) {
            git.note_path(name, files.into(), &pathspec.path);
        }
    }
}

fn commit_named_secrets(git: &mut Git, words: &[&str]) {
    let is_secret = |word: &&&str| {
        !word.starts_with(':')
            && (is_secret_file(Path::new(word)) || is_secret_folder(Path::new(word)))
    };
    for word in words.iter().filter(is_secret) {
        git.run
            .file(Class::Read, word, Reach::NamedTree)
            .mark(Mark::Committed);
    }
}

/// The secrets directly in a folder that adding the folder would bring into git for the first time.
/// Going deeper would make every `git add .` as slow as `git status`.
fn new_secrets_in(git: &mut Git, folder: &Path, takes_ignored: bool) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .take(MOST_ENTRIES);
    let mut secrets: Vec<_> = entries
        .map(|entry| entry.path())
        .filter(|path| is_secret_file(path) && path.is_file())
        .collect();
    let Some(location) = (!secrets.is_empty()).then(|| git.location()).flatten() else {
        return Vec::new();
    };
    let repository = Repository::new(location, git.run.machine());
    let newly_ignored = git
        .run
        .written(&word_for(&repository.location.root.join(".gitignore")))
        .unwrap_or_default();
    let newly_ignored =
        gix::ignore::Search::from_overrides(newly_ignored.lines(), Default::default());
    let is_ignored = |path: &Path| {
        repository
            .ruling(&newly_ignored, path, false)
            .unwrap_or_else(|| repository.ignores(path, false))
    };
    secrets.retain(|path| {
        (takes_ignored || !is_ignored(path)) && repository.tracked(path).is_ok_and(<[_]>::is_empty)
    });
    secrets
}
