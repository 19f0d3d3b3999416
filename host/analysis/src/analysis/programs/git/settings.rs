//! The subcommands that make settings, which later git commands of the call then work with.

use std::path::PathBuf;

use super::context::Git;
use super::earlier_settings::MOST_SETTINGS;
use crate::facts::git::Config;

pub fn config(git: &mut Git) {
    let args = git.arguments();
    let (["set", key, value] | [key, value] | [key, value, _]) = args.operands() else {
        return;
    };
    if !key.contains('.') || args.has("--get") {
        return;
    }
    let location = git.location();
    let Some(file) = args.value("--file") else {
        let root = if args.has("--global") {
            None
        } else {
            location.map(|location| location.root)
        };
        return remember(git, root, key, value);
    };
    let in_use = Config::files(git.run.machine(), location.as_ref());
    if git
        .run
        .path(file)
        .is_some_and(|file| in_use.contains(&file))
    {
        remember_here(git, key, value);
    }
}

/// A branch that starts from a remote's branch, or is told to follow one, gets it as its upstream.
pub fn note_tracking(git: &mut Git) {
    if !matches!(git.subcommand, "checkout" | "switch" | "branch") {
        return;
    }
    let args = git.arguments();
    if args.has("--no-track --delete --move") {
        return;
    }
    let new_branch = args.value("-b -B -c -C");
    let (branch, start) = match (args.value("--set-upstream-to"), new_branch, args.operands()) {
        (Some(start), _, []) => (git.branch(), start),
        (Some(start), _, &[branch]) | (None, Some(branch), &[start]) => {
            (Some(branch.to_owned()), start)
        }
        (None, None, [branch, start]) if git.subcommand == "branch" => {
            (Some((*branch).to_owned()), *start)
        }
        _ => return,
    };
    let start = start
        .trim_start_matches("refs/")
        .trim_start_matches("remotes/");
    if let Some(branch) = branch
        && let Some((remote, upstream)) = start.split_once('/')
        && git.remotes().iter().any(|known| known == remote)
    {
        remember_upstream(git, &branch, remote, upstream);
    }
}

pub fn remember_upstream(git: &mut Git, branch: &str, remote: &str, upstream: &str) {
    remember_here(git, &format!("branch.{branch}.remote"), remote);
    remember_here(git, &format!("branch.{branch}.merge"), upstream);
}

/// Remembers a setting of the command's own repository.
pub fn remember_here(git: &mut Git, key: &str, value: &str) {
    if let Some(location) = git.location() {
        remember(git, Some(location.root), key, value);
    }
}

/// Without a root, it holds for every repository.
pub fn remember(git: &mut Git, root: Option<PathBuf>, key: &str, value: &str) {
    if !git.run.walker.git_settings.add(root, key, value) {
        git.run.cannot_check(&format!(
            "more than {MOST_SETTINGS} settings of git in one call"
        ));
    }
}
