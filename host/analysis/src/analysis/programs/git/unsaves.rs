//! The subcommands that take work out of git's keeping, so that a later discard loses more.

use rules_sdk::{Args, Syntax};

use super::context::Git;
use super::{checkouts, saves};
use crate::facts::notes;

const OPTIONS: Syntax = Syntax::gnu(
    "-n|--dry-run --cached --force-remove --empty --hard --soft --pathspec-from-file= -s|--source= \
     -b= -B= -c|--create= -C|--force-create=",
);

pub fn note(git: &mut Git) {
    let subcommand = git.subcommand;
    if !matches!(
        subcommand,
        "rm" | "update-index" | "read-tree" | "reset" | "checkout" | "switch" | "restore"
    ) {
        return;
    }
    let Some(args) = git.acts(&OPTIONS) else {
        return;
    };
    match subcommand {
        "rm" if args.has("--cached") => untrack(git, args.operands()),
        "update-index" if args.has("--force-remove") => untrack(git, args.operands()),
        "read-tree" if args.has("--empty") => untrack(git, &[]),
        "read-tree" => saves::unstage(git, &[]),
        "reset" => reset(git, &args),
        "checkout" | "switch" => {
            let revision = revision(git, &args);
            check_out(git, revision);
        }
        "restore" => check_out(git, args.value("--source")),
        _ => {}
    }
}

fn untrack(git: &mut Git, words: &[&str]) {
    for start in saves::starts(git, words) {
        git.note_path(notes::UNTRACKS, "", &start);
    }
}

fn reset(git: &mut Git, args: &Args) {
    let revision = revision(git, args).filter(|revision| !matches!(*revision, "HEAD" | "@"));
    if args.has("--hard") {
        return check_out(git, revision);
    }
    if revision.is_some() && args.operands().len() == 1 {
        for root in saves::starts(git, &[]) {
            git.note_path(notes::UNCOMMITS, "", &root);
        }
    }
    if args.operands().is_empty() && !args.has("--soft --pathspec-from-file") {
        for root in saves::starts(git, &[]) {
            git.note_path(notes::RESETS_INDEX, "", &root);
        }
    }
}

/// The first operand, unless it is a path.
fn revision<'a>(git: &mut Git, args: &Args<'a>) -> Option<&'a str> {
    match args.around_separator() {
        Some((before, _)) => before.first().copied(),
        None => args
            .operand(0)
            .filter(|word| !checkouts::is_path(git, word)),
    }
}

/// Another commit may have other ignore rules.
fn check_out(git: &mut Git, revision: Option<&str>) {
    if let Some(revision) = revision {
        git.run.note(
            notes::CHECKS_OUT,
            "",
            if revision == "-" { "@{-1}" } else { revision },
        );
    }
}
