//! Programs that copy, move and link files.

pub(super) mod overlays;

use std::path::Path;

use guard_base::model::{Class, Content, Mark, Marks};
use rules_sdk::Args;

use super::Handlers;
use crate::analysis::disk::Entry;
use crate::analysis::run::Run;
use crate::analysis::target::{Reach, is_database};
use crate::analysis::unknown::is_known;
use crate::facts::notes;

pub const HANDLERS: Handlers = &[
    ("cp", copy),
    ("install", install),
    ("mv", rename),
    ("ln", link),
];

/// Each source with the name that it ends up under.
fn pairs<'a>(run: &Run, args: &Args<'a>) -> Vec<(&'a str, String)> {
    let (sources, destination) = match (args.value("-t"), args.operands()) {
        _ if args.asks_for_help() => return Vec::new(),
        (Some(folder), sources) => (sources, folder),
        (None, [_]) if run.program == "ln" => (args.operands(), "."),
        (None, [sources @ .., last]) => (sources, *last),
        (None, []) => return Vec::new(),
    };
    let is_link_itself = run.program == "ln" && args.has("-n") && destination != ".";
    let goes_inside = sources.len() > 1
        || args.has("-t")
        || destination.ends_with('/')
        || run.is_folder(destination);
    let mut pairs = Vec::new();
    for &source in sources {
        // `ditto` copies what a folder holds, and so does the `cp` of macOS after a final slash.
        let is_bsd_copy = cfg!(target_os = "macos") && run.program == "cp" && source.ends_with('/');
        let merges = (run.program == "ditto" || is_bsd_copy) && run.is_folder(source);
        if goes_inside && !args.has("-T") && !is_link_itself && !merges {
            let name = source
                .trim_end_matches('/')
                .rsplit('/')
                .next()
                .unwrap_or(source);
            pairs.push((
                source,
                format!("{}/{name}", destination.trim_end_matches('/')),
            ));
        } else {
            pairs.push((source, destination.to_owned()));
        }
    }
    pairs
}

fn keeps_old_file(args: &Args) -> bool {
    args.has("-b --backup")
        || args.value("--update") == Some("none")
        || (args.has("-n -i") && !args.has("-f"))
}

fn copy(run: &mut Run) {
    let args = run.arguments();
    let recursive = args.has("-r -a") || run.program == "ditto";
    let replaces = !keeps_old_file(&args);
    for (source, destination) in pairs(run, &args) {
        if recursive && replaces {
            overlays::copy_tree(run, source, &destination, &[]);
        }
        let may_skip_files = args.has("-n -i -u --update -s --attributes-only");
        if !may_skip_files && (recursive || !run.is_folder(source)) {
            note_copy(run, source, &destination);
        }
        copy_one(run, source, &destination, recursive, replaces);
    }
    run.print("");
}

/// Notes that a folder or a database is copied whole, so that deleting it afterwards loses nothing.
pub(super) fn note_copy(run: &mut Run, source: &str, destination: &str) {
    let (Some(from), Some(to)) = (run.path(source), run.path(destination)) else {
        return;
    };
    // Of a link, only the link may be copied.
    let is_link = run
        .walker
        .local_path(source, &run.scope)
        .is_ok_and(|spelled| Path::new(spelled.trim_end_matches('/')).is_symlink());
    if (from.is_dir() || is_database(&from)) && !is_link && !to.starts_with("/dev") {
        run.note(
            notes::COPIES,
            &from.to_string_lossy(),
            &to.to_string_lossy(),
        );
    }
}

