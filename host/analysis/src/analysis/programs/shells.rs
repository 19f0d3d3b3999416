//! Shells, and programs that hand text to one.

use guard_base::model::Class;
use rules_sdk::Syntax;

use super::{Table, lists};
use crate::analysis::run::Run;

const SHELLS: &str = "sh bash zsh dash ksh ash mksh yash";

pub const PROGRAMS: Table = &[
    (SHELLS, shell),
    ("osascript", apple_script),
    ("watch", watch),
    ("hyperfine", hyperfine),
    ("script", script),
    ("at batch", |run| run_input(run, &[])),
    ("tmux", tmux),
    ("screen", screen),
];

const WATCH: Syntax = Syntax::gnu("-n|--interval= -d|--differences=? -x|--exec").options_first();
const HYPERFINE: Syntax = Syntax::exact(
    "-p|--prepare|-s|--setup|-c|--cleanup|--conclude= -n|--command-name= -w|--warmup= -r|--runs=",
);
const SCRIPT: Syntax = Syntax::gnu("-c|--command= -t=? -T|--log-timing= -O|--log-out=");
const TMUX: Syntax = Syntax::exact("-L= -S= -f= -c=").options_first();
const TMUX_COMMAND: Syntax =
    Syntax::exact("-t= -s= -n= -c= -e= -x= -y= -F= -N= -p=").options_first();
const SCREEN: Syntax = Syntax::exact("-S= -p= -c= -t= -X").options_first();

pub fn is_shell(program: &str) -> bool {
    lists(SHELLS, program)
}

fn shell(run: &mut Run) {
    let operands = run.shell_options.read(run.args);
    let options = &run.args[..run.args.len() - operands.len()];
    let has = |letter| {
        options.iter().any(|option| {
            option.starts_with('-') && !option.starts_with("--") && option.contains(letter)
        })
    };
    let operands: Vec<_> = operands.iter().map(String::as_str).collect();
    match operands.split_first() {
        _ if has('n')
            || options
                .iter()
                .any(|option| lists("--help --version", option)) => {}
        Some((text, words)) if has('c') => run.shell_with(text, words),
        Some((file, _)) if !has('s') && !lists("/dev/stdin -", file) => run.shell_script(&operands),
        _ => run_input(run, &[&[run.program], operands.as_slice()].concat()),
    }
}

fn apple_script(run: &mut Run) {
    let input = run.input();
    for script in run
        .parse(&Syntax::exact("-e= -l="))
        .values("-e")
        .into_iter()
        .chain([&*input])
    {
        for rest in script.split("do shell script \"").skip(1) {
            if rest.contains("with administrator privileges") {
                run.named(Class::Privilege, "root");
            }
            let text = rest.replace("\\\"", "'");
            run.typed_text(text.split('"').next().unwrap_or_default());
        }
    }
}

fn hyperfine(run: &mut Run) {
    let args = run.parse(&HYPERFINE);
    args.values("-p")
        .iter()
        .chain(args.operands())
        .for_each(|text| run.typed_text(text));
}

pub(super) fn run_input(run: &mut Run, words: &[&str]) {
    let text = run.input();
    let printed = run.piped("", |run| run.shell_with(&text, words));
    run.print(&printed);
}

fn watch(run: &mut Run) {
    let args = run.parse(&WATCH);
    if args.has("-x") {
        run.exec(args.operands())
    } else {
        run.shell(&args.operands().join(" "))
    }
}

fn script(run: &mut Run) {
    match run.parse(&SCRIPT).value("-c") {
        Some(text) => run.shell(text),
        None => run.exec(
            run.parse(&SCRIPT.options_first())
                .operands()
                .get(1..)
                .unwrap_or_default(),
        ),
    }
}

fn tmux(run: &mut Run) {
    for command in run.parse(&TMUX).operands().split(|word| *word == ";") {
        let Some((name, words)) = command.split_first() else {
            continue;
        };
        let args = TMUX_COMMAND.parse(words);
        if lists("send-keys send", name) {
            let keys = args.operands().iter().map(|&key| match key {
                _ if args.has("-l") => key,
                "Enter" | "C-m" | "C-j" | "KPEnter" => "\n",
                "Space" => " ",
                "C-c" | "C-u" | "C-l" | "Escape" => "",
                text => text,
            });
            run.typed_text(&keys.collect::<String>());
        } else if lists(
            "new new-session new-window neww split-window splitw respawn* run run-shell popup display-popup",
            name,
        ) {
            args.value("-c")
                .into_iter()
                .for_each(|folder| run.change_dir(folder));
            match args.operands() {
                [text] => run.shell(text),
                argv => run.exec(argv),
            }
        }
    }
}

fn screen(run: &mut Run) {
    match run.parse(&SCREEN).operands() {
        ["stuff", keys] => run.typed_text(&keys.replace("^M", "\n").replace("\\n", "\n")),
        argv => run.exec(argv),
    }
}
