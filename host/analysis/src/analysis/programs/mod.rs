//! What each known program does.
//!
//! The catalogue (`host/base/catalogue/programs`) has every program's names and options. Where its entry
//! cannot say what the program does, it names a handler here. A handler records effects and passes no verdict.

mod archives;
mod clearers;
mod compose_config;
mod containers;
mod copies;
mod declared;
mod disks;
mod editors;
mod find;
mod foreign_shells;
pub(super) mod git;
mod interpreters;
pub mod make;
mod modes;
pub(super) mod network;
mod package_file;
mod package_scripts;
mod printers;
mod privilege;
mod readers;
mod recipe_commands;
mod remote_shells;
mod removers;
mod rsync;
mod runners;
mod scaffolders;
mod searchers;
mod shells;
mod signals;
mod ssh;
mod task_runners;
mod unknown_programs;
pub(super) mod windows;
mod workspaces;
mod wrappers;
mod xargs;

pub(super) use foreign_shells::{FISH_OR_CSH, is_foreign_shell};
use guard_base::catalogue::{self, Catalogue, Program, Shim};
pub(super) use interpreters::follow_own_program;
use rules_sdk::Syntax;
pub(super) use shells::is_shell;

use super::run::Run;

pub(super) type Describe = fn(&mut Run);

/// Handlers, by the name that a catalogue entry gives as its `handler`.
type Handlers = &'static [(&'static str, Describe)];

const HANDLERS: &[Handlers] = &[
    git::HANDLERS,
    printers::HANDLERS,
    readers::HANDLERS,
    searchers::HANDLERS,
    editors::HANDLERS,
    archives::HANDLERS,
    clearers::HANDLERS,
    containers::HANDLERS,
    copies::HANDLERS,
    disks::HANDLERS,
    find::HANDLERS,
    foreign_shells::HANDLERS,
    interpreters::HANDLERS,
    make::HANDLERS,
    modes::HANDLERS,
    network::HANDLERS,
    package_scripts::HANDLERS,
    privilege::HANDLERS,
    remote_shells::HANDLERS,
    removers::HANDLERS,
    rsync::HANDLERS,
    runners::HANDLERS,
    shells::HANDLERS,
    signals::HANDLERS,
    ssh::HANDLERS,
    task_runners::HANDLERS,
    windows::HANDLERS,
    wrappers::HANDLERS,
    xargs::HANDLERS,
];

/// The function that records what a program does, if its entry says anything about that.
pub(super) fn describer(entry: &Program) -> Option<Describe> {
    match &entry.handler {
        Some(wanted) => {
            let (_, describe) = handlers().find(|(name, _)| name == wanted)?;
            Some(*describe)
        }
        None if entry.is_described() => Some(declared::describe),
        None => None,
    }
}

fn handlers() -> impl Iterator<Item = &'static (&'static str, Describe)> {
    HANDLERS.iter().copied().flatten()
}

/// Whether the built-in entry for a program names one of these handlers.
fn is_handled_by(handlers: &[&str], program: &str) -> bool {
    let handler = catalogue::program(program).and_then(|(_, entry)| entry.handler.as_deref());
    handler.is_some_and(|name| handlers.contains(&name))
}

/// The syntax of a built-in program or of its subcommand, for another program that takes the same options.
fn syntax_shared_with(program: &str, subcommand: Option<&str>) -> Syntax {
    let mut entry = catalogue::program(program).map(|(_, entry)| entry);
    if let Some(subcommand) = subcommand {
        entry = entry.and_then(|entry| entry.subcommand_named(subcommand));
    }
    entry.map_or(Syntax::exact(""), Program::syntax)
}

/// Whether an empty value among the program's arguments could turn it on the wrong files.
pub(super) fn may_destroy(catalogue: Catalogue, spelled: &str) -> bool {
    spelled.contains('/')
        || catalogue
            .program(&spelled.to_ascii_lowercase())
            .is_some_and(|(_, entry)| entry.is_described() && !entry.single_files)
}

/// The programs that print what files hold.
pub fn reading_files() -> impl Iterator<Item = &'static str> {
    names_with(Shim::Unattended).into_iter()
}

/// The programs whose own effects the floor judges, wildcards included.
pub fn worth_shimming() -> Vec<&'static str> {
    names_with(Shim::Always)
}

fn names_with(shim: Shim) -> Vec<&'static str> {
    let mut names = Vec::new();
    for (main_name, entry) in catalogue::programs() {
        if entry.shim == shim {
            names.push(main_name);
            names.extend(entry.aliases.iter().map(String::as_str));
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn handlers_and_entries_match_one_to_one() {
        let named: BTreeSet<&str> = catalogue::programs()
            .filter_map(|(_, entry)| entry.handler.as_deref())
            .collect();
        let mut written: Vec<&str> = handlers().map(|(name, _)| *name).collect();
        written.sort_unstable();
        assert_eq!(written, Vec::from_iter(named));
    }

    #[test]
    fn a_program_that_is_only_alike_keeps_its_own_name() {
        let main_name = |name| catalogue::program(name).map(|(main_name, _)| main_name);
        assert_eq!(main_name("gcp"), Some("cp"));
        assert_eq!(main_name("ditto"), Some("ditto"));
    }

    #[test]
    fn only_programs_that_reach_whole_trees_may_destroy() {
        for name in ["rm", "RM", "timeout", "mkfs.ext4", "./build"] {
            assert!(may_destroy(Catalogue::default(), name), "{name}");
        }
        for name in ["cat", "tee", "echo", "no-such-program"] {
            assert!(!may_destroy(Catalogue::default(), name), "{name}");
        }
    }
}
