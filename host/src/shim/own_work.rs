//! What a build has made itself. `./configure` creates and removes dozens of folders, and none is anybody's work.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::makefile::Makefile;
use super::shell::SHELLS;
use crate::system::Machine;
use crate::system::process::{self, Process};

const MAKES: [&str; 2] = ["make", "gmake"];

/// The arguments that name something created since the script or `make` that runs us began,
/// or, in `make clean`, by an earlier `make`.
pub(super) fn among(args: &[OsString], cwd: &Path, machine: &Machine) -> Vec<PathBuf> {
    // An agent in between ends the chain, so what it has written stays its user's work.
    let is_build = |caller: &Process| is_one_of(caller, &SHELLS) || is_one_of(caller, &MAKES);
    let callers: Vec<_> = process::ancestors().take_while(is_build).collect();
    let script = callers.iter().rfind(|caller| caller.program().is_some());
    let began = script
        .filter(|script| script.agent().is_none())
        .and_then(Process::start_time);
    let is_newer = |path: &Path| {
        began.is_some_and(|began| {
            path.symlink_metadata()
                .and_then(|it| it.created())
                .is_ok_and(|born| born >= began)
        })
    };
    let cleans = |caller: &Process| {
        is_one_of(caller, &MAKES) && caller.argv.iter().any(|goal| goal.contains("clean"))
    };
    let makefile = if callers.iter().any(cleans) {
        Makefile::in_folder(cwd, machine)
    } else {
        None
    };
    let is_built = |name: &Path| {
        makefile
            .as_ref()
            .is_some_and(|makefile| makefile.builds(name))
    };
    let own = args
        .iter()
        .map(Path::new)
        .filter(|name| is_newer(&cwd.join(name)) || is_built(name));
    own.map(|name| cwd.join(name))
        .filter(|path| !path.is_symlink())
        .collect()
}

fn is_one_of(process: &Process, programs: &[&str]) -> bool {
    process
        .argv
        .first()
        .and_then(|program| program.rsplit('/').next())
        .is_some_and(|name| programs.contains(&name))
}
