//! The definitions of a long Python file on disk, which are parsed only when they are needed.
//!
//! Parsing takes most of the time of following a script, and a run uses few of a module's definitions.

use std::borrow::Cow;

use super::super::expr::Expr;
use super::super::languages::{Family, outline};
use super::money::is_money_library;
use super::value::Value;
use super::{BYTES_PER_STEP, Evaluator};

/// A shorter file is parsed whole.
const LONG_FILE_BYTES: usize = 8 << 10;

/// With one of these, a function does more than compute, although it calls nothing that acts.
const ACTING_KEYWORDS: [&str; 3] = ["raise", "global", "import"];

impl Evaluator<'_, '_, '_> {
    /// Keeps the file's definitions as text in the current namespace, and gives the code that is left.
    pub(super) fn defer_definitions<'c>(&mut self, code: &'c str) -> Cow<'c, str> {
        let is_python = self.program.language.family == Family::Python;
        if !is_python || !self.is_on_disk || code.len() < LONG_FILE_BYTES {
            return code.into();
        }
        let Some(outline) = outline(code) else {
            return code.into();
        };
        for definition in outline.definitions {
            self.set(definition.name, Value::Deferred(definition.code.into()));
        }
        outline.rest.into()
    }

    /// The value of a namespace's variable, whose definition is parsed now if it has been deferred.
    pub(super) fn defined_in(&mut self, namespace: usize, name: &str) -> Option<Value> {
        let holder = self.holder_in(namespace, name)?;
        let variable = self.namespaces[holder].variables.get_mut(name)?;
        let Value::Deferred(code) = variable.clone() else {
            return Some(variable.clone());
        };
        *variable = Value::Nothing;
        let leaving = self.leaving.take();
        self.within(holder, |this| this.code(&code));
        self.leaving = leaving;
        self.value_in(holder, name)
    }

    /// Whether the statement calls a deferred function that can only compute and print, with plain arguments.
    /// A statement's value is not used, so that function need not be parsed.
    pub(super) fn is_idle_call(&mut self, statement: &Expr) -> bool {
        let Expr::Call(callee, arguments) = statement else {
            return false;
        };
        let Expr::Name(name) = &**callee else {
            return false;
        };
        let Some(Value::Deferred(code)) = self.value_in(self.current_module(), name) else {
            return false;
        };
        // Each call looks through the function anew, so that counts as work.
        self.expressions_on_disk += code.len() / BYTES_PER_STEP;
        if !self.may_go_on_in_file() {
            return false;
        }
        let is_plain = |argument: &Expr| match argument {
            Expr::Name(variable) => self.holder(variable).is_some() && !self.may_act(variable),
            other => matches!(other, Expr::Text(_)),
        };
        let mut words = code.split(|it: char| !it.is_alphanumeric() && it != '_');
        arguments.iter().all(is_plain)
            && !words.any(|word| !word.is_empty() && word != &**name && self.may_act(word))
    }

    fn may_act(&self, word: &str) -> bool {
        if ACTING_KEYWORDS.contains(&word) || self.library.is_acting_name(word) {
            return true;
        }
        let holder = self.holder(word);
        match holder.and_then(|holder| self.value_in(holder, word)) {
            None => false,
            Some(Value::Symbol(dotted)) => {
                is_money_library(&dotted)
                    || dotted
                        .split('.')
                        .any(|part| self.library.is_acting_name(part))
            }
            Some(other) => other.known().is_none(),
        }
    }
}
