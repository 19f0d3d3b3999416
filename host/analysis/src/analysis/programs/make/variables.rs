//! make's variables: where each comes from, and which assignment wins.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Make;
use crate::analysis::unknown::is_known;

/// The built-in values that name a program, or that decide how recipes run.
const BUILT_IN: [(&str, &str); 13] = [
    ("AR", "ar"),
    ("AS", "as"),
    ("CC", "cc"),
    ("CPP", "cc -E"),
    ("CXX", "g++"),
    ("LD", "ld"),
    ("LEX", "lex"),
    ("MAKE", "make"),
    (".RECIPEPREFIX", ""),
    ("RM", "rm -f"),
    ("SHELL", "/bin/sh"),
    (".SHELLFLAGS", "-c"),
    ("YACC", "yacc"),
];

/// These depend on which make is installed.
const OF_THE_INSTALLATION: [&str; 4] = ["MAKE_VERSION", "MAKE_HOST", ".FEATURES", ".VARIABLES"];

/// A later one wins over an earlier one.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Origin {
    Default,
    Environment,
    File,
    EnvironmentOverride,
    CommandLine,
    Override,
}

impl Origin {
    /// As `$(origin …)` gives it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::Environment => "environment",
            Self::File => "file",
            Self::EnvironmentOverride => "environment override",
            Self::CommandLine => "command line",
            Self::Override => "override",
        }
    }
}

#[derive(Clone)]
pub struct Variable {
    pub text: Rc<str>,
    /// The text is expanded at each use, as after `=`.
    pub is_recursive: bool,
    pub origin: Origin,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Recursive,
    /// The text has been expanded already.
    Simple,
    Append,
    IfUndefined,
}

#[derive(Clone)]
pub struct Assignment {
    pub name: String,
    pub operator: Operator,
    pub text: String,
    pub origin: Origin,
    /// Whether it says `export` or `unexport`.
    pub exports: Option<bool>,
}

#[derive(Default)]
pub struct Variables {
    pub defined: BTreeMap<String, Variable>,
    /// Automatic variables and those of `call` and `foreach`. The last of a name counts.
    pub local: Vec<(String, String)>,
    pub exports: BTreeMap<String, bool>,
    pub exports_all: bool,
    /// A makefile could not be seen, and may define any variable.
    pub are_incomplete: bool,
}

