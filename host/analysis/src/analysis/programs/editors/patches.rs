//! `patch`, and what it shares with `git apply`: the files that a diff names become effects.

use std::io;
use std::path::Path;

use guard_base::model::{Class, Content, Mark};
use guard_base::system::store;

use super::diffs::{self, Change, Kind};
use crate::analysis::run::Run;
use crate::analysis::target::Reach;
use crate::analysis::unknown::{self, Shape};

const DIFF_BYTES: u64 = 32 << 20;

pub fn patch(run: &mut Run) {
    let args = run.arguments();
    if args.has("--dry-run --version --help") {
        return;
    }
    for folder in args.values("-d") {
        run.change_dir(folder);
    }
    if let Some(output) = args.value("-o") {
        if output != "-" {
            run.file(Class::Write, output, Reach::File)
                .mark(Mark::Replaces);
        }
        return;
    }
    if let Some(file) = args.operand(0) {
        run.file(Class::Write, file, Reach::File).content = Some(Content::Patched);
        return;
    }

    let strip = args.value("-p").and_then(|count| count.parse().ok());
    let diff = read(run, args.value("-i").unwrap_or("-"));
    for mut change in diffs::changes(&diff) {
        if args.has("-R") {
            change.reverse();
        }
        for name in change.old.iter_mut().chain(&mut change.new) {
            // With no `-p`, GNU's takes the last step of a name, and BSD's all of it if that is there.
            let count = strip.unwrap_or_else(|| if run.exists(name) { 0 } else { usize::MAX });
            *name = without_folders(name, count).to_owned();
        }
        record(run, change);
    }
}

/// The text of a diff in a file, or on standard input for `-`.
pub fn read(run: &mut Run, word: &str) -> String {
    let text = run.read(word);
    let mut diff = String::with_capacity(text.len());
    for character in text.chars() {
        let Some(Shape::FileText(path)) = run
            .walker
            .unknowns
            .get(character)
            .map(|part| part.shape.clone())
        else {
            diff.push(character);
            continue;
        };
        match store::if_present(read_file(&path)) {
            Ok(Some(bytes)) if run.walker.spend(0, bytes.len()) => {
                diff.push_str(&unknown::import(
                    String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}'),
                ));
            }
            Ok(_) => {}
            Err(error) => run.cannot_check(&format!("the patch {}: {error}", path.display())),
        }
    }
    diff
}

/// Looks first, since merely opening a device can act on it.
fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    store::read_at_most(store::open_regular(path)?, DIFF_BYTES)
}

/// The name without up to so many leading folders, as `-p` gives it.
pub fn without_folders(mut name: &str, count: usize) -> &str {
    for _ in 0..count {
        let Some((_, rest)) = name.split_once('/') else {
            break;
        };
        name = rest.trim_start_matches('/');
    }
    name
}

/// Records a change whose names are by now words for its files.
pub fn record(run: &mut Run, change: Change) {
    let Change {
        old,
        new,
        kind,
        edits,
        ..
    } = change;
    match (old, new) {
        (None, None) => {}
        (Some(old), None) => {
            run.file(Class::Delete, &old, Reach::Name);
        }
        (None, Some(new)) => {
            let text: String = edits.iter().map(|edit| edit.new.as_str()).collect();
            run.append(&new, &text);
        }
        (Some(old), Some(new)) => {
            let content = if edits.is_empty() {
                Content::Patched
            } else {
                Content::Edits(edits)
            };
            match kind {
                Kind::Rename => {
                    run.file(Class::Move, &old, Reach::Name);
                }
                Kind::Copy => {
                    let text = run.read(&old);
                    run.append(&new, &text);
                }
                // Of two names, `patch` may pick either.
                Kind::InPlace if old != new && run.exists(&old) => {
                    run.file(Class::Write, &old, Reach::File).content = Some(content.clone());
                }
                Kind::InPlace => {}
            }
            run.file(Class::Write, &new, Reach::File).content = Some(content);
        }
    }
}
