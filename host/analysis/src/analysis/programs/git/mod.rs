//! git. A subcommand that only reads opens no file of the repository.

mod aborts;
mod addresses;
mod checkouts;
mod clones;
mod context;
mod discard;
mod discards;
mod earlier_commands;
mod earlier_settings;
mod nested;
mod output;
mod patches;
mod pushes;
mod remotes;
mod saves;
mod settings;
mod subcommands;
mod unsaves;
mod worktrees;

use context::Git;
pub use earlier_settings::EarlierSettings;
use guard_base::model::Class;

use super::{Describe, Run};

pub const HANDLERS: &[(&str, Describe)] = &[
    ("git", |run| describe(run, run.args)),
    ("hub", |run| {
        run.exec(&[&["git".to_owned()], run.args].concat())
    }),
    ("git-filter-repo", |run| {
        describe(run, &[&["filter-repo".to_owned()], run.args].concat());
    }),
];

fn describe(run: &mut Run, words: &[String]) {
    let Some(mut git) = Git::new(run, words) else {
        return;
    };
    settings::note_tracking(&mut git);
    if !subcommands::is_built_in(git.subcommand) {
        return nested::alias(&mut git);
    }
    if subcommands::writes(git.subcommand, &git.words) {
        git.note_repository();
        git.run.named(Class::Write, "git repository");
    }
    nested::configured_programs(&mut git);
    if matches!(git.subcommand, "apply" | "am") {
        patches::apply(&mut git);
    }
    unsaves::note(&mut git);
    // These subcommands are not meant for discarding, but can lose work on the way.
    match git.subcommand {
        "merge" | "rebase" | "cherry-pick" | "revert" | "am" => aborts::abort(&mut git),
        "stash" => discards::stash(&mut git),
        _ => {}
    }
    match git.subcommand {
        "update-ref" => discards::note_empty_stash(&mut git),
        "reset" => discards::reset(&mut git),
        "clean" => discards::clean(&mut git),
        "rm" => discards::remove(&mut git),
        "mv" => discards::rename(&mut git),
        "read-tree" => discards::read_tree(&mut git),
        "worktree" => worktrees::worktree(&mut git),
        "checkout" => checkouts::checkout(&mut git),
        "switch" => checkouts::switch(&mut git),
        "restore" => checkouts::restore(&mut git),
        "checkout-index" => checkouts::checkout_index(&mut git),
        "add" | "stage" => saves::add(&mut git),
        "commit" => saves::commit(&mut git),
        "stash" => saves::stash(&mut git),
        "config" => settings::config(&mut git),
        "remote" => remotes::remote(&mut git),
        "archive" => remotes::archive(&mut git),
        "init" => clones::init(&mut git),
        "clone" => clones::clone(&mut git),
        "fetch" | "pull" | "ls-remote" => remotes::fetch(&mut git),
        "push" | "send-pack" => pushes::push(&mut git),
        "submodule" => nested::submodule(&mut git),
        "rebase" | "difftool" => nested::given_commands(&mut git),
        "bisect" => nested::bisect(&mut git),
        "rev-parse" | "branch" | "symbolic-ref" => output::names(&mut git),
        "ls-files" => output::list_files(&mut git),
        "diff" | "show" | "log" | "blame" | "annotate" | "cat-file" => output::content(&mut git),
        "grep" => output::grep(&mut git),
        _ => {}
    }
    let is_quiet = git
        .words
        .iter()
        .any(|word| matches!(*word, "-q" | "--quiet"));
    if is_quiet && subcommands::always_writes(git.subcommand) {
        git.run.print("");
    }
}
