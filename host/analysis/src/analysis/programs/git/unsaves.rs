//! The subcommands that make git forget stored work, so that a later discard loses more.

use rules_sdk::Args;

use super::context::Git;
use super::saves;
use crate::facts::notes;

pub fn note(git: &mut Git) {
    let subcommand = git.subcommand;
    if !matches!(
        subcommand,
        "rm" | "update-index" | "read-tree" | "reset" | "checkout" | "switch" | "restore"
    ) {
        return;
    }
    let Some(args) = git.acts() else {
        return;
    };
    match subcommand {
        "rm" if args.has("--cached") => untrack(git, args.operands()),
        "update-index" if args.has("--force-remove") => untrack(git, args.operands()),
        "read-tree" if args.has("--empty") => untrack(git, &[]),
        "read-tree" => saves::unstage(git, &[]),
        "reset" => reset(git, &args),
        "checkout" | "switch" => {
            let revision = args.value("--orphan").or_else(|| revision(git, &args));
            check_out(git, revision);
        }
        "restore" => check_out(git, args.value("--source")),
        _ => {}
    }
}

fn untrack(git: &mut Git, words: &[&str]) {
    for start in git.starts(words) {
        git.note_path(notes::UNTRACKS, "", &start);
    }
}

fn reset(git: &mut Git, args: &Args) {
    let revision = revision(git, args).filter(|revision| !matches!(*revision, "HEAD" | "@"));
    if args.has("--hard") {
        return check_out(git, revision);
    }
    if revision.is_some() && args.operands().len() == 1 {
        for root in git.starts(&[]) {
            git.note_path(notes::UNCOMMITS, "", &root);
        }
    }
    if args.operands().is_empty() && !args.has("--soft --pathspec-from-file") {
        for root in git.starts(&[]) {
            git.note_path(notes::RESETS_INDEX, "", &root);
        }
    }
}

/// The first operand, unless it is a path.
fn revision<'a>(git: &mut Git, args: &Args<'a>) -> Option<&'a str> {
    match args.around_separator() {
        Some((before, _)) => before.first().copied(),
        None => args.operand(0).filter(|word| !git.is_path(word)),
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
