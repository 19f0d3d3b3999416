//! What git prints, where that matters to the command that takes it or shows a secret.

use std::path::Path;
use std::sync::Arc;

use guard_base::model::{Extent, GitScope, Selection, Test};
use rules_sdk::matches_any;

use super::context::{Git, word_for};
use crate::facts::secrets::is_secret_file_in;

/// With one of these, no line of a file is printed.
const SUMMARIES: &str =
    "--stat --numstat --shortstat --name-only --name-status --summary --quiet --no-patch -s -e -t";

/// The names of the worktree's folders and of its branch.
pub fn names(git: &mut Git) {
    let name = match (git.subcommand, git.words.as_slice()) {
        ("rev-parse", ["--show-toplevel"]) => {
            git.location().map(|location| word_for(&location.root))
        }
        ("rev-parse", ["--git-dir" | "--absolute-git-dir"]) => {
            git.location().map(|location| word_for(&location.git_dir))
        }
        ("rev-parse", ["--git-common-dir"]) => git
            .location()
            .map(|location| word_for(&location.common_dir)),
        ("rev-parse", ["--abbrev-ref", "HEAD"]) | ("branch", ["--show-current"]) => git.branch(),
        ("symbolic-ref", ["--short", "HEAD"]) => git.branch(),
        // In a repository this prints something even where it fails.
        ("rev-parse", ["HEAD"]) => git
            .location()
            .map(|_| git.run.unknown("$(git rev-parse HEAD)", "")),
        _ => None,
    };
    if let Some(name) = name {
        git.run.print(&(name + "\n"));
    }
}

pub fn list_files(git: &mut Git) {
    let args = git.arguments();
    let mut extents = Vec::new();
    if args.has("--others") {
        extents.push(Extent::Git(GitScope::Clean {
            untracked: !args.has("--ignored"),
            ignored: args.has("--ignored") || !args.has("--exclude-standard"),
            directories: true,
            excludes: Vec::new(),
        }));
    }
    if args.has("--cached --modified") || !args.has("--others --deleted") {
        extents.push(Extent::Git(GitScope::Uncommitted));
    }
    if extents.is_empty() {
        extents.push(Extent::Selected(Arc::new(Selection {
            max_depth: 0,
            test: Test::Always(false),
            ..Selection::from_depth(0)
        })));
    }
    let paths = if args.operands().is_empty() {
        &["."]
    } else {
        args.operands()
    };
    for extent in &extents {
        print_listing(git, paths, extent);
    }
}

fn print_listing(git: &mut Git, words: &[&str], extent: &Extent) {
    for pathspec in git.known_pathspecs(words) {
        if !pathspec.excludes {
            let names = git.run.listing(pathspec.path, extent.clone());
            git.run.print(&(names + "\n"));
        }
    }
}

pub fn content(git: &mut Git) {
    let args = git.arguments_like("diff");
    if git.subcommand == "diff" && args.has("--name-only") {
        let paths = match args.around_separator() {
            Some((_, paths)) if !paths.is_empty() => paths,
            _ => &[":/"],
        };
        return print_listing(git, paths, &Extent::Git(GitScope::Uncommitted));
    }
    if args.has("--no-index") {
        let format = if args.has(SUMMARIES) { "-q" } else { "-u" };
        return git
            .run
            .exec(&[&["diff", format, "--"], args.operands()].concat());
    }
    if git.subcommand == "diff"
        && !args.has("--cached --staged")
        && let [word] = args.operands()
        && is_untracked_secret(git, word)
    {
        // git compares the index with the worktree, and passes over a file that the index lacks.
        return;
    }
    let is_blame = matches!(git.subcommand, "blame" | "annotate");
    if is_blame
        || args.has("--patch --unified")
        || (git.subcommand != "log" && !args.has(SUMMARIES))
    {
        print_secrets(git, args.operands());
    }
}

fn is_untracked_secret(git: &mut Git, word: &str) -> bool {
    if word.contains([':', '*', '?', '['])
        || !is_secret_file_in(git.run.walker.catalogue, Path::new(word))
    {
        return false;
    }
    let (Some(path), Some(repository)) = (git.run.path(word), git.repository()) else {
        return false;
    };
    path.starts_with(&repository.location.root) && matches!(repository.tracked(&path), Ok([]))
}

pub fn grep(git: &mut Git) {
    let args = git.arguments();
    if args.has("-l -L -c -q") {
        return;
    }
    // Unless an option gives the pattern, the first operand does.
    let patterns = usize::from(!args.has("-e -f"));
    print_secrets(git, args.operands().get(patterns..).unwrap_or_default());
}

/// Each word is a revision, a path or `REVISION:PATH`.
fn print_secrets(git: &mut Git, words: &[&str]) {
    for word in words {
        let may_exclude = matches_any(&[":!*", ":^*", ":(*"], word);
        let path = word
            .rsplit(':')
            .next()
            .unwrap_or(word)
            .trim_end_matches('*');
        if !may_exclude && is_secret_file_in(git.run.walker.catalogue, Path::new(path)) {
            let text = git.run.read(path);
            git.run.print(&text);
        }
    }
}
