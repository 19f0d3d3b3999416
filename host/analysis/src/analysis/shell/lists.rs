//! Whole scripts, lists and pipelines.

use std::mem;

use brush_parser::ast::{
    AndOr, AndOrList, Command, CompoundCommand, CompoundList, CompoundListItem, Pipeline,
    SeparatorOperator,
};

use super::parse::parse;
use crate::analysis::control::ShellEnd;
use crate::analysis::disk::Link;
use crate::analysis::limits::cost;
use crate::analysis::scope::{Outcome, Scope};
use crate::analysis::walker::Walker;

impl Walker<'_> {
    /// Walks text in a shell of its own.
    pub fn shell(&mut self, text: &str, scope: Scope) {
        let testing = self.control.set_testing(false);
        let mut reaches_success = false;
        let outcome = self.subshell(scope, |walker, scope| {
            let outcome = walker.evaluate(text, scope);
            reaches_success = outcome.ok.is_some();
            outcome
        });
        let follows = outcome.ok.and_then(|scope| scope.follows);
        self.control.end_shell(ShellEnd {
            reaches_success,
            follows,
        });
        self.control.set_testing(testing);
    }

    /// Walks text in the current shell, as `eval` does.
    pub fn evaluate(&mut self, text: &str, scope: Scope) -> Outcome {
        if !self.spend(0, cost::PARSED_BYTE * text.len()) {
            return Outcome::default();
        }
        let (program, problem) = parse(text, scope.options.zsh);
        let is_whole = problem.is_none();
        if let Some(problem) = problem {
            self.report(problem);
        }
        let lists = program
            .iter()
            .flat_map(|program| &program.complete_commands);
        let outcome = self.sequence(lists.flat_map(|list| &list.0), scope);
        if is_whole {
            outcome
        } else {
            self.afterwards(outcome)
                .map(Outcome::either)
                .unwrap_or_default()
        }
    }

    /// Walks something whose changes to the shell's state do not last, and then its traps.
    pub(super) fn subshell(
        &mut self,
        scope: Scope,
        walk: impl FnOnce(&mut Self, Scope) -> Outcome,
    ) -> Outcome {
        let first_command = self.analysis.commands.len();
        let outer = mem::take(self.control.jumps());
        let mut inner = walk(
            self,
            Scope {
                traps: Vec::new(),
                ..scope.clone()
            },
        );
        let jumps = mem::take(self.control.jumps());
        let may_fail = jumps.exited.is_some() || inner.failed.is_some() || inner.ok.is_none();
        // An `exit` may report success without having reached a save, or after it has failed.
        let may_exit_well = jumps
            .exited
            .as_ref()
            .is_some_and(|exited| !exited.ended_by_failure);
        let follows = match &inner.ok {
            Some(_) if may_exit_well && self.saves_since(first_command) => scope.follows,
            Some(ok) => ok.follows,
            None => scope.follows,
        };

        inner.failed = self.join(
            inner.failed,
            jumps.exited.filter(|exited| !exited.traps.is_empty()),
        );
        if let Some(mut last) = self.afterwards(inner) {
            for handler in mem::take(&mut last.traps) {
                self.evaluate(
                    &handler,
                    Scope {
                        ended_by_failure: false,
                        ..last.clone()
                    },
                );
            }
        }
        *self.control.jumps() = outer;
        Outcome {
            failed: may_fail.then(|| scope.clone()),
            ok: Some(Scope { follows, ..scope }),
        }
    }

    /// Ends the shell on this path.
    pub(super) fn exit(&mut self, scope: Scope) {
        let earlier = self.control.jumps().exited.take();
        let only_failures = scope.ended_by_failure
            && earlier
                .as_ref()
                .is_none_or(|earlier| earlier.ended_by_failure);
        // Only traps look at the state afterwards, and a state without traps would blur theirs.
        let mut exited = match earlier {
            Some(earlier) if scope.traps.is_empty() => Some(earlier),
            earlier => self.join(
                earlier.filter(|earlier| !earlier.traps.is_empty()),
                Some(scope),
            ),
        };
        if let Some(exited) = &mut exited {
            exited.ended_by_failure = only_failures;
        }
        self.control.jumps().exited = exited;
    }

    pub(super) fn list(&mut self, list: &CompoundList, scope: Scope) -> Outcome {
        self.sequence(list.0.iter(), scope)
    }

    /// Walks something whose failure is looked at, so that `set -e` ignores it.
    pub(super) fn test(&mut self, walk: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let outer = self.control.set_testing(true);
        let outcome = walk(self);
        self.control.set_testing(outer);
        if outcome.is_uncertain() {
            self.control.count_forks(1);
        }
        outcome
    }

    fn sequence<'a>(
        &mut self,
        items: impl Iterator<Item = &'a CompoundListItem>,
        scope: Scope,
    ) -> Outcome {
        let mut outcome = Outcome::success(scope);
        for CompoundListItem(chain, separator) in items {
            let Some(scope) = self.afterwards(mem::take(&mut outcome)) else {
                break;
            };
            outcome = match separator {
                SeparatorOperator::Sequence => self.chain(chain, scope),
                SeparatorOperator::Async => {
                    self.control.start_concurrent();
                    self.subshell(scope.clone(), |walker, scope| walker.chain(chain, scope));
                    self.control.end_concurrent();
                    Outcome::success(scope)
                }
            };
        }
        outcome
    }

    fn chain(&mut self, chain: &AndOrList, scope: Scope) -> Outcome {
        let follows = scope.follows;
        let mut links_before = self.disk.links_made();
        let mut previous = &chain.first;
        let mut unmade_links = Vec::new();
        let mut outcome = self.chained_pipeline(&chain.first, chain.additional.is_empty(), scope);
        for (index, next) in chain.additional.iter().enumerate() {
            let (pipeline, start) = match next {
                AndOr::And(pipeline) => {
                    self.disk.put_back_links(mem::take(&mut unmade_links));
                    (pipeline, outcome.ok.take())
                }
                // What has failed cannot be counted as done.
                AndOr::Or(pipeline) => {
                    unmade_links.extend(self.take_back_failed_link(previous, links_before));
                    let failed = outcome.failed.take();
                    (pipeline, failed.map(|scope| Scope { follows, ..scope }))
                }
            };
            previous = pipeline;
            links_before = self.disk.links_made();
            if let Some(start) = start {
                let next =
                    self.chained_pipeline(pipeline, index + 1 == chain.additional.len(), start);
                outcome = self.join_outcomes(outcome, next);
            }
        }
        self.disk.put_back_links(unmade_links);
        outcome
    }

    /// Where a lone `ln` has failed, its link is not there. Anything longer may have failed after making it.
    pub(super) fn take_back_failed_link(
        &mut self,
        failed: &Pipeline,
        links_before: usize,
    ) -> Vec<Link> {
        let is_ln = match failed.seq.as_slice() {
            [Command::Simple(simple)] => simple
                .word_or_name
                .as_ref()
                .is_some_and(|name| name.value == "ln"),
            _ => false,
        };
        if is_ln && !failed.bang && self.disk.links_made() == links_before + 1 {
            return self.disk.take_back_links(links_before);
        }
        Vec::new()
    }

    /// One pipeline of a chain of `&&` and `||`. `set -e` applies only to the last.
    fn chained_pipeline(&mut self, pipeline: &Pipeline, is_last: bool, scope: Scope) -> Outcome {
        if !is_last || pipeline.bang {
            let outcome = self.test(|walker| walker.pipeline(pipeline, scope));
            return if pipeline.bang {
                outcome.negated()
            } else {
                outcome
            };
        }
        let mut outcome = self.pipeline(pipeline, scope);
        // A block that fails without ending the shell has failed in a test, which `set -e` forgives.
        // A subshell is not forgiven.
        let is_block = match pipeline.seq.as_slice() {
            [Command::Compound(compound, _)] => !matches!(compound, CompoundCommand::Subshell(_)),
            _ => false,
        };
        if let Some(failed) = outcome
            .failed
            .take_if(|failed| failed.options.errexit && !self.control.is_testing() && !is_block)
        {
            self.exit(Scope {
                ended_by_failure: true,
                ..failed
            });
        }
        outcome
    }

    fn pipeline(&mut self, pipeline: &Pipeline, mut scope: Scope) -> Outcome {
        if let [command] = pipeline.seq.as_slice() {
            return self.command(command, scope);
        }
        self.control.start_concurrent();
        let mut text = self.streams.input().to_string();
        let mut successful_save = None;
        let mut last_stage = Outcome::default();
        for (index, command) in pipeline.seq.iter().enumerate() {
            let first_command = self.analysis.commands.len();
            // zsh runs the last stage itself, so `… | read name` sets a variable that lasts.
            let lasts = scope.options.zsh && index + 1 == pipeline.seq.len();
            let stage = |walker: &mut Self| {
                if lasts {
                    return walker.command(command, scope.clone());
                }
                walker.subshell(scope.clone(), |walker, scope| {
                    walker.command(command, scope)
                })
            };
            let (outcome, printed) = self.capture(|walker| walker.feed(&text, stage));
            let follows = outcome.ok.as_ref().map_or(scope.follows, |ok| ok.follows);
            if lasts {
                last_stage = outcome;
            }
            // The stages run side by side, so none may count on another's save.
            // Afterwards it counts only if the pipeline's status speaks for that stage.
            if !self.saves_since(first_command) {
                scope.follows = follows;
            } else if scope.options.pipefail || index + 1 == pipeline.seq.len() {
                successful_save = follows;
            }
            text = printed;
        }
        self.control.end_concurrent();
        self.streams.print(&text);
        let follows = successful_save.or(scope.follows);
        let failed = last_stage.failed.or_else(|| last_stage.ok.clone());
        Outcome {
            ok: Some(Scope {
                follows,
                ..last_stage.ok.unwrap_or_else(|| scope.clone())
            }),
            failed: Some(Scope {
                follows: scope.follows,
                ..failed.unwrap_or(scope)
            }),
        }
    }

    pub(super) fn command(&mut self, command: &Command, mut scope: Scope) -> Outcome {
        self.descend(|walker| match command {
            Command::Simple(simple) => walker.simple(simple, scope),
            Command::Compound(compound, redirections) => walker.redirected(
                redirections.iter().flat_map(|list| &list.0),
                scope,
                |walker, scope| walker.compound(compound, scope),
            ),
            Command::ExtendedTest(test, redirections) => walker.redirected(
                redirections.iter().flat_map(|list| &list.0),
                scope,
                |walker, scope| walker.extended_test(&test.expr, scope),
            ),
            Command::Function(function) => {
                let name = brush_parser::unquote_str(&function.fname.value);
                if scope.options.zsh && super::zsh::is_hook(&name) {
                    scope.traps.push(name.as_str().into());
                }
                std::rc::Rc::make_mut(&mut scope.functions)
                    .insert(name, function.body.clone().into());
                Outcome::success(scope)
            }
        })
    }
}
