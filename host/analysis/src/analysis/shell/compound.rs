//! Blocks, conditionals and loops.

use std::mem;

use brush_parser::ast::{
    CaseClauseCommand, CaseItemPostAction, CompoundCommand, CompoundList, CompoundListItem,
    ForClauseCommand, IfClauseCommand, Pipeline, WhileOrUntilClauseCommand, Word,
};
use guard_base::model::Pattern;

use super::fields::Reading;
use crate::analysis::control::LoopJumps;
use crate::analysis::scope::{Outcome, Scope};
use crate::analysis::unknown::is_known;
use crate::analysis::walker::Walker;

/// A second round sees what the first one assigned. Only a loop that shifts its arguments gets more.
const OPEN_LOOP_ROUNDS: usize = 2;

/// The most and the fewest that there may be. `shift` lowers one or the other.
fn arguments_left(scope: &Scope) -> (Option<usize>, Option<usize>) {
    let Some(arguments) = scope.variables.get("@") else {
        return (None, None);
    };
    let counts = arguments.values.iter().map(|words| words.len());
    (counts.clone().max(), counts.min())
}

/// The list's only pipeline, if it has no `;`, `&&` or `||`.
fn sole_pipeline(list: &CompoundList) -> Option<&Pipeline> {
    match list.0.as_slice() {
        [CompoundListItem(chain, _)] if chain.additional.is_empty() => Some(&chain.first),
        _ => None,
    }
}

