//! Shells, and programs that hand text to one.

use guard_base::model::Class;
use rules_sdk::matches_any;

use super::{Handlers, is_handled_by};
use crate::analysis::run::Run;

pub const HANDLERS: Handlers = &[
    ("sh", shell),
    ("osascript", apple_script),
    ("watch", watch),
    ("hyperfine", hyperfine),
    ("script", script),
    ("at", |run| run_input(run, &[])),
    ("tmux", tmux),
    ("screen", screen),
];

/// The commands of tmux that start a program.
const TMUX_STARTERS: &[&str] = &[
    "new",
    "new-session",
    "new-window",
    "neww",
    "split-window",
    "splitw",
    "respawn*",
    "run",
    "run-shell",
    "popup",
    "display-popup",
];

/// Whether the program reads the syntax of `sh`.
pub fn is_shell(program: &str) -> bool {
    is_handled_by(&["sh"], program)
}

fn shell(run: &mut Run) {
    run.shell_options.zsh = run.program == "zsh";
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
                .any(|option| matches_any(&["--help", "--version"], option)) => {}
        Some((text, words)) if has('c') => run.shell_with(text, words),
        Some((file, _)) if !has('s') && !matches_any(&["/dev/stdin", "-"], file) => {
            run.shell_script(&operands)
        }
        _ => run_input(run, &[&[run.program], operands.as_slice()].concat()),
    }
}

fn apple_script(run: &mut Run) {
    let input = run.input();
    for script in run.arguments().values("-e").into_iter().chain([&*input]) {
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
    let args = run.arguments();
    for text in args.values("-p").iter().chain(args.operands()) {
        run.typed_text(text);
    }
}

pub(super) fn run_input(run: &mut Run, words: &[&str]) {
    let text = run.input();
    let printed = run.piped("", |run| run.shell_with(&text, words));
    run.print(&printed);
}

fn watch(run: &mut Run) {
    let args = run.arguments();
    if args.has("-x") {
        run.exec(args.operands())
    } else {
        run.shell(&args.operands().join(" "))
    }
}

fn script(run: &mut Run) {
    match run.arguments().value("-c") {
        Some(text) => run.shell(text),
        None => run.exec(
            run.parse(&run.entry.syntax().options_first())
                .operands()
                .get(1..)
                .unwrap_or_default(),
        ),
    }
}

fn tmux(run: &mut Run) {
    for command in run.arguments().operands().split(|word| *word == ";") {
        let Some((name, words)) = command.split_first() else {
            continue;
        };
        let args = run.syntax_of("new-session").parse(words);
        if matches_any(&["send-keys", "send"], name) {
            let keys = args.operands().iter().map(|&key| match key {
                _ if args.has("-l") => key,
                "Enter" | "C-m" | "C-j" | "KPEnter" => "\n",
                "Space" => " ",
                "C-c" | "C-u" | "C-l" | "Escape" => "",
                text => text,
            });
            run.typed_text(&keys.collect::<String>());
        } else if matches_any(TMUX_STARTERS, name) {
            if let Some(folder) = args.value("-c") {
                run.change_dir(folder);
            }
            match args.operands() {
                [text] => run.shell(text),
                argv => run.exec(argv),
            }
        }
    }
}

fn screen(run: &mut Run) {
    match run.arguments().operands() {
        ["stuff", keys] => run.typed_text(&keys.replace("^M", "\n").replace("\\n", "\n")),
        argv => run.exec(argv),
    }
}
