//! `cmd /c` and batch files.

mod builtins;
mod syntax;
mod variables;

use std::mem;
use std::rc::Rc;

use guard_base::model::{Pattern, Test};
pub use syntax::words;
use syntax::{Operator, Redirection, Statement};

use super::paths;
use super::posix::{self, Finished, Line};
use super::utilities::{Arguments, is_switch};
use crate::analysis::limits::cost;
use crate::analysis::run::Run;
use crate::analysis::unknown::{self, is_known};

/// How deeply statements, subroutines and batch files may lie within each other.
const MAX_DEPTH: usize = 128;

struct Cmd<'r, 'a, 'm> {
    run: &'r mut Run<'a, 'm>,
    script: Script,
    /// The variable of each `for` that the walk is inside, with its value.
    loops: Vec<(char, String)>,
    /// An `exit` or `goto` has surely been reached.
    has_jumped: bool,
    depth: usize,
}

/// The text that is being walked.
#[derive(Default)]
struct Script {
    lines: Rc<[Statement]>,
    /// `%0`, `%1` and so on. A command line has none.
    arguments: Vec<String>,
    /// The labels that a `goto` has named so far.
    targets: Vec<String>,
}

pub fn start(run: &mut Run) {
    let is_command_switch = |word: &String| {
        is_switch(word) && ["c", "k", "r"].contains(&&*word.replace('/', "").to_ascii_lowercase())
    };
    let text = match run.args.iter().position(is_command_switch) {
        Some(position) => command_line(&run.args[position + 1..]),
        None => run.input().to_string(),
    };
    let code = run.load(&text);
    posix::in_new_shell(run, "cmd", &code, |run| {
        let mut cmd = Cmd {
            run,
            script: Script::default(),
            loops: Vec::new(),
            has_jumped: false,
            depth: 0,
        };
        let output = cmd.text(&code.text, Vec::new());
        cmd.run.print(&output);
    });
}

/// The one line that `cmd` gets for these arguments.
fn command_line(words: &[String]) -> String {
    if let [line] = words {
        let inside = line.strip_prefix('"').and_then(|it| it.strip_suffix('"'));
        return inside.unwrap_or(line).to_owned();
    }
    let mut line = String::new();
    for (position, word) in words.iter().enumerate() {
        if position > 0 && word.contains(' ') && !word.contains('"') {
            line += &format!("\"{word}\" ");
        } else {
            line += &format!("{word} ");
        }
    }
    line
}

