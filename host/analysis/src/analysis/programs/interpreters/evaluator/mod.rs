//! Follows lowered code without running it, and records what it would do.
//!
//! Every branch is taken, a loop goes round once for each item that is spelled out, and a function
//! is followed where it is called. Values travel as text with unknown parts, as the shell's do.
//! `on_disk` and `decisions` say what is different for a file that was there before the call.

mod calls;
mod control;
mod data;
mod databases;
mod decisions;
mod deferred;
mod env_files;
mod files;
mod imports;
mod listings;
mod members;
mod money;
mod namespaces;
mod on_disk;
mod option_parameters;
mod option_parsers;
mod option_parsing;
mod outside;
mod paths;
mod requests;
mod strings;
mod value;
mod values;
mod variables;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;

use control::Leave;
use files::OpenFile;
use guard_base::model::Test;
use namespaces::{ENTRY, Namespace};
use option_parsing::Parser;
use value::{Closure, Value};

use super::expr::{Expr, Function};
use super::languages::Language;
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
    namespaces: Vec<Namespace>,
    /// The namespace of the code that is being followed.
    current: usize,
    /// The namespace of each imported file.
    modules: HashMap<PathBuf, usize>,
    import_bytes_left: usize,
    /// The code that is being followed was on disk before the call.
    is_on_disk: bool,
    expressions_on_disk: usize,
    /// What the code has surely left, so that the rest of it does not run.
    leaving: Option<Leave>,
    /// How many of the enclosing branches may not be taken.
    open_branches: usize,
    word_lists: Vec<Rc<[Value]>>,
    parsers: Vec<Parser>,
    /// A library for money has been pointed at a test network or given a test key.
    uses_test_money: bool,
    /// A later link of the chain of calls picks rows, as in `delete(users).where(…)`.
    is_filtered_later: bool,
    /// The settings that the code has loaded, while they are the only ones that have been.
    loaded_settings: Option<Value>,
    /// What the innermost branch has assigned, with the values from before it.
    overwritten: Vec<(usize, Rc<str>, Value)>,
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
        let entry = Namespace {
            file: program.file.and_then(|file| run.path(file)),
            is_on_disk: program.is_on_disk,
            ..Namespace::default()
        };
        Self {
            modules: HashMap::from_iter(entry.file.clone().map(|file| (file, ENTRY))),
            unknown_text: run.unknown("…", ""),
            run,
            program,
            library,
            unknown_output: None,
            namespaces: vec![entry],
            current: ENTRY,
            import_bytes_left: imports::MAX_IMPORTED_BYTES,
            is_on_disk: false,
            expressions_on_disk: 0,
            leaving: None,
            open_branches: 0,
            word_lists: Vec::new(),
            parsers: Vec::new(),
            uses_test_money: false,
            loaded_settings: None,
            is_filtered_later: false,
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
        self.set("__name__", Value::text("__main__"));
        let result = self.within(ENTRY, |this| {
            let code = this.defer_definitions(code);
            this.code(&code)
        });
        if self.program.prints_result {
            self.print(&[result]);
        }
        if self.program.lines.printed {
            let line = self.variable("$_");
            self.print(&[line]);
        }
        self.flush();
        if self.steps > MAX_STEPS && !self.program.is_on_disk {
            self.run.cannot_check(&format!(
                "the code for {}: it is too long or nests too deeply",
                self.run.program
            ));
        }
    }

    fn code(&mut self, code: &str) -> Value {
        self.code_in(self.program.language, code)
    }

    fn code_in(&mut self, language: &Language, code: &str) -> Value {
        self.spend(code.len() / PARSED_BYTES_PER_STEP);
        if self.steps > MAX_STEPS {
            return self.give_up();
        }
        let Some(lowered) = language.lower(code) else {
            return self.give_up();
        };
        if !self.is_on_disk {
            for (name, value) in &lowered.facts {
                self.run.note(*name, "", value);
            }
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
        if self.is_on_disk && (self.depth == MAX_DEPTH || !self.may_go_on_in_file()) {
            return Value::unknown();
        }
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
            Expr::Unknown => Value::Nothing,
            Expr::Null => Value::Null,
            Expr::Continue => this.left(Leave::Round),
            Expr::Break => this.left(Leave::Loop),
            Expr::Raise => this.left(Leave::Attempt),
            Expr::Text(text) => Value::Text(Rc::clone(text)),
            Expr::Name(name) => this.name(name),
            Expr::Module(name) => this.import_dotted(name),
            Expr::Concat(parts) => this.concatenation(parts),
            Expr::List(items) => this.list_of(items),
            Expr::Map(entries) => this.map_of(entries),
            Expr::Spread(inner) | Expr::Keywords(inner) => this.evaluate(inner),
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
            Expr::Not(inner) => {
                let value = this.evaluate(inner);
                this.negated(&value)
            }
            Expr::Declare(pattern, value) => {
                let value = this.evaluate(value);
                this.declare(pattern);
                this.bind(pattern, value.clone());
                value
            }
            Expr::Outer(name) => {
                this.namespaces[this.current]
                    .outer_names
                    .push(Rc::clone(name));
                Value::Nothing
            }
            Expr::Include(module) => {
                let module = this.evaluate(module);
                this.include(&module);
                Value::Nothing
            }
            Expr::Class(bases, body) => this.class(bases, body),
            Expr::Decorate(name, decorators) => this.decorate(name, decorators),
            Expr::Try(parts) => this.attempt(parts),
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
            Expr::Function(function) => {
                this.spend(8);
                this.namespaces[this.current].is_captured = true;
                Value::Function(Closure {
                    code: Rc::clone(function),
                    namespace: this.current,
                })
            }
            Expr::Return(value) => this.return_value(value),
            Expr::Block(statements) => this.block(statements),
        })
    }
}
