//! Whether it is a person who runs a command that lifts a rule.

use std::io::{self, IsTerminal};

use nix::unistd::{getpgrp, getpid, getsid};

use crate::system::process::{self, Process};

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotAPerson {
    #[error("only a person may do this, so it needs a terminal; run it in one of your own")]
    NoTerminal,
    #[error("this is running below the agent {0}; run it yourself, in a terminal of your own")]
    BelowAgent(&'static str),
}

pub fn require() -> Result<(), NotAPerson> {
    check(
        io::stdin().is_terminal() && io::stdout().is_terminal(),
        process::ancestors(),
    )
}

/// Whether this process was typed at a shell's prompt, so that a question holds up no script.
///
/// An interactive shell gives each command a process group of its own. A script's commands share the
/// script's, and a command that was handed a new terminal, as by `ssh -t`, leads the whole session.
pub(crate) fn typed_this_command() -> bool {
    getpgrp() == getpid() && getsid(None) != Ok(getpid())
}

/// Agents have terminals too, so a terminal alone proves nothing.
fn check(
    has_terminal: bool,
    mut ancestors: impl Iterator<Item = Process>,
) -> Result<(), NotAPerson> {
    if !has_terminal {
        return Err(NotAPerson::NoTerminal);
    }
    match ancestors.find_map(|process| process.agent()) {
        Some(agent) => Err(NotAPerson::BelowAgent(agent)),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tree(programs: &[&str]) -> impl Iterator<Item = Process> {
        let argv = |line: &str| line.split(' ').map(str::to_owned).collect();
        programs.iter().map(move |line| Process {
            id: 2,
            parent: 1,
            started: String::new(),
            argv: argv(line),
        })
    }

    #[test]
    fn a_person_has_a_terminal_and_no_agent_anywhere_above() {
        assert_eq!(check(true, tree(&["-zsh", "tmux", "init"])), Ok(()));
        assert_eq!(check(false, tree(&["-zsh"])), Err(NotAPerson::NoTerminal));
        let below_agent = tree(&["script -q", "bash -c x", "node /usr/bin/gemini", "-zsh"]);
        assert_eq!(
            check(true, below_agent),
            Err(NotAPerson::BelowAgent("gemini"))
        );
    }
}
