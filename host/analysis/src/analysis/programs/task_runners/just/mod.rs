//! just, and the recipes in a justfile.

mod functions;
mod module;
mod parse;
mod recipes;
mod syntax;
mod values;

use std::path::PathBuf;
use std::rc::Rc;

use module::Module;
use recipes::Recipes;
use rules_sdk::Args;
use values::Locals;

use super::files;
use crate::analysis::run::Run;

const FILE_NAMES: &[&str] = &["justfile", "Justfile", "JUSTFILE", ".justfile", ".Justfile"];

/// Where `--global-justfile` looks, from the home.
const GLOBAL_FILES: &[&str] = &[".config/just/justfile", "justfile", "Justfile", ".justfile"];

/// With these, no recipe and no backtick runs, or a person picks what does.
const RUNNING_NOTHING: &str = "--dry-run --list --show --summary --dump --json --usage --variables \
    --groups --edit --fmt --init --choose --changelog --completions --man --version";

/// What the command line says for all modules.
struct Call {
    root: PathBuf,
    started_in: String,
    work_folder: Option<String>,
    overrides: Locals,
    shell: Vec<String>,
    env_path: Option<String>,
    env_name: Option<String>,
    skips_env_file: bool,
    skips_dependencies: bool,
}

pub fn describe(run: &mut Run) {
    let words = with_settings_joined(run.args);
    let args = run.entry.syntax().parse(&words);
    if args.has(RUNNING_NOTHING) {
        return;
    }
    let count = args
        .operands()
        .iter()
        .take_while(|it| is_override(it))
        .count();
    let (overrides, words) = args.operands().split_at(count);
    let overrides = [args.values("--set").as_slice(), overrides].concat();
    let mut words = words.to_vec();
    let mut next_file = find_file(run, &args, &mut words);

    while let Some(file) = next_file.take() {
        let call = Rc::new(Call::new(run, &args, &overrides, file));
        let Some(root) = Module::load(run, &call, &call.root) else {
            break;
        };
        if let Some(program) = args.value("--command") {
            run.scope = root.scope.clone();
            run.change_dir(&root.work_folder);
            return run.exec(&[&[program], args.operands()].concat());
        }
        if args.has("--evaluate") || Recipes::default().run_all(run, &root, &words) {
            return;
        }
        if root.justfile.is_set("fallback")
            && let Some(above) = files::folder_of(&call.root).parent()
        {
            next_file = files::nearest(run, above, FILE_NAMES);
        }
    }
}

impl Call {
    fn new(run: &Run, args: &Args, overrides: &[&str], root: PathBuf) -> Self {
        let mut shell = Vec::new();
        if args.has("--shell --shell-arg") {
            shell.push(args.value("--shell").unwrap_or("sh"));
            shell.extend(args.values("--shell-arg"));
            if shell.len() == 1 {
                shell.push("-cu");
            }
        }
        let started_in = run.dir().to_owned();
        let mut work_folder = args.value("--working-directory");
        if args.has("--global-justfile") {
            work_folder = work_folder.or(Some(""));
        }
        let settings = overrides.iter().filter_map(|it| it.split_once('='));
        Self {
            root,
            work_folder: work_folder.map(|folder| files::within(run, &started_in, folder)),
            started_in,
            overrides: settings
                .map(|(name, value)| (name.to_owned(), value.to_owned()))
                .collect(),
            shell: shell.into_iter().map(str::to_owned).collect(),
            env_path: args.value("--dotenv-path").map(str::to_owned),
            env_name: args.value("--dotenv-filename").map(str::to_owned),
            skips_env_file: args.has("--no-dotenv"),
            skips_dependencies: args.has("--no-deps"),
        }
    }
}

/// Spells `--set NAME VALUE` as `--set NAME=VALUE`.
fn with_settings_joined(mut words: &[String]) -> Vec<String> {
    let mut joined = Vec::new();
    while let Some(word) = words.split_off_first() {
        joined.push(word.clone());
        if word == "--set"
            && let [name, value, rest @ ..] = words
        {
            joined.push(format!("{name}={value}"));
            words = rest;
        }
    }
    joined
}

fn is_override(word: &str) -> bool {
    word.split_once('=')
        .is_some_and(|(name, _)| !name.contains(['/', '.']))
}

/// In `just docs/build`, the first word also says where to look, and that part is taken off it.
fn find_file(run: &mut Run, args: &Args, words: &mut Vec<&str>) -> Option<PathBuf> {
    if args.has("--global-justfile") {
        return files::first_in(run, &run.machine().home, GLOBAL_FILES);
    }
    let named = args.value("--justfile").map(str::to_owned);
    if let Some(file) = named.or_else(|| run.var("JUST_JUSTFILE")) {
        return run.path(&file);
    }
    let mut folder = ".";
    if !args.has("--command")
        && let Some(&first) = words.first()
        && let Some(slash) = first.rfind('/')
    {
        (folder, words[0]) = first.split_at(slash + 1);
        if words[0].is_empty() {
            words.remove(0);
        }
    }
    files::nearest(run, &run.path(folder)?, FILE_NAMES)
}
