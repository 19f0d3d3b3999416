//! One run of one program, as its description sees it.
//!
//! All text here may have unknown parts (see [`super::unknown`]). Pass it on as it is, and call
//! [`Run::show`] only to put it into a target or a fact.

mod children;
mod effects;
mod environment;
mod settings;
mod unknowns;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::LazyLock;

use guard_base::catalogue::Program;
use guard_base::model::{Class, Command, Effect, Fact, Mark, Marks, Target};
use guard_base::system::Machine;
use rules_sdk::{Args, Syntax};

use super::limits::cost;
use super::scope::{Options, Scope};
use super::target::Reach;
use super::unknown::{self, is_known};
use super::walker::Walker;

/// What these are given matters only where their output goes.
const ONLY_PRINT: [&str; 2] = ["echo", "printf"];

/// How many commands back, and how many effects of each, count as having just happened.
const RECENT: usize = 8;

static NO_ENTRY: LazyLock<Program> = LazyLock::new(Program::default);

pub struct Run<'a, 'm> {
    /// The name without its folder.
    pub program: &'a str,
    pub args: &'a [String],
    /// What the catalogue says of the program, which is empty for one that it does not know.
    pub entry: &'m Program,
    pub(super) walker: &'a mut Walker<'m>,
    pub(super) scope: Scope,
    pub(super) index: usize,
    /// The description has said what is printed.
    pub(super) printed: bool,
    /// The options that a shell started by this program gets.
    pub(super) shell_options: Options,
    /// The description has said what becomes of standard input.
    took_input: bool,
    /// The folders whose every entry already has an effect.
    swept: HashSet<(Class, PathBuf)>,
    /// Takes the marks meant for an effect that is not recorded.
    dropped: Effect,
}

/// Starting and finishing.
impl<'a, 'm> Run<'a, 'm> {
    pub(super) fn start(
        walker: &'a mut Walker<'m>,
        program: &'a str,
        args: &'a [String],
        mut scope: Scope,
    ) -> Self {
        let input = walker.streams.input();
        let mut bytes = input.len() + args.iter().map(|arg| cost::WORD + arg.len()).sum::<usize>();
        let mut facts = Vec::new();
        for (name, variable) in scope.variables.exported() {
            if let Some(value) = variable.first_text() {
                let value = walker.unknowns.show(value);
                bytes += cost::FACT + name.len() + value.len();
                facts.push((Fact::Env.name(), name.to_owned(), value));
            }
        }
        facts.extend(environment::notes(walker, &scope));
        walker.spend(0, bytes);

        if !ONLY_PRINT.contains(&program) && !scope.is_from_disk() {
            for arg in args {
                walker.require_whole(arg);
            }
            walker.require_whole(scope.dir());
        }

        let has_known_dir = scope.remote.is_none() && is_known(scope.dir());
        let has_known_input = input.contains(|character| !unknown::is_unknown(character));
        let index = walker.analysis.commands.len();
        walker.analysis.commands.push(Command {
            program: walker.unknowns.show(program),
            args: args.iter().map(|arg| walker.unknowns.word(arg)).collect(),
            cwd: has_known_dir.then(|| scope.dir().into()),
            input: has_known_input.then(|| walker.unknowns.show(&input)),
            marks: Marks::when(scope.submitted, Mark::Submitted)
                | Marks::when(scope.remote.is_some(), Mark::Remote),
            facts,
            follows: scope.follows.replace(index),
            ..Command::default()
        });
        let dropped = Effect::new(Class::Unknown, Target::Named(String::new()));
        Self {
            program,
            args,
            entry: &NO_ENTRY,
            walker,
            scope,
            index,
            printed: false,
            shell_options: Options::default(),
            took_input: false,
            swept: HashSet::new(),
            dropped,
        }
    }

    /// Unless told otherwise, a program prints something unknown, which may include its input.
    /// Returns the latest command that has surely run.
    pub(super) fn finish(mut self) -> Option<usize> {
        if !self.printed {
            let input = if self.took_input {
                "".into()
            } else {
                self.input()
            };
            let output = self.output_from(&input);
            self.print(&output);
        }
        self.scope.follows
    }

