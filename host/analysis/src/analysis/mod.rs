//! Works out what a call would do, without running any of it.
//!
//! `shell` walks the text as a shell would, and hands each program run to its description in
//! `programs`, which records effects through a [`run::Run`].

mod budget;
mod control;
mod disk;
mod dispatch;
mod installed;
mod joins;
mod limits;
mod mcp_commands;
mod origins;
pub mod programs;
mod run;
mod scope;
mod script;
mod script_files;
mod shell;
mod streams;
mod target;
mod tools;
mod unknown;
mod unread;
mod variables;
mod verbs;
mod walker;

use guard_base::catalogue::Catalogue;
use guard_base::model::{Analysis, Call, Class, Invocation, Mark};
use guard_base::system::Machine;
use scope::Scope;
pub use tools::is_unknown_tool;
use walker::Walker;

use crate::facts;

/// Gives an MCP tool, by server and name, the class that the user's config sets for it.
pub type McpClasses<'a> = &'a dyn Fn(&str, &str) -> Option<Class>;

pub fn analyse(invocation: &Invocation, machine: &Machine, mcp_classes: McpClasses) -> Analysis {
    analyse_with(Catalogue::default(), invocation, machine, mcp_classes)
}

/// The same with a catalogue to which a pack or a config file may have added.
pub fn analyse_with(
    catalogue: Catalogue,
    invocation: &Invocation,
    machine: &Machine,
    mcp_classes: McpClasses,
) -> Analysis {
    let find_project = || facts::project_root(invocation, machine);
    let mut walker = Walker::new(machine, catalogue, &find_project);
    let mut scope = Scope::new(unknown::import(&invocation.cwd.to_string_lossy()));
    match &invocation.call {
        Call::Shell(text) => {
            scope.options.zsh = shell::is_zsh_agent(&invocation.agent, machine);
            walker.shell(&unknown::import(text), scope);
        }
        Call::Argv(argv) => {
            // A shim sees what scripts and build tools run, and cannot tell that from what the agent typed.
            scope.submitted = false;
            let argv: Vec<_> = argv
                .iter()
                .map(|word| unknown::import(&word.to_string_lossy()))
                .collect();
            walker.launch(&argv, &mut scope);
        }
        Call::Files(uses) => tools::files(&mut walker, scope, uses),
        Call::Fetch(urls) => tools::fetch(&mut walker, scope, urls),
        Call::Mcp {
            server,
            tool,
            input,
        } => tools::mcp(
            &mut walker,
            scope,
            &invocation.tool,
            server,
            tool,
            input,
            mcp_classes(server, tool),
        ),
        Call::Other(input) => tools::other(&mut walker, scope, &invocation.tool, input),
    }
    let transcript = walker.streams.replace_output(String::new());
    walker.flow(&transcript, Mark::Shown);
    walker.analysis
}
