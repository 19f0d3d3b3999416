//! What git prints, where that matters to the command that takes it or shows a secret.

use std::path::Path;
use std::sync::Arc;

use guard_base::model::{Extent, GitScope, Selection, Test};
use rules_sdk::Syntax;

use super::context::{Git, word_for};
use crate::facts::secrets::is_secret_file;

const LIST_FILES: Syntax = Syntax::gnu(
    "-c|--cached -d|--deleted -m|--modified -o|--others -i|--ignored --exclude-standard -x|--exclude= -X|--exclude-from=",
);
const CONTENT: Syntax = Syntax::exact(
    "-p|-u|--patch -U|--unified=? -L= -S= -G= -n= --grep= --author= --format= --diff-filter= --since= --until=",
);
const GREP: Syntax = Syntax::gnu(
    "-e= -f= -A= -B= -C= -m|--max-count= --max-depth= -l|--files-with-matches|--name-only -L|--files-without-match \
     -c|--count -q|--quiet",
);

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
    let args = git.parse(&LIST_FILES);
    let mut extents = Vec::new();
    if args.has("--others") {
        let (untracked, ignored) = (
            !args.has("--ignored"),
            args.has("--ignored") || !args.has("--exclude-standard"),
        );
        extents.push(Extent::Git(GitScope::Clean {
            untracked,
            ignored,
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
    extents
        .iter()
        .for_each(|extent| print_listing(git, paths, extent));
}

fn print_listing(git: &mut Git, words: &[&str], extent: &Extent) {
    let pathspecs: Option<Vec<_>> = git.pathspecs(words).into_iter().collect();
    for pathspec in pathspecs
        .into_iter()
        .flatten()
        .filter(|pathspec| !pathspec.excludes)
    {
        let names = git.run.listing(pathspec.path, extent.clone());
        git.run.print(&(names + "\n"));
    }
}

pub fn content(git: &mut Git) {
    let args = git.parse(&CONTENT);
    if git.subcommand == "diff" && args.has("--name-only") {
        let paths = args
            .around_separator()
            .map(|(_, paths)| paths)
            .filter(|paths| !paths.is_empty());
        return print_listing(
            git,
            paths.unwrap_or(&[":/"]),
            &Extent::Git(GitScope::Uncommitted),
        );
    }
    if args.has("--no-index") {
        return git.run.exec(
            &[
                &["diff", if args.has(SUMMARIES) { "-q" } else { "-u" }, "--"],
                args.operands(),
            ]
            .concat(),
        );
    }
    let is_blame = matches!(git.subcommand, "blame" | "annotate");
    if is_blame
        || args.has("--patch --unified")
        || (git.subcommand != "log" && !args.has(SUMMARIES))
    {
        print_secrets(git, args.operands());
    }
}

pub fn grep(git: &mut Git) {
    let args = git.parse(&GREP);
    if !args.has("-l -L -c -q") {
        print_secrets(
            git,
            args.operands()
                .get(usize::from(!args.has("-e -f"))..)
                .unwrap_or_default(),
        );
    }
}

/// Each word is a revision, a path or `REVISION:PATH`.
fn print_secrets(git: &mut Git, words: &[&str]) {
    let excludes = |word: &&&str| {
        [":!", ":^", ":("]
            .iter()
            .any(|magic| word.starts_with(magic))
    };
    for word in words.iter().filter(|word| !excludes(word)) {
        let path = word.rsplit(':').next().unwrap_or(word);
        if is_secret_file(Path::new(path.trim_end_matches('*'))) {
            let text = git.run.read(path.trim_end_matches('*'));
            git.run.print(&text);
        }
    }
}