impl Walker<'_> {
    pub(super) fn compound(&mut self, command: &CompoundCommand, mut scope: Scope) -> Outcome {
        match command {
            CompoundCommand::BraceGroup(group) => self.list(&group.list, scope),
            CompoundCommand::Subshell(inner) => {
                self.subshell(scope, |walker, scope| walker.list(&inner.list, scope))
            }
            CompoundCommand::Coprocess(inner) => {
                self.subshell(scope, |walker, scope| walker.command(&inner.body, scope))
            }
            CompoundCommand::IfClause(clause) => self.conditional(clause, scope),
            CompoundCommand::CaseClause(clause) => {
                self.for_each_value(&clause.value.value, scope, |walker, scope| {
                    walker.case(clause, scope)
                })
            }
            CompoundCommand::ForClause(clause) => {
                self.looping(|walker| walker.for_loop(clause, scope))
            }
            CompoundCommand::WhileClause(WhileOrUntilClauseCommand(condition, body, _)) => self
                .open_loop(&body.list, scope, |walker, scope| {
                    walker.list(condition, scope)
                }),
            CompoundCommand::UntilClause(WhileOrUntilClauseCommand(condition, body, _)) => self
                .open_loop(&body.list, scope, |walker, scope| {
                    walker.list(condition, scope).negated()
                }),
            CompoundCommand::ArithmeticForClause(clause) => {
                for expression in [&clause.initializer, &clause.condition, &clause.updater]
                    .into_iter()
                    .flatten()
                {
                    self.arithmetic(&expression.value, &mut scope);
                }
                self.open_loop(&clause.body.list, scope, |_, scope| Outcome::either(scope))
            }
            CompoundCommand::Arithmetic(command) => {
                self.arithmetic(&command.expr.value, &mut scope);
                Outcome::either(scope)
            }
        }
    }

    fn conditional(&mut self, clause: &IfClauseCommand, scope: Scope) -> Outcome {
        let others = clause
            .elses
            .iter()
            .flatten()
            .map(|other| (other.condition.as_ref(), &other.body));
        let mut outcome = Outcome::default();
        let mut undecided = Some(scope);
        // A link that one branch makes is not there in the next.
        let mut links = Vec::new();
        for (condition, body) in [(Some(&clause.condition), &clause.then)]
            .into_iter()
            .chain(others)
        {
            let Some(scope) = undecided.take() else { break };
            let (follows, links_before) = (scope.follows, self.disk.links_made());
            let tested = match condition {
                Some(condition) => self.test(|walker| walker.list(condition, scope)),
                None => Outcome::success(scope),
            };
            let pipeline = condition.and_then(sole_pipeline);
            // What has failed cannot be counted as done. After `!`, the other branch is the one of success.
            let is_negated = pipeline.is_some_and(|pipeline| pipeline.bang);
            undecided = if is_negated {
                tested.failed
            } else {
                tested.failed.map(|scope| Scope { follows, ..scope })
            };

            let links_before_body = self.disk.links_made();
            outcome = self.branch(outcome, body, tested.ok);
            links.extend(self.disk.take_back_links(links_before_body));
            if let Some(pipeline) = pipeline {
                links.extend(self.take_back_failed_link(pipeline, links_before));
            }
        }
        self.disk.put_back_links(links);
        self.join_outcomes(
            outcome,
            Outcome {
                ok: undecided,
                failed: None,
            },
        )
    }

    fn branch(&mut self, others: Outcome, body: &CompoundList, scope: Option<Scope>) -> Outcome {
        let outcome = scope
            .map(|scope| self.list(body, scope))
            .unwrap_or_default();
        self.join_outcomes(others, outcome)
    }

    fn case(&mut self, clause: &CaseClauseCommand, mut scope: Scope) -> Outcome {
        let values = self.text(&clause.value.value, &mut scope);
        let mut outcome = Outcome::default();
        let mut undecided = Some(scope);
        // The state that `;&` passes on to the next item.
        let mut falling = None;
        let links_before = self.disk.links_made();
        let mut links = Vec::new();
        let is_exclusive = clause
            .cases
            .iter()
            .all(|item| matches!(item.post_action, CaseItemPostAction::ExitCase));
        for item in &clause.cases {
            let mut entering = falling.take();
            if let Some(mut scope) = undecided.take() {
                let tested = Outcome::of(
                    self.any_pattern_matches(&item.patterns, &values, &mut scope),
                    scope,
                );
                if tested.is_uncertain() {
                    self.control.count_forks(1);
                }
                entering = self.join(entering, tested.ok);
                undecided = tested.failed;
            }
            let done = match (entering, &item.cmd) {
                (Some(scope), Some(body)) => self.list(body, scope),
                (ok, _) => Outcome { ok, failed: None },
            };
            if is_exclusive {
                links.extend(self.disk.take_back_links(links_before));
            }
            match item.post_action {
                CaseItemPostAction::ExitCase => outcome = self.join_outcomes(outcome, done),
                CaseItemPostAction::UnconditionallyExecuteNextCaseItem => {
                    falling = self.afterwards(done)
                }
                CaseItemPostAction::ContinueEvaluatingCases => {
                    let done = self.afterwards(done);
                    undecided = self.join(undecided, done);
                }
            }
        }
        self.disk.put_back_links(links);
        let ok = self.join(undecided, falling);
        self.join_outcomes(outcome, Outcome { ok, failed: None })
    }

    fn any_pattern_matches(
        &mut self,
        words: &[Word],
        values: &[String],
        scope: &mut Scope,
    ) -> Option<bool> {
        let patterns: Vec<_> = words
            .iter()
            .flat_map(|word| self.patterns(&word.value, scope))
            .collect();
        if patterns.iter().any(|pattern| pattern == "*") {
            return Some(true);
        }
        let is_plain =
            |pattern: &String| is_known(pattern) && !pattern.contains(['(', '<', '^', '#', '~']);
        let [value] = values else { return None };
        if !is_known(value) || patterns.len() != words.len() || !patterns.iter().all(is_plain) {
            return None;
        }
        Some(
            patterns
                .iter()
                .any(|pattern| Pattern::new(pattern).matches(value)),
        )
    }

    fn for_loop(&mut self, clause: &ForClauseCommand, mut scope: Scope) -> Option<Scope> {
        let words: Vec<&str> = match &clause.values {
            Some(words) => words.iter().map(|word| word.value.as_str()).collect(),
            None => vec!["\"$@\""],
        };
        let expanded: Vec<_> = words
            .iter()
            .flat_map(|word| self.expand(word, &mut scope))
            .flatten()
            .collect();
        let mut values = Vec::new();
        for one_dir in scope
            .each_dir()
            .filter(|scope| scope.assumption().is_none())
        {
            let here: Vec<_> = expanded
                .iter()
                .flat_map(|word| self.fields(word, Reading::Symbolic, &one_dir))
                .collect();
            if here != values {
                values.extend(here);
            }
        }

        // An unknown list may be empty, and then the body never runs.
        let is_known_list = values.iter().all(|value| is_known(value));
        let skipped = if is_known_list {
            None
        } else {
            Some(scope.clone())
        };
        self.control.count_forks(1);
        let mut current = Some(scope);
        // A loop in zsh may have several variables, which take the values in turn.
        let names: Vec<_> = clause.variable_name.split(' ').collect();
        for values in values.chunks(names.len()) {
            let Some(mut scope) = current.take() else {
                break;
            };
            for (index, name) in names.iter().enumerate() {
                let value = self.item_of(values.get(index).map_or("", String::as_str), &scope);
                scope.set(name, &value);
            }
            current = self.round(&clause.body.list, scope);
        }
        self.join(current, skipped)
    }

    /// A loop whose rounds cannot be counted.
    fn open_loop(
        &mut self,
        body: &CompoundList,
        scope: Scope,
        condition: impl Fn(&mut Self, Scope) -> Outcome,
    ) -> Outcome {
        self.looping(|walker| {
            let (mut current, mut left) = (Some(scope), None);
            for round in 1.. {
                let Some(scope) = current.take() else { break };
                let tested = walker.test(|walker| condition(walker, scope));
                left = walker.join(left, tested.failed);
                let Some(entering) = tested.ok else { break };
                let before = entering.clone();
                current = walker.round(body, entering);
                let Some(after) = &current else { break };
                let is_settled = after.variables == before.variables && after.dirs == before.dirs;
                let has_shifted = arguments_left(after) < arguments_left(&before);
                if is_settled || (round >= OPEN_LOOP_ROUNDS && !has_shifted) {
                    break;
                }
            }
            walker.join(left, current)
        })
    }

    /// Walks a loop's rounds, and takes in the states that break out of them.
    fn looping(&mut self, rounds: impl FnOnce(&mut Self) -> Option<Scope>) -> Outcome {
        let outer = self.control.jumps().in_loop.replace(LoopJumps::default());
        let finished = rounds(self);
        let jumps = mem::replace(&mut self.control.jumps().in_loop, outer).unwrap_or_default();
        let left = self.join(jumps.continued, jumps.broke);
        self.join(finished, left)
            .map(Outcome::either)
            .unwrap_or_default()
    }

    fn round(&mut self, body: &CompoundList, scope: Scope) -> Option<Scope> {
        let outcome = self.list(body, scope);
        let finished = self.afterwards(outcome);
        let jumps = self.control.jumps().in_loop.as_mut();
        let continued = jumps.and_then(|jumps| jumps.continued.take());
        self.join(finished, continued)
    }
}
