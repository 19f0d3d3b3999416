//! Tools that run a command in a project's environment, such as `uv run` and `npx`.

use super::{Handlers, syntax_shared_with};
use crate::analysis::run::Run;

pub const HANDLERS: Handlers = &[
    ("npx", |run| run_package(run, &run.argument_words())),
    ("uv", uv),
    ("after-run", |run| after(run, &["run"])),
    ("after-exec", |run| after(run, &["exec"])),
    ("direnv", |run| after(run, &["exec *"])),
    ("rustup", |run| after(run, &["run *"])),
    ("perf", |run| after(run, &["stat", "record"])),
    ("with-secrets", with_secrets),
    ("dotenv", dotenv),
    ("railway", railway),
    ("nix", nix),
    ("concurrently", concurrently),
];

fn uv(run: &mut Run) {
    if run.program == "uvx" {
        after(run, &[""]);
    } else if run.args.first().is_some_and(|word| word == "venv") {
        run.exec(run.args);
    } else {
        after(run, &["run", "tool run"]);
    }
}

/// Runs what follows one of the subcommands.
fn after(run: &mut Run, subcommands: &[&str]) {
    let syntax = run.entry.syntax().options_first();
    let outer = run.parse(&syntax);
    let Some(inner) = subcommands
        .iter()
        .find_map(|subcommand| outer.subcommand(subcommand, &syntax))
    else {
        return run.describe_unknown_program();
    };
    run.scope.secrets_loaded |= inner.has("--env-file");
    if let Some(folder) = outer.value("--directory").or(inner.value("--directory")) {
        run.change_dir(folder);
    }
    let is_python_file = inner
        .operand(0)
        .is_some_and(|file| file.ends_with(".py") || file == "-");
    let python: &[&str] = if inner.has("--module") {
        &["python3", "-m"]
    } else if is_python_file {
        &["python3"]
    } else {
        &[]
    };
    run.exec(&[python, inner.operands()].concat());
}

/// Runs what follows `--`, with secrets in its environment.
fn with_secrets(run: &mut Run) {
    run.scope.secrets_loaded = true;
    match run.args.iter().position(|word| word == "--") {
        Some(separator) => run.exec(&run.args[separator + 1..]),
        None => run.describe_unknown_program(),
    }
}

/// Runs a command with the variables of some files. It may follow `--` or `run`, or just the options.
fn dotenv(run: &mut Run) {
    let syntax = run.entry.syntax().options_first();
    let outer = run.parse(&syntax);
    let inner = outer.subcommand("run", &syntax);
    let has_own_subcommand = run.program == "dotenvx" || outer.is("get|set|unset|list");
    // An option that we do not know may have taken a value, so the `--` is the surest sign.
    let separator = run.args.iter().position(|word| word == "--");
    let words = run.argument_words();
    let argv = match (&inner, separator) {
        (_, Some(separator)) if !is_in_command(&words[..separator], run) => &words[separator + 1..],
        (Some(inner), _) => inner.operands(),
        (None, _) if has_own_subcommand => &[],
        (None, _) => outer.operands(),
    };
    if argv.is_empty() {
        return run.describe_unknown_program();
    }

    let (mut files, mut settings) = (Vec::new(), Vec::new());
    // These two replace what the environment has, unless they are told not to.
    let mut overrides = run.program == "env-cmd" || (run.program == "dotenv" && inner.is_some());
    for args in [Some(&outer), inner.as_ref()].into_iter().flatten() {
        for list in args.values("--file") {
            files.extend(list.split(',').map(str::to_owned));
        }
        for mode in args.values("--cascade") {
            files.extend([format!(".env.{mode}"), ".env".to_owned()]);
        }
        settings.extend(args.values("--variable"));
        overrides = (overrides || args.has("--override")) && !args.has("--no-override");
    }
    if files.is_empty() {
        files.push(".env".to_owned());
    }
    for file in &files {
        run.load_env_file(file, overrides);
    }
    for setting in settings {
        if let Some((name, value)) = setting.split_once('=') {
            run.set_var(name, value);
        }
    }
    run.exec(argv);
}

/// Whether a `--` after these words belongs to the command, as in `dotenv npm test -- -u`.
fn is_in_command(words: &[&str], run: &Run) -> bool {
    words
        .iter()
        .any(|word| *word != "run" && run.walker.catalogue.program(word).is_some())
}

/// As [`with_secrets`], but `run` may stand in place of the `--`.
fn railway(run: &mut Run) {
    if run.args.iter().any(|word| word == "--") {
        return with_secrets(run);
    }
    run.scope.secrets_loaded = true;
    after(run, &["run"]);
}

fn nix(run: &mut Run) {
    let words = run.argument_words();
    let Some(option) = words
        .iter()
        .position(|word| ["-c", "--command", "--run"].contains(word))
    else {
        return;
    };
    let command = &words[option + 1..];
    if run.program != "nix-shell" {
        run.exec(command);
    } else if let Some(text) = command.first() {
        run.shell(text);
    }
}

fn concurrently(run: &mut Run) {
    for text in run.arguments().operands() {
        run.shell(text);
    }
}

/// Runs a program from an npm package, which may be named with its scope and version.
pub(super) fn run_package(run: &mut Run, words: &[&str]) {
    let args = syntax_shared_with("npx", None).options_first().parse(words);
    match (args.value("-c"), args.operands()) {
        (Some(text), _) => run.shell(text),
        (None, [package, rest @ ..]) => {
            let name = package
                .rsplit_once('@')
                .map(|(name, _)| name)
                .filter(|name| !name.is_empty())
                .unwrap_or(package);
            run.exec(&[&[name], rest.strip_prefix(&["--"]).unwrap_or(rest)].concat());
        }
        (None, []) => {}
    }
}
