//! Clients of hosts, clouds and virtual machines that run a command over there.

use rules_sdk::matches_any;

use super::Handlers;
use crate::analysis::run::Run;
use crate::analysis::scope::Remote;

pub const HANDLERS: Handlers = &[
    ("heroku", |run| {
        in_operands(run, "run|run:detached|ps:exec", 0)
    }),
    ("tsh", |run| in_operands(run, "ssh", 1)),
    ("lxc", |run| in_operands(run, "exec", 1)),
    ("ddev", |run| in_operands(run, "exec", 0)),
    ("adb", |run| in_operands(run, "shell", 0)),
    ("pdsh", |run| in_operands(run, "", 0)),
    ("fly", |run| in_option(run, "ssh console")),
    ("gcloud", |run| in_option(run, "compute ssh")),
    ("aws", |run| in_option(run, "ecs execute-command")),
    ("az", |run| in_option(run, "vm run-command invoke")),
    ("vagrant", |run| in_option(run, "ssh")),
    ("ansible", ansible),
];

/// `own` operands, such as the machine's name, come before the command.
fn in_operands(run: &mut Run, subcommand: &str, own: usize) {
    let syntax = run.entry.syntax().options_first();
    let args = run
        .parse(&syntax)
        .subcommand(subcommand, &syntax)
        .unwrap_or_default();
    let words: Vec<_> = args
        .operands()
        .iter()
        .skip(own)
        .copied()
        .skip_while(|word| *word == "--")
        .collect();
    run_remotely(run, &words.join(" "));
}

fn in_option(run: &mut Run, subcommand: &str) {
    let args = run.arguments();
    match args.value("--command") {
        Some(text) if args.is(subcommand) => run_remotely(run, text),
        _ => run.describe_unknown_program(),
    }
}

fn ansible(run: &mut Run) {
    let args = run.arguments();
    let module = args
        .value("-m")
        .and_then(|module| module.rsplit('.').next());
    let runs_text = module.is_none_or(|module| matches_any(&["shell", "command", "raw"], module))
        && !args.has("--check");
    match args.value("-a") {
        Some(text) if runs_text => run_remotely(run, text),
        _ => run.describe_unknown_program(),
    }
}

fn run_remotely(run: &mut Run, text: &str) {
    if text.is_empty() {
        return run.describe_unknown_program();
    }
    run.move_to_remote(Remote {
        host: format!("a machine of {}", run.program),
        ..Remote::default()
    });
    run.typed_text(text);
}
