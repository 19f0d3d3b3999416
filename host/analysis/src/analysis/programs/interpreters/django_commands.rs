//! A project's own commands for Django's `manage.py`.

use std::fs;
use std::path::{Path, PathBuf};

use super::languages::PYTHON;
use super::local_files::{self, MAX_SCRIPT_BYTES};
use super::program::Program;
use crate::analysis::run::Run;
use crate::analysis::unknown;

/// The commands that are run most. They are Django's own, so no folder is searched for them.
const BUILT_IN: &[&str] = &[
    "check",
    "collectstatic",
    "makemigrations",
    "migrate",
    "runserver",
    "shell",
    "showmigrations",
    "test",
];

/// How many entries of one folder are tried as an app, or as a folder of apps.
const MAX_ENTRIES: usize = 64;

/// What Django does with a command's module.
const START: &str = "
import argparse as _argparse
_command, _parser = Command(), _argparse.ArgumentParser()
_command.add_arguments(_parser)
_command.handle(**_parser.parse_args())
";

pub fn follow(run: &mut Run, manage_py: &Path, words: &[&str]) {
    let (Some(project), [name, arguments @ ..]) = (manage_py.parent(), words) else {
        return;
    };
    if BUILT_IN.contains(name) || name.starts_with('-') {
        return;
    }
    if let Some(path) = command_file(run, project, name)
        && let Some(code) = local_files::read(run, &path, MAX_SCRIPT_BYTES)
    {
        let file = unknown::import(&path.to_string_lossy());
        Program::new(&PYTHON, arguments).run_on_disk(run, &file, &(code + START));
    }
}

/// An app lies beside `manage.py`, or one folder further down.
fn command_file(run: &Run, project: &Path, name: &str) -> Option<PathBuf> {
    let file_in = |app: &PathBuf| {
        let file = app.join(format!("management/commands/{name}.py"));
        Some(file).filter(|file| local_files::is_file(run, file))
    };
    let folders = folders_in(project);
    if let Some(file) = folders.iter().find_map(file_in) {
        return Some(file);
    }
    folders
        .iter()
        .find_map(|folder| folders_in(folder).iter().find_map(file_in))
}

fn folders_in(folder: &Path) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for entry in fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .take(MAX_ENTRIES)
    {
        let is_hidden = entry.file_name().to_string_lossy().starts_with('.');
        if !is_hidden && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            folders.push(entry.path());
        }
    }
    folders.sort();
    folders
}
