//! Where variables live: in a module, a class or a call.
//!
//! A class and all its objects share one namespace.

use std::collections::HashMap;
use std::mem;
use std::path::PathBuf;
use std::rc::Rc;

use super::super::expr::{Expr, OWN_PREFIX, getter_of, own_member};
use super::super::languages::Family;
use super::Evaluator;
use super::value::Value;

/// The namespace of the code that the interpreter was given.
pub const ENTRY: usize = 0;
/// How many namespaces are searched through one's base classes and star imports.
const MAX_INCLUDED: usize = 16;
const CONSTRUCTORS: [&str; 3] = ["self.__init__", "self.constructor", "initialize"];

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Kind {
    #[default]
    Module,
    Class,
    Call,
}

#[derive(Default)]
pub struct Namespace {
    pub kind: Kind,
    pub variables: HashMap<Rc<str>, Value>,
    /// The one in which its code is written.
    pub parent: Option<usize>,
    /// Its base classes, or the modules of which it has imported everything.
    pub includes: Vec<usize>,
    /// What Python's `global` and `nonlocal` have named.
    pub outer_names: Vec<Rc<str>>,
    /// A function that was made in it may still need it.
    pub is_captured: bool,
    /// A module's file.
    pub file: Option<PathBuf>,
    /// A module whose file has not been read yet.
    pub is_unread: bool,
    pub is_on_disk: bool,
}

impl Evaluator<'_, '_, '_> {
    pub(super) fn new_namespace(&mut self, kind: Kind, parent: usize) -> usize {
        self.namespaces.push(Namespace {
            kind,
            parent: Some(parent),
            is_on_disk: self.namespaces[parent].is_on_disk,
            ..Namespace::default()
        });
        self.namespaces.len() - 1
    }

    /// Evaluates code that is written in that namespace.
    pub(super) fn within(
        &mut self,
        namespace: usize,
        evaluate: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let outer = mem::replace(&mut self.current, namespace);
        let value = if self.namespaces[namespace].is_on_disk && !self.is_on_disk {
            self.as_on_disk(evaluate)
        } else {
            evaluate(self)
        };
        self.current = outer;
        value
    }

    fn enclosing(&self) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(self.current), |&inner| self.namespaces[inner].parent)
    }

    pub(super) fn nearest(&self, kind: Kind) -> Option<usize> {
        self.enclosing()
            .find(|&namespace| self.namespaces[namespace].kind == kind)
    }

    pub(super) fn current_module(&self) -> usize {
        self.nearest(Kind::Module).unwrap_or(ENTRY)
    }

    /// The namespace that has the name: this one, or one that it includes.
    pub(super) fn holder_in(&self, namespace: usize, name: &str) -> Option<usize> {
        if self.namespaces[namespace].variables.contains_key(name) {
            return Some(namespace);
        }
        let mut pending = self.namespaces[namespace].includes.clone();
        for _ in 0..MAX_INCLUDED {
            let next = pending.pop()?;
            if self.namespaces[next].variables.contains_key(name) {
                return Some(next);
            }
            pending.extend(&self.namespaces[next].includes);
        }
        None
    }

    pub(super) fn value_in(&self, namespace: usize, name: &str) -> Option<Value> {
        let holder = self.holder_in(namespace, name)?;
        self.namespaces[holder].variables.get(name).cloned()
    }

    /// The namespace whose variable the name means here.
    pub(super) fn holder(&self, name: &str) -> Option<usize> {
        self.enclosing()
            .find_map(|namespace| self.holder_in(namespace, name))
    }

    /// The namespace in which an assignment to the name takes place.
    pub(super) fn assigned_in(&self, name: &str) -> usize {
        let family = self.program.language.family;
        if family != Family::Perl && (name.starts_with(OWN_PREFIX) || name.starts_with('@')) {
            return self.nearest(Kind::Class).unwrap_or(self.current_module());
        }
        let here = &self.namespaces[self.current];
        let is_outer = here.outer_names.iter().any(|outer| **outer == *name);
        if here.kind == Kind::Class || (family == Family::Python && !is_outer) {
            return self.current;
        }
        match self.holder(name) {
            Some(holder) => holder,
            None if family == Family::Ruby && !name.starts_with('$') => self.current,
            None => self.current_module(),
        }
    }

    /// Makes the pattern's names belong to the current namespace.
    pub(super) fn declare(&mut self, pattern: &Expr) {
        match pattern {
            Expr::Name(name) => {
                let variables = &mut self.namespaces[self.current].variables;
                variables.entry(Rc::clone(name)).or_default();
            }
            Expr::Spread(inner) | Expr::Keywords(inner) | Expr::Assign(inner, _) => {
                self.declare(inner);
            }
            Expr::List(patterns) => {
                for pattern in patterns {
                    self.declare(pattern);
                }
            }
            Expr::Map(patterns) => {
                for (_, pattern) in patterns {
                    self.declare(pattern);
                }
            }
            _ => {}
        }
    }

    pub(super) fn include(&mut self, other: &Value) {
        if let Value::Object(other) = other
            && self.namespaces[self.current].includes.len() < MAX_INCLUDED
        {
            self.read_module(*other);
            self.namespaces[self.current].includes.push(*other);
        }
    }

    pub(super) fn class(&mut self, bases: &[Expr], body: &Expr) -> Value {
        let bases = self.evaluate_all(bases);
        let class = self.new_namespace(Kind::Class, self.current);
        self.within(class, |this| {
            for base in &bases {
                this.include(base);
            }
            for name in ["self", "this", "cls"] {
                this.set(name, Value::Object(class));
            }
            this.evaluate(body)
        });
        Value::Object(class)
    }

    /// Calls a class, or the function that a JavaScript module exports as its whole.
    pub(super) fn call_object(&mut self, object: usize, arguments: &[Value]) -> Value {
        if self.namespaces[object].kind == Kind::Module {
            self.read_module(object);
            return match self.value_in(object, "default") {
                Some(exported) => self.call(&exported, arguments),
                None => Value::unknown(),
            };
        }
        let constructor = CONSTRUCTORS
            .iter()
            .find_map(|name| self.value_in(object, name));
        match (constructor, arguments) {
            (Some(constructor), _) => {
                // A field may then have the value that any of the class's objects has.
                self.maybe_run(|this| this.call(&constructor, arguments));
            }
            (None, []) => {}
            (None, [Value::Map(fields)]) => {
                for (name, value) in fields.iter() {
                    let variables = &mut self.namespaces[object].variables;
                    variables.insert(own_member(name).into(), value.clone());
                }
            }
            (None, _) => return Value::unknown(),
        }
        Value::Object(object)
    }

    /// A member of one of the code's own modules, classes or objects.
    pub(super) fn object_member(&mut self, object: usize, name: &str) -> Value {
        if self.namespaces[object].kind == Kind::Module {
            return self.deeper(|this| this.module_member(object, name));
        }
        if let Some(getter) = self.value_in(object, &getter_of(&own_member(name))) {
            return self.call(&getter, &[]);
        }
        let spellings = [own_member(name), name.to_owned(), format!("@{name}")];
        match spellings
            .iter()
            .find_map(|name| self.value_in(object, name))
        {
            Some(value) => value,
            None if name == "new" => Value::Object(object),
            // It comes from a library's base class, as the `objects` of a Django model do.
            None => self.symbol(&format!("Model.{name}")),
        }
    }

    /// Inline code takes any object to be one of its own. A file on disk has too many others for that.
    pub(super) fn any_own_member(&self, name: &str) -> Option<Value> {
        if self.is_on_disk {
            return None;
        }
        self.value_in(ENTRY, &own_member(name))
    }
}
