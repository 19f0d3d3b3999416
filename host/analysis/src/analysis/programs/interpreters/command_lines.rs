//! Where each interpreter's command line says that the code is.

use guard_base::model::Class;
use rules_sdk::{Args, Syntax};

use super::languages::{JAVASCRIPT, PERL, PHP, PYTHON, RUBY};
use super::program::{Lines, Program};
use crate::analysis::run::Run;

const PYTHON_OPTIONS: Syntax =
    Syntax::exact("-c= -m= -W= -X= --check-hash-based-pycs= -V|--version").options_first();
const NODE_OPTIONS: Syntax = Syntax::exact(
    "-e|--eval -p|--print -r|--require|--preload= --import= --loader|--experimental-loader= --input-type= --env-file= \
     -C|--conditions= --tsconfig= -P|--project= -O|--compiler-options= --config= --cwd= --ext= -v|--version",
)
.options_first();
const RUBY_OPTIONS: Syntax =
    Syntax::exact("-e= -r= -I= -C= -E= -i=? -F=? -W=? -x=? -v|--version").options_first();
const PERL_OPTIONS: Syntax =
    Syntax::exact("-e|-E= -I= -i=? -M|-m=? -F=? -x=? -C=? -d=? -V=? -v|--version").options_first();
const PHP_OPTIONS: Syntax = Syntax::exact("-r= -f= -d= -c= -S= -t= -v|--version").options_first();

/// Modules that do what a program of another name does.
const MODULES_AS_PROGRAMS: &[(&str, &str)] = &[
    ("json.tool", "cat"),
    ("awscli", "aws"),
    ("azure.cli", "az"),
    ("git_filter_repo", "git-filter-repo"),
];

pub fn python(run: &mut Run) {
    // What follows the code or the module is that code's own.
    let parse = |count: usize| PYTHON_OPTIONS.parse(&run.args[..count]);
    let mut counts = 1..=run.args.len().min(16);
    let own = counts
        .find(|&count| parse(count).value("-c -m").is_some())
        .unwrap_or(run.args.len());
    let (args, rest) = (
        parse(own),
        run.args[own..]
            .iter()
            .map(String::as_str)
            .collect::<Vec<_>>(),
    );
    match (args.value("-c"), args.value("-m")) {
        (Some(code), _) => Program::new(&PYTHON, &rest).run_text(run, code),
        (_, Some(module)) => {
            let program = MODULES_AS_PROGRAMS.iter().find(|(name, _)| *name == module);
            run.exec(
                &[
                    &[program.map_or(module, |(_, program)| *program)],
                    rest.as_slice(),
                ]
                .concat(),
            );
        }
        _ if args.asks_for_help() => {}
        _ => Program::new(&PYTHON, args.operands()).run_operand(run),
    }
}

pub fn javascript(run: &mut Run) {
    let outer = run.parse(&NODE_OPTIONS);
    let is_deno_eval = run.program == "deno" && outer.is("eval");
    let subcommands = if run.program == "node" {
        "-"
    } else {
        "run|eval|watch"
    };
    let args = outer
        .subcommand(subcommands, &NODE_OPTIONS)
        .filter(|_| !outer.is("-"))
        .unwrap_or(outer);
    run.scope.secrets_loaded |= args.has("--env-file");

    if let ("node", [option, rest @ ..]) = (run.program, run.args)
        && option == "--run"
    {
        return run.exec(&[&["npm", "run", "--ignore-scripts"].map(str::to_owned), rest].concat());
    }

    let mut program = Program::new(&JAVASCRIPT, args.operands());
    program.prints_result = args.has("--print");
    match args.value("--eval --print") {
        Some(code) => program.run_text(run, code),
        None if args.has("--eval --print") || is_deno_eval => {
            match program.arguments.split_off_first() {
                Some(code) => program.run_text(run, code),
                None => program.run_operand(run),
            }
        }
        None if args.has("-c --check --test") || args.asks_for_help() => {
            _ = run.named(Class::Unknown, run.program)
        }
        None => program.run_operand(run),
    }
}

pub fn ruby(run: &mut Run) {
    let args = run.parse(&RUBY_OPTIONS);
    args.value("-C")
        .into_iter()
        .for_each(|folder| run.change_dir(folder));
    match args.has("-S") {
        true => run.exec(args.operands()),
        false => line_by_line(run, &args, Program::new(&RUBY, args.operands())),
    }
}

pub fn perl(run: &mut Run) {
    let args = run.parse(&PERL_OPTIONS);
    line_by_line(run, &args, Program::new(&PERL, args.operands()));
}

/// Ruby took these options over from Perl.
fn line_by_line(run: &mut Run, args: &Args, mut program: Program) {
    program.lines = Lines {
        read: args.has("-n -p -a"),
        printed: args.has("-p"),
        in_place: args.has("-i"),
    };
    match args.values("-e") {
        _ if args.has("-c") || args.asks_for_help() => {}
        lines if lines.is_empty() => program.run_operand(run),
        lines => program.run_text(run, &lines.join("\n")),
    }
}

pub fn php(run: &mut Run) {
    let args = run.parse(&PHP_OPTIONS);
    let words = [args.value("-f").as_slice(), args.operands()].concat();
    match args.value("-r") {
        Some(code) => Program::new(&PHP, &words).run_text(run, code),
        None if args.has("-l -S -m -i") || args.asks_for_help() => {
            _ = run.named(Class::Unknown, run.program)
        }
        None => Program::new(&PHP, &words).run_operand(run),
    }
}
