//! `ssh`, whose command runs among another machine's files.

use rules_sdk::Syntax;

use super::{Table, network, shells};
use crate::analysis::run::Run;
use crate::analysis::scope::Remote;

pub const PROGRAMS: Table = &[
    ("ssh autossh", ssh),
    ("sshpass", |run| run.exec(run.parse(&SSHPASS).operands())),
];

const SSH: Syntax = Syntax::gnu(
    "-B= -b= -c= -D= -E= -e= -F= -I= -i= -J= -L= -l= -m= -O= -o= -P= -p= -Q= -R= -S= -W= -w=",
)
.options_first();
const SSHPASS: Syntax = Syntax::gnu("-p= -f= -d= -P=").options_first();

fn ssh(run: &mut Run) {
    let before = run.parse(&SSH);
    let Some((destination, rest)) = before
        .operands()
        .split_first()
        .filter(|_| !before.has("-G"))
    else {
        return;
    };
    let address = destination.trim_start_matches("ssh://");
    let after = SSH.parse(rest);
    [&before, &after]
        .into_iter()
        .for_each(|args| network::detours::ssh_options(run, args));
    let (input, command) = (run.input(), after.operands().join(" "));
    // Text for the remote shell is its commands, not an upload.
    let is_for_shell = command.is_empty() || command.split_whitespace().any(shells::is_shell);
    network::connect(
        run,
        &format!("ssh://{address}"),
        if is_for_shell { "" } else { &input },
    );

    let host = run.show(address.rsplit('@').next().unwrap_or(address));
    if !["localhost", "127.0.0.1", "::1"].contains(&host.as_str()) {
        run.move_to_remote(Remote {
            host,
            ..Remote::default()
        });
    } else if let Some(home) = run.var("HOME") {
        run.change_dir(&home);
    }
    if command.is_empty() {
        shells::run_input(run, &[])
    } else {
        run.shell(&command)
    }
}
