//! Programs that pack and unpack files.

use guard_base::model::Class;
use rules_sdk::Syntax;

use super::Table;
use crate::analysis::run::Run;
use crate::analysis::target::Reach;

pub const PROGRAMS: Table = &[
    ("tar gtar bsdtar", tar),
    ("zip", zip),
    ("unzip", unzip),
    ("7z 7za 7zz", seven_zip),
    ("gzip gunzip bzip2 xz zstd", compress),
];

const TAR: Syntax = Syntax::gnu(
    "-c|--create -r|--append -u|--update -x|--extract|--get -f|--file= -C|--directory= -O|--to-stdout -T|--files-from= \
     -X|--exclude-from= --exclude= -I|--use-compress-program= --transform= --strip-components= --owner= --group= --mtime= --remove-files",
);

fn tar(run: &mut Run) {
    // The old style has no dash: `tar czf …`.
    let mut words = run.args.to_vec();
    words
        .iter_mut()
        .take(1)
        .filter(|first| !first.starts_with('-'))
        .for_each(|first| first.insert(0, '-'));
    if let Some(letters) = words.first_mut().filter(|first| {
        !first.starts_with("--") && first.contains('f') && !run.args[0].starts_with('-')
    }) {
        *letters = letters.replace('f', "") + "f";
    }
    let args = TAR.parse(&words);
    let archive = args.value("-f").filter(|archive| *archive != "-");
    let folder = args.value("-C").unwrap_or(".");
    if args.has("-x") && !args.has("-O") {
        run.input();
        run.file(Class::Write, folder, Reach::Tree);
        if !args.has("-v") {
            run.print("");
        }
    } else if args.has("-c -r -u") {
        let in_folder = |word: &&str| {
            if word.starts_with('/') || folder == "." {
                (*word).to_owned()
            } else {
                format!("{folder}/{word}")
            }
        };
        pack(
            run,
            &args.operands().iter().map(in_folder).collect::<Vec<_>>(),
            archive,
            args.has("--remove-files"),
        );
    }
}

fn zip(run: &mut Run) {
    let own = run
        .args
        .iter()
        .take_while(|word| *word != "-x" && *word != "--exclude")
        .count();
    let args = Syntax::exact("-m|--move -P|--password= -d|--delete").parse(&run.args[..own]);
    if let Some((archive, files)) = args.operands().split_first().filter(|_| !args.has("-d")) {
        pack(
            run,
            files,
            Some(*archive).filter(|archive| *archive != "-"),
            args.has("-m"),
        );
    }
}

fn seven_zip(run: &mut Run) {
    let args = run.parse(&Syntax::single_dash("-sdel"));
    if let Some([archive, files @ ..]) = args.after("a|u") {
        pack(run, files, Some(archive), args.has("-sdel"));
    }
}

fn pack(run: &mut Run, files: &[impl AsRef<str>], archive: Option<&str>, removes: bool) {
    let contents: String = files
        .iter()
        .map(|file| run.read_tree(file.as_ref()))
        .collect();
    let packed = run.output_from(&contents);
    match archive {
        Some(archive) => _ = run.write(archive, &packed),
        None => run.print(&packed),
    }
    for file in files.iter().filter(|_| removes) {
        run.file(Class::Delete, file.as_ref(), Reach::NamedTree);
    }
}

fn unzip(run: &mut Run) {
    let args = run.parse(&Syntax::exact("-d= -P="));
    if !args.has("-l -t -p -v -Z") {
        let folder = args.value("-d").unwrap_or(".");
        run.file(Class::Write, folder, Reach::Tree);
        run.creates_folder(folder);
    }
}

fn compress(run: &mut Run) {
    let args = run.parse(&Syntax::gnu(
        "-c|--stdout -k|--keep -l|--list -t|--test -r|--recursive -S|--suffix= -o=",
    ));
    if args.has("-c") || args.operands().is_empty() {
        return super::readers::filter(run, args.operands(), true);
    }
    let keeps = args.has("-k -l -t") || run.program == "zstd";
    for file in args.operands().iter().filter(|_| !keeps) {
        run.file(
            Class::Move,
            file,
            if args.has("-r") {
                Reach::NamedTree
            } else {
                Reach::Name
            },
        );
    }
}
