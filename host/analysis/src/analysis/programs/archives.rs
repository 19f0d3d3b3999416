//! Programs that pack and unpack files.

use guard_base::model::Class;

use super::Handlers;
use crate::analysis::run::Run;
use crate::analysis::target::Reach;

pub const HANDLERS: Handlers = &[
    ("tar", tar),
    ("zip", zip),
    ("unzip", unzip),
    ("7z", seven_zip),
    ("gzip", compress),
];

fn tar(run: &mut Run) {
    let mut words = run.args.to_vec();
    // The old style has no dash, as in `tar czf out.tgz`, and its `f` may stand anywhere among the letters.
    if let Some(letters) = words.first_mut()
        && !letters.starts_with('-')
    {
        let file_option = if letters.contains('f') { "f" } else { "" };
        *letters = format!("-{}{file_option}", letters.replace('f', ""));
    }
    let args = run.entry.syntax().parse(&words);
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
    let args = run.entry.syntax().parse(&run.args[..own]);
    if let Some((archive, files)) = args.operands().split_first()
        && !args.has("-d")
    {
        pack(
            run,
            files,
            Some(*archive).filter(|archive| *archive != "-"),
            args.has("-m"),
        );
    }
}

fn seven_zip(run: &mut Run) {
    let args = run.arguments();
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
    if let Some(archive) = archive {
        run.write(archive, &packed);
    } else {
        run.print(&packed);
    }
    if removes {
        for file in files {
            run.file(Class::Delete, file.as_ref(), Reach::NamedTree);
        }
    }
}

fn unzip(run: &mut Run) {
    let args = run.arguments();
    if !args.has("-l -t -p -v -Z") {
        let folder = args.value("-d").unwrap_or(".");
        run.file(Class::Write, folder, Reach::Tree);
        run.creates_folder(folder);
    }
}

fn compress(run: &mut Run) {
    let args = run.arguments();
    if args.has("-c") || args.operands().is_empty() {
        return super::readers::filter(run, args.operands(), true);
    }
    if args.has("-k -l -t") || run.program == "zstd" {
        return;
    }
    let reach = if args.has("-r") {
        Reach::NamedTree
    } else {
        Reach::Name
    };
    for file in args.operands() {
        run.file(Class::Move, file, reach);
    }
}
