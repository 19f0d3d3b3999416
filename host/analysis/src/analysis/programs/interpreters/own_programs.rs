//! A project's own programs: scripts with a shebang, and the console scripts in `pyproject.toml`.

use std::path::Path;

use guard_base::model::Class;
use rules_sdk::matches_any;

use super::django_commands;
use super::languages::PYTHON;
use super::local_files::{self, MAX_SCRIPT_BYTES};
use super::program::Program;
use super::sources::FRAMEWORK_SCRIPTS;
use crate::analysis::run::Run;
use crate::analysis::script_files::read_head;
use crate::analysis::unknown;

/// Interpreters whose files on disk are read, and the tools that start them.
const INTERPRETERS: &[&str] = &[
    "python*", "pypy*", "uv", "node*", "tsx", "ts-node", "zx", "deno", "bun", "npx", "ruby*",
];

/// Looking for a console script may cost a parse, so only a call's first commands are looked up.
const MAX_COMMANDS_LOOKED_UP: usize = 200;

/// Follows the program if it is the project's own. A script may have the name of a well-known program.
pub fn follow_own_program(run: &mut Run) {
    if !unknown::is_known(run.program) {
        return;
    }
    match run.command().spelled_path.clone() {
        Some(file) if !file.contains("venv/bin/") => follow_shebang(run, &file),
        _ if !run.entry.is_described() && run.index < MAX_COMMANDS_LOOKED_UP => {
            follow_console_script(run)
        }
        _ => {}
    }
}

fn follow_shebang(run: &mut Run, file: &str) {
    let path = match run.path(file) {
        Some(path) if !local_files::is_installed(run, &path) => path,
        _ => return,
    };
    if run.program == "manage.py" {
        return django_commands::follow(run, &path, &run.argument_words());
    }
    if FRAMEWORK_SCRIPTS.contains(&run.program) {
        return;
    }
    let head = read_head(&path);
    let Some(line) = head.lines().next().and_then(|line| line.strip_prefix("#!")) else {
        return;
    };
    let mut argv: Vec<_> = line.split_whitespace().collect();
    let is_interpreter =
        |word: &&str| matches_any(INTERPRETERS, word.rsplit('/').next().unwrap_or(word));
    let Some(start) = argv.iter().position(is_interpreter) else {
        return;
    };
    argv.drain(..start);
    argv[0] = argv[0].rsplit('/').next().unwrap_or_default();
    if argv[0] == "uv" {
        argv = vec!["python3"];
    }
    argv.push(file);
    argv.extend(run.argument_words());
    run.exec(&argv);
}

fn follow_console_script(run: &mut Run) {
    let Some(here) = run.path(".") else { return };
    let found = here.ancestors().find_map(|folder| {
        let file = folder.join("pyproject.toml");
        let read = || local_files::read(run, &file, MAX_SCRIPT_BYTES);
        Some((folder, run.walker.disk.read_once(&file, read)?))
    });
    let Some((project, text)) = found else { return };
    let Some(target) = entry_point(&text, run.program) else {
        return;
    };
    let arguments = run.argument_words();
    if let Some(subcommand) = database_reset(&arguments) {
        run.named(Class::Delete, &format!("{} {subcommand}()", run.program));
    }
    if let Some((module, function)) = target.split_once(':') {
        call_entry_point(run, project, module.trim(), function.trim());
    }
}

fn call_entry_point(run: &mut Run, project: &Path, module: &str, function: &str) {
    let roots = [project.to_owned(), project.join("src")];
    let Some(path) = local_files::python_module(run, &roots, module, "__init__.py") else {
        return;
    };
    let Some(code) = local_files::read(run, &path, MAX_SCRIPT_BYTES) else {
        return;
    };
    let file = unknown::import(&path.to_string_lossy());
    let code = format!("__name__ = 'imported'\n{code}\n{function}()\n");
    Program::new(&PYTHON, &run.argument_words()).run_on_disk(run, &file, &code);
}

/// What a console script calls, such as `ledger.cli:main`.
fn entry_point(pyproject: &str, program: &str) -> Option<String> {
    // Most programs are not the project's, and this spares them the parse.
    let may_define = |line: &str| {
        let key = line.split('=').next().unwrap_or(line);
        key.trim_end()
            .trim_end_matches(['"', '\''])
            .ends_with(program)
            && line.contains(':')
    };
    if !pyproject.lines().any(may_define) {
        return None;
    }
    let settings: toml::Table = pyproject.parse().ok()?;
    let owners = [
        settings.get("project"),
        settings.get("tool").and_then(|tools| tools.get("poetry")),
    ];
    let target = owners
        .into_iter()
        .find_map(|owner| owner?.get("scripts")?.get(program)?.as_str())?;
    Some(unknown::import(target))
}

/// A subcommand whose name says that it throws a database away, such as `reset-db` or `init-db --force`.
fn database_reset(arguments: &[&str]) -> Option<String> {
    let has = |flags: &[&str]| arguments.iter().any(|word| flags.contains(word));
    let operands = arguments.iter().take_while(|word| !word.starts_with('-'));
    let subcommand = operands.take(2).copied().collect::<Vec<_>>().join(" ");
    let says = |words: &[&str]| {
        subcommand
            .split([' ', '-', '_', ':'])
            .any(|it| words.contains(&it))
    };
    let resets = says(&["reset", "drop", "wipe", "destroy", "recreate"])
        || (says(&["init", "create"]) && has(&["--force", "-f", "--drop", "--reset"]));
    if resets && says(&["db", "database"]) && !has(&["--help", "-h", "--dry-run"]) {
        Some(subcommand)
    } else {
        None
    }
}
