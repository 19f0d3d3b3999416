//! A shell's state at one point of a script, summed over all the ways of getting there.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::rc::Rc;

use brush_parser::ast::FunctionBody;

use super::unknown::Assumption;
use super::variables::{Kind, Value, Variable, Variables, union};

/// A working directory that the shell may be in.
#[derive(Clone, Debug, PartialEq)]
pub struct Dir {
    pub path: String,
    pub assuming: Option<Assumption>,
}

impl Dir {
    pub fn certain(path: String) -> Self {
        Self {
            path,
            assuming: None,
        }
    }
}

/// Another machine, or a container.
#[derive(Debug, Default)]
pub struct Remote {
    pub host: String,
    /// Its paths that are really ours.
    pub mounts: Vec<(PathBuf, PathBuf)>,
    /// It is made for this command, so nothing in it can be lost.
    pub throwaway: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub errexit: bool,
    pub pipefail: bool,
    pub nounset: bool,
    pub noglob: bool,
    pub dotglob: bool,
    pub xtrace: bool,
    /// The shell is zsh. The options below are its own, by its names for them.
    pub zsh: bool,
    pub extendedglob: bool,
    pub nullglob: bool,
    pub shwordsplit: bool,
    pub globsubst: bool,
    pub ksharrays: bool,
    pub localoptions: bool,
}

#[derive(Clone, Default)]
pub struct Scope {
    /// The positional parameters are the array `@`.
    pub variables: Variables,
    /// The hook's environment does not show through, as after `env -i`.
    pub isolated: bool,
    pub functions: Rc<BTreeMap<String, Rc<FunctionBody>>>,
    pub aliases: Rc<BTreeMap<String, String>>,
    pub dirs: Vec<Dir>,
    pub previous_dirs: Vec<Dir>,
    pub dir_stack: Vec<Vec<Dir>>,
    /// Unknown values that a test or a success has shown not to be empty.
    pub filled: Rc<BTreeSet<char>>,
    /// A file that a test has shown to be missing, so that writing it replaces nothing.
    pub absent: Option<String>,
    pub options: Options,
    pub traps: Vec<Rc<str>>,
    pub secrets_loaded: bool,
    /// The latest command that has surely run. One that saves work must also have succeeded.
    pub follows: Option<usize>,
    /// `set -e` has ended the shell, so its status cannot be success.
    pub ended_by_failure: bool,
    pub remote: Option<Rc<Remote>>,
    /// The text came from the agent, in this call.
    pub submitted: bool,
    /// The text is a file's, whoever wrote it.
    pub followed: bool,
}

/// The shell's state after a command, for each way in which it can end. Neither, if it never returns.
#[derive(Clone, Default)]
pub struct Outcome {
    pub ok: Option<Scope>,
    pub failed: Option<Scope>,
}

impl Scope {
    pub fn new(cwd: String) -> Self {
        let mut scope = Self {
            submitted: true,
            ..Self::default()
        };
        scope.move_to(cwd);
        scope
    }

    pub fn move_to(&mut self, path: String) {
        self.dirs = vec![Dir::certain(path)];
    }

    /// The working directory, where there is only one, as for a running program.
    pub fn dir(&self) -> &str {
        self.dirs.first().map_or("/", |dir| &dir.path)
    }

    pub fn is_from_disk(&self) -> bool {
        self.followed && !self.submitted
    }

    /// What must be supposed for the shell to be in that directory.
    pub fn assumption(&self) -> Option<&Assumption> {
        self.dirs.first()?.assuming.as_ref()
    }

    /// This state in each directory that the shell may be in.
    pub fn each_dir(&self) -> impl Iterator<Item = Self> {
        self.dirs.iter().map(|dir| Self {
            dirs: vec![dir.clone()],
            ..self.clone()
        })
    }

    pub fn variable(&mut self, name: &str) -> &mut Variable {
        self.variables.entry(name)
    }

    pub fn assign(&mut self, name: &str, values: Vec<Value>) -> &mut Variable {
        let variable = self.variable(name);
        variable.values = values;
        variable.or_inherited = false;
        variable.abridge();
        variable
    }

