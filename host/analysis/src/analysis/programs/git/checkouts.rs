//! The subcommands that write stored files over those in the worktree.

use guard_base::model::GitScope;
use rules_sdk::{Args, Syntax};

use super::context::Git;
use super::discards::{self, Discard, note};
use super::{aborts, saves};
use crate::analysis::unknown::is_known;
use crate::facts::git::Repository;

const CHECKOUT: Syntax = Syntax::gnu(
    "-f|--force -b= -B= --orphan= -t|--track=? -d|--detach --conflict= --pathspec-from-file= --recurse-submodules=? \
     -2|--ours -3|--theirs -m|--merge -p|--patch --ignore-skip-worktree-bits",
);
const SWITCH: Syntax = Syntax::gnu(
    "-f|--force --discard-changes -c|--create= -C|--force-create= --orphan= -t|--track=? --conflict= --recurse-submodules=?",
);
const RESTORE: Syntax = Syntax::gnu(
    "-s|--source= -S|--staged -W|--worktree --conflict= --pathspec-from-file= --recurse-submodules=? \
     -2|--ours -3|--theirs -m|--merge -p|--patch --ignore-skip-worktree-bits --ignore-unmerged",
);
const CHECKOUT_INDEX: Syntax = Syntax::gnu("-f|--force -a|--all --prefix= --temp --stdin --stage=");

pub fn checkout(git: &mut Git) {
    let Some(args) = git.acts(&CHECKOUT) else {
        return;
    };
    let (revision, paths) = match (args.around_separator(), args.operands()) {
        (Some((before, paths)), _) => (before.first(), paths),
        (None, paths @ [first, ..])
            if !args.has("-b -B --orphan --detach --track") && is_path(git, first) =>
        {
            (None, paths)
        }
        (None, [revision, paths @ ..]) => (Some(revision), paths),
        (None, []) => (None, &[][..]),
    };
    if paths.is_empty() && !args.has("--pathspec-from-file") {
        if args.has("--force") {
            force_switch(git, &args, revision.copied());
        }
        return change_branch(git, args.value("-b -B --orphan").or(revision.copied()));
    }
    if revision.is_some() && !args.has("--no-overlay") && discards::is_first_change(git) {
        note(git, GitScope::OVERLAYS);
    }
    let scope = if revision.is_some() {
        GitScope::Uncommitted
    } else {
        GitScope::Unstaged
    };
    write_paths(git, &args, scope, revision.copied(), paths);
}

/// Writes the files at these paths anew, from a revision or else from the index.
fn write_paths(
    git: &mut Git,
    args: &Args,
    mut scope: GitScope,
    source: Option<&str>,
    paths: &[&str],
) {
    if let Some(source) = source {
        git.run.note(GitScope::SOURCE, "", source);
    }
    if !args.has("--ignore-skip-worktree-bits") {
        note(git, GitScope::HEEDS_SKIP_WORKTREE);
    }
    if args.has("--merge --conflict") {
        // This brings a conflict back, even after its resolution has been staged.
        scope = GitScope::Uncommitted;
    } else if source.is_some() || args.has("--ours --theirs") {
        note(git, GitScope::OVERWRITES_CONFLICTS);
    } else if !args.has("--force --ignore-unmerged --patch --pathspec-from-file")
        && paths.iter().all(|path| is_plain(path))
        && discards::meets_same_conflicts(git)
    {
        note(git, GitScope::STOPS_AT_CONFLICT);
    }
    Discard::of(scope, args).at_pathspecs(git, args, paths);
}

/// Whether it is certain which files the pathspec names.
fn is_plain(pathspec: &str) -> bool {
    is_known(pathspec) && !pathspec.starts_with(':') && !pathspec.contains(['*', '?', '['])
}

/// Git takes a word for a revision if it can, and else for a path.
pub fn is_path(git: &mut Git, word: &str) -> bool {
    if !is_known(word) {
        return git.is_listing(word);
    }
    // No branch may be named like this.
    if word.starts_with(['.', ':', '/']) || word.ends_with('/') || word.contains(['*', '?', '[']) {
        return true;
    }
    git.run.exists(word)
        && git.location().is_none_or(|found| {
            Repository::new(found, git.run.machine())
                .commit(word)
                .is_none()
        })
}

pub fn switch(git: &mut Git) {
    let Some(args) = git.acts(&SWITCH) else {
        return;
    };
    if args.has("--force --discard-changes") {
        // Unlike a checkout, a switch is refused in the middle of a merge or the like.
        let is_refused = aborts::is_under_way(git) && discards::is_first_change(git);
        if !is_refused {
            force_switch(git, &args, args.operand(0));
        }
    }
    change_branch(git, args.value("-c -C --orphan").or(args.operand(0)));
}

fn force_switch(git: &mut Git, args: &Args, revision: Option<&str>) {
    let revision = match revision {
        Some("-") => "@{-1}",
        Some(revision) => revision,
        None => "HEAD",
    };
    discards::reset_hard(git, args, revision);
}

fn change_branch(git: &mut Git, branch: Option<&str>) {
    match branch {
        Some("-") => {
            let previous = git.run.unknown("@{-1}", "");
            git.switch_to(&previous);
        }
        Some("HEAD" | "@") | None => {}
        Some(branch) => git.switch_to(branch),
    }
}

pub fn restore(git: &mut Git) {
    let Some(args) = git.acts(&RESTORE) else {
        return;
    };
    if args.has("--staged") {
        saves::unstage(git, args.operands());
    }
    let (scope, source) = match (args.has("--staged"), args.has("--worktree")) {
        (true, false) => return,
        (true, true) => (
            GitScope::Uncommitted,
            args.value("--source").or(Some("HEAD")),
        ),
        (false, _) => (GitScope::Unstaged, args.value("--source")),
    };
    write_paths(git, &args, scope, source, args.operands());
}

pub fn checkout_index(git: &mut Git) {
    if let Some(args) = git
        .acts(&CHECKOUT_INDEX)
        .filter(|args| args.has("--force") && !args.has("--prefix --temp"))
    {
        let paths = if args.has("--all --stdin") {
            &["."]
        } else {
            args.operands()
        };
        if args.has("--stage") {
            note(git, GitScope::OVERWRITES_CONFLICTS);
        }
        Discard::of(GitScope::Unstaged, &args).at_pathspecs(git, &args, paths);
    }
}
