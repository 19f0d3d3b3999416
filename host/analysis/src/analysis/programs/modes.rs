//! Programs that change who may do what with a file.

use guard_base::model::{Class, Mark, Marks};
use rules_sdk::Syntax;

use super::Table;
use crate::analysis::run::Run;
use crate::analysis::target::Reach;

pub const PROGRAMS: Table = &[
    ("chmod", chmod),
    ("chown chgrp chattr chflags chcon", change_attributes),
    ("setfacl", set_access_list),
];

const MODES: Syntax =
    Syntax::gnu("-R|--recursive --reference= --from= -h|--no-dereference --help --version");
const SETFACL: Syntax = Syntax::gnu(
    "-R|--recursive -m|--modify= -x|--remove= -M|--modify-file= -X|--remove-file= --set= --help",
);

/// The mode or owner, and the files.
fn read<'a>(run: &Run<'a, '_>) -> (&'a str, Vec<&'a str>, Reach) {
    let args = run.parse(&MODES);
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
    files
        .iter()
        .for_each(|file| change_mode(run, mode, file, reach));
    run.print("");
}

pub(super) fn change_mode(run: &mut Run, mode: &str, file: &str, reach: Reach) {
    let special_bits = match u32::from_str_radix(mode, 8) {
        Ok(bits) => bits >> 9 & 0b110,
        Err(_) => mode
            .split(',')
            .filter_map(|clause| clause.split_once(['+', '=']))
            .fold(0, |bits, (who, what)| match who {
                _ if !what.contains('s') => bits,
                "g" => bits | 0b010,
                _ => bits | 0b100,
            }),
    };
    // On a folder the group bit only hands the group down.
    let runs_as_owner = special_bits & 0b100 != 0 || (special_bits != 0 && !run.is_folder(file));
    let mode = run.show(mode);
    run.file(Class::Permissions, file, reach)
        .mark(Marks::when(runs_as_owner, Mark::Setuid))
        .note("mode", mode);
}

fn change_attributes(run: &mut Run) {
    let (_, files, reach) = read(run);
    files
        .iter()
        .for_each(|file| _ = run.file(Class::Permissions, file, reach));
}

fn set_access_list(run: &mut Run) {
    let args = run.parse(&SETFACL);
    for file in args.operands() {
        run.file(
            Class::Permissions,
            file,
            if args.has("-R") {
                Reach::Tree
            } else {
                Reach::File
            },
        );
    }
}
