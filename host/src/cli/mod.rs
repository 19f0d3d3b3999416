//! The command line.

mod agents;
mod bundle;
mod check;
mod help;
mod json;
mod manual;
mod packs;
mod policy;
mod replay;
mod run;
mod status;
mod sync;
mod undo;
mod watch;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::failsafe;
use crate::layout;
use crate::system::Machine;
use crate::system::text::printable;

/// The exit code of every command that could not do its job.
const ERROR: u8 = 2;

/// Checks an AI coding agent's commands before they run. It refuses catastrophes, asks before work is
/// lost, and saves first so that you can undo.
#[derive(Parser)]
#[command(name = "guard", version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    Status(status::Status),
    #[command(flatten)]
    Agents(agents::Command),
    Check(check::Check),
    Replay(replay::Replay),
    Undo(undo::Request),
    #[command(flatten)]
    Policy(policy::Command),
    #[command(flatten)]
    Packs(packs::Command),
    /// Sign and publish one config and its packs for many machines
    #[command(subcommand)]
    Bundle(bundle::Command),
    Sync(sync::SyncBundle),
    Run(run::Run),
    #[command(flatten)]
    Watch(watch::Command),
    #[command(flatten)]
    Manual(manual::Command),
}

/// The parser of the command line, with its help.
pub fn parser() -> clap::Command {
    help::for_newcomers(Cli::command())
}

pub fn main() -> ExitCode {
    if let Some(code) = agents::without_parsing() {
        return code;
    }
    failsafe::survive_file_size_limit();
    let machine = Machine::current();
    let matches = parser().get_matches();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let bare = Command::Status(status::Status::default());
    let outcome = match cli.command.unwrap_or(bare) {
        Command::Status(command) => command.run(&machine),
        Command::Agents(command) => command.run(&machine),
        Command::Check(command) => command.run(&machine),
        Command::Replay(command) => command.run(&machine),
        Command::Undo(request) => undo::run(request, &machine),
        Command::Policy(command) => command.run(&machine),
        Command::Packs(command) => command.run(&machine),
        Command::Bundle(command) => command.run(&machine),
        Command::Sync(command) => command.run(&machine),
        Command::Watch(command) => command.run(&machine),
        Command::Manual(command) => command.run(Cli::command()),
        Command::Run(command) => command.run(&machine),
    };
    outcome.unwrap_or_else(|error| {
        let reader_left = |cause: &io::Error| cause.kind() == io::ErrorKind::BrokenPipe;
        if !error.root_cause().downcast_ref().is_some_and(reader_left) {
            let lines: Vec<_> = format!("{error:#}")
                .lines()
                .map(|line| printable(line, 2000))
                .collect();
            // Standard error may be the very file that takes no more.
            let _ = writeln!(io::stderr(), "guard: {}", lines.join("\n"));
        }
        ExitCode::from(ERROR)
    })
}
