//! Where zsh differs from bash.
//!
//! `grammar` respells zsh's own commands as tokens that the bash parser accepts, so one walk serves both shells.
//! Words are expanded by zsh's rules: `expansion` parses `$…`, `parameters` works out its value, and `glob` finds files.

mod builtins;
pub mod expansion;
pub mod glob;
pub mod grammar;
mod modifiers;
mod options;
mod parameters;
pub mod pattern;
mod qualifiers;
mod subscripts;
mod tokens;
mod zmv;

use guard_base::system::Machine;

/// These agents start bash whatever the user's shell is.
const ALWAYS_BASH: [&str; 2] = ["gemini", "copilot"];

/// Whether zsh calls a function of this name by itself, as it runs a trap.
pub fn is_hook(function: &str) -> bool {
    function.starts_with("TRAP") || matches!(function, "chpwd" | "zshexit")
}

/// Whether the agent hands its commands to zsh.
pub fn is_shell_of(agent: &str, machine: &Machine) -> bool {
    let mut shell = machine.var("SHELL");
    if agent == "claude" {
        shell = machine.var("CLAUDE_CODE_SHELL").or(shell);
    }
    let name = shell.and_then(|path| path.rsplit('/').next());
    !ALWAYS_BASH.contains(&agent) && name.is_some_and(|name| name.starts_with("zsh"))
}
