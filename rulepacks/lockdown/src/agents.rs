//! The agents that a call can start.

use rules_sdk::{Args, Command, Syntax};

/// Their programs, and the names by which `npx` and its like run them.
pub const PROGRAMS: &[&str] = &[
    "claude",
    "claude-code",
    "codex",
    "gemini",
    "gemini-cli",
    "grok",
    "grok-cli",
    "copilot",
    "opencode",
    "opencode-ai",
    "cursor-agent",
    "cline",
    "aider",
    "aider-chat",
    "amp",
    "droid",
    "qwen",
    "qwen-code",
    "kiro-cli",
    "agy",
    "antigravity",
];

const OPTIONS: Syntax = Syntax::exact(
    "--approval-mode= --permission-mode= -a|--ask-for-approval= -s|--sandbox=? --mcp-config= -c|--config=? -m|--model= \
     --append-system-prompt= --system-prompt= --prompt= --message= -t|--transport= --scope= -y|--yolo",
);

/// The agent that the command starts, by the name that guard calls it.
pub fn started_by<'a>(command: &'a Command) -> Option<&'a str> {
    named(command.program())
}

pub fn named(program: &str) -> Option<&str> {
    PROGRAMS
        .contains(&program)
        .then(|| program.split_once('-').map_or(program, |(name, _)| name))
}

pub fn arguments<'a>(command: &'a Command) -> Args<'a> {
    command.parse(&OPTIONS)
}