impl Make<'_, '_, '_> {
    pub(super) fn define_built_in_variables(&mut self) {
        for (name, text) in BUILT_IN {
            if name == "SHELL" || self.run.var(name).is_none() {
                self.define(name, text, Origin::Default);
            }
        }
        let folder = self.absolute(".");
        self.define("CURDIR", &folder, Origin::File);
        let options = self.options;
        self.define("PWD", &options.starting_folder, Origin::Environment);
        self.define("MAKECMDGOALS", &options.goals.join(" "), Origin::Default);
        self.define("MAKEFLAGS", &options.letters, Origin::File);
        let level = self.level().to_string();
        self.define("MAKELEVEL", &level, Origin::Environment);
        // The shell has loaded variables that guard has not seen.
        self.variables.are_incomplete = self.run.scope.secrets_loaded;
    }

    /// How many makes have led to this one.
    pub(super) fn level(&mut self) -> u32 {
        let level = self.run.var("MAKELEVEL").unwrap_or_default();
        level.parse().unwrap_or(0)
    }

    pub(super) fn define(&mut self, name: &str, text: &str, origin: Origin) {
        let variable = Variable {
            text: text.into(),
            is_recursive: false,
            origin,
        };
        self.variables.defined.insert(name.to_owned(), variable);
    }

    pub(super) fn variable(&mut self, name: &str) -> Option<Variable> {
        let mut local = self.variables.local.iter();
        let (text, origin) = if let Some((_, text)) = local.rfind(|(local, _)| local == name) {
            (text.clone(), Origin::Override)
        } else if let Some(variable) = self.variables.defined.get(name) {
            return Some(variable.clone());
        } else if OF_THE_INSTALLATION.contains(&name) {
            (self.unknown_value(name), Origin::Default)
        } else if self.options.environment_overrides() {
            (self.run.var(name)?, Origin::EnvironmentOverride)
        } else {
            (self.run.var(name)?, Origin::Environment)
        };
        Some(Variable {
            text: text.into(),
            is_recursive: false,
            origin,
        })
    }

    /// A variable that is defined nowhere is empty, provided that every definition is in sight.
    pub(super) fn value_of(&mut self, name: &str) -> String {
        match self.variable(name) {
            Some(variable) if variable.is_recursive => self.expand(&variable.text),
            Some(variable) => variable.text.to_string(),
            None if self.may_be_defined(name) => self.unknown_value(name),
            None => String::new(),
        }
    }

    pub(super) fn may_be_defined(&self, name: &str) -> bool {
        let is_makes_own = !name.starts_with(char::is_alphabetic) || name == "DESTDIR";
        !is_known(name)
            || self.guesses.passed_over.contains(name)
            || (self.variables.are_incomplete && !is_makes_own)
    }

    pub(super) fn unknown_value(&mut self, name: &str) -> String {
        self.run.unknown(&format!("$({name})"), name)
    }

    /// Does what an operator does as soon as it is read, and returns what is left to do.
    pub(super) fn prepare(&mut self, operator: &str, text: &str) -> (Operator, String) {
        match operator {
            "+=" => (Operator::Append, text.to_owned()),
            "?=" => (Operator::IfUndefined, text.to_owned()),
            ":=" | "::=" | ":::=" => (Operator::Simple, self.expand(text)),
            "!=" => {
                let command = self.expand(text);
                (Operator::Simple, self.output_of(&command))
            }
            _ => (Operator::Recursive, text.to_owned()),
        }
    }

    pub(super) fn assign_from_command_line(&mut self, argument: &str) {
        let Some((left, text)) = argument.split_once('=') else {
            return;
        };
        let name = left.trim_end_matches([':', '+', '?', '!']);
        let operator = &argument[name.len()..=left.len()];
        let (operator, text) = self.prepare(operator, text.trim_start());
        self.assign(&Assignment {
            name: name.trim().to_owned(),
            operator,
            text,
            origin: Origin::CommandLine,
            exports: Some(true),
        });
    }

    pub(super) fn assign(&mut self, assignment: &Assignment) {
        let Assignment { name, text, .. } = assignment;
        let old = self.variable(name);
        let exports = &mut self.variables.exports;
        if let Some(is_exported) = assignment.exports {
            exports.insert(name.clone(), is_exported);
        } else if old
            .as_ref()
            .is_some_and(|old| old.origin == Origin::Environment)
        {
            exports.entry(name.clone()).or_insert(true);
        }
        let (text, is_recursive) = match (assignment.operator, old) {
            (_, Some(old)) if old.origin > assignment.origin => return,
            (Operator::IfUndefined, Some(_)) => return,
            (Operator::Append, Some(old)) => {
                let more = if old.is_recursive {
                    text.clone()
                } else {
                    self.expand(text)
                };
                let gap = if old.text.is_empty() || more.is_empty() {
                    ""
                } else {
                    " "
                };
                (format!("{}{gap}{more}", old.text), old.is_recursive)
            }
            (operator, _) => (text.clone(), operator != Operator::Simple),
        };
        self.spend(text.len());
        let variable = Variable {
            text: text.into(),
            is_recursive,
            origin: assignment.origin,
        };
        self.variables.defined.insert(name.clone(), variable);
    }

    /// Does some work with these local variables in place.
    pub(super) fn with_local<T>(
        &mut self,
        local: Vec<(String, String)>,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.variables.local.len();
        self.variables.local.extend(local);
        let result = work(self);
        self.variables.local.truncate(outer);
        result
    }

    /// Does some work with a target's own assignments in force.
    pub(super) fn with_assignments<T>(
        &mut self,
        assignments: &[Assignment],
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let mut hidden = Vec::new();
        for assignment in assignments {
            let name = &assignment.name;
            let variable = self.variables.defined.get(name).cloned();
            hidden.push((name, variable, self.variables.exports.get(name).copied()));
            self.assign(assignment);
        }
        let result = work(self);
        for (name, variable, is_exported) in hidden.into_iter().rev() {
            restore(&mut self.variables.defined, name, variable);
            restore(&mut self.variables.exports, name, is_exported);
        }
        result
    }
}

fn restore<T>(table: &mut BTreeMap<String, T>, name: &str, value: Option<T>) {
    match value {
        Some(value) => table.insert(name.to_owned(), value),
        None => table.remove(name),
    };
}
