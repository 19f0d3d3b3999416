//! Programs that pack and unpack files.

mod listing;
mod unpacking;

use guard_base::model::Class;

use self::unpacking::Unpacking;
use super::{Handlers, copies};
use crate::analysis::run::Run;
use crate::analysis::target::Reach;
use crate::analysis::unknown::{Shape, import};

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
        let input = run.input();
        let piped = piped_file(run, &input);
        if !args.has("-k --skip-old-files --backup --one-top-level --to-command") {
            let stripped = args.value("--strip-components").unwrap_or_default();
            let unpacking = Unpacking {
                archive: archive.or(piped.as_deref()),
                folder,
                wanted: args.operands(),
                excludes: &args.values("--exclude"),
                stripped: stripped.parse().unwrap_or(0),
                flattens: false,
                expects_files: args.has("--overwrite") || is_packed_on_the_spot(run, &input),
            };
            unpacking.record(run);
        }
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
        let files: Vec<_> = args.operands().iter().map(in_folder).collect();
        let may_skip_files = words.iter().any(|word| {
            ["--exclude", "--no-recursion", "--newer"]
                .iter()
                .any(|start| word.starts_with(start))
        });
        if let Some(archive) = archive
            && !may_skip_files
            && !args.has("-X -N")
        {
            for file in &files {
                copies::note_copy(run, file, archive);
            }
        }
        pack(run, &files, archive, args.has("--remove-files"));
    }
}

/// Whether the input comes from `git archive` or another `tar`, which is a way to copy a tree.
fn is_packed_on_the_spot(run: &Run, input: &str) -> bool {
    let unknown = run.walker.unknowns.sole(input);
    let Some(source) = unknown.and_then(|unknown| unknown.source) else {
        return false;
    };
    let packer = &run.walker.analysis.commands[source.command];
    let has = |start: &str| packer.args.iter().any(|arg| arg.text.starts_with(start));
    packer.program == "tar" || (packer.program == "git" && has("archive") && !has("--prefix"))
}

/// What the call has yet to download is most often a release, which makes a folder of its own.
fn is_on_disk(run: &Run, archive: &str) -> bool {
    run.path(archive).is_some_and(|path| path.is_file())
}

/// The file that the input comes straight from.
fn piped_file(run: &Run, input: &str) -> Option<String> {
    match &run.walker.unknowns.sole(input)?.shape {
        Shape::FileText(path) => Some(import(&path.to_string_lossy())),
        _ => None,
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
        if args.has("-r") && own == run.args.len() && !args.has("-i -j -u -f") && *archive != "-" {
            for file in files {
                copies::note_copy(run, file, archive);
            }
        }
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
    } else if let Some([archive, wanted @ ..]) = args.after("x|e") {
        let words = run.argument_words();
        let folder = words
            .iter()
            .find_map(|word| word.strip_prefix("-o"))
            .unwrap_or(".");
        if args.has("-y -aoa") && !args.has("-aos -aou -aot -so") {
            let unpacking = Unpacking {
                archive: Some(archive),
                folder,
                wanted,
                flattens: args.is("e"),
                expects_files: is_on_disk(run, archive),
                ..Unpacking::default()
            };
            unpacking.record(run);
        }
        if !args.has("-so") {
            run.file(Class::Write, folder, Reach::Tree);
            run.creates_folder(folder);
        }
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
        // Without `-o` it asks about each file that is in the way, and takes silence for a no.
        if (args.has("-o") || run.has_input())
            && !args.has("-n -B")
            && let Some((archive, members)) = args.operands().split_first()
        {
            let after_x = run.args.iter().skip_while(|word| *word != "-x");
            let excludes: Vec<_> = after_x
                .map(String::as_str)
                .filter(|word| members.contains(word))
                .collect();
            let unpacking = Unpacking {
                archive: Some(archive),
                folder,
                wanted: &members[..members.len().saturating_sub(excludes.len())],
                excludes: &excludes,
                stripped: 0,
                flattens: args.has("-j"),
                expects_files: is_on_disk(run, archive),
            };
            unpacking.record(run);
        }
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
