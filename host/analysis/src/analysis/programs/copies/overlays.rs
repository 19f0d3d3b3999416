//! What a tree of files replaces when it is copied, unpacked or generated into a folder that is already there.

use std::fs;
use std::path::{Component, Path};
use std::sync::Arc;

use guard_base::catalogue::names;
use guard_base::model::{Class, Effect, Extent, Mark, Marks, Pattern, Selection, Test};
use guard_base::system::store;
use walkdir::WalkDir;

use crate::analysis::limits::cost;
use crate::analysis::run::Run;
use crate::analysis::target::Reach;
use crate::analysis::unknown::import;
use crate::facts::notes;

/// Past this many entries of a tree or an archive, any file of the folder may be replaced.
pub const MOST_ENTRIES: usize = 5_000;

/// A larger file is taken to differ from the one that replaces it.
pub const LARGEST_COMPARED: u64 = 1 << 20;

/// How much one copy or archive may read to find the files that stay the same.
pub const MOST_COMPARED: u64 = 16 << 20;

/// Records each file of `folder` to which a copy of the tree `source` gives other content.
pub fn copy_tree(run: &mut Run, source: &str, folder: &str, excludes: &[&str]) {
    let Some(to) = run.path(folder) else { return };
    if !to.is_dir() || !run.is_folder(folder) {
        return;
    }
    let Some(from) = run.path(source).filter(|from| from.is_dir()) else {
        // An earlier command makes the tree, or it is on another machine.
        if source.ends_with(['/', '.']) && to.join(".git").exists() {
            unseen_files(run, folder, excludes);
        }
        return;
    };
    if refreshes_backup(&from, &to) {
        return;
    }

    let mut bytes_left = MOST_COMPARED;
    let mut walk = WalkDir::new(&from).min_depth(1).into_iter();
    for _ in 0..MOST_ENTRIES {
        let Some(entry) = walk.next() else { return };
        if !run.walker.spend(0, cost::FOLDER_ENTRY) {
            return;
        }
        // What guard cannot read, the copy cannot read either.
        let Ok(entry) = entry else { continue };
        let relative = entry.path().strip_prefix(&from).unwrap_or(entry.path());
        let old = to.join(relative);
        let is_left_out = is_excluded(relative, excludes);
        if entry.file_type().is_dir() {
            let is_tool_made = names::TOOL_FOLDERS.matches(&entry.file_name().to_string_lossy());
            if is_left_out || is_tool_made || !old.is_dir() {
                walk.skip_current_dir();
            }
        } else if !is_left_out && old.is_file() && !is_same(entry.path(), &old, &mut bytes_left) {
            replace(run, &old);
        }
    }
    unseen_files(run, folder, excludes);
}

/// Whether one of the files that a glob or a loop copies or moves lands on a file with other content.
pub fn is_one_of_many_replaced(run: &Run, source: &str, destination: &str) -> bool {
    if !run.walker.origins.of(source).globbed || run.written(source).is_some() {
        return false;
    }
    let (Some(from), Some(to)) = (run.path(source), run.path(destination)) else {
        return false;
    };
    let mut bytes_left = LARGEST_COMPARED;
    to.is_file() && !refreshes_backup(&from, &to) && !is_same(&from, &to, &mut bytes_left)
}

/// Records that a file which the command does not name is replaced.
pub fn replace(run: &mut Run, file: &Path) {
    let word = import(&file.to_string_lossy());
    if run.exists(&word) {
        run.file(Class::Write, &word, Reach::File)
            .mark(Marks::from(Mark::Replaces) | Mark::Sweeping);
    }
}

/// Records that files whose names cannot be known land in a folder, on whatever is there.
pub fn unseen_files(run: &mut Run, folder: &str, excludes: &[&str]) {
    let may_be_replaced = Test::All(vec![Test::Maybe, Test::Pick]);
    if let Some(effect) = entries(run, Class::Write, folder, excludes, may_be_replaced) {
        effect.mark(Mark::Replaces).note(notes::UNSEEN, "true");
    }
}

/// Records that a folder loses everything but its repository.
pub fn empty_folder(run: &mut Run, folder: &str) {
    entries(run, Class::Delete, folder, &[], Test::Pick);
}

/// An effect on what a test picks in a folder that exists, apart from `.git` and the spared names.
fn entries<'r>(
    run: &'r mut Run<'_, '_>,
    class: Class,
    folder: &str,
    spared: &[&str],
    pick: Test,
) -> Option<&'r mut Effect> {
    let root = run.path(folder)?;
    if !root.is_dir() || !run.is_folder(folder) {
        return None;
    }
    let mut tests = Vec::new();
    for name in spared.iter().chain(&[".git"]) {
        let is_spared = Test::Name(Pattern::new(name.trim_matches('/')));
        tests.push(Test::All(vec![is_spared, Test::Prune]));
    }
    tests.push(pick);
    let selection = Selection {
        test: Test::Any(tests),
        ..Selection::from_depth(1)
    };
    let files = run.listing(root, Extent::Selected(Arc::new(selection)));
    Some(run.file(class, &files, Reach::Name))
}

/// Whether a pattern of `--exclude` fits the path, a folder above it, or the name of either.
pub fn is_excluded(relative: &Path, excludes: &[&str]) -> bool {
    excludes.iter().any(|exclude| {
        let is_anchored = exclude.starts_with('/');
        let pattern = Pattern::new(exclude.trim_start_matches("./").trim_matches('/'));
        relative.ancestors().any(|step| {
            let name = step.file_name().unwrap_or_default();
            pattern.matches(&step.to_string_lossy())
                || (!is_anchored && pattern.matches(&name.to_string_lossy()))
        })
    })
}

/// Whether a file's or folder's name says that it is a backup.
pub fn is_backup(name: &str) -> bool {
    name.to_ascii_lowercase()
        .split(['.', '-', '_'])
        .any(|word| names::BACKUP_WORDS.matches(word))
}

/// A backup is there to be brought up to date. The folders that the two paths share say nothing.
fn refreshes_backup(from: &Path, to: &Path) -> bool {
    let pairs = from.components().zip(to.components());
    let shared = pairs.take_while(|(one, other)| one == other).count();
    let names_backup = |path: &Path| {
        path.components()
            .skip(shared)
            .any(|part: Component| is_backup(&part.as_os_str().to_string_lossy()))
    };
    names_backup(to) && !names_backup(from)
}

/// The content of a file that has this size, if it is small enough to compare.
pub fn content_of_size(file: &Path, size: u64) -> Option<Vec<u8>> {
    if size > LARGEST_COMPARED || fs::metadata(file).ok()?.len() != size {
        return None;
    }
    store::read_at_most(store::open_regular(file).ok()?, LARGEST_COMPARED).ok()
}

fn is_same(new: &Path, old: &Path, bytes_left: &mut u64) -> bool {
    let Ok(size) = fs::metadata(new).map(|found| found.len()) else {
        return false;
    };
    if size > *bytes_left {
        return false;
    }
    let Some(content) = content_of_size(old, size) else {
        return false;
    };
    *bytes_left -= size;
    content_of_size(new, size) == Some(content)
}
