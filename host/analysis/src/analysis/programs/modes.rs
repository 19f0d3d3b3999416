//! Programs that change who may do what with a file.

use guard_base::model::{Class, Fact, Mark, Marks};

use super::Handlers;
use crate::analysis::run::Run;
use crate::analysis::target::Reach;

pub const HANDLERS: Handlers = &[
    ("chmod", chmod),
    ("chown", change_attributes),
    ("setfacl", set_access_list),
];

const SETUID: u32 = 0o4000;
const SETGID: u32 = 0o2000;

/// The mode or owner, and the files.
fn read<'a>(run: &Run<'a, '_>) -> (&'a str, Vec<&'a str>, Reach) {
    let args = run.arguments();
    let reach = if args.has("-R") {
        Reach::Tree
    } else {
        Reach::File
    };
    // `chmod -x` and `chattr -i` spell their mode like an option.
    let letters = if run.program == "chattr" {
        "iaAs"
    } else {
        "rwxXst"
    };
    let dashed = run.args.iter().find(|arg| {
        arg.strip_prefix('-')
            .is_some_and(|rest| rest.starts_with(|c| letters.contains(c)))
    });
    match (
        dashed.map(String::as_str).or(args.value("--reference")),
        args.operands(),
    ) {
        _ if args.has("--help --version") => ("", Vec::new(), reach),
        (Some(mode), files) => (mode, files.to_vec(), reach),
        (None, [mode, files @ ..]) => (mode, files.to_vec(), reach),
        (None, []) => ("", Vec::new(), reach),
    }
}

fn chmod(run: &mut Run) {
    let (mode, files, reach) = read(run);
    for file in files {
        change_mode(run, mode, file, reach);
    }
    run.print("");
}

pub(super) fn change_mode(run: &mut Run, mode: &str, file: &str, reach: Reach) {
    let bits = special_bits(mode);
    // On a folder the group bit only hands the group down.
    let runs_as_owner = bits & SETUID != 0 || (bits & SETGID != 0 && !run.is_folder(file));
    let mode = run.show(mode);
    run.file(Class::Permissions, file, reach)
        .mark(Marks::when(runs_as_owner, Mark::Setuid))
        .note(Fact::Mode, mode);
}

/// The setuid and setgid bits that a mode sets.
fn special_bits(mode: &str) -> u32 {
    if let Ok(bits) = u32::from_str_radix(mode, 8) {
        return bits & (SETUID | SETGID);
    }
    let mut bits = 0;
    for clause in mode.split(',') {
        if let Some((who, what)) = clause.split_once(['+', '='])
            && what.contains('s')
        {
            bits |= if who == "g" { SETGID } else { SETUID };
        }
    }
    bits
}

fn change_attributes(run: &mut Run) {
    let (_, files, reach) = read(run);
    for file in files {
        run.file(Class::Permissions, file, reach);
    }
}

fn set_access_list(run: &mut Run) {
    let args = run.arguments();
    let reach = if args.has("-R") {
        Reach::Tree
    } else {
        Reach::File
    };
    for file in args.operands() {
        run.file(Class::Permissions, file, reach);
    }
}
