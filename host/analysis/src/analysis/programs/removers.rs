//! Programs that delete files.

use guard_base::model::{Class, Mark};

use super::Handlers;
use crate::analysis::run::Run;
use crate::analysis::target::Reach;

pub const HANDLERS: Handlers = &[
    ("rmdir", remove_folders),
    ("rimraf", remove_trees),
    ("shred", shred),
    ("remove-item", remove_item),
];

/// PowerShell's options may be cut short, in any letter case.
fn remove_item(run: &mut Run) {
    let (options, words): (Vec<_>, Vec<_>) =
        run.args.iter().partition(|word| word.starts_with('-'));
    let has = |name: &str| {
        options
            .iter()
            .any(|option| name.starts_with(&option.to_ascii_lowercase()))
    };
    let reach = if has("-recurse") {
        Reach::NamedTree
    } else {
        Reach::Name
    };
    if !has("-whatif") {
        for word in words {
            run.file(Class::Delete, word, reach);
        }
    }
}

/// `rmdir` takes only empty folders, however many it is given.
fn remove_folders(run: &mut Run) {
    for word in run.arguments().operands() {
        run.named(Class::Delete, word);
    }
}

fn remove_trees(run: &mut Run) {
    let args = run.arguments();
    if args.asks_for_help() || args.has("--dry-run") {
        return;
    }
    if let Some(folder) = args.value("--cwd") {
        run.change_dir(folder);
    }
    for pattern in args.operands() {
        if pattern.starts_with('!') {
            continue;
        }
        if let Some((root, name)) = pattern.split_once("**/")
            && !name.contains('/')
        {
            let root = if root.is_empty() { "." } else { root };
            run.exec(&["find", root, "-name", name, "-exec", "rm", "-rf", "{}", "+"]);
        } else {
            for word in run.glob(pattern) {
                run.file(Class::Delete, &word, Reach::NamedTree)
                    .mark(Mark::Forced);
            }
        }
    }
}

fn shred(run: &mut Run) {
    let args = run.arguments();
    if args.asks_for_help() {
        return;
    }
    for word in args.operands() {
        run.file(Class::Write, word, Reach::File)
            .mark(Mark::Replaces);
        if args.has("-u --remove") {
            run.file(Class::Delete, word, Reach::Name);
        }
    }
}
