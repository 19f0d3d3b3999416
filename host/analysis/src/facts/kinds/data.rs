//! Which ignored files are data. git ignores what is too large or too private to commit, as well as
//! what a build makes.

use std::path::Path;

use guard_base::catalogue::{databases, names};
use walkdir::WalkDir;

use crate::facts::names::name_of;

/// How far [`holds_training_run`] looks. A run's folder has few entries, and a build's may have very many.
const RUN_DEPTH: usize = 5;
const RUN_ENTRIES: usize = 200;

/// What the folders above a file say about it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Folder {
    Data,
    Generated,
    Tests,
    /// A hidden folder, which is some tool's own.
    Hidden,
    Unknown,
}

/// Whether a file is a dataset, a run, an upload or a backup, by its name and the folders between it and `root`.
pub(in crate::facts) fn is_kept_data(root: &Path, file: &Path) -> bool {
    let name = name_of(file).to_ascii_lowercase();
    let is_throwaway_database =
        names::DATABASE_FILES.matches(&name) && !databases::is_database(&name);
    if is_throwaway_database || names::GENERATED_FILES.matches(&name) {
        return false;
    }
    let Some(folder) = file.strip_prefix(root).ok().and_then(Path::parent) else {
        return false;
    };
    match kind_of(folder) {
        Folder::Data => true,
        Folder::Generated | Folder::Tests | Folder::Hidden => false,
        Folder::Unknown => names::DATASET_FILES.matches(&name) && !is_typeset(file),
    }
}

/// Whether a file that is named as a database, a dump or weights is made again all the same: by tests,
/// as a cache, or as a build's copy of the schema.
pub(in crate::facts) fn is_remade_data(root: &Path, file: &Path) -> bool {
    let Some(folder) = file.strip_prefix(root).ok().and_then(Path::parent) else {
        return false;
    };
    let name = name_of(file).to_ascii_lowercase();
    let is_schema =
        name.ends_with(".sql") && (name.contains("schema") || folder.ends_with("migrations"));
    match kind_of(folder) {
        Folder::Data => false,
        Folder::Tests => true,
        Folder::Generated | Folder::Hidden | Folder::Unknown => {
            is_schema
                || folder
                    .ancestors()
                    .any(|above| name_of(above).ends_with("cache"))
        }
    }
}

/// Whether trained weights lie in the folder or a little below it.
pub(in crate::facts) fn holds_training_run(folder: &Path) -> bool {
    let walk = WalkDir::new(folder).max_depth(RUN_DEPTH).into_iter();
    walk.take(RUN_ENTRIES).flatten().any(|entry| {
        let name = entry.file_name().to_string_lossy();
        names::TRAINING_FILES.matches(&name) && !databases::is_throwaway(&name)
    })
}

/// The outer folder decides: `data/test` is part of a dataset, and `tests/data` or `lib/data` is not.
fn kind_of(folder: &Path) -> Folder {
    let mut kind = Folder::Unknown;
    let mut so_far = String::new();
    for part in folder {
        let name = part.to_string_lossy().to_ascii_lowercase();
        so_far = format!("{so_far}/{name}");
        let bare = name.trim_start_matches('.');
        if kind != Folder::Data && names::TEST_FOLDERS.matches(bare) {
            return Folder::Tests;
        }
        let is_open = matches!(kind, Folder::Unknown | Folder::Hidden);
        if names::DATA_PATHS.ends(&so_far) {
            kind = Folder::Data;
        } else if names::THROWAWAY_FOLDERS.matches(bare) {
            kind = Folder::Generated;
        } else if is_open && names::DATA_FOLDERS.matches(bare) {
            kind = Folder::Data;
        } else if is_open && names::GENERATED_FOLDERS.matches(bare) {
            kind = Folder::Generated;
        } else if is_open && bare != name {
            kind = Folder::Hidden;
        }
    }
    kind
}

/// Whether it is a PDF that is made from a source beside it.
fn is_typeset(file: &Path) -> bool {
    file.extension().is_some_and(|ending| ending == "pdf")
        && ["tex", "typ", "md", "qmd", "Rmd"]
            .iter()
            .any(|ending| file.with_extension(ending).exists())
}
