//! A simple command: its assignments, its words, and each reading of them.

use std::rc::Rc;

use brush_parser::ast::{Assignment, CommandPrefixOrSuffixItem as Item, SimpleCommand};
use guard_base::model::{Class, Fact, Mark};

use super::assign::name_of;
use super::fields::Reading;
use super::words::{Alternatives, Expanded};
use crate::analysis::scope::{Outcome, Scope};
use crate::analysis::unknown::{self, Assumption, Empty};
use crate::analysis::walker::Walker;
use crate::analysis::{limits, programs};
use crate::facts::notes;

const DECLARING: &[&str] = &["export", "local", "declare", "typeset", "readonly"];

impl Walker<'_> {
    pub(super) fn simple(&mut self, command: &SimpleCommand, scope: Scope) -> Outcome {
        let prefix = command.prefix.as_ref().map_or(&[][..], |prefix| &prefix.0);
        let suffix = command.suffix.as_ref().map_or(&[][..], |suffix| &suffix.0);
        let redirections = prefix.iter().chain(suffix).filter_map(|item| match item {
            Item::IoRedirect(redirection) => Some(redirection),
            _ => None,
        });
        let assignments = assignments(prefix);
        self.redirected(redirections, scope, |walker, scope| {
            match command
                .word_or_name
                .as_ref()
                .map(|name| name.value.as_str())
            {
                None => walker.assign_all(&assignments, scope),
                Some(name @ ("[" | "test")) => {
                    let text: String = suffix.iter().map(Item::to_string).collect();
                    walker.for_each_value(&text, scope, |walker, scope| {
                        walker.invoke(name, suffix, &assignments, scope)
                    })
                }
                Some(name) => walker.invoke(name, suffix, &assignments, scope),
            }
        })
    }

    /// Assignments alone end as their last substitution does, and one that succeeds has printed something.
    fn assign_all(&mut self, assignments: &[&Assignment], mut scope: Scope) -> Outcome {
        let commands = self.analysis.commands.len();
        for assignment in assignments {
            if !self.assign(assignment, &mut scope) {
                self.exit(scope);
                return Outcome::default();
            }
        }
        let last = assignments
            .last()
            .and_then(|assignment| scope.variables.get(name_of(assignment)));
        let text = last
            .map(|variable| variable.values.concat().concat())
            .unwrap_or_default();
        let can_fail = |part: &char| {
            self.unknowns
                .get(*part)
                .is_some_and(|unknown| unknown.empty == Empty::Possibly)
        };
        let substitutes = assignments.last().is_some_and(|last| {
            ["$(", "`"]
                .iter()
                .any(|opener| last.value.to_string().contains(opener))
        });
        if !substitutes && commands == self.analysis.commands.len() {
            return Outcome::success(scope);
        }
        let mut ok = scope.clone();
        ok.fill(unknown::parts(&text).filter(can_fail));
        Outcome {
            ok: Some(ok),
            failed: Some(scope),
        }
    }

    fn invoke(
        &mut self,
        name: &str,
        suffix: &[Item],
        assignments: &[&Assignment],
        mut scope: Scope,
    ) -> Outcome {
        let mut words = self.expand(name, &mut scope);
        for item in suffix {
            match item {
                Item::AssignmentWord(assignment, _) if DECLARING.contains(&name) => {
                    self.make_local(name, name_of(assignment), &scope);
                    self.assign(assignment, &mut scope);
                    words.push(vec![Expanded::quoted(name_of(assignment).to_owned())]);
                }
                Item::AssignmentWord(assignment, word) if word.value.contains("=~") => {
                    let values = self.text(&assignment.value.to_string(), &mut scope);
                    words.push(
                        values
                            .iter()
                            .map(|value| Expanded::quoted(format!("{}={value}", assignment.name)))
                            .collect(),
                    );
                }
                Item::Word(word) | Item::AssignmentWord(_, word) => {
                    words.extend(self.expand(&word.value, &mut scope))
                }
                Item::ProcessSubstitution(kind, inner) => words.push(vec![Expanded::quoted(
                    self.process_substitution(kind, inner, &scope),
                )]),
                Item::IoRedirect(_) => {}
            }
        }
        if words.iter().any(Vec::is_empty) {
            self.exit(scope);
            return Outcome::default();
        }

        let hidden: Vec<_> = assignments
            .iter()
            .map(|one| (name_of(one), scope.variables.get(name_of(one)).cloned()))
            .collect();
        for assignment in assignments {
            self.assign(assignment, &mut scope);
            scope.variables.export(name_of(assignment));
        }
        let abridged = Expanded::quoted(unknown::ABRIDGED.into());
        let mut combinations = combinations(
            &words,
            programs::may_destroy(self.catalogue, name) || name.contains('$'),
            &abridged,
        );
        self.control.count_forks(combinations.len() - 1);
        let last = combinations.pop().unwrap_or_default();
        let mut outcome = Outcome::default();
        for words in combinations {
            if self.has_given_up() {
                break;
            }
            let next = self.run_words(&words, scope.clone());
            outcome = self.join_outcomes(outcome, next);
        }
        let next = self.run_words(&last, scope);
        let mut outcome = self.join_outcomes(outcome, next);
        for (name, saved) in hidden {
            outcome.restore(name, saved.as_ref());
        }
        outcome
    }

    pub(super) fn run_words(&mut self, words: &[&Expanded], scope: Scope) -> Outcome {
        let Some((first, rest)) = words.split_first() else {
            return Outcome::success(scope);
        };
        let mut name = self.fields(first, Reading::Symbolic, &scope);
        if name.len() != 1 {
            let split: Vec<_> = name.into_iter().map(Expanded::quoted).collect();
            return self.descend(|walker| {
                walker.run_words(
                    &split.iter().chain(rest.iter().copied()).collect::<Vec<_>>(),
                    scope,
                )
            });
        }
        let name = name.remove(0);
        // `$SUDO rm …` runs the rest whether or not the first word is there.
        if self.emptiness(&name, &scope) != Empty::Never && !rest.is_empty() {
            self.descend(|walker| walker.run_words(rest, scope.clone()));
        }
        self.try_alias(&name, rest, &scope);
        match scope.functions.get(&name).map(Rc::clone) {
            Some(body) => self.call_function(&name, &body, rest, scope),
            None => self.builtin_or_program(&name, words, scope),
        }
    }

    /// Runs an external program in each directory that the shell may be in, and in each reading.
    pub(super) fn program(&mut self, words: &[&Expanded], mut scope: Scope) -> Outcome {
        let (first_command, followed) = (self.analysis.commands.len(), scope.follows);
        let if_empty = self.empty_assumption(words, &scope);
        let (certain, assumed): (Vec<_>, Vec<_>) = scope
            .each_dir()
            .partition(|scope| scope.assumption().is_none());
        self.control.count_forks(certain.len().saturating_sub(1));
        let mut can_destroy = false;
        for mut here in certain.iter().cloned() {
            let argv = self.argv(words, Reading::Likely, &here);
            self.launch(&argv, &mut here);
            can_destroy = argv
                .first()
                .is_some_and(|program| programs::may_destroy(self.catalogue, program));
            if certain.len() == 1 {
                scope.follows = here.follows;
            }
        }
        if can_destroy {
            if let Some(assumption) = if_empty {
                for here in certain {
                    self.suppose(
                        assumption.clone(),
                        words,
                        Reading::Empty,
                        here,
                        first_command,
                    );
                }
            }
            for here in assumed {
                if let Some(assumption) = here.assumption().cloned() {
                    self.suppose(assumption, words, Reading::Likely, here, first_command);
                }
            }
        }
        if self.saves_since(first_command) {
            return Outcome {
                failed: Some(Scope {
                    follows: followed,
                    ..scope.clone()
                }),
                ok: Some(scope),
            };
        }
        Outcome::either(scope)
    }

    /// Whether a command from this position on saves work, and so counts only where it has succeeded.
    pub fn saves_since(&self, first_command: usize) -> bool {
        self.analysis
            .commands
            .iter()
            .skip(first_command)
            .any(notes::must_succeed)
    }

    pub(super) fn argv(
        &mut self,
        words: &[&Expanded],
        reading: Reading,
        scope: &Scope,
    ) -> Vec<String> {
        words
            .iter()
            .flat_map(|word| self.fields(word, reading, scope))
            .collect()
    }

    /// Walks a command again under an assumption, and adds the files that it would then destroy
    /// to the command as it was first recorded.
    fn suppose(
        &mut self,
        mut assumption: Assumption,
        words: &[&Expanded],
        reading: Reading,
        mut scope: Scope,
        recorded: usize,
    ) {
        assumption.unassigned &= self
            .unknowns
            .assumption()
            .is_none_or(|outer| outer.unassigned);
        let outer = self.unknowns.assume(Some(assumption.clone()));
        let (start, problems) = (self.analysis.commands.len(), self.analysis.problems.len());
        let argv = self.argv(words, reading, &scope);
        self.capture(|walker| walker.launch(&argv, &mut scope));
        self.unknowns.assume(outer);
        if !self.has_given_up() {
            self.analysis.problems.truncate(problems);
        }

        for command in self.analysis.commands.split_off(start) {
            let originals = &mut self.analysis.commands[recorded..];
            let position = originals
                .iter()
                .position(|original| original.program == command.program)
                .unwrap_or(0);
            let Some(original) = originals.get_mut(position) else {
                continue;
            };
            for mut effect in command.effects {
                let destroys = matches!(
                    effect.class,
                    Class::Delete | Class::Move | Class::Permissions
                );
                // A failed `mktemp` is too rare to question every git command in a scratch repository.
                if !destroys || (effect.marks.has(Mark::Discard) && !assumption.unassigned) {
                    continue;
                }
                if !effect.marks.has(Mark::IfEmpty) {
                    effect
                        .mark(Mark::IfEmpty)
                        .note(Fact::IfEmpty, &assumption.spelling);
                    if assumption.unassigned {
                        effect.note(Fact::Unassigned, &assumption.spelling);
                    }
                }
                original.effects.push(effect);
            }
        }
    }
}

