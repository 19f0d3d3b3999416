//! Where the walk is in the script's control flow: in which calls, loops, conditions and pipelines.

use std::collections::BTreeMap;
use std::mem;

use super::limits;
use super::scope::{Outcome, Scope};
use super::unknown::is_known;
use super::variables::{Value, Variable};

#[derive(Default)]
pub struct Control {
    jumps: Jumps,
    frames: Vec<Frame>,
    recursive_calls: usize,
    /// How often the walk has taken a branch that may not be taken.
    forks: usize,
    /// How many pipelines and background jobs the walk is inside.
    concurrency: usize,
    /// Inside a condition, where `set -e` does not apply.
    testing: bool,
    last_shell: Option<ShellEnd>,
}

/// How a shell has ended, for a program that goes on only if it has succeeded.
pub struct ShellEnd {
    /// Its last command may succeed. An `exit` on the way does not count.
    pub reaches_success: bool,
    /// The latest command that has surely run, if it has succeeded.
    pub follows: Option<usize>,
}

/// The states that have left by `exit`, `return`, `break` or `continue`. Each waits here for the construct it jumps to.
#[derive(Default)]
pub struct Jumps {
    pub exited: Option<Scope>,
    /// None outside a function, where the shell complains of `return` and carries on.
    pub returned: Option<Outcome>,
    /// None outside a loop, where it does the same for `break` and `continue`.
    pub in_loop: Option<LoopJumps>,
}

#[derive(Default)]
pub struct LoopJumps {
    pub continued: Option<Scope>,
    pub broke: Option<Scope>,
}

/// The variables that a function's `local` ones hide. One that did not exist is `None`.
pub type Hidden = BTreeMap<String, Option<Variable>>;

/// A function or script that is being walked.
struct Frame {
    name: String,
    arguments: Value,
    forks: usize,
    concurrency: usize,
    hidden: Hidden,
}

/// Why a call of a function or script is not followed.
pub enum Recursion {
    /// It starts copies of itself side by side, on no condition.
    ForkBomb,
    /// Another round would show nothing new.
    Repeats,
    TooDeep,
}

impl Control {
    pub fn jumps(&mut self) -> &mut Jumps {
        &mut self.jumps
    }

    pub fn forks(&self) -> usize {
        self.forks
    }

    pub fn count_forks(&mut self, count: usize) {
        self.forks += count;
    }

    pub fn start_concurrent(&mut self) {
        self.concurrency += 1;
    }

    pub fn end_concurrent(&mut self) {
        self.concurrency -= 1;
    }

    pub fn end_shell(&mut self, end: ShellEnd) {
        self.last_shell = Some(end);
    }

    pub fn take_shell_end(&mut self) -> Option<ShellEnd> {
        self.last_shell.take()
    }

    pub fn is_testing(&self) -> bool {
        self.testing
    }

    /// Returns what it was before.
    pub fn set_testing(&mut self, testing: bool) -> bool {
        mem::replace(&mut self.testing, testing)
    }

    /// Anything is followed into itself once, and further for as long as its arguments are known and new.
    pub fn open_frame(&mut self, name: &str, arguments: Value) -> Result<(), Recursion> {
        let earlier: Vec<_> = self
            .frames
            .iter()
            .filter(|frame| frame.name == name)
            .collect();
        if let Some(caller) = earlier.last()
            && caller.forks == self.forks
            && caller.concurrency < self.concurrency
        {
            return Err(Recursion::ForkBomb);
        }
        if earlier.len() >= 2 {
            // A star is left by a glob that matched nothing, on which a walk through folders would go on for ever.
            let are_known = arguments
                .iter()
                .all(|word| is_known(word) && !word.contains('*'));
            if !are_known || earlier.iter().any(|frame| frame.arguments == arguments) {
                return Err(Recursion::Repeats);
            }
            self.recursive_calls += 1;
            if earlier.len() >= limits::RECURSION || self.recursive_calls > limits::RECURSIVE_CALLS
            {
                return Err(Recursion::TooDeep);
            }
        }
        self.frames.push(Frame {
            name: name.to_owned(),
            arguments,
            forks: self.forks,
            concurrency: self.concurrency,
            hidden: Hidden::new(),
        });
        Ok(())
    }

    pub fn close_frame(&mut self) -> Hidden {
        self.frames
            .pop()
            .map(|frame| frame.hidden)
            .unwrap_or_default()
    }

    /// Keeps a variable's value until the frame closes. Says whether that makes it newly local.
    pub fn make_local(&mut self, name: &str, scope: &Scope) -> bool {
        let Some(frame) = self.frames.last_mut() else {
            return false;
        };
        if frame.hidden.contains_key(name) {
            return false;
        }
        frame
            .hidden
            .insert(name.to_owned(), scope.variables.get(name).cloned());
        true
    }
}
