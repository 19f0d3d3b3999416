//! Giving up a merge, rebase, cherry-pick, revert or `git am`, or skipping one of its steps.

use std::path::Path;

use guard_base::model::GitScope;
use guard_base::system::store;

use super::context::Git;
use super::discard;

/// The entries that git keeps in its folder while one of these commands waits for the user.
const UNDER_WAY: [&str; 5] = [
    "MERGE_HEAD",
    "CHERRY_PICK_HEAD",
    "REVERT_HEAD",
    "rebase-merge",
    "rebase-apply",
];

const LONGEST_COMMIT_ID: u64 = 128;

pub fn is_under_way(git: &mut Git) -> bool {
    git.location().is_some_and(|location| {
        UNDER_WAY
            .iter()
            .any(|name| location.git_dir.join(name).exists())
    })
}

/// Git refuses unless the command is under way. One that this call starts can be passed over,
/// because git would not start it over the work that its abort discards.
pub fn abort(git: &mut Git) {
    let Some(args) = git.acts().filter(|args| args.has("--abort --skip")) else {
        return;
    };
    let Some(location) = git.location() else {
        return;
    };
    let signs: &[&str] = match git.subcommand {
        "merge" => &["MERGE_HEAD"],
        "rebase" => &["rebase-merge", "rebase-apply"],
        "am" => &["rebase-apply"],
        // A reftable repository keeps the first two among its refs, so there it may always be under way.
        _ => &["CHERRY_PICK_HEAD", "REVERT_HEAD", "sequencer", "reftable"],
    };
    let Some(state) = signs
        .iter()
        .map(|name| location.git_dir.join(name))
        .find(|path| path.exists())
    else {
        return;
    };
    if git.subcommand != "rebase" {
        return discard::reset_merge(git, &args);
    }
    let start = if args.has("--abort") {
        rebased_commit(&state)
    } else {
        None
    };
    git.note(GitScope::INCIDENTAL);
    discard::reset_hard(git, &args, start.as_deref().unwrap_or("HEAD"));
}

/// The commit that was checked out when the rebase began.
fn rebased_commit(state: &Path) -> Option<String> {
    let file = store::open_regular(&state.join("orig-head")).ok()?;
    let bytes = store::read_at_most(file, LONGEST_COMMIT_ID).ok()?;
    Some(
        gix::ObjectId::from_hex(bytes.trim_ascii())
            .ok()?
            .to_string(),
    )
}
