//! Programs that run a command as another user.

use guard_base::model::Class;

use super::{Handlers, shells, wrappers};
use crate::analysis::run::Run;

pub const HANDLERS: Handlers = &[("sudo", sudo), ("su", su), ("nsenter", nsenter)];

/// Root in a fresh container has no more power than whoever started it gave it.
fn become_user(run: &mut Run, user: Option<&str>) {
    if !run.is_throwaway() {
        run.named(Class::Privilege, user.unwrap_or("root"));
    }
}

fn sudo(run: &mut Run) {
    let args = run.arguments();
    if args.asks_for_help() || args.has("-l -V") || (args.has("-k") && args.operands().is_empty()) {
        return;
    }
    become_user(run, args.value("-u"));
    if let Some(folder) = args.value("-D") {
        run.change_dir(folder);
    }
    match wrappers::take_assignments(run, args.operands()) {
        [] => shells::run_input(run, &[]),
        files if args.has("-e") || run.program == "sudoedit" => {
            run.exec(&[&["ed"], files].concat())
        }
        [text] if args.has("-i -s") => run.shell(text),
        argv => run.exec(argv),
    }
}

fn nsenter(run: &mut Run) {
    let args = run.arguments();
    if !args.asks_for_help() {
        run.named(Class::Privilege, "root");
        run.exec(args.operands());
    }
}

fn su(run: &mut Run) {
    let args = run.arguments();
    if args.asks_for_help() || args.has("-V") {
        return;
    }
    let user = args
        .value("-u")
        .or(args.operands().iter().copied().find(|word| *word != "-"));
    become_user(run, user);
    match args.value("-c") {
        Some(text) => run.shell(text),
        None if args.has("-u") => {
            let in_order = run.parse(&run.entry.syntax().options_first());
            run.exec(in_order.operands());
        }
        None => shells::run_input(run, &[]),
    }
}
