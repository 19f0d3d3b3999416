//! The subcommands that write stored files over those in the worktree.

use guard_base::model::GitScope;
use rules_sdk::Args;

use super::context::Git;
use super::discard::{self, Discard};
use super::earlier_commands::{is_first_change, meets_same_conflicts};
use super::{aborts, saves};
use crate::analysis::unknown::is_known;

pub fn checkout(git: &mut Git) {
    let Some(args) = git.acts() else {
        return;
    };
    let (revision, paths) = match (args.around_separator(), args.operands()) {
        (Some((before, paths)), _) => (before.first(), paths),
        (None, paths @ [first, ..])
            if !args.has("-b -B --orphan --detach --track") && git.is_path(first) =>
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
    if revision.is_some() && !args.has("--no-overlay") && is_first_change(git) {
        git.note(GitScope::OVERLAYS);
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
        git.note(GitScope::HEEDS_SKIP_WORKTREE);
    }
    if args.has("--merge --conflict") {
        // This brings a conflict back, even after its resolution has been staged.
        scope = GitScope::Uncommitted;
    } else if source.is_some() || args.has("--ours --theirs") {
        git.note(GitScope::OVERWRITES_CONFLICTS);
    } else if !args.has("--force --ignore-unmerged --patch --pathspec-from-file")
        && paths.iter().all(|path| is_plain(path))
        && meets_same_conflicts(git)
    {
        git.note(GitScope::STOPS_AT_CONFLICT);
    }
    Discard::of(scope, args).at_pathspecs(git, args, paths);
}

/// Whether it is certain which files the pathspec names.
fn is_plain(pathspec: &str) -> bool {
    is_known(pathspec) && !pathspec.starts_with(':') && !pathspec.contains(['*', '?', '['])
}

pub fn switch(git: &mut Git) {
    let Some(args) = git.acts() else {
        return;
    };
    if args.has("--force --discard-changes") {
        // Unlike a checkout, a switch is refused in the middle of a merge or the like.
        let is_refused = aborts::is_under_way(git) && is_first_change(git);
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
    discard::reset_hard(git, args, revision);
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
    let Some(args) = git.acts() else {
        return;
    };
    if args.has("--staged") {
        saves::unstage(git, args.operands());
    }
    if !args.has("--staged") {
        write_paths(
            git,
            &args,
            GitScope::Unstaged,
            args.value("--source"),
            args.operands(),
        );
    } else if args.has("--worktree") {
        let source = args.value("--source").unwrap_or("HEAD");
        write_paths(
            git,
            &args,
            GitScope::Uncommitted,
            Some(source),
            args.operands(),
        );
    }
}

pub fn checkout_index(git: &mut Git) {
    let Some(args) = git.acts() else { return };
    if !args.has("--force") || args.has("--prefix --temp") {
        return;
    }
    let paths = if args.has("--all --stdin") {
        &["."]
    } else {
        args.operands()
    };
    if args.has("--stage") {
        git.note(GitScope::OVERWRITES_CONFLICTS);
    }
    Discard::of(GitScope::Unstaged, &args).at_pathspecs(git, &args, paths);
}
