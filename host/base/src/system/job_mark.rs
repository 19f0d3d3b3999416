//! How a process of `guard run` is known for one, whatever it has done to its environment.
//!
//! A job's processes inherit a resource limit that the kernel no longer uses and that only root can raise.
//! Where it is set, guard looks for the job's keeper among the ancestors, and takes its variables from the
//! keeper's command line. So a call outside any job pays one system call.

use std::collections::BTreeMap;
use std::io;

use super::process;

/// The keeper is started as `guard run --keep NAME=VALUE…`.
pub const KEEPER_WORDS: [&str; 2] = ["run", "--keep"];

/// Lists, as JSON, further files that the floor protects.
pub const PROTECTED_FILES: &str = "GUARD_PROTECTED_FILES";

/// The variables that the job around this process has fixed. The outermost keeper is the real one.
pub(super) fn pinned_variables() -> BTreeMap<String, String> {
    if !is_set() {
        return BTreeMap::new();
    }
    let keepers = process::ancestors().filter(|above| {
        above
            .argv
            .get(1..3)
            .is_some_and(|words| words == KEEPER_WORDS)
    });
    let argv = keepers.last().map(|keeper| keeper.argv).unwrap_or_default();
    let assignments = argv.iter().skip(3).filter_map(|word| word.split_once('='));
    assignments
        .map(|(name, value)| (name.to_owned(), value.to_owned()))
        .collect()
}

/// Marks this process, and all that it starts.
#[cfg(target_os = "linux")]
pub fn set() -> io::Result<()> {
    use nix::sys::resource::{Resource, getrlimit, setrlimit};
    let limit = getrlimit(Resource::RLIMIT_LOCKS)?.1.min(i32::MAX as _);
    Ok(setrlimit(Resource::RLIMIT_LOCKS, limit, limit)?)
}

#[cfg(target_os = "linux")]
fn is_set() -> bool {
    use nix::sys::resource::{RLIM_INFINITY, Resource, getrlimit};
    getrlimit(Resource::RLIMIT_LOCKS).is_ok_and(|(_, hard)| hard != RLIM_INFINITY)
}

/// Other systems have no such limit, so there a hook relies on the environment that it inherits.
#[cfg(not(target_os = "linux"))]
pub fn set() -> io::Result<()> {
    Ok(())
}

#[cfg(not(target_os = "linux"))]
fn is_set() -> bool {
    false
}
