//! Programs that fill a folder from a template.

use guard_base::catalogue::Fills;
use rules_sdk::Args;

use super::copies::overlays;
use crate::analysis::run::Run;

/// Records what the program does to the files that are already in its folder.
pub(super) fn fill(run: &mut Run, fills: &Fills, args: &Args) {
    if args.asks_for_help() {
        return;
    }
    let is_given = |options: &Option<String>| options.as_ref().is_some_and(|any| args.has(any));
    let by_option = fills.option.as_ref().and_then(|option| args.value(option));
    let by_operand = fills
        .operand
        .and_then(|position| args.operand(position.checked_sub(1)?));
    let folder = match by_option.or(by_operand) {
        Some(folder) => folder,
        None if fills.here_by_default => ".",
        None => return,
    };
    if is_given(&fills.empties_with) {
        overlays::empty_folder(run, folder);
    } else if is_given(&fills.overwrites_with) {
        overlays::unseen_files(run, folder, &[]);
    }
}

/// `npm create vite` and its like run the package `create-vite`. Says whether that is a known scaffolder.
pub(super) fn run_initializer(run: &mut Run, operands: &[&str]) -> bool {
    let ["create" | "init" | "innit", rest @ ..] = operands else {
        return false;
    };
    let Some(position) = rest.iter().position(|word| !word.starts_with('-')) else {
        return false;
    };
    let package = rest[position].split('@').next().unwrap_or_default();
    let program = format!("create-{package}");
    let entry = run.walker.catalogue.program(&program);
    if entry.is_none_or(|(_, entry)| entry.fills.is_none()) {
        return false;
    }
    let mut argv = vec![program.as_str()];
    argv.extend(rest[position + 1..].iter().filter(|word| **word != "--"));
    run.exec(&argv);
    true
}
