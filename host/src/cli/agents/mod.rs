//! The commands that put guard in front of an agent.

mod doctor;
mod hook_json;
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
    /// Judge the tool call on standard input (agents run this)
    Hook {
        /// The agent that sends it, or `json` for any other framework
        #[arg(value_name = "AGENT", value_parser = sender_name())]
        sender: Sender,
        /// Judge nothing, and report unsaved work that the finished call destroyed
        #[arg(long)]
        after: bool,
    },
    /// Install or remove stand-ins for programs such as git and rm
    #[command(subcommand)]
    Shim(shim::Shim),
    Exec(shim::Exec),
}

/// Who calls a hook.
#[derive(Clone, Copy)]
pub enum Sender {
    Agent(&'static Agent),
    Framework,
}

impl Sender {
    fn named(name: &str) -> Option<Self> {
        if name == agents::json::NAME {
            return Some(Self::Framework);
        }
        Agent::named(name).map(Self::Agent)
    }
}

impl Command {
    pub fn run(self, machine: &Machine) -> anyhow::Result<ExitCode> {
        match self {
            Self::Init(command) => command.run(machine),
            Self::Doctor(command) => command.run(machine),
            Self::Hook { sender, after } => Ok(serve_hook(sender, after)),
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
            Some(serve_hook(Sender::named(agent.to_str()?)?, false))
        }
        [_, command, agent, flag] if command == "hook" && flag == AFTER_FLAG => {
            Some(serve_hook(Sender::named(agent.to_str()?)?, true))
        }
        _ => None,
    }
}

fn serve_hook(sender: Sender, is_after: bool) -> ExitCode {
    let code = match sender {
        Sender::Agent(agent) if is_after => after::serve(agent),
        Sender::Agent(agent) => hook::serve(agent, folder::chosen),
        Sender::Framework if is_after => hook_json::after_call(),
        Sender::Framework => hook_json::before_call(),
    };
    undo::prune_later(&Machine::current());
    code
}

fn sender_name() -> impl TypedValueParser<Value = Sender> {
    let names = agents::ALL.map(|agent| agent.name);
    PossibleValuesParser::new(names.into_iter().chain([agents::json::NAME]))
        .try_map(|name| Sender::named(&name).ok_or("no such agent"))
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
