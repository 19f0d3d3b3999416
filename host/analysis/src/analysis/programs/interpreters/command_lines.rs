//! Where each interpreter's command line says that the code is.

use guard_base::catalogue;
use guard_base::model::Class;
use rules_sdk::{Args, Syntax};

use super::languages::{JAVASCRIPT, PERL, PHP, PYTHON, RUBY};
use super::local_files;
use super::program::{Lines, Program};
use crate::analysis::run::Run;
use crate::analysis::unknown;

/// Modules that do what a program of another name does.
const MODULES_AS_PROGRAMS: &[(&str, &str)] = &[
    ("json.tool", "cat"),
    ("awscli", "aws"),
    ("azure.cli", "az"),
    ("git_filter_repo", "git-filter-repo"),
];

/// How many of Python's arguments are searched for `-c` or `-m`.
const MOST_PYTHON_OPTIONS: usize = 16;

/// All interpreters of a language take the options of its main one.
fn options_of(interpreter: &str) -> Syntax {
    match catalogue::program(interpreter) {
        Some((_, entry)) => entry.syntax(),
        None => Syntax::exact("").options_first(),
    }
}

pub fn python(run: &mut Run) {
    let syntax = options_of("python");
    let words = run.args;
    // What follows the code or the module belongs to that code.
    let own_count = (1..=words.len().min(MOST_PYTHON_OPTIONS))
        .find(|&count| syntax.parse(&words[..count]).value("-c -m").is_some())
        .unwrap_or(words.len());
    let args = syntax.parse(&words[..own_count]);
    let rest: Vec<_> = words[own_count..].iter().map(String::as_str).collect();
    if let Some(code) = args.value("-c") {
        Program::new(&PYTHON, &rest).run_text(run, code);
    } else if let Some(module) = args.value("-m") {
        let renamed = MODULES_AS_PROGRAMS.iter().find(|(name, _)| *name == module);
        let program = renamed.map_or(module, |(_, program)| *program);
        let roots = local_files::python_roots(run);
        let file = local_files::python_module(run, &roots, module, "__main__.py");
        run.exec(&[&[program], rest.as_slice()].concat());
        if let Some(file) = file {
            Program::new(&PYTHON, &rest).run_file(run, &unknown::import(&file.to_string_lossy()));
        }
    } else if !args.asks_for_help() {
        Program::new(&PYTHON, args.operands()).run_operand(run);
    }
}

pub fn javascript(run: &mut Run) {
    let syntax = options_of("node");
    let mut args = run.parse(&syntax);
    let is_deno_eval = run.program == "deno" && args.is("eval");
    if run.program != "node"
        && let Some(inner) = args.subcommand("run|eval|watch", &syntax)
    {
        args = inner;
    }
    for file in args.values("--env-file") {
        run.load_env_file(file, false);
    }
    if args.values("--require --import").contains(&"dotenv/config") {
        run.load_env_file(".env", false);
    }

    if let ("node", [option, rest @ ..]) = (run.program, run.args)
        && option == "--run"
    {
        return run.exec(&[&["npm", "run", "--ignore-scripts"].map(str::to_owned), rest].concat());
    }

    let mut program = Program::new(&JAVASCRIPT, args.operands());
    program.prints_result = args.has("--print");
    if let Some(code) = args.value("--eval --print") {
        program.run_text(run, code);
    } else if args.has("--eval --print") || is_deno_eval {
        match program.arguments.split_off_first() {
            Some(code) => program.run_text(run, code),
            None => program.run_operand(run),
        }
    } else if args.has("-c --check --test") || args.asks_for_help() {
        run.named(Class::Unknown, run.program);
    } else {
        program.run_operand(run);
    }
}

pub fn ruby(run: &mut Run) {
    let args = run.parse(&options_of("ruby"));
    if let Some(folder) = args.value("-C") {
        run.change_dir(folder);
    }
    if args.has("-S") {
        run.exec(args.operands());
    } else {
        line_by_line(run, &args, Program::new(&RUBY, args.operands()));
    }
}

pub fn perl(run: &mut Run) {
    let args = run.parse(&options_of("perl"));
    line_by_line(run, &args, Program::new(&PERL, args.operands()));
}

/// Ruby took these options over from Perl.
fn line_by_line(run: &mut Run, args: &Args, mut program: Program) {
    program.lines = Lines {
        read: args.has("-n -p -a"),
        printed: args.has("-p"),
        in_place: args.has("-i"),
    };
    if args.has("-c") || args.asks_for_help() {
        return;
    }
    let lines = args.values("-e");
    if lines.is_empty() {
        program.run_operand(run);
    } else {
        program.run_text(run, &lines.join("\n"));
    }
}

pub fn php(run: &mut Run) {
    let args = run.parse(&options_of("php"));
    let words = [args.value("-f").as_slice(), args.operands()].concat();
    match args.value("-r") {
        Some(code) => Program::new(&PHP, &words).run_text(run, code),
        None if args.has("-l -S -m -i") || args.asks_for_help() => {
            run.named(Class::Unknown, run.program);
        }
        None => Program::new(&PHP, &words).run_operand(run),
    }
}