impl Cmd<'_, '_, '_> {
    /// Walks a command line or a batch file, and returns what it prints.
    fn text(&mut self, text: &str, arguments: Vec<String>) -> String {
        if !self.run.walker.spend(1, cost::LOOKUP * text.len()) {
            return String::new();
        }
        self.lines_from(syntax::parse(text).into(), 0, arguments)
    }

    /// After a jump, the walk goes on at the next label that some `goto` leads to.
    fn lines_from(
        &mut self,
        lines: Rc<[Statement]>,
        first: usize,
        arguments: Vec<String>,
    ) -> String {
        let script = Script {
            lines: Rc::clone(&lines),
            arguments,
            targets: Vec::new(),
        };
        let outer = mem::replace(&mut self.script, script);
        let mut output = String::new();
        let mut is_walked = vec![false; lines.len()];
        let mut next = Some(first);
        while let Some(start) = next {
            self.run
                .walker
                .spend(0, lines.len() * (1 + self.script.targets.len()));
            for (line, is_walked) in lines.iter().zip(&mut is_walked).skip(start) {
                if self.has_jumped || mem::replace(is_walked, true) {
                    break;
                }
                output += &self.statement(line, "").output;
            }
            self.has_jumped = false;
            let is_target = |name: &String| {
                let mut targets = self.script.targets.iter();
                targets.any(|target| target == name || !is_known(target))
            };
            next = lines.iter().zip(&is_walked).position(|(line, is_walked)| {
                !is_walked && matches!(line, Statement::Label(name) if is_target(name))
            });
        }
        self.script = outer;
        output
    }

    fn statement(&mut self, statement: &Statement, input: &str) -> Finished {
        if self.depth >= MAX_DEPTH {
            let cause = format!("its batch code nests over {MAX_DEPTH} deep");
            self.run.walker.give_up(cause);
        }
        if self.has_jumped || !self.run.walker.spend(0, cost::EXPANSION) {
            return Finished::default();
        }
        self.depth += 1;
        let mut finished = Finished::default();
        match statement {
            Statement::Command { text, redirections } => {
                finished = self.redirected(text, redirections, input);
            }
            Statement::Block(lines) => {
                for line in lines {
                    finished.output += &self.statement(line, input).output;
                }
            }
            Statement::Chain(first, others) => finished = self.chain(first, others, input),
            Statement::If {
                condition,
                then,
                otherwise,
            } => match self.holds(condition) {
                Some(true) => finished = self.statement(then, ""),
                Some(false) => finished = self.statement(otherwise, ""),
                None => finished.output = self.perhaps(then) + &self.perhaps(otherwise),
            },
            Statement::For { header, set, body } => {
                let variable = header.last().and_then(|name| name.chars().next_back());
                for item in self.items(header, set) {
                    self.loops.push((variable.unwrap_or('%'), item));
                    finished.output += &self.perhaps(body);
                    self.loops.pop();
                }
            }
            Statement::Label(_) => {}
            Statement::TooDeep => {
                let cause = "its batch code nests too deeply".to_owned();
                self.run.walker.give_up(cause);
            }
        }
        self.depth -= 1;
        finished
    }

    /// Walks a statement that may be skipped.
    fn perhaps(&mut self, statement: &Statement) -> String {
        if self.has_jumped {
            return String::new();
        }
        let before = self.run.scope.clone();
        let output = self.statement(statement, "").output;
        posix::join(self.run, before);
        self.has_jumped = false;
        output
    }

    fn chain(
        &mut self,
        first: &Statement,
        others: &[(Operator, Statement)],
        input: &str,
    ) -> Finished {
        let mut last = self.statement(first, input);
        let mut output = String::new();
        // The ways on which an `&&` has skipped what follows it.
        let mut skipped = Vec::new();
        for (operator, next) in others {
            if *operator == Operator::Pipe {
                last = self.statement(next, &last.output);
                continue;
            }
            output += &last.output;
            if *operator == Operator::And {
                skipped.push(self.run.scope.clone());
                if let Some(scope) = last.succeeded.take() {
                    self.run.scope = scope;
                }
                let had_jumped = self.has_jumped;
                last = self.statement(next, "");
                self.has_jumped = had_jumped;
                continue;
            }
            for scope in skipped.drain(..) {
                posix::join(self.run, scope);
            }
            if *operator == Operator::Or {
                output += &self.perhaps(next);
                last = Finished::default();
            } else {
                last = self.statement(next, "");
            }
        }
        for scope in skipped {
            posix::join(self.run, scope);
        }
        last.output.insert_str(0, &output);
        last
    }

    fn redirected(
        &mut self,
        text: &str,
        redirections: &[(Redirection, String)],
        input: &str,
    ) -> Finished {
        let mut input = input.to_owned();
        for (redirection, file) in redirections {
            if *redirection == Redirection::Input {
                let file = self.path(file);
                input = Line::new(&["cat", "--", &file]).walk(self.run, "").output;
            }
        }
        let text = self.expand(text);
        let mut finished = self.command(text.trim(), &input);
        for (redirection, file) in redirections {
            let (stored, appends) = match *redirection {
                Redirection::Input => continue,
                Redirection::Output { appends } => (mem::take(&mut finished.output), appends),
                Redirection::Errors { appends } => (String::new(), appends),
            };
            Line::redirection(&self.path(file), appends).walk(self.run, &stored);
        }
        finished
    }

    fn path(&mut self, word: &str) -> String {
        let word = self.expand(word).replace('"', "");
        paths::local(self.run, &word)
    }

    /// Whether the condition of an `if` holds, where that is sure.
    fn holds(&mut self, condition: &[String]) -> Option<bool> {
        let words: Vec<String> = condition.iter().map(|word| self.expand(word)).collect();
        // Code that tests a value has dealt with its being empty.
        self.run.scope.fill(unknown::parts(&words.concat()));
        let is_negated = words.first().is_some_and(|word| word == "not");
        let holds = match &words[usize::from(is_negated)..] {
            [test, file] if test.eq_ignore_ascii_case("exist") => {
                let file = paths::local(self.run, &file.replace('"', ""));
                // An earlier program may make a file that is missing now.
                if !self.run.exists(&file) {
                    return None;
                }
                true
            }
            [test, name] if test.eq_ignore_ascii_case("defined") => {
                let value = self.variable(name);
                self.run.scope.fill(unknown::parts(&value));
                if !is_known(&value) {
                    return None;
                }
                !value.is_empty()
            }
            [left, sign, right] if sign == "==" && is_known(left) && is_known(right) => {
                // They are equal only under `/i`.
                if left != right && left.eq_ignore_ascii_case(right) {
                    return None;
                }
                left == right
            }
            _ => return None,
        };
        Some(holds != is_negated)
    }

    /// The values that the variable of a `for` takes.
    fn items(&mut self, header: &[String], set: &str) -> Vec<String> {
        let options = Arguments::read(&header[..header.len().saturating_sub(1)], &[]);
        if options.has("l") {
            return vec![self.run.unknown("a number", "")];
        }
        if options.has("f") {
            let set = set.trim();
            let text = if set.starts_with(['\'', '`']) {
                let arguments = self.script.arguments.clone();
                self.text(set.trim_matches(['\'', '`']), arguments)
            } else if set.starts_with('"') {
                self.expand(set).replace('"', "")
            } else {
                let file = self.path(set);
                Line::new(&["cat", "--", &file]).walk(self.run, "").output
            };
            return text.lines().map(|line| self.run.item(line)).collect();
        }
        let root = self.path(options.operands.first().map_or(".", String::as_str));
        let mut items = Vec::new();
        for word in words(&self.expand(set), ",;") {
            if !options.has("r") && !paths::has_wildcard(&word) {
                items.push(word);
                continue;
            }
            let pattern = paths::local(self.run, &word);
            if options.has("r") {
                // A name without a wildcard is tried in every folder, whatever it names there.
                let kinds = match (paths::has_wildcard(&word), options.has("d")) {
                    (false, _) => "dfl",
                    (true, true) => "d",
                    (true, false) => "fl",
                };
                let name = if pattern == "." { "*" } else { &pattern };
                items.extend(self.matching(&format!("{root}/{name}"), kinds, true));
            } else {
                items.extend(self.matching(
                    &pattern,
                    if options.has("d") { "d" } else { "fl" },
                    false,
                ));
            }
        }
        items
    }

    /// The entries of these kinds that fit the last step of a path, in its folder or anywhere below it.
    fn matching(&mut self, pattern: &str, kinds: &str, recursive: bool) -> Vec<String> {
        let test = Test::All(vec![
            Test::Name(Pattern::ignoring_case(paths::file_name(pattern))),
            Test::Kind(kinds.to_owned()),
            Test::Pick,
        ]);
        let depth = if recursive { usize::MAX } else { 1 };
        posix::listings(self.run, paths::parent(pattern), depth, &test)
    }
}
