//! Finding and reading a project's own code. Installed software is never read.

use std::path::{Path, PathBuf};

use guard_base::system::store;

use crate::analysis::run::Run;
use crate::analysis::{installed, script_files};
use crate::facts::secrets::is_secret_file_in;

/// A longer script is a bundle or is generated, and counts as an unknown program.
pub const MAX_SCRIPT_BYTES: usize = 256 << 10;

/// Where package managers install, wherever these lie.
const PACKAGE_FOLDERS: &[&str] = &[
    "node_modules",
    "site-packages",
    "dist-packages",
    "gems",
    ".venv",
    "venv",
    ".tox",
    ".nox",
    ".yarn",
];

pub fn is_file(run: &Run, path: &Path) -> bool {
    run.walker.disk.written(path).is_some() || (path.is_file() && run.walker.disk.exists(path))
}

pub fn is_installed(run: &Run, path: &Path) -> bool {
    let home = &run.machine().home;
    let is_in_project = || {
        let project = (run.walker.find_project)();
        path.starts_with(&project) && !home.starts_with(&project)
    };
    path.iter()
        .any(|part| PACKAGE_FOLDERS.iter().any(|folder| part == *folder))
        || (installed::looks_installed(path, home) && !is_in_project())
}

/// A file's code, as the call has left it so far.
pub fn read(run: &Run, path: &Path, max_bytes: usize) -> Option<String> {
    if let Some(text) = run.walker.disk.written(path) {
        return Some(text.to_string());
    }
    if is_installed(run, path) || is_secret_file_in(run.walker.catalogue, path) {
        return None;
    }

    let file = script_files::open(path).ok()?;
    let bytes = store::read_at_most(file, max_bytes as u64).ok()?;
    Some(script_files::decode(&bytes).replace("\r\n", "\n"))
}

/// Where Python finds the project's modules: here, on `PYTHONPATH`, or in an installed `src` layout.
pub fn python_roots(run: &mut Run) -> Vec<PathBuf> {
    let listed = run.var("PYTHONPATH").unwrap_or_default();
    let folders = ["."].into_iter().chain(listed.split(':')).chain(["src"]);
    folders
        .filter(|folder| !folder.is_empty())
        .filter_map(|folder| run.path(folder))
        .collect()
}

/// The file of a dotted module name. That of a package has the given name.
pub fn python_module(
    run: &Run,
    roots: &[PathBuf],
    module: &str,
    in_package: &str,
) -> Option<PathBuf> {
    let stem = module.replace('.', "/");
    let candidates = |root: &PathBuf| {
        [
            root.join(format!("{stem}.py")),
            root.join(&stem).join(in_package),
        ]
    };
    roots
        .iter()
        .flat_map(candidates)
        .find(|file| is_file(run, file))
}
