//! The agents that a call can start.

use rules_sdk::{Args, Command, Fact, Syntax};

/// Picks every command that starts an agent.
pub const SELECTORS: &[&str] = &["fact:agent"];

const OPTIONS: Syntax = Syntax::exact(
    "--approval-mode= --permission-mode= -a|--ask-for-approval= -s|--sandbox=? --mcp-config= -c|--config=? -m|--model= \
     --append-system-prompt= --system-prompt= --prompt= --message= -t|--transport= --scope= -y|--yolo",
);

/// The agent that the command starts, by the name that guard calls it.
pub fn started_by(command: &Command) -> Option<String> {
    command.fact(Fact::Agent, "").pop()
}

pub fn arguments<'a>(command: &'a Command) -> Args<'a> {
    command.parse(&OPTIONS)
}