pub(super) fn copy_one(
    run: &mut Run,
    source: &str,
    destination: &str,
    recursive: bool,
    replaces: bool,
) {
    let from = match run.written(source) {
        Some(_) => None,
        None => run.path(source),
    };
    let effect = if recursive && run.is_folder(source) {
        let text = run.read_tree(source);
        run.creates_folder(destination);
        let is_safe_place = run
            .file(Class::Write, destination, Reach::Tree)
            .marks
            .has(Mark::Secret);
        run.flow(if is_safe_place { "" } else { &text }, Mark::Saved);
        run.command().effects.last_mut()
    } else {
        let text = if recursive {
            run.read_tree(source)
        } else {
            run.read(source)
        };
        let is_sweeping = replaces && overlays::is_one_of_many_replaced(run, source, destination);
        // A copy of names that we cannot know lands beside what is there far more often than over it.
        let effect = run.store(destination, &text, replaces && is_known(source));
        Some(effect.mark(Marks::when(is_sweeping, Mark::Sweeping)))
    };
    if let (Some(effect), Some(from)) = (effect, from) {
        effect.content = Some(Content::CopiedFrom(from));
    }
}

fn install(run: &mut Run) {
    let args = run.arguments();
    if args.has("-d") {
        for folder in args.operands() {
            run.creates_folder(folder);
        }
        return;
    }
    for (source, destination) in pairs(run, &args) {
        copy_one(run, source, &destination, false, !keeps_old_file(&args));
        if let Some(mode) = args.value("-m") {
            super::modes::change_mode(run, mode, &destination, Reach::File);
        }
    }
}

fn rename(run: &mut Run) {
    let args = run.arguments();
    for (source, destination) in pairs(run, &args) {
        let (is_folder, written) = (run.is_folder(source), run.written(source));
        let class = if destination == "/dev/null" {
            Class::Delete
        } else {
            Class::Move
        };
        let moved = run
            .walker
            .file_effect(class, source, Reach::Name, &run.scope);
        let from = match moved.file() {
            Some(file) if is_known(source) => Some(file.path.clone()),
            _ => None,
        };
        let may_be_folder = !is_known(source) || (!run.exists(source) && !has_extension(source));
        let may_stay =
            args.has("-n -i -u --update") && (run.exists(&destination) || !is_known(&destination));
        run.file(
            class,
            source,
            if is_folder || may_be_folder {
                Reach::NamedTree
            } else {
                Reach::Name
            },
        );
        if may_stay {
            // `mv` then reports success though it has moved nothing.
            run.note(notes::MAY_STAY, "", "true");
        }
        if class == Class::Delete {
            continue;
        }
        let is_edit =
            written.as_ref().is_some_and(|text| !is_known(text)) && run.has_just_read(&destination);
        let replaces = !is_folder && is_known(source) && !keeps_old_file(&args) && !is_edit;
        let is_sweeping = replaces && overlays::is_one_of_many_replaced(run, source, &destination);
        let effect = run
            .file(Class::Write, &destination, Reach::Name)
            .mark(Marks::when(replaces, Mark::Replaces))
            .mark(Marks::when(is_sweeping, Mark::Sweeping));
        effect.content = match &written {
            Some(_) if is_edit => Some(Content::Patched),
            Some(text) if is_known(text) => Some(Content::Whole(text.as_str().into())),
            Some(_) => None,
            None => from.map(Content::MovedFrom),
        };
        match written {
            Some(text) => run.remember(&destination, &text, true),
            None if is_folder => run.creates_folder(&destination),
            None => {}
        }
    }
    run.print("");
}

fn has_extension(word: &str) -> bool {
    Path::new(word)
        .extension()
        .is_some_and(|extension| extension != "d")
}

fn link(run: &mut Run) {
    let args = run.arguments();
    for (target, name) in pairs(run, &args) {
        let replaces = args.has("-f") && !args.has("-b --backup");
        let effect = run
            .file(Class::Write, &name, Reach::Name)
            .mark(Marks::when(replaces, Mark::Replaces));
        let path = effect.file().map(|file| file.path.clone());
        // A second name for a file is a way to change it, just as a symbolic link is.
        let target = if args.has("-s") {
            Some(Path::new(target).to_owned())
        } else {
            run.path(target)
        };
        if let (Some(path), Some(target)) = (path, target)
            && is_known(&target.to_string_lossy())
        {
            run.change_disk(path, Entry::Link(target));
        }
    }
    run.print("");
}
