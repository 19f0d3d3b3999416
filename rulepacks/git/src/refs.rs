//! Commands that remove branches, other refs and stashes.

use rules_sdk::Syntax;

use crate::git::Git;

const BRANCH: Syntax =
    Syntax::gnu("-d|--delete -D -f|--force -r|--remotes -u|--set-upstream-to= --format= --sort=");
const UPDATE_REF: Syntax = Syntax::gnu("-d -m=");
const STASH: Syntax = Syntax::gnu("-m|--message=");

pub struct Deletion {
    /// Each by its full name.
    pub refs: Vec<String>,
    /// Git will not check that the commits are merged.
    pub is_forced: bool,
}

/// The local refs that the command deletes.
pub fn deletion(git: &Git) -> Option<Deletion> {
    if let Some(args) = git.runs("branch", &BRANCH)
        && args.has("-d -D")
        && !args.has("--remotes")
    {
        let refs = args
            .operands()
            .iter()
            .map(|branch| ["refs/heads/", branch].concat())
            .collect();
        return Some(Deletion {
            refs,
            is_forced: args.has("-D --force"),
        });
    }
    let args = git.runs("update-ref", &UPDATE_REF)?;
    let name = args.operand(0)?;
    if !args.has("-d") || name.starts_with("refs/remotes/") || name.starts_with("refs/original/") {
        return None;
    }
    Some(Deletion {
        refs: vec![name.to_owned()],
        is_forced: true,
    })
}

/// The stash that the command drops, as a revision.
pub fn dropped_stash(git: &Git) -> Option<String> {
    let args = git.runs("stash", &STASH)?;
    let named = args.after("drop")?.first().copied().unwrap_or("0");
    if named.bytes().all(|byte| byte.is_ascii_digit()) {
        return Some(["stash@{", named, "}"].concat());
    }
    Some(named.to_owned())
}

pub fn clears_stashes(git: &Git) -> bool {
    git.runs("stash", &STASH)
        .is_some_and(|args| args.is("clear") && args.around_separator().is_none())
        || deletion(git).is_some_and(|deletion| deletion.refs == ["refs/stash"])
}
