//! Clients of hosts, clouds and virtual machines that run a command over there.

use rules_sdk::Syntax;

use super::{Table, lists};
use crate::analysis::run::Run;
use crate::analysis::scope::Remote;

pub const PROGRAMS: Table = &[
    ("heroku", |run| {
        in_operands(
            run,
            "run|run:detached|ps:exec",
            "-a|--app= -r|--remote= -s|--size= -e|--env=",
            0,
        )
    }),
    ("tsh", |run| {
        in_operands(run, "ssh", "-l|--login= --proxy= --cluster=", 1)
    }),
    ("lxc incus multipass", |run| {
        in_operands(run, "exec", "--env= --cwd= --user=", 1)
    }),
    ("ddev", |run| {
        in_operands(run, "exec", "-s|--service= -d|--dir=", 0)
    }),
    ("adb", |run| in_operands(run, "shell", "-s=", 0)),
    ("pdsh pssh parallel-ssh clush", |run| {
        in_operands(run, "", "-w= -g= -h= -H= -l= -t= -x=", 0)
    }),
    ("fly flyctl", |run| {
        in_option(run, "ssh console", "-C|--command= -a|--app=")
    }),
    ("gcloud", |run| {
        in_option(run, "compute ssh", "--command= --project= --zone=")
    }),
    ("aws", |run| {
        in_option(
            run,
            "ecs execute-command",
            "--command= --profile= --region=",
        )
    }),
    ("az", |run| {
        in_option(run, "vm run-command invoke", "--scripts|--command=")
    }),
    ("vagrant", |run| in_option(run, "ssh", "-c|--command=")),
    ("ansible", ansible),
];

/// `own` operands, such as the machine's name, come before the command.
fn in_operands(run: &mut Run, subcommand: &str, options: &'static str, own: usize) {
    let syntax = Syntax::exact(options).options_first();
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
    over_there(run, &words.join(" "));
}

fn in_option(run: &mut Run, subcommand: &str, options: &'static str) {
    let args = run.parse(&Syntax::exact(options));
    over_there(
        run,
        args.value("--command")
            .filter(|_| args.is(subcommand))
            .unwrap_or_default(),
    );
}

fn ansible(run: &mut Run) {
    let args = run.parse(&Syntax::gnu("-m|--module-name= -a|--args= -C|--check"));
    let module = args
        .value("-m")
        .and_then(|module| module.rsplit('.').next());
    let runs_text =
        module.is_none_or(|module| lists("shell command raw", module)) && !args.has("--check");
    over_there(
        run,
        args.value("-a").filter(|_| runs_text).unwrap_or_default(),
    );
}

fn over_there(run: &mut Run, text: &str) {
    if text.is_empty() {
        return run.describe_stranger();
    }
    run.move_to_remote(Remote {
        host: format!("a machine of {}", run.program),
        ..Remote::default()
    });
    run.typed_text(text);
}