    pub fn set(&mut self, name: &str, text: &str) -> &mut Variable {
        let variable = self.assign(name, vec![[text.to_owned()].into()]);
        variable.kind = Kind::Text;
        variable
    }

    /// Takes `name=text`, and ignores anything else.
    pub fn define_alias(&mut self, definition: &str) {
        if let Some((name, text)) = definition.split_once('=') {
            Rc::make_mut(&mut self.aliases).insert(name.to_owned(), text.to_owned());
        }
    }

    /// Notes that these unknown values are not empty.
    pub fn fill(&mut self, unknowns: impl IntoIterator<Item = char>) {
        for unknown in unknowns {
            Rc::make_mut(&mut self.filled).insert(unknown);
        }
    }

    /// The state of a new shell started from this one.
    pub fn child_shell<'a>(&'a self, environment: impl Iterator<Item = &'a str>) -> Self {
        let variables = if self.isolated {
            self.variables.passed_on(std::iter::empty())
        } else {
            self.variables.passed_on(environment)
        };
        Self {
            variables,
            options: Options::default(),
            traps: Vec::new(),
            dir_stack: Vec::new(),
            ..self.clone()
        }
    }

    /// Makes this state cover the other too. `follows` is left to the caller, who knows the commands.
    /// Returns how many entries it had to look at.
    pub fn absorb(&mut self, other: Self) -> usize {
        let mut work =
            self.variables.absorb(&other.variables) + self.traps.len() + self.dir_stack.len();
        if !Rc::ptr_eq(&self.functions, &other.functions) {
            work += self.functions.len();
            Rc::make_mut(&mut self.functions).extend(Rc::unwrap_or_clone(other.functions));
        }
        if !Rc::ptr_eq(&self.aliases, &other.aliases) {
            work += self.aliases.len();
            Rc::make_mut(&mut self.aliases).extend(Rc::unwrap_or_clone(other.aliases));
        }
        if !Rc::ptr_eq(&self.filled, &other.filled) {
            work += self.filled.len() / 8;
            self.filled = Rc::new(self.filled.intersection(&other.filled).copied().collect());
        }
        if self.absent != other.absent {
            self.absent = None;
        }
        union(&mut self.dirs, other.dirs);
        union(&mut self.previous_dirs, other.previous_dirs);
        if self.traps != other.traps {
            work += self.traps.len() * other.traps.len() / 8;
            union(&mut self.traps, other.traps);
        }
        self.options.errexit &= other.options.errexit;
        self.options.pipefail &= other.options.pipefail;
        self.options.nounset &= other.options.nounset;
        self.options.noglob &= other.options.noglob;
        self.options.dotglob |= other.options.dotglob;
        self.options.xtrace |= other.options.xtrace;
        self.options.extendedglob |= other.options.extendedglob;
        self.options.nullglob &= other.options.nullglob;
        self.options.shwordsplit |= other.options.shwordsplit;
        self.options.globsubst |= other.options.globsubst;
        self.secrets_loaded |= other.secrets_loaded;
        work
    }
}

impl Outcome {
    pub fn success(scope: Scope) -> Self {
        Self {
            ok: Some(scope),
            failed: None,
        }
    }

    pub fn either(scope: Scope) -> Self {
        Self {
            ok: Some(scope.clone()),
            failed: Some(scope),
        }
    }

    /// Success or failure where that is known, else both.
    pub fn of(succeeds: Option<bool>, scope: Scope) -> Self {
        match succeeds {
            Some(true) => Self::success(scope),
            Some(false) => Self::success(scope).negated(),
            None => Self::either(scope),
        }
    }

    pub fn negated(self) -> Self {
        Self {
            ok: self.failed,
            failed: self.ok,
        }
    }

    pub fn is_uncertain(&self) -> bool {
        self.ok.is_some() && self.failed.is_some()
    }

    /// Undoes assignments that were only meant for one command or function.
    pub fn restore(&mut self, name: &str, saved: Option<&Variable>) {
        for scope in self.scopes() {
            match saved {
                Some(variable) => scope.variable(name).clone_from(variable),
                None => scope.variables.remove(name),
            }
        }
    }

    pub fn scopes(&mut self) -> impl Iterator<Item = &mut Scope> {
        self.ok.iter_mut().chain(&mut self.failed)
    }
}