fn assignments(items: &[Item]) -> Vec<&Assignment> {
    let assignments = items.iter().filter_map(|item| match item {
        Item::AssignmentWord(assignment, _) => Some(assignment),
        _ => None,
    });
    assignments.collect()
}

/// Every choice of one alternative for each word. If those are too many, enough to try each alternative once,
/// and where a mix of them could do harm, one that stands for the rest.
fn combinations<'a>(
    words: &'a [Alternatives],
    mix_matters: bool,
    abridged: &'a Expanded,
) -> Vec<Vec<&'a Expanded>> {
    let longest = words.iter().map(Vec::len).max().unwrap_or(1);
    let count = words.iter().map(Vec::len).fold(1, usize::saturating_mul);
    let mut combinations = Vec::new();
    if count <= limits::ALTERNATIVES.max(longest) {
        // Each word is one digit of the combination's number.
        for mut number in 0..count {
            let mut combination = Vec::with_capacity(words.len());
            for word in words {
                combination.push(&word[number % word.len()]);
                number /= word.len();
            }
            combinations.push(combination);
        }
        return combinations;
    }
    for number in 0..longest {
        combinations.push(
            words
                .iter()
                .map(|word| &word[number % word.len()])
                .collect(),
        );
    }
    if mix_matters {
        let rest = words.iter().map(|word| match word.as_slice() {
            [only] => only,
            _ => abridged,
        });
        combinations.push(rest.collect());
    }
    combinations
}
