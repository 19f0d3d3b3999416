//! Calls of shell functions and aliases, and recursion through functions and scripts.

use std::mem;
use std::rc::Rc;

use brush_parser::ast::FunctionBody;
use guard_base::model::{Class, Fact, Problem};

use super::fields::Reading;
use super::words::Expanded;
use crate::analysis::control::Recursion;
use crate::analysis::run::Run;
use crate::analysis::scope::{Outcome, Scope};
use crate::analysis::variables::Value;
use crate::analysis::walker::Walker;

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
        self.control.make_local("@", &scope);
        scope.assign("@", vec![arguments]);
        let FunctionBody(command, redirections) = body;
        let options = scope.options;
        let mut outcome = self.leave(|walker| {
            walker.redirected(
                redirections.iter().flat_map(|list| &list.0),
                scope,
                |walker, scope| walker.compound(command, scope),
            )
        });
        for scope in outcome.scopes() {
            if scope.options.localoptions {
                scope.options = options;
            }
        }
        outcome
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

    /// The same for a call with arguments.
    pub fn enter_with(&mut self, name: &str, arguments: Value, scope: &Scope) -> bool {
        match self.control.open_frame(name, arguments) {
            Ok(()) => return true,
            Err(Recursion::Repeats) => {}
            Err(Recursion::ForkBomb) => {
                let mut run = Run::start(self, name, &[], scope.clone());
                run.named(Class::Execute, name).note(Fact::ForkBomb, "");
            }
            Err(Recursion::TooDeep) => {
                let name = self.unknowns.show(name);
                self.report(Problem::Unreadable(format!(
                    "{name}, which recurses too far"
                )));
            }
        }
        false
    }

    /// Walks the body of the frame just entered, and closes it.
    pub(super) fn leave(&mut self, body: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let outer_returned = self.control.jumps().returned.replace(Outcome::default());
        let outer_loop = self.control.jumps().in_loop.take();
        let finished = body(self);
        self.control.jumps().in_loop = outer_loop;
        let returned = mem::replace(&mut self.control.jumps().returned, outer_returned);
        let mut outcome = self.join_outcomes(finished, returned.unwrap_or_default());
        for (name, saved) in self.control.close_frame() {
            outcome.restore(&name, saved.as_ref());
        }
        outcome
    }
}
