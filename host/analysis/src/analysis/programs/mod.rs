//! What each program that we know does. A description reads the arguments through a
//! [`rules_sdk::Syntax`] and records effects; it passes no verdict.

mod archives;
mod clearers;
mod containers;
mod copies;
mod declared;
mod disks;
mod editors;
mod find;
mod foreign_shells;
pub(super) mod git;
mod interpreters;
mod modes;
pub(super) mod network;
mod package_file;
mod package_scripts;
mod printers;
mod privilege;
mod readers;
mod remote_shells;
mod removers;
mod rsync;
mod runners;
mod searchers;
mod shells;
mod signals;
mod ssh;
mod strangers;
mod workspaces;
mod wrappers;
mod xargs;

pub(super) use foreign_shells::{FISH_OR_CSH, POWERSHELL, is_foreign_shell};
use guard_base::catalogue::{Catalogue, Program};
use rules_sdk::wildcard_matches;
pub(super) use shells::is_shell;

use super::run::Run;

pub(super) type Describe = fn(&mut Run);

/// Programs, by their names apart by spaces.
type Table = &'static [(&'static str, Describe)];

/// These only read, print or overwrite single files.
const QUIET: &[Table] = &[
    printers::PROGRAMS,
    readers::PROGRAMS,
    searchers::PROGRAMS,
    editors::PROGRAMS,
    signals::LISTERS,
];

/// These change or remove files themselves, or reach other machines.
const ACTING: &[Table] = &[
    removers::PROGRAMS,
    copies::PROGRAMS,
    modes::PROGRAMS,
    find::PROGRAMS,
    rsync::PROGRAMS,
    disks::PROGRAMS,
    privilege::PROGRAMS,
    signals::PROGRAMS,
    ssh::PROGRAMS,
    containers::PROGRAMS,
];

/// These mostly start other programs.
const STARTING: &[Table] = &[
    shells::PROGRAMS,
    foreign_shells::PROGRAMS,
    wrappers::PROGRAMS,
    xargs::PROGRAMS,
    runners::PROGRAMS,
    package_scripts::PROGRAMS,
    archives::PROGRAMS,
    remote_shells::PROGRAMS,
    clearers::PROGRAMS,
];

fn look_up(tables: &[Table], program: &str) -> Option<Describe> {
    let mut entries = tables.iter().copied().flatten();
    entries
        .find(|(names, _)| lists(names, program))
        .map(|(_, describe)| *describe)
}

/// Whether a name is among these, which stand apart by spaces and may end in a wildcard.
fn lists(names: &str, name: &str) -> bool {
    // One search settles most lists, without taking them apart.
    (names.contains(name) || names.contains('*'))
        && names.split_ascii_whitespace().any(|listed| {
            listed == name || (listed.ends_with('*') && wildcard_matches(listed, name))
        })
}

/// The function that records what a program does, if anything is known of that.
pub(super) fn describer(catalogue: Catalogue, program: &str) -> Option<Describe> {
    match catalogue.program(program) {
        Some((
            _,
            Program {
                handler: Some(name),
                ..
            },
        )) => handler(name),
        Some((_, entry)) if entry.is_described() => Some(declared::describe),
        _ => handler(program),
    }
}

fn handler(program: &str) -> Option<Describe> {
    git::describer(program)
        .or_else(|| {
            [QUIET, ACTING, STARTING]
                .iter()
                .find_map(|tables| look_up(tables, program))
        })
        .or_else(|| network::describer(program))
        .or_else(|| interpreters::describer(program))
}

/// Whether an empty value among the program's arguments could turn it on the wrong files.
pub(super) fn may_destroy(catalogue: Catalogue, spelled: &str) -> bool {
    let program = spelled.to_ascii_lowercase();
    spelled.contains('/')
        || (look_up(QUIET, &program).is_none() && describer(catalogue, &program).is_some())
}

/// The programs that print what files hold.
pub fn reading_files() -> impl Iterator<Item = &'static str> {
    [readers::PROGRAMS, searchers::PROGRAMS]
        .into_iter()
        .flatten()
        .flat_map(|(names, _)| names.split_ascii_whitespace())
}

/// The programs whose own effects the floor judges, wildcards included.
pub fn worth_shimming() -> Vec<&'static str> {
    let names = ACTING
        .iter()
        .copied()
        .flatten()
        .flat_map(|(names, _)| names.split_ascii_whitespace());
    names
        .chain(["git", "curl", "wget", "scp", "tee", "truncate"])
        .collect()
}
