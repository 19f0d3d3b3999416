//! How a file that was on disk before the call is read differently from code that the agent wrote.
//!
//! It is a project's own tool, which could as well be a compiled program. So only what it plainly
//! does counts, and the rest is unseen code, before which the project is saved.

use guard_base::model::{Class, Effect, Extent, Fact, Mark, Target, Test};

use super::Evaluator;
use super::value::Value;

/// Past this many expressions or commands, the rest of a file on disk is unseen code.
const MAX_EXPRESSIONS: usize = 60_000;
const MAX_COMMANDS: usize = 2_000;

/// What calls the function that it is given now, as opposed to keeping it for a request or an event.
const CALLING_BACK: &[&str] = &[
    "then",
    "finally",
    "Promise",
    "setTimeout",
    "setImmediate",
    "nextTick",
    "transaction",
    "$transaction",
    "serialize",
    "connect",
    "reduce",
    "some",
    "every",
    "submit",
    "starmap",
    "to_thread",
    "run",
    "Thread",
    "Process",
];

/// Ruby's blocks are mostly called at once. These keep theirs for later.
const KEEPING_BLOCKS: &[&str] = &[
    "task",
    "file",
    "rule",
    "get",
    "post",
    "put",
    "patch",
    "delete",
    "on",
    "trap",
    "lambda",
    "proc",
    "define_method",
    "describe",
    "test",
    "it",
    "lane",
];

impl Evaluator<'_, '_, '_> {
    pub(super) fn as_on_disk(&mut self, evaluate: impl FnOnce(&mut Self) -> Value) -> Value {
        self.flush();
        let first_command = self.run.walker.analysis.commands.len();
        let first_effect = self.run.command().effects.len();
        let (submitted, followed) = (self.run.scope.submitted, self.run.scope.followed);
        (self.run.scope.submitted, self.run.scope.followed) = (false, true);
        self.is_on_disk = true;

        let value = evaluate(self);
        self.flush();

        self.is_on_disk = false;
        self.leaving = None;
        (self.run.scope.submitted, self.run.scope.followed) = (submitted, followed);
        self.forget_unclear(self.run.index, first_effect);
        for command in first_command..self.run.walker.analysis.commands.len() {
            self.forget_unclear(command, 0);
        }
        value
    }

    /// Counts one expression, and says whether a file on disk is followed any further.
    pub(super) fn may_go_on_in_file(&mut self) -> bool {
        self.expressions_on_disk += 1;
        let commands = self.run.walker.analysis.commands.len() - self.run.index;
        self.expressions_on_disk < MAX_EXPRESSIONS && commands < MAX_COMMANDS
    }

    /// Whether a library function of this name is taken to call the function that it is given.
    pub(super) fn calls_back(&self, dotted: &str) -> bool {
        let name = dotted.rsplit('.').next().unwrap_or(dotted);
        if !self.is_on_disk {
            true
        } else if self.program.language.has_blocks {
            !KEEPING_BLOCKS.contains(&name)
        } else {
            CALLING_BACK.contains(&name)
        }
    }

    /// The effects keep their places, since unknown values refer to them by position.
    fn forget_unclear(&mut self, command: usize, first_effect: usize) {
        let find_project = self.run.walker.find_project;
        let effects = &mut self.run.walker.analysis.commands[command].effects;
        for effect in effects.iter_mut().skip(first_effect) {
            let is_unclear = match effect.file().map(|file| (&file.path, &file.extent)) {
                _ if matches!(effect.class, Class::Read | Class::Send | Class::Execute) => false,
                _ if rests_on_guess(effect) => true,
                Some((_, Extent::Unknown(_))) => true,
                // A sweep within the project with a filter that was not understood.
                Some((root, Extent::Selected(selection))) => {
                    is_undecided(&selection.test) && root.starts_with(find_project())
                }
                _ => false,
            };
            if is_unclear {
                *effect = Effect::new(Class::Unknown, Target::Named(effect.target.to_string()));
            }
        }
    }
}

/// A variable that is set nowhere is plainly empty, but a command's output is not.
fn rests_on_guess(effect: &Effect) -> bool {
    let needs_empty_output = effect
        .noted(Fact::IfEmpty)
        .is_some_and(|value| value.starts_with("$("));
    effect.marks.has(Mark::Unresolved) || needs_empty_output
}

fn is_undecided(test: &Test) -> bool {
    match test {
        Test::Maybe => true,
        Test::Not(inner) => is_undecided(inner),
        Test::All(tests) | Test::Any(tests) => tests.iter().any(is_undecided),
        _ => false,
    }
}
