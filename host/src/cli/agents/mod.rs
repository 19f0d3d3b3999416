//! The commands that put guard in front of an agent.

mod doctor;
mod init;
mod sandbox;
mod shim;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::agents::wiring::line::AFTER_FLAG;
use crate::agents::{self, Agent, after, hook};
use crate::model::{Call, Invocation};
use crate::shim::{folder, serve_if_shim};
use crate::system::Machine;
use crate::{facts, undo};

#[derive(clap::Subcommand)]
pub enum Command {
    Init(init::Init),
    Doctor(doctor::Doctor),
    /// Judge the tool call on standard input, as an agent's pre-tool hook
    Hook {
        #[arg(value_parser = agent_name())]
        agent: &'static Agent,
        /// Judge nothing, and report unsaved work that the finished call destroyed
        #[arg(long)]
        after: bool,
    },
    /// Put guard on the PATH in place of the programs that it cares about
    #[command(subcommand)]
    Shim(shim::Shim),
    Exec(shim::Exec),
}

impl Command {
    pub fn run(self, machine: &Machine) -> anyhow::Result<ExitCode> {
        match self {
            Self::Init(command) => command.run(machine),
            Self::Doctor(command) => command.run(machine),
            Self::Hook { agent, after } => Ok(serve_hook(agent, after)),
            Self::Shim(command) => command.run(machine),
            Self::Exec(command) => command.run(machine),
        }
    }
}

/// Serves hook and shim calls, which cannot afford to build the whole command-line parser.
pub fn without_parsing() -> Option<ExitCode> {
    if let Some(code) = serve_if_shim() {
        return Some(code);
    }
    match std::env::args_os().collect::<Vec<_>>().as_slice() {
        [_, command, agent] if command == "hook" => {
            Some(serve_hook(Agent::named(agent.to_str()?)?, false))
        }
        [_, command, agent, flag] if command == "hook" && flag == AFTER_FLAG => {
            Some(serve_hook(Agent::named(agent.to_str()?)?, true))
        }
        _ => None,
    }
}

fn serve_hook(agent: &Agent, is_after: bool) -> ExitCode {
    let code = if is_after {
        after::serve(agent)
    } else {
        hook::serve(agent, folder::chosen)
    };
    undo::prune_later(&Machine::current());
    code
}

fn agent_name() -> impl TypedValueParser<Value = &'static Agent> {
    PossibleValuesParser::new(agents::ALL.map(|agent| agent.name))
        .try_map(|name| Agent::named(&name).ok_or("no such agent"))
}

/// The project of an agent that is started here.
fn project(machine: &Machine) -> PathBuf {
    let cwd = std::env::current_dir().unwrap_or_else(|_| machine.home.clone());
    facts::project_root(
        &Invocation::new("doctor", "", Call::Fetch(Vec::new()), cwd),
        machine,
    )
}
