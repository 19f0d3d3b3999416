//! Records what a Windows command does by walking the POSIX command that does the same.

use std::rc::Rc;
use std::sync::Arc;

use guard_base::model::{Extent, Selection, Test};

use super::paths;
use crate::analysis::run::Run;
use crate::analysis::scope::Scope;
use crate::analysis::script::Code;
use crate::analysis::walker::Walker;

/// These read Windows paths themselves, or take code in which a backslash must stay.
const TAKING_WINDOWS_PATHS: [&str; 6] =
    ["cmd", "pwsh", "powershell", "robocopy", "xcopy", "forfiles"];

/// A simple command for the shell's walker, which then applies wildcards and empty values as it does for `sh`.
pub struct Line(String);

/// What a command has printed, and the state in which it leaves the shell if it succeeds.
#[derive(Default)]
pub struct Finished {
    pub output: String,
    pub succeeded: Option<Scope>,
}

impl Line {
    pub fn new(words: &[&str]) -> Self {
        let mut line = Self(String::new());
        for word in words {
            line.word(word);
        }
        line
    }

    /// A program that is no part of the shell, such as `git`.
    pub fn native(run: &mut Run, program: &str, arguments: &[String]) -> Self {
        let mut program = paths::local(run, program);
        let name = paths::file_name(&program).to_ascii_lowercase();
        // `npm.cmd` only starts npm.
        if let Some(stem) = name.strip_suffix(".cmd").or(name.strip_suffix(".exe"))
            && !run.exists(&program)
        {
            program = stem.to_owned();
        }
        let keeps_paths = TAKING_WINDOWS_PATHS.contains(&name.trim_end_matches(".exe"));
        let mut line = Self::new(&[&program]);
        for argument in arguments {
            if keeps_paths {
                line.word(argument);
            } else if argument.contains(char::is_whitespace) {
                line.word(&paths::local_if_path(run, argument));
            } else {
                line.pattern(&paths::local_if_path(run, argument));
            }
        }
        line
    }

    pub fn word(&mut self, word: &str) {
        self.0 += &format!(" {}", quoted(word));
    }

    /// A word in which `*` and `?` are wildcards.
    pub fn pattern(&mut self, pattern: &str) {
        self.0.push(' ');
        if pattern.is_empty() {
            self.0 += "''";
        }
        for piece in pattern.split_inclusive(['*', '?']) {
            let (text, wildcard) = piece.split_at(piece.trim_end_matches(['*', '?']).len());
            if !text.is_empty() {
                self.0 += &quoted(text);
            }
            self.0 += wildcard;
        }
    }

    pub fn patterns(mut self, patterns: &[String]) -> Self {
        for pattern in patterns {
            self.pattern(pattern);
        }
        self
    }

    /// The shell's own `>` or `>>`, which stores its input in a file.
    pub fn redirection(file: &str, appends: bool) -> Self {
        Self::new(&[if appends { ">>" } else { ">" }, file])
    }

    pub fn walk(&self, run: &mut Run, input: &str) -> Finished {
        let scope = run.scope.clone();
        let evaluate = |walker: &mut Walker| walker.evaluate(&self.0, scope);
        let (outcome, output) = run.walker.capture(|walker| walker.feed(input, evaluate));
        let succeeded = outcome.ok.clone();
        if let Some(scope) = run.walker.afterwards(outcome) {
            run.scope = scope;
        }
        Finished { output, succeeded }
    }
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// Walks code in a new Windows shell.
pub fn in_new_shell(run: &mut Run, program: &str, code: &Code, walk: impl FnOnce(&mut Run)) {
    let environment = run.machine().env.keys().map(String::as_str);
    let mut scope = run.scope.child_shell(environment.chain(["HOME"]));
    scope.functions = Rc::default();
    scope.aliases = Rc::default();
    // A leading dot hides nothing on Windows.
    scope.options.dotglob = true;
    scope.submitted &= !code.from_disk;
    scope.followed |= code.from_disk;
    run.print("");
    run.walker.follow_code(code, |walker| {
        walk(&mut Run::start(walker, program, &[], scope));
    });
}

/// Makes the shell's state cover another way of getting here.
pub fn join(run: &mut Run, other: Scope) {
    if let Some(scope) = run.walker.join(Some(run.scope.clone()), Some(other)) {
        run.scope = scope;
    }
}

pub fn delete(run: &mut Run, files: &[String], recursive: bool) {
    if !files.is_empty() {
        let options = if recursive { "-rf" } else { "-f" };
        Line::new(&["rm", options, "--"])
            .patterns(files)
            .walk(run, "");
    }
}

/// Runs `mv` or `cp`.
pub fn transfer(run: &mut Run, command: &[&str], sources: &[String], destination: &str) {
    if !sources.is_empty() {
        let mut line = Line::new(&[command, &["--"]].concat()).patterns(sources);
        line.word(destination);
        line.walk(run, "");
    }
}

pub fn format_drive(run: &mut Run, drive: &str) {
    Line::new(&["mkfs", &format!("/dev/disk/{drive}")]).walk(run, "");
}

/// Ends the processes whose name fits a pattern.
pub fn kill_by_name(run: &mut Run, pattern: &str) {
    let name = pattern.to_ascii_lowercase();
    let name = name.trim_end_matches(".exe").trim_matches('*');
    Line::new(&["pkill", if name.is_empty() { "." } else { name }]).walk(run, "");
}

/// One word for each entry of a folder, down to some depth, on which the test reaches [`Test::Pick`].
/// There is one for each folder that the path may name.
pub fn listings(run: &mut Run, folder: &str, max_depth: usize, test: &Test) -> Vec<String> {
    let folder = if folder.is_empty() { "." } else { folder };
    let selection = Arc::new(Selection {
        max_depth,
        test: test.clone(),
        ..Selection::from_depth(1)
    });
    let whole_scope = run.scope.clone();
    let (mut roots, mut words) = (Vec::new(), Vec::new());
    for scope in whole_scope.each_dir() {
        if scope.assumption().is_some() {
            continue;
        }
        run.scope = scope;
        let folders = if paths::has_wildcard(folder) {
            run.glob(folder)
        } else {
            vec![folder.to_owned()]
        };
        for folder in folders {
            match run.path(&folder) {
                Some(root) if roots.contains(&root) => {}
                Some(root) => {
                    roots.push(root.clone());
                    words.push(run.listing(root, Extent::Selected(Arc::clone(&selection))));
                }
                // What lies within the picked folders is at most those folders.
                None if run.walker.listing(&folder).is_some() => words.push(folder),
                None => {
                    let names = selection.names();
                    words.push(format!("{folder}/{}", names.first().unwrap_or(&"*")));
                }
            }
        }
    }
    run.scope = whole_scope;
    words
}
