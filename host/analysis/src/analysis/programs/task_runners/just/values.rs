//! Works out the expressions of a justfile.

use std::collections::HashMap;

use super::super::files;
use super::functions;
use super::module::Module;
use super::syntax::Expr;
use crate::analysis::limits;
use crate::analysis::run::Run;
use crate::analysis::unknown::is_known;

/// The values of a recipe's or a function's parameters.
pub type Locals = HashMap<String, String>;

/// Evaluates in a module, with some parameters in sight.
#[derive(Clone, Copy)]
pub struct Values<'v> {
    module: &'v Module,
    locals: &'v Locals,
    depth: usize,
    /// It is in a branch that may not be taken.
    is_guess: bool,
}

impl<'v> Values<'v> {
    pub fn new(module: &'v Module, locals: &'v Locals) -> Self {
        Self {
            module,
            locals,
            depth: 0,
            is_guess: false,
        }
    }

    pub fn of(mut self, run: &mut Run, expr: &Expr) -> String {
        self.depth += 1;
        let value = match expr {
            _ if run.walker.has_given_up() => String::new(),
            _ if self.depth > limits::DEPTH => too_deep(run),
            Expr::TooDeep => too_deep(run),
            Expr::Unknown => run.unknown("{{…}}", ""),
            Expr::Text(text) => text.clone(),
            Expr::Expanded(text) => expand(run, text),
            Expr::Name(name) => self.variable(run, name),
            Expr::Backtick(command) => self.module.output_of(run, command, &[]),
            Expr::Concat(parts) => self.all(run, parts).concat(),
            Expr::List(items) => self.all(run, items).join(" "),
            Expr::Call(name, operands) => self.call(run, name, operands),
        };
        run.walker.spend(0, limits::cost::WORD + value.len());
        value
    }

    pub fn all(self, run: &mut Run, exprs: &[Expr]) -> Vec<String> {
        exprs.iter().map(|expr| self.of(run, expr)).collect()
    }

    pub fn variable(self, run: &mut Run, name: &str) -> String {
        if let Some(value) = self.locals.get(name) {
            return value.clone();
        }
        if let Some(value) = self.module.values.borrow().get(name) {
            return value.clone();
        }
        let Some(expr) = self.module.justfile.variables.get(name) else {
            return match name {
                "PATH_SEP" => "/".to_owned(),
                "PATH_VAR_SEP" => ":".to_owned(),
                // A colour, or a name that just would stop at. Neither is empty.
                _ => run.unknown(&["{{", name, "}}"].concat(), ""),
            };
        };
        // A variable that is defined by itself ends here.
        let values = &self.module.values;
        values.borrow_mut().insert(name.to_owned(), name.to_owned());
        let value = self.with(&Locals::new()).of(run, expr);
        values.borrow_mut().insert(name.to_owned(), value.clone());
        value
    }

    fn with<'w>(self, locals: &'w Locals) -> Values<'w>
    where
        'v: 'w,
    {
        Values {
            module: self.module,
            locals,
            depth: self.depth,
            is_guess: self.is_guess,
        }
    }

    fn call(mut self, run: &mut Run, name: &str, operands: &[Expr]) -> String {
        match (name, operands) {
            ("if", [condition, branches @ ..]) => return self.choose(run, condition, branches),
            ("&&" | "||", [left, right]) => {
                let left = self.of(run, left);
                self.is_guess |= !is_known(&left);
                let needs_right = left.is_empty() == (name == "||");
                return if needs_right {
                    self.of(run, right)
                } else {
                    left
                };
            }
            ("error", _) if !self.is_guess => self.module.has_failed.set(true),
            _ => {}
        }
        let arguments = self.all(run, operands);
        if let Some((parameters, body)) = self.module.justfile.functions.get(name) {
            let locals: Locals = parameters.iter().cloned().zip(arguments).collect();
            return self.with(&locals).of(run, body);
        }
        let words: Vec<_> = arguments.iter().map(String::as_str).collect();
        functions::call(run, self.module, name, &words)
            .unwrap_or_else(|| run.unknown(&format!("{name}(…)"), &arguments.concat()))
    }

    fn choose(mut self, run: &mut Run, condition: &Expr, branches: &[Expr]) -> String {
        let condition = self.of(run, condition);
        if is_known(&condition) {
            let branch = branches.get(usize::from(condition.is_empty()));
            return branch.map(|it| self.of(run, it)).unwrap_or_default();
        }
        self.is_guess = true;
        let values = self.all(run, branches);
        let is_command = |value: &&String| value.contains(' ');
        match values.as_slice() {
            [first, second] if first == second => first.clone(),
            // just goes on only if the other branch is taken.
            [value, _] if branches.last().is_some_and(is_error) => value.clone(),
            [_, value] if branches.first().is_some_and(is_error) => value.clone(),
            // A branch of several words is a command or its options, which an unknown value would hide.
            _ => match values.iter().find(is_command) {
                Some(command) => command.clone(),
                None => run.unknown("{{if …}}", &values.concat()),
            },
        }
    }
}

fn is_error(expr: &Expr) -> bool {
    matches!(expr, Expr::Call(name, _) if name == "error")
}

fn too_deep(run: &mut Run) -> String {
    run.cannot_check("an expression in a justfile that nests too deeply");
    run.unknown("{{…}}", "")
}

/// Expands a leading `~`, `$NAME`, `${NAME}` and `${NAME:-default}`.
pub fn expand(run: &mut Run, text: &str) -> String {
    let mut pieces = text.split('$');
    let mut expanded = pieces.next().unwrap_or_default().to_owned();
    if expanded.starts_with('~') {
        expanded = files::within(run, ".", &expanded);
    }
    for piece in pieces {
        let braced = piece.strip_prefix('{').and_then(|it| it.split_once('}'));
        let end = piece.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
        let (name, rest) = braced.unwrap_or(piece.split_at(end.unwrap_or(piece.len())));
        expanded += &match name.split_once(":-") {
            Some((name, default)) => functions::environment(run, name, Some(default)),
            None => functions::environment(run, name, None),
        };
        expanded += rest;
    }
    expanded
}
