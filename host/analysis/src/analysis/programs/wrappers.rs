//! Programs that run the rest of their arguments as a command, in a way that `runs` in the catalogue cannot say.

use super::{Handlers, network, printers};
use crate::analysis::run::Run;
use crate::analysis::unknown::is_known;

pub const HANDLERS: Handlers = &[
    ("env", env),
    ("command", command),
    ("chrt", chrt),
    ("mpirun", mpirun),
    ("setarch", setarch),
    ("wrapper-with-folder", wrapper_with_folder),
    ("on-change", on_change),
    ("flock", flock),
    ("rtk", rtk),
    ("guard", guard),
];

/// The options of `mpirun` that take a name and then a value.
const MPIRUN_PAIRS: &[&str] = &["mca", "gmca", "prtemca", "pmixmca", "env", "genv"];

/// The options with which a wrapper runs its command in another folder.
const FOLDER_OPTIONS: &str = "--wd --working-directory --chdir --cd";

fn wrapper_with_folder(run: &mut Run) {
    let args = run.arguments();
    if let Some(folder) = args.value(FOLDER_OPTIONS) {
        run.change_dir(folder);
    }
    run.exec(args.operands());
}

/// The priority may be left out.
fn chrt(run: &mut Run) {
    match run.arguments().operands() {
        [priority, argv @ ..] if priority.parse::<u32>().is_ok() || !is_known(priority) => {
            run.exec(argv)
        }
        argv => run.exec(argv),
    }
}

/// The architecture, if there is one, comes before the options.
fn setarch(run: &mut Run) {
    let words = match run.args {
        [architecture, rest @ ..] if !architecture.starts_with('-') => rest,
        words => words,
    };
    let args = run.entry.syntax().parse(words);
    run.exec(args.operands());
}

fn mpirun(run: &mut Run) {
    let mut words = run.args;
    while let [option, rest @ ..] = words {
        let Some(name) = option
            .strip_prefix('-')
            .map(|name| name.trim_start_matches('-'))
        else {
            break;
        };
        let values = if MPIRUN_PAIRS.contains(&name) {
            2
        } else if run.entry.options.contains(&format!("-{name}=")) {
            1
        } else {
            0
        };
        if let ("wdir" | "wd", Some(folder)) = (name, rest.first()) {
            run.change_dir(folder);
        }
        words = rest.get(values..).unwrap_or_default();
    }
    run.exec(words);
}

/// Sets the leading `NAME=value` words, and returns the rest.
pub(super) fn take_assignments<'a, 'b>(run: &mut Run, mut words: &'b [&'a str]) -> &'b [&'a str] {
    while let Some((name, value)) = words.first().and_then(|word| word.split_once('=')) {
        run.set_var(name, value);
        words = &words[1..];
    }
    words
}

fn env(run: &mut Run) {
    let args = run.arguments();
    if let Some(folder) = args.value("-C") {
        run.change_dir(folder);
    }
    // The text has quotes, escapes and `${NAME}` much as a shell's has, and may hold further options.
    if let Some(text) = args.value("-S")
        && (text.contains(['$', '\\']) || text.starts_with('-') || shlex::split(text).is_none())
    {
        let line = format!("env {} \"$@\"", text.replace("\\_", " "));
        return run.shell_with(&line, &[&["env"], args.operands()].concat());
    }
    let split: Vec<_> = args.value("-S").and_then(shlex::split).unwrap_or_default();
    let words: Vec<_> = split
        .iter()
        .map(String::as_str)
        .chain(args.operands().iter().copied())
        .collect();
    if args.has("-i") || words.first() == Some(&"-") {
        run.clear_environment();
    }
    for name in args.values("-u") {
        run.scope.assign(name, vec![[].into()]);
    }
    let mut argv = take_assignments(run, words.strip_prefix(&["-"]).unwrap_or(&words));
    // In `env $(cat .env) node app.js` the unknown word stands for settings, and must not hide the command.
    while let [first, next, ..] = argv
        && run.walker.unknowns.sole(first).is_some()
        && !next.starts_with('-')
    {
        run.scope.secrets_loaded = true;
        argv = take_assignments(run, &argv[1..]);
    }
    match argv {
        _ if args.asks_for_help() => {}
        [] => printers::print_environment(run),
        argv => run.exec(argv),
    }
}

fn command(run: &mut Run) {
    let args = run.arguments();
    if args.has("-v -V") {
        printers::find_program(run)
    } else {
        run.exec(args.operands())
    }
}

fn flock(run: &mut Run) {
    match run.arguments().operands() {
        [_, "-c" | "--command", text] => run.shell(text),
        [_, text] if run.program == "sg" => run.shell(text),
        [_, argv @ ..] => run.exec(argv),
        [] => {}
    }
}

/// Runs a command, or text in a shell, whenever a file changes.
fn on_change(run: &mut Run) {
    match run.arguments().operands() {
        [text] => run.typed_text(text),
        argv => run.exec(argv),
    }
}

/// `rtk git status` runs `git status` and shortens its output.
fn rtk(run: &mut Run) {
    match run.arguments().operands() {
        ["read", files @ ..] => run.exec(&[&["cat"], files].concat()),
        ["proxy" | "err" | "test" | "summary", argv @ ..] | argv => run.exec(argv),
    }
}

fn guard(run: &mut Run) {
    let in_order = run.entry.syntax().options_first();
    if let Some(args) = run.parse(&in_order).subcommand("exec", &in_order) {
        run.exec(args.operands());
        return;
    }
    // These are the commands with which guard itself uses the network.
    let args = run.arguments();
    let operands = args
        .after("pack|bundle push|install")
        .or(args.after("sync"));
    for operand in operands.unwrap_or_default() {
        if operand.contains("://") && !args.asks_for_help() {
            network::connect(run, operand, "");
        }
    }
}
