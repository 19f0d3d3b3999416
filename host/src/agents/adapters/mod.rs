//! One file an agent.

mod claude;
mod cline;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod opencode;
mod windsurf;

use std::path::{Path, PathBuf};

pub use claude::CLAUDE;
pub use cline::CLINE;
pub use codex::CODEX;
pub use copilot::COPILOT;
pub use cursor::CURSOR;
pub use gemini::GEMINI;
pub use opencode::OPENCODE;
pub use windsurf::WINDSURF;

use crate::system::{Machine, paths};

/// How long an agent waits for the hook. guard's own deadline comes well before, since most agents then run the call.
const TIMEOUT_SECONDS: u32 = 30;

/// The folder in which the hook's shell was started, for agents that run their hooks at the project's root.
fn hook_folder(machine: &Machine) -> Option<&str> {
    machine.var("PWD").filter(|folder| {
        std::env::current_dir().is_ok_and(|cwd| cwd == paths::real(Path::new(folder)))
    })
}

/// The folder that a variable names, or the usual one below the home.
fn folder(machine: &Machine, variable: &str, usual: &str) -> PathBuf {
    machine
        .home
        .join(machine.expand_tilde(machine.var(variable).unwrap_or(usual)))
}
