//! Walks PowerShell code down every branch that could be taken.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::rc::Rc;
use std::sync::Arc;

use guard_base::model::{Extent, Test};

use super::super::{paths, posix};
use super::syntax::{Block, Expr, Jump};
use super::value::{Value, size};
use crate::analysis::limits::cost;
use crate::analysis::run::Run;
use crate::analysis::scope::Scope;
use crate::analysis::unknown::{self, Listing};

/// How deeply expressions, blocks and calls may lie within each other.
const MAX_DEPTH: usize = 200;
/// A listing whose test is larger is narrowed no further.
pub const MAX_TEST_SIZE: usize = 256;

/// Where `$PROFILE` lies in the home.
const PROFILE: &str = "/.config/powershell/Microsoft.PowerShell_profile.ps1";

/// PowerShell sets these, to values that we cannot know.
const AUTOMATIC_VARIABLES: &[&str] = &[
    "?",
    "lastexitcode",
    "pid",
    "error",
    "matches",
    "host",
    "pshome",
    "psversiontable",
    "iswindows",
    "islinux",
    "ismacos",
    "psedition",
    "psboundparameters",
    "executioncontext",
];

pub type Variables = BTreeMap<Rc<str>, Rc<Value>>;

pub struct Evaluator<'r, 'a, 'm> {
    pub run: &'r mut Run<'a, 'm>,
    pub variables: Variables,
    /// The variables that were set as `$script:name` or `$global:name`, and so outlast a call.
    pub shared: BTreeSet<String>,
    pub functions: BTreeMap<String, Rc<Block>>,
    pub aliases: BTreeMap<String, String>,
    /// The jump that has surely been reached, until the walk is where it leads.
    pub jump: Option<Jump>,
    /// The state that the latest program leaves if it succeeds.
    pub succeeded: Option<Scope>,
    /// Code that was not followed may have set variables, so one that we have not seen need not be empty.
    pub has_missed_code: bool,
    depth: usize,
}

impl<'r, 'a, 'm> Evaluator<'r, 'a, 'm> {
    pub fn new(run: &'r mut Run<'a, 'm>) -> Self {
        Self {
            run,
            variables: Variables::new(),
            shared: BTreeSet::new(),
            functions: BTreeMap::new(),
            aliases: BTreeMap::new(),
            jump: None,
            succeeded: None,
            has_missed_code: false,
            depth: 0,
        }
    }

    pub fn show(&mut self, value: &Value) {
        self.run.print(&value.printed());
    }

    /// An unknown value that was computed from this one.
    pub fn derived(&mut self, from: &Value) -> Value {
        if let Some(listing) = self.listing_in(from) {
            return Value::Test(listing, Test::Maybe);
        }
        Value::Text(self.run.unknown("$(…)", &from.joined()))
    }

    pub fn unknown(&mut self) -> Value {
        self.derived(&Value::Null)
    }

    pub fn evaluate(&mut self, expr: &Expr) -> Value {
        if self.depth >= MAX_DEPTH {
            let cause = format!("its PowerShell code nests over {MAX_DEPTH} deep");
            self.run.walker.give_up(cause);
        }
        if self.jump.is_some() || !self.run.walker.spend(0, cost::FIELD) {
            return Value::Null;
        }
        self.depth += 1;
        let value = self.value_of(expr);
        self.depth -= 1;
        if self.run.walker.spend(0, value.cost()) {
            value
        } else {
            Value::Null
        }
    }

    pub fn each(&mut self, exprs: &[Expr]) -> Vec<Value> {
        exprs.iter().map(|expr| self.evaluate(expr)).collect()
    }

