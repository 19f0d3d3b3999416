//! Build and set-up tools that empty a folder of the caller's choosing.

use guard_base::model::Class;
use rules_sdk::Syntax;

use super::Table;
use crate::analysis::run::Run;
use crate::analysis::target::Reach;

pub const PROGRAMS: Table = &[
    ("cmake", cmake),
    ("venv virtualenv", |run| {
        let args = run.parse(&Syntax::gnu("--clear --prompt= -p|--python="));
        clear(
            run,
            args.operands()
                .iter()
                .copied()
                .filter(|_| args.has("--clear")),
        );
    }),
    ("pytest py.test", |run| {
        clear_option(run, "--basetemp=", "--basetemp", "--basetemp")
    }),
    ("vite", |run| {
        clear_option(run, "--outDir= --emptyOutDir", "--emptyOutDir", "--outDir")
    }),
    ("hugo", |run| {
        clear_option(
            run,
            "-d|--destination= --cleanDestinationDir",
            "--cleanDestinationDir",
            "-d",
        )
    }),
];

fn cmake(run: &mut Run) {
    let words: Vec<_> = run.args.iter().map(String::as_str).collect();
    match words.as_slice() {
        ["-E", "remove_directory", folders @ ..] => clear(run, folders.iter().copied()),
        ["-E", "rm" | "remove", rest @ ..] => run.exec(&[&["rm"], rest].concat()),
        _ => run.describe_stranger(),
    }
}

/// With the option `switch`, the program empties the folder that the option `folder` names.
fn clear_option(run: &mut Run, options: &'static str, switch: &str, folder: &str) {
    let args = run.parse(&Syntax::exact(options));
    clear(run, args.value(folder).filter(|_| args.has(switch)));
}

fn clear<'a>(run: &mut Run, folders: impl IntoIterator<Item = &'a str>) {
    for folder in folders {
        run.file(Class::Delete, folder, Reach::Tree);
        run.creates_folder(folder);
    }
    run.describe_stranger();
}
