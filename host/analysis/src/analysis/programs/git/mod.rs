//! git. A subcommand that only reads opens no file of the repository.

mod aborts;
mod checkouts;
mod context;
mod discards;
mod nested;
mod output;
mod patches;
mod remotes;
mod saves;
mod settings;
mod unsaves;

use context::Git;
use guard_base::model::Class;

use super::{Describe, Run, lists};

/// The settings that earlier git commands of the call have made.
pub type EarlierSettings = Vec<(Option<std::path::PathBuf>, String, String)>;

const READING: &str = "annotate archive blame cat-file check-attr check-ignore check-ref-format cherry count-objects \
    describe diff diff-files diff-index diff-tree difftool for-each-ref fsck grep help log ls-files ls-remote ls-tree \
    merge-base merge-tree name-rev range-diff rev-list rev-parse shortlog show show-branch show-ref status var \
    verify-commit verify-tag version whatchanged";

/// These change something only if they are given more than options and a word such as `list`.
const LISTING: &str = "branch config notes reflog remote submodule symbolic-ref tag worktree";

const WRITING: &str = "add am apply bisect bundle checkout checkout-index cherry-pick clean clone commit commit-tree \
    fast-import fetch filter-branch filter-repo format-patch gc hash-object init maintenance merge mergetool mv prune \
    pull push read-tree rebase repack replace rerere reset restore revert rm send-pack sparse-checkout stage stash \
    switch update-index update-ref write-tree";

pub const HANDLERS: &[(&str, Describe)] = &[
    ("git", |run| describe(run, run.args)),
    ("hub", |run| {
        run.exec(&[&["git".to_owned()], run.args].concat())
    }),
    ("git-filter-repo", |run| {
        describe(run, &[&["filter-repo".to_owned()], run.args].concat());
    }),
];

pub fn describer(program: &str) -> Option<Describe> {
    let (_, describe) = HANDLERS.iter().find(|(name, _)| *name == program)?;
    Some(*describe)
}

/// Git lets no alias hide these.
fn is_built_in(subcommand: &str) -> bool {
    [READING, LISTING, WRITING]
        .iter()
        .any(|names| lists(names, subcommand))
}

fn describe(run: &mut Run, words: &[String]) {
    let Some(mut git) = Git::new(run, words) else {
        return;
    };
    if !is_built_in(git.subcommand) {
        return nested::alias(&mut git);
    }
    let only_lists = git
        .words
        .iter()
        .find(|word| !word.starts_with('-'))
        .is_none_or(|word| matches!(*word, "list" | "show" | "status"));
    if lists(WRITING, git.subcommand) || (lists(LISTING, git.subcommand) && !only_lists) {
        git.note_repository();
        git.run.named(Class::Write, "git repository");
    }
    nested::configured_programs(&mut git);
    if lists("apply am", git.subcommand) {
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
        "worktree" => discards::worktree(&mut git),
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
        "init" => remotes::init(&mut git),
        "clone" => remotes::clone(&mut git),
        "fetch" | "pull" | "push" | "ls-remote" | "send-pack" => remotes::contact(&mut git),
        "submodule" => nested::submodule(&mut git),
        "rebase" | "difftool" => nested::given_commands(&mut git),
        "bisect" => nested::bisect(&mut git),
        "rev-parse" | "branch" | "symbolic-ref" => output::names(&mut git),
        "ls-files" => output::list_files(&mut git),
        "diff" | "show" | "log" | "blame" | "annotate" | "cat-file" => output::content(&mut git),
        "grep" => output::grep(&mut git),
        _ => {}
    }
    if lists(WRITING, git.subcommand) && git.words.iter().any(|word| lists("-q --quiet", word)) {
        git.run.print("");
    }
}
