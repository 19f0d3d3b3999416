//! Follows lowered code without running it, and records what it would do.
//!
//! Every branch is taken, a loop goes round once for each item that is spelled out, and a function
//! is followed where it is called. Values travel as text with unknown parts, as the shell's do.

mod calls;
mod control;
mod data;
mod files;
mod listings;
mod members;
mod outside;
mod paths;
mod requests;
mod strings;
mod value;
mod values;
mod variables;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use files::OpenFile;
use guard_base::model::Test;
use value::Value;

use super::expr::{Expr, Function};
use super::library::Library;
use super::program::Program;
use crate::analysis::programs::readers;
use crate::analysis::run::Run;

/// The most work that one piece of code may cause. Evaluating an expression is one step.
const MAX_STEPS: usize = 4_000_000;
/// Handling this much text counts as one step.
const BYTES_PER_STEP: usize = 16;
/// Parsing this much code counts as one step.
const PARSED_BYTES_PER_STEP: usize = 4;
/// Expressions and calls within each other.
const MAX_DEPTH: usize = 200;
/// Past this many rounds, a loop goes round once for all its items together.
const EXACT_ROUNDS: usize = 1_000;

pub struct Evaluator<'e, 'a, 'm> {
    run: &'e mut Run<'a, 'm>,
    program: &'e Program<'e>,
    library: &'e Library,
    /// The unknown part that stands for text which comes from nowhere of interest.
    unknown_text: String,
    /// What such text becomes once it is printed.
    unknown_output: Option<String>,
    variables: HashMap<Rc<str>, Value>,
    /// What the innermost branch has assigned, with the values from before it.
    overwritten: Vec<(Rc<str>, Value)>,
    /// What the enclosing conditions say about the files of each listing.
    conditions: Vec<(char, Test)>,
    active_functions: Vec<Rc<Function>>,
    returned: Option<Value>,
    open_files: Vec<OpenFile>,
    /// The files that the code has read, so that writing one back counts as an edit.
    read_files: HashSet<String>,
    /// Counts of the calls and forks so far, which tell a fork bomb.
    calls: usize,
    forks: usize,
    /// How many more rounds loops have gone than one each.
    rounds: usize,
    steps: usize,
    depth: usize,
}

impl<'e, 'a, 'm> Evaluator<'e, 'a, 'm> {
    pub fn new(run: &'e mut Run<'a, 'm>, program: &'e Program<'e>, library: &'e Library) -> Self {
        Self {
            unknown_text: run.unknown("…", ""),
            run,
            program,
            library,
            unknown_output: None,
            variables: HashMap::new(),
            overwritten: Vec::new(),
            conditions: Vec::new(),
            active_functions: Vec::new(),
            returned: None,
            open_files: Vec::new(),
            read_files: HashSet::new(),
            calls: 0,
            forks: 0,
            rounds: 0,
            steps: 0,
            depth: 0,
        }
    }

    pub fn follow(mut self, code: &str) {
        if self.program.lines.read {
            let lines = self.argument_files();
            self.set("$_", lines);
        }
        let result = self.code(code);
        if self.program.prints_result {
            self.print(&[result]);
        }
        if self.program.lines.printed {
            let line = self.variable("$_");
            self.print(&[line]);
        }
        self.flush();
        if self.steps > MAX_STEPS {
            self.run.cannot_check(&format!(
                "the code for {}: it is too long or nests too deeply",
                self.run.program
            ));
        }
    }

    fn code(&mut self, code: &str) -> Value {
        self.spend(code.len() / PARSED_BYTES_PER_STEP);
        if self.steps > MAX_STEPS {
            return self.give_up();
        }
        let Some(lowered) = self.program.language.lower(code) else {
            return self.give_up();
        };
        for (name, value) in &lowered.facts {
            self.run.note(*name, "", value);
        }
        let what = format!(
            "a part of the code for {} that does not parse",
            self.run.program
        );
        self.run.walker.leave_unread(&what, &lowered.unread);
        let result = self.evaluate(&lowered.expr);
        if lowered.is_whole {
            result
        } else {
            self.give_up()
        }
    }

    fn argument_files(&mut self) -> Value {
        Value::Text(readers::contents(self.run, self.program.arguments).into())
    }

    fn spend(&mut self, steps: usize) {
        self.steps = self.steps.saturating_add(steps);
    }

    fn give_up(&mut self) -> Value {
        self.spend(MAX_STEPS + 1);
        Value::unknown()
    }

    /// Every recursion of the evaluator passes through here.
    fn deeper(&mut self, evaluate: impl FnOnce(&mut Self) -> Value) -> Value {
        self.spend(1);
        // The call's own budget also counts, since it may start the interpreter many times.
        if self.depth == MAX_DEPTH || self.steps > MAX_STEPS || !self.run.walker.spend(0, 16) {
            return self.give_up();
        }
        self.depth += 1;
        let value = evaluate(self);
        self.depth -= 1;
        value
    }

    fn evaluate(&mut self, expr: &Expr) -> Value {
        self.deeper(|this| match expr {
            Expr::Unknown | Expr::Continue => Value::Nothing,
            Expr::Text(text) => Value::Text(Rc::clone(text)),
            Expr::Name(name) => this.variable(name),
            Expr::Module(name) => this.symbol(name),
            Expr::Concat(parts) => this.concatenation(parts),
            Expr::List(items) => this.list_of(items),
            Expr::Map(entries) => this.map_of(entries),
            Expr::Spread(inner) => this.evaluate(inner),
            Expr::Member(object, name) => {
                let object = this.evaluate(object);
                this.member(object, name)
            }
            Expr::Index(object, key) => {
                let object = this.evaluate(object);
                let key = this.evaluate(key);
                this.lookup(&object, &key, None)
            }
            Expr::Call(callee, arguments) => this.call_expression(callee, arguments),
            Expr::Binary(operator, left, right) => this.binary(*operator, left, right),
            Expr::Not(inner) => listings::negated(&this.evaluate(inner)),
            Expr::Assign(pattern, value) => {
                let value = this.evaluate(value);
                this.bind(pattern, value.clone());
                value
            }
            Expr::If(parts) => {
                let (value, _condition) = this.conditional(parts);
                value
            }
            Expr::For(parts) => this.for_loop(parts),
            Expr::While(parts) => this.while_loop(parts),
            Expr::Function(function) => Value::Function(Rc::clone(function)),
            Expr::Return(value) => this.return_value(value),
            Expr::Block(statements) => this.block(statements),
        })
    }
}
