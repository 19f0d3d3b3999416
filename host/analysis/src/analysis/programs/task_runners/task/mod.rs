//! Task, and the tasks in a Taskfile.

mod functions;
mod taskfile;
mod tasks;
mod template;
mod variables;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use rules_sdk::Args;
use tasks::Tasks;
use template::Variables;
use variables::Definitions;

use super::{files, steps};
use crate::analysis::run::Run;

const RUNNING_NOTHING: &str = "--list --list-all --init --summary --experiments --completion";

/// Task sets these, to values that we cannot know.
const SET_BY_TASK: [&str; 3] = ["TASK_VERSION", "CHECKSUM", "TIMESTAMP"];

pub fn describe(run: &mut Run) {
    let args = run.arguments();
    if args.has(RUNNING_NOTHING) {
        return;
    }
    let Some(root) = find_file(run, &args) else {
        return;
    };
    let folder = match args.value("--dir") {
        Some(folder) if args.has("--taskfile") => files::within(run, run.dir(), folder),
        _ => files::word(files::folder_of(&root)),
    };
    let (words, forwarded) = args.around_separator().unwrap_or((args.operands(), &[]));
    let mut given = own_variables(run, &args, &root, &folder, forwarded);
    let mut names = Vec::new();
    for &word in words {
        if let Some((name, value)) = word.split_once('=') {
            given.insert(name.to_owned(), value.into());
        } else {
            names.push(word);
        }
    }
    if names.is_empty() {
        names.push("default");
    }

    let all = taskfile::read_all(run, &root, &folder, &given);
    let mut definitions = Definitions {
        files: &all,
        given: &given,
        outer: run.scope.clone(),
        outputs: HashMap::new(),
    };
    definitions.load_env_files(run);
    let mut tasks = Tasks {
        definitions,
        is_dry: args.has("--dry --status"),
        is_forced: args.has("--force"),
        start: run.scope.clone(),
        done: HashSet::new(),
        depth: 0,
        has_stopped: false,
    };
    for name in names {
        // With `--parallel`, each starts whatever becomes of the others.
        tasks.has_stopped = false;
        tasks.run_task(run, name, &Variables::new());
    }
}

fn find_file(run: &Run, args: &Args) -> Option<PathBuf> {
    if args.has("--global") {
        return files::first_in(run, &run.machine().home, taskfile::FILE_NAMES);
    }
    if let Some(file) = args.value("--taskfile") {
        return taskfile::file_at(run, file);
    }
    let folder = run.path(args.value("--dir").unwrap_or("."))?;
    files::nearest(run, &folder, taskfile::FILE_NAMES)
}

fn own_variables(
    run: &mut Run,
    args: &Args,
    root: &Path,
    folder: &str,
    forwarded: &[&str],
) -> Variables {
    let mut variables = Variables::new();
    for (name, value) in [
        ("CLI_ARGS", steps::joined(forwarded)),
        ("ROOT_TASKFILE", files::word(root)),
        ("ROOT_DIR", folder.to_owned()),
        ("USER_WORKING_DIR", run.dir().to_owned()),
        ("PWD", run.dir().to_owned()),
        ("TASK_EXE", "task".to_owned()),
        ("FILE_PATH_SEPARATOR", "/".to_owned()),
        ("PATH_LIST_SEPARATOR", ":".to_owned()),
    ] {
        variables.insert(name.to_owned(), value.into());
    }
    variables.insert("CLI_ARGS_LIST".to_owned(), forwarded.into());
    for (name, option) in [
        ("CLI_FORCE", "--force"),
        ("CLI_SILENT", "--silent"),
        ("CLI_VERBOSE", "--verbose"),
        ("CLI_ASSUME_YES", "--yes"),
    ] {
        variables.insert(name.to_owned(), args.has(option).into());
    }
    for name in SET_BY_TASK {
        let value = run.unknown(&["{{.", name, "}}"].concat(), "");
        variables.insert(name.to_owned(), value.into());
    }
    variables
}