    fn value_of(&mut self, expr: &Expr) -> Value {
        match expr {
            Expr::Text(text) => Value::text(text),
            Expr::Joined(pieces) => {
                let pieces = self.each(pieces);
                self.concatenated(&pieces)
            }
            Expr::Variable(name) => self.variable(name),
            Expr::Type(name) => Value::Type(name.clone()),
            Expr::List(items) => Value::List(Value::list(self.each(items)).into_items()),
            Expr::Sequence(statements) => Value::list(self.each(statements)),
            Expr::Table(entries) => {
                let mut table = Vec::new();
                for (key, value) in entries {
                    table.push((
                        self.evaluate(key).joined().to_lowercase(),
                        self.evaluate(value),
                    ));
                }
                Value::Table(table)
            }
            Expr::Block(block) => Value::Block(Rc::clone(block)),
            Expr::Body(block) => self.evaluate(&block.body),
            Expr::Member(owner, name) => {
                let owner = self.evaluate(owner);
                self.member(&owner, name)
            }
            Expr::Method(owner, name, arguments) => self.method_call(owner, name, arguments),
            Expr::Index(owner, index) => self.element(owner, index),
            Expr::Unary(operator, operand) => {
                let operand = self.evaluate(operand);
                self.unary(operator, operand)
            }
            Expr::Binary(left, operator, right) => {
                let (left, right) = (self.evaluate(left), self.evaluate(right));
                self.binary(left, operator, right)
            }
            Expr::Assign(target, operator, value) => {
                let mut value = self.evaluate(value);
                if operator != "=" {
                    let old = self.evaluate(target);
                    value = self.binary(old, operator.trim_end_matches('='), value);
                }
                self.assign(target, value);
                Value::Null
            }
            Expr::Command(command) => self.command(command, None),
            Expr::Pipeline(stages) => self.pipeline(stages),
            Expr::Chain(first, links) => self.chain(first, links),
            Expr::If(branches) => self.branches(branches),
            Expr::Switch(subject, clauses) => self.switch(subject, clauses),
            Expr::ForEach(name, items, body) => {
                let items = self.evaluate(items);
                self.for_each(name, &items, body)
            }
            Expr::Perhaps(body) => self.perhaps(|this| this.evaluate(body)),
            Expr::Try(body) => {
                let output = self.evaluate(body);
                // A `finally` runs whatever the jump, and so must be walked.
                self.jump = None;
                output
            }
            Expr::Function(name, block) => {
                self.functions.insert(name.clone(), Rc::clone(block));
                Value::Null
            }
            Expr::Jump(jump, value) => {
                let value = self.evaluate(value);
                self.jump = Some(*jump);
                value
            }
            Expr::Unread(text, commands) => {
                self.run
                    .walker
                    .leave_unread("PowerShell code that does not parse", text);
                self.has_missed_code = true;
                let mut output = Vec::new();
                for command in commands {
                    output.push(self.perhaps(|this| match command {
                        Expr::Block(block) => this.evaluate(&block.body),
                        other => this.evaluate(other),
                    }));
                }
                Value::list(output)
            }
        }
    }

    pub fn variable(&mut self, name: &str) -> Value {
        if let Some(name) = name.strip_prefix("env:") {
            return Value::Text(paths::variable(self.run, name));
        }
        let name = name.rsplit(':').next().unwrap_or(name);
        let name = if name == "psitem" { "_" } else { name };
        if let Some(value) = self.variables.get(name) {
            return Value::clone(value);
        }
        match name {
            "true" => Value::Bool(true),
            "false" => Value::Bool(false),
            "null" | "whatifpreference" | "psscriptroot" => Value::Null,
            "home" => Value::Text(paths::home(self.run)),
            "profile" => Value::Text(paths::home(self.run) + PROFILE),
            "pwd" => Value::File(self.run.dir().to_owned()),
            "pscmdlet" => Value::Type(name.to_owned()),
            _ if self.has_missed_code || AUTOMATIC_VARIABLES.contains(&name) => {
                Value::Text(self.run.unknown(&format!("${name}"), ""))
            }
            _ => Value::Null,
        }
    }

    pub fn set(&mut self, name: &str, value: Value) {
        match name.split_once(':') {
            Some(("env", name)) => self
                .run
                .set_var(&name.to_ascii_uppercase(), &value.joined()),
            Some((_, name)) => {
                self.shared.insert(name.to_owned());
                self.variables.insert(name.into(), value.into());
            }
            // PowerShell refuses to set `$home` and goes on, so later lines get the real home.
            None if name == "null" || name == "home" => {}
            None => {
                self.variables.insert(name.into(), value.into());
            }
        }
    }