    pub(super) fn command(&mut self) -> &mut Command {
        &mut self.walker.analysis.commands[self.index]
    }
}

/// What the program is given.
impl<'a, 'm> Run<'a, 'm> {
    /// The arguments, read by the options that the catalogue gives.
    pub fn arguments(&self) -> Args<'a> {
        self.parse(&self.entry.syntax())
    }

    /// The syntax of one of the entry's subcommands. One that is not listed has no known options.
    pub fn syntax_of(&self, subcommand: &str) -> Syntax {
        self.entry
            .subcommand_named(subcommand)
            .unwrap_or(&NO_ENTRY)
            .syntax()
    }

    pub fn parse(&self, syntax: &Syntax) -> Args<'a> {
        syntax.parse(self.args)
    }

    pub fn machine(&self) -> &'m Machine {
        self.walker.machine
    }

    /// Whether anything is piped in.
    pub fn has_input(&self) -> bool {
        !self.walker.streams.input().is_empty()
    }

    /// Takes standard input, which is empty if nothing is piped in.
    pub fn input(&mut self) -> Rc<str> {
        self.took_input = true;
        self.walker.streams.input()
    }

    /// A variable of the program's environment, where we can see it.
    pub fn var(&mut self, name: &str) -> Option<String> {
        let seen = self
            .scope
            .variables
            .get(name)
            .is_some_and(|variable| variable.exported)
            || self.walker.is_inherited(name, &self.scope);
        if !seen {
            return None;
        }
        Some(self.var_or_unknown(name)).filter(|value| !value.is_empty())
    }

    /// A variable as `$NAME` would expand.
    pub fn var_or_unknown(&mut self, name: &str) -> String {
        self.walker
            .lookup(name, &self.scope)
            .first()
            .and_then(|value| value.first().cloned())
            .unwrap_or_default()
    }

    /// A path from a tool's input as a word, with its `~` expanded.
    pub(super) fn path_word(&self, path: &str) -> String {
        unknown::import(&self.machine().expand_tilde(path).to_string_lossy())
    }

    pub fn dir(&self) -> &str {
        self.scope.dir()
    }

    pub fn is_remote(&self) -> bool {
        self.scope.remote.is_some()
    }

    /// Whether it runs in a container that is made for this command.
    pub fn is_throwaway(&self) -> bool {
        self.scope
            .remote
            .as_ref()
            .is_some_and(|remote| remote.throwaway)
    }

    /// The real path that a word leads to, if it is known and on this machine.
    pub fn path(&self, word: &str) -> Option<PathBuf> {
        let path = self
            .walker
            .local_path(word, &self.scope)
            .ok()
            .filter(|path| is_known(path))?;
        Some(self.walker.disk.resolve(Path::new(&path), true))
    }

    pub fn exists(&self, word: &str) -> bool {
        self.path(word)
            .is_some_and(|path| self.walker.disk.exists(&path))
    }

    pub fn is_folder(&self, word: &str) -> bool {
        self.path(word)
            .is_some_and(|path| self.walker.disk.is_folder(&path))
    }

    /// What this same call has written to a file.
    pub fn written(&self, word: &str) -> Option<Rc<String>> {
        self.walker.disk.written(&self.path(word)?)
    }

    /// Whether one of the last few commands has read this file, so that writing it back is an edit.
    pub fn has_just_read(&self, word: &str) -> bool {
        let target = self
            .walker
            .file_effect(Class::Read, word, Reach::File, &self.scope)
            .target
            .to_string();
        let recent = self.walker.analysis.commands[..self.index]
            .iter()
            .rev()
            .take(RECENT);
        let mut reads = recent
            .flat_map(|command| command.effects.iter().take(RECENT))
            .filter(|it| it.class == Class::Read);
        reads.any(|read| read.target.to_string() == target)
    }

    /// One of the many names that `xargs` and its like take from their input.
    pub fn item(&mut self, text: &str) -> String {
        let item = self.walker.item_of(text, &self.scope);
        self.walker.origins.note_one_of_many(&item);
        item
    }

    /// The words that a pattern expands to, for programs that expand patterns themselves.
    pub fn glob(&mut self, pattern: &str) -> Vec<String> {
        self.walker.glob_word(pattern, &self.scope)
    }
}
