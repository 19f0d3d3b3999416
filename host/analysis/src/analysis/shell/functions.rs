//! Calls of shell functions and aliases, and recursion through functions and scripts.

use std::mem;
use std::rc::Rc;

use brush_parser::ast::FunctionBody;
use guard_base::model::{Class, Problem};

use super::fields::Reading;
use super::words::Expanded;
use crate::analysis::limits;
use crate::analysis::run::Run;
use crate::analysis::scope::{Outcome, Scope, Value};
use crate::analysis::unknown::is_known;
use crate::analysis::walker::{Frame, Walker};

impl Walker<'_> {
    pub(super) fn call_function(
        &mut self,
        name: &str,
        body: &FunctionBody,
        words: &[&Expanded],
        mut scope: Scope,
    ) -> Outcome {
        let arguments: Value = self.argv(words, Reading::Symbolic, &scope).into();
        if !self.enter_with(name, Rc::clone(&arguments), &scope) {
            return Outcome::either(scope);
        }
        self.make_local("local", "@", &scope);
        scope.assign("@", vec![arguments]);
        let FunctionBody(command, redirections) = body;
        self.leave(|walker| {
            walker.redirected(
                redirections.iter().flat_map(|list| &list.0),
                scope,
                |walker, scope| walker.compound(command, scope),
            )
        })
    }

    /// Walks what an alias of this name stands for. Only some shells expand it, so the plain reading counts too.
    pub(super) fn try_alias(&mut self, name: &str, words: &[&Expanded], scope: &Scope) {
        let Some(text) = scope.aliases.get(name).map(|text| format!("{text} \"$@\"")) else {
            return;
        };
        let mut inner = scope.clone();
        Rc::make_mut(&mut inner.aliases).remove(name);
        inner.assign("@", vec![self.argv(words, Reading::Symbolic, scope).into()]);
        self.subshell(inner, |walker, scope| walker.evaluate(&text, scope));
    }

    /// Opens a frame for a function or script, unless it has recursed enough.
    pub fn enter(&mut self, name: &str, scope: &Scope) -> bool {
        self.enter_with(name, Value::default(), scope)
    }

    /// Anything is followed into itself once, and further for as long as its arguments are known and new.
    pub fn enter_with(&mut self, name: &str, arguments: Value, scope: &Scope) -> bool {
        let mut earlier = self.calls.iter().filter(|frame| frame.name == name);
        let calls = earlier.clone().count();
        // A star is left by a glob that matched nothing, on which a walk through folders would go on for ever.
        let is_real = |word: &String| is_known(word) && !word.contains('*');
        let is_news = arguments.iter().all(is_real)
            && earlier.clone().all(|frame| frame.arguments != arguments);
        if earlier
            .next_back()
            .is_some_and(|frame| frame.forks == self.forks && frame.concurrency < self.concurrency)
        {
            let mut run = Run::start(self, name, &[], scope.clone());
            run.named(Class::Execute, name).note("fork-bomb", "");
            return false;
        }
        if calls >= 2 {
            if !is_news {
                return false;
            }
            self.recursive_calls += 1;
            if calls >= limits::RECURSION || self.recursive_calls > limits::RECURSIVE_CALLS {
                self.report(Problem::Unreadable(format!(
                    "{}, which recurses too far",
                    self.unknowns.show(name)
                )));
                return false;
            }
        }
        let (name, hidden) = (name.to_owned(), Default::default());
        self.calls.push(Frame {
            name,
            arguments,
            forks: self.forks,
            concurrency: self.concurrency,
            hidden,
        });
        true
    }

    /// Walks the body of the frame just entered, and closes it.
    pub(super) fn leave(&mut self, body: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let outer = mem::take(&mut self.jumps.returned);
        let surroundings = (
            mem::replace(&mut self.jumps.in_function, true),
            mem::take(&mut self.jumps.in_loop),
        );
        let finished = body(self);
        (self.jumps.in_function, self.jumps.in_loop) = surroundings;
        let returned = mem::replace(&mut self.jumps.returned, outer);
        let mut outcome = self.join_outcomes(finished, returned);
        for (name, saved) in self.calls.pop().into_iter().flat_map(|frame| frame.hidden) {
            outcome
                .scopes()
                .for_each(|scope| scope.restore(&name, saved.clone()));
        }
        outcome
    }
}