    fn assign(&mut self, target: &Expr, value: Value) {
        match target {
            Expr::Variable(name) => self.set(name, value),
            Expr::Unary(_, variable) => self.assign(variable, value),
            Expr::List(targets) => {
                let items = value.clone().into_items();
                for (position, target) in targets.iter().enumerate() {
                    let item = match items.get(position) {
                        Some(item) if items.len() == targets.len() => item.clone(),
                        _ => self.derived(&value),
                    };
                    self.assign(target, item);
                }
            }
            Expr::Member(owner, key) => self.add_entry(owner, key.clone(), value),
            Expr::Index(owner, key) => {
                let key = self.evaluate(key).joined().to_lowercase();
                self.add_entry(owner, key, value);
            }
            _ => {}
        }
    }

    fn add_entry(&mut self, owner: &Expr, key: String, value: Value) {
        match self.evaluate(owner) {
            Value::Table(mut entries) => {
                entries.push((key, value));
                self.assign(owner, Value::Table(entries));
            }
            list @ Value::List(_) => self.assign(owner, Value::list(vec![list, value])),
            _ => {}
        }
    }

    /// Walks code with a variable set, and then gives that its old value.
    pub fn with(
        &mut self,
        name: &str,
        value: Value,
        walk: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let old = self.variables.insert(name.into(), value.into());
        let output = walk(self);
        match old {
            Some(old) => self.variables.insert(name.into(), old),
            None => self.variables.remove(name),
        };
        output
    }

    fn pipeline(&mut self, stages: &[Expr]) -> Value {
        let mut passed = None;
        for stage in stages {
            passed = Some(match stage {
                Expr::Command(command) => self.command(command, passed),
                other => self.evaluate(other),
            });
        }
        passed.unwrap_or_default()
    }

    fn chain(&mut self, first: &Expr, links: &[(bool, Expr)]) -> Value {
        self.succeeded = None;
        let mut output = vec![self.evaluate(first)];
        // The ways on which an `&&` has skipped what follows it.
        let mut skipped = Vec::new();
        for (needs_success, next) in links {
            let succeeded = self.succeeded.take();
            if *needs_success {
                skipped.push(self.run.scope.clone());
                if let Some(scope) = succeeded {
                    self.run.scope = scope;
                }
                output.push(self.evaluate(next));
            } else {
                for scope in skipped.drain(..) {
                    posix::join(self.run, scope);
                }
                output.push(self.perhaps(|this| this.evaluate(next)));
                self.succeeded = None;
            }
        }
        for scope in skipped {
            posix::join(self.run, scope);
        }
        Value::list(output)
    }

    /// Walks code that may be skipped.
    pub fn perhaps(&mut self, walk: impl FnOnce(&mut Self) -> Value) -> Value {
        self.one_of(walk, |_| Value::Null)
    }

    /// Walks two ways from the same state, and goes on in a state that covers both.
    fn one_of(
        &mut self,
        first: impl FnOnce(&mut Self) -> Value,
        second: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        if self.jump.is_some() {
            return Value::Null;
        }
        self.run
            .walker
            .spend(0, cost::LOOKUP * self.variables.len());
        let (variables, scope) = (self.variables.clone(), self.run.scope.clone());
        let first_output = first(self);
        let first_jump = self.jump.take();
        let first_variables = mem::replace(&mut self.variables, variables);
        let first_scope = mem::replace(&mut self.run.scope, scope);
        let second_output = second(self);
        let is_over = |jump| matches!(jump, Some(Jump::Exit | Jump::Throw));
        if is_over(self.jump) {
            (self.variables, self.run.scope, self.jump) =
                (first_variables, first_scope, first_jump);
        } else if !is_over(first_jump) {
            self.jump = self.jump.and(first_jump);
            posix::join(self.run, first_scope);
            for (name, first) in first_variables {
                let second = self.variables.entry(name).or_default();
                if !Rc::ptr_eq(&first, second) {
                    *second =
                        Value::either(vec![Value::clone(&first), Value::clone(second)]).into();
                }
            }
        }
        match (first_output, second_output) {
            // The value of a condition that is decided on one way only is open.
            (Value::Bool(_), _) | (_, Value::Bool(_)) => self.unknown(),
            (first, second) => Value::either(vec![first, second]),
        }
    }

