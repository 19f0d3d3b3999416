//! Walks PowerShell code, and keeps its variables.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use guard_base::model::Test;

use super::super::paths;
use super::syntax::{Block, Expr, Jump};
use super::value::Value;
use crate::analysis::limits::cost;
use crate::analysis::run::Run;
use crate::analysis::scope::Scope;

/// How deeply expressions, blocks and calls may lie within each other.
const MAX_DEPTH: usize = 200;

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
    /// A variable that we have not seen is not taken for empty: code that was not followed may have set it,
    /// or strict mode makes its use an error.
    pub unset_is_unknown: bool,
    /// The latest text that was read from each file.
    pub texts_read: BTreeMap<String, String>,
    pub is_in_second_round: bool,
    pub depth: usize,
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
            unset_is_unknown: false,
            texts_read: BTreeMap::new(),
            is_in_second_round: false,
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
            Expr::Repeated(round) => self.repeated(round),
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
                self.unset_is_unknown = true;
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
            _ if self.unset_is_unknown || AUTOMATIC_VARIABLES.contains(&name) => {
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
}
