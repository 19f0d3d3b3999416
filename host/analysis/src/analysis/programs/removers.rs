//! Programs that delete files.

use guard_base::model::{Class, Mark, Marks};
use rules_sdk::Syntax;

use super::Table;
use crate::analysis::run::Run;
use crate::analysis::target::Reach;

pub const PROGRAMS: Table = &[
    ("rm grm srm unlink", remove),
    ("rmdir", remove_folders),
    ("rimraf del del-cli premove wipe", remove_trees),
    ("trash trash-put", move_to_trash),
    ("shred gshred", shred),
    ("remove-item", remove_item),
];

const RM: Syntax = Syntax::gnu(
    "-f|--force -r|-R|--recursive -d|--dir -v|--verbose --interactive=? --one-file-system --preserve-root=? --help --version",
);
const RIMRAF: Syntax =
    Syntax::exact("-d|--dry-run --no-glob --cwd= --impl= --tmp= --max-retries= --backoff=");
const SHRED: Syntax =
    Syntax::gnu("-n|--iterations= -s|--size= -u --remove=? --random-source= --help --version");

fn remove(run: &mut Run) {
    let args = run.parse(&RM);
    // BSD's `rm` takes a `--help` that follows an operand as one more name.
    if run.parse(&RM.options_first()).has("--help --version") {
        return;
    }
    let reach = if args.has("-r") {
        Reach::NamedTree
    } else {
        Reach::Name
    };
    for word in args.operands() {
        run.file(Class::Delete, word, reach)
            .mark(Marks::when(args.has("-f"), Mark::Forced));
    }
    run.print("");
}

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
    words
        .iter()
        .filter(|_| !has("-whatif"))
        .for_each(|word| _ = run.file(Class::Delete, word, reach));
}

/// `rmdir` takes only empty folders, however many it is given.
fn remove_folders(run: &mut Run) {
    for word in run.parse(&Syntax::gnu("")).operands() {
        run.named(Class::Delete, word);
    }
}

fn remove_trees(run: &mut Run) {
    let args = run.parse(&RIMRAF);
    if args.asks_for_help() || args.has("--dry-run") {
        return;
    }
    args.value("--cwd")
        .into_iter()
        .for_each(|folder| run.change_dir(folder));
    for pattern in args
        .operands()
        .iter()
        .filter(|pattern| !pattern.starts_with('!'))
    {
        match pattern.split_once("**/") {
            Some((root, name)) if !name.contains('/') => run.exec(&[
                "find",
                if root.is_empty() { "." } else { root },
                "-name",
                name,
                "-exec",
                "rm",
                "-rf",
                "{}",
                "+",
            ]),
            _ => run.glob(pattern).iter().for_each(|word| {
                _ = run
                    .file(Class::Delete, word, Reach::NamedTree)
                    .mark(Mark::Forced)
            }),
        }
    }
}

fn move_to_trash(run: &mut Run) {
    for word in run.parse(&Syntax::gnu("")).operands() {
        run.file(
            Class::Move,
            word,
            if run.is_folder(word) {
                Reach::NamedTree
            } else {
                Reach::Name
            },
        );
    }
}

fn shred(run: &mut Run) {
    let args = run.parse(&SHRED);
    for word in args.operands().iter().filter(|_| !args.asks_for_help()) {
        run.file(Class::Write, word, Reach::File)
            .mark(Mark::Replaces);
        if args.has("-u --remove") {
            run.file(Class::Delete, word, Reach::Name);
        }
    }
}
