//! Programs that run a command as another user.

use guard_base::model::Class;
use rules_sdk::Syntax;

use super::{Table, shells, wrappers};
use crate::analysis::run::Run;

pub const PROGRAMS: Table = &[
    ("sudo doas pkexec run0 sudoedit", sudo),
    ("su runuser", su),
    ("nsenter", nsenter),
];

const SUDO: Syntax = Syntax::gnu(
    "-u|--user= -g|--group= -p|--prompt= -C|--close-from= -D|--chdir= -R|--chroot= -T|--command-timeout= -U|--other-user= -r|--role= \
     -t|--type= -a|--auth-type= -c|--login-class= --host= --unit= --property= --description= --slice= --nice= --setenv= \
     --machine= -l|--list -v|--validate -k|-K|--reset-timestamp -V|--version -i|--login -s|--shell -e|--edit --preserve-env=? --help",
)
.options_first();
const SU: Syntax = Syntax::gnu(
    "-c|--command|--session-command= -s|--shell= -g|--group= -G|--supp-group= -w|--whitelist-environment= \
     -u|--user= --help -V|--version",
);

/// Root in a fresh container has no more power than whoever started it gave it.
fn become_user(run: &mut Run, user: Option<&str>) {
    if !run.is_throwaway() {
        run.named(Class::Privilege, user.unwrap_or("root"));
    }
}

fn sudo(run: &mut Run) {
    let args = run.parse(&SUDO);
    if args.asks_for_help() || args.has("-l -V") || (args.has("-k") && args.operands().is_empty()) {
        return;
    }
    become_user(run, args.value("-u"));
    args.value("-D")
        .into_iter()
        .for_each(|folder| run.change_dir(folder));
    match wrappers::take_assignments(run, args.operands()) {
        [] => shells::run_input(run, &[]),
        files if args.has("-e") || run.program == "sudoedit" => {
            run.exec(&[&["ed"], files].concat())
        }
        [text] if args.has("-i -s") => run.shell(text),
        argv => run.exec(argv),
    }
}

fn nsenter(run: &mut Run) {
    let args = run.parse(
        &Syntax::gnu("-t|--target= -S|--setuid= -G|--setgid= -W|--wdns= -N|--net-socket= --wd=? --net=? --help")
            .options_first(),
    );
    if !args.asks_for_help() {
        run.named(Class::Privilege, "root");
        run.exec(args.operands());
    }
}

fn su(run: &mut Run) {
    let args = run.parse(&SU);
    if args.asks_for_help() || args.has("-V") {
        return;
    }
    let user = args
        .value("-u")
        .or(args.operands().iter().copied().find(|word| *word != "-"));
    become_user(run, user);
    match args.value("-c") {
        Some(text) => run.shell(text),
        None if args.has("-u") => run.exec(run.parse(&SU.options_first()).operands()),
        None => shells::run_input(run, &[]),
    }
}
