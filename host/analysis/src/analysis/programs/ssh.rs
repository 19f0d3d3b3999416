//! `ssh`, whose command runs among another machine's files.

use super::{Handlers, network, shells};
use crate::analysis::run::Run;
use crate::analysis::scope::Remote;

pub const HANDLERS: Handlers = &[("ssh", ssh)];

fn ssh(run: &mut Run) {
    let before = run.arguments();
    let Some((destination, rest)) = before.operands().split_first() else {
        return;
    };
    // It only prints its settings.
    if before.has("-G") {
        return;
    }
    let address = destination.trim_start_matches("ssh://");
    let after = run.entry.syntax().parse(rest);
    network::detours::ssh_options(run, &before);
    network::detours::ssh_options(run, &after);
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
