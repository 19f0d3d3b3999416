//! Build and set-up tools that empty a folder of the caller's choosing.

use guard_base::model::Class;

use super::Handlers;
use crate::analysis::run::Run;
use crate::analysis::target::Reach;

pub const HANDLERS: Handlers = &[
    ("cmake", cmake),
    ("venv", venv),
    ("pytest", |run| {
        clear_option(run, "--basetemp", "--basetemp")
    }),
    ("vite", |run| clear_option(run, "--emptyOutDir", "--outDir")),
    ("hugo", |run| {
        clear_option(run, "--cleanDestinationDir", "-d")
    }),
];

fn cmake(run: &mut Run) {
    match run.argument_words().as_slice() {
        ["-E", "remove_directory", folders @ ..] => clear(run, folders),
        ["-E", "rm" | "remove", rest @ ..] => run.exec(&[&["rm"], rest].concat()),
        _ => run.describe_unknown_program(),
    }
}

fn venv(run: &mut Run) {
    let args = run.arguments();
    if args.has("--clear") {
        clear(run, args.operands());
    } else {
        run.describe_unknown_program();
    }
}

/// With the option `switch`, the program empties the folder that the option `folder` names.
fn clear_option(run: &mut Run, switch: &str, folder: &str) {
    let args = run.arguments();
    match args.value(folder) {
        Some(folder) if args.has(switch) => clear(run, &[folder]),
        _ => run.describe_unknown_program(),
    }
}

fn clear(run: &mut Run, folders: &[&str]) {
    for folder in folders {
        run.file(Class::Delete, folder, Reach::Tree);
        run.creates_folder(folder);
    }
    run.describe_unknown_program();
}