    fn branches(&mut self, branches: &[(Expr, Expr)]) -> Value {
        let Some(((condition, body), others)) = branches.split_first() else {
            return Value::Null;
        };
        let condition = self.evaluate(condition);
        self.depth += 1;
        let output = match (condition.truth(), &condition) {
            _ if self.run.walker.has_given_up() => Value::Null,
            (Some(true), _) => self.evaluate(body),
            (Some(false), _) => self.branches(others),
            (None, Value::Test(listing, test)) => {
                let failing = Test::Not(test.clone().into());
                self.one_of(
                    |this| this.assuming(listing, test, |this| this.evaluate(body)),
                    |this| this.assuming(listing, &failing, |this| this.branches(others)),
                )
            }
            (None, _) => {
                self.note_tested(&condition);
                self.one_of(|this| this.evaluate(body), |this| this.branches(others))
            }
        };
        self.depth -= 1;
        output
    }

    /// Code that tests a value has dealt with its being empty.
    pub fn note_tested(&mut self, value: &Value) {
        self.run.scope.fill(unknown::parts(&value.joined()));
    }

    fn switch(&mut self, subject: &Expr, clauses: &[(Expr, Expr)]) -> Value {
        let subject = self.evaluate(subject);
        let (mut output, mut has_matched) = (Vec::new(), false);
        for (label, body) in clauses {
            let is_skipped = match (label, subject.known()) {
                (Expr::Text(label), _) if label.eq_ignore_ascii_case("default") => has_matched,
                (Expr::Text(label), Some(subject)) => {
                    has_matched |= label.eq_ignore_ascii_case(subject);
                    !label.eq_ignore_ascii_case(subject)
                }
                _ => false,
            };
            if !is_skipped {
                output.push(
                    self.perhaps(|this| {
                        this.with("_", subject.clone(), |this| this.evaluate(body))
                    }),
                );
            }
        }
        Value::either(output)
    }

    pub fn for_each(&mut self, name: &str, items: &Value, body: &Expr) -> Value {
        let mut output = Vec::new();
        for item in items.leaves() {
            let item = match item {
                Value::Text(text) => Value::Text(self.run.item(text)),
                other => other.clone(),
            };
            let round = |this: &mut Self| this.with(name, item, |this| this.evaluate(body));
            output.push(self.perhaps(round));
        }
        Value::list(output)
    }

    /// The listing whose entries a value stands for or speaks of.
    pub fn listing_in(&self, value: &Value) -> Option<String> {
        match value {
            Value::Name(listing, _) | Value::Test(listing, _) => Some(listing.clone()),
            Value::File(path) | Value::Text(path) => {
                self.run.walker.listing(path)?;
                Some(path.clone())
            }
            _ => None,
        }
    }

    /// The entries of a listing that pass a test.
    pub fn narrowed(&mut self, listing: &str, test: &Test) -> String {
        match self.run.walker.listing(listing).cloned() {
            Some(Listing {
                root,
                extent: Extent::Selected(selection),
                ..
            }) if size(&selection.test) < MAX_TEST_SIZE => {
                let narrowed = selection.filtered(test.clone());
                self.run.listing(root, Extent::Selected(Arc::new(narrowed)))
            }
            _ => listing.to_owned(),
        }
    }

    /// Walks code that runs only for those entries of a listing that pass a test.
    fn assuming(
        &mut self,
        listing: &str,
        test: &Test,
        walk: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let narrowed = self.narrowed(listing, test);
        let mut originals = Vec::new();
        for (name, value) in &mut self.variables {
            let replacement = match &**value {
                Value::File(path) if path == listing => Value::File(narrowed.clone()),
                Value::Text(path) if path == listing => Value::Text(narrowed.clone()),
                Value::Name(path, part) if path == listing => Value::Name(narrowed.clone(), *part),
                _ => continue,
            };
            originals.push((Rc::clone(name), mem::replace(value, replacement.into())));
        }
        let output = walk(self);
        self.variables.extend(originals);
        output
    }
}
