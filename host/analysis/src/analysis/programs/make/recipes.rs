//! Hands the lines of a recipe, and the commands of `$(shell …)`, to the shell.

use super::Make;
use super::variables::Origin;
use crate::analysis::programs::{is_shell, recipe_commands};
use crate::analysis::run::Run;
use crate::analysis::unknown::{self, Empty, Shape};

/// The variables that make adds to its own environment, with their values.
pub type Environment = Vec<(String, String)>;

#[derive(Clone, Default)]
struct Line {
    text: String,
    /// It starts with `-`.
    may_fail: bool,
    /// It starts with `+` or calls `$(MAKE)`.
    runs_in_dry_run: bool,
}

impl Line {
    /// Takes the prefixes off the text, and adds what they say to what this line says.
    fn with_text(&self, text: &str) -> Self {
        let command = text.trim_start_matches(['@', '-', '+', ' ', '\t']);
        let prefixes = &text[..text.len() - command.len()];
        Self {
            text: command.to_owned(),
            may_fail: self.may_fail || prefixes.contains('-'),
            runs_in_dry_run: self.runs_in_dry_run || prefixes.contains('+'),
        }
    }
}

impl Make<'_, '_, '_> {
    pub(super) fn run_recipe(&mut self, recipe: usize) {
        let mut lines = self.expand_recipe(recipe);
        if self.options.is_dry_run() {
            lines.retain(|line| line.runs_in_dry_run);
        }
        let environment = self.environment();
        let shell = self.shell_words();
        let outer = self.run.scope.variables.clone();
        for (name, value) in &environment {
            self.run.set_var(name, value);
        }
        let reading = self.guesses.reading();
        for line in lines {
            if self.has_stopped {
                break;
            }
            let key = (environment.clone(), line.text.clone());
            let stops = match self.memory.walked.get(&key) {
                Some(&(first, stops)) if first != reading => stops,
                _ => {
                    let stops = self.run_line(&shell, &line);
                    self.memory.walked.insert(key, (reading, stops));
                    stops
                }
            };
            // A wrong guess may fail a check, but it never leaves a variable empty.
            let tests_empty_value = line.text.contains("\"\"") || line.text.contains("''");
            self.has_stopped |= stops && (tests_empty_value || !self.guesses.has_guessed());
        }
        self.run.scope.variables = outer;
    }

    /// make expands the whole recipe before it runs any of it. A variable may hold several lines.
    fn expand_recipe(&mut self, recipe: usize) -> Vec<Line> {
        let mut lines = Vec::new();
        for source in self.rules.recipes[recipe].clone() {
            let mut written = Line::default().with_text(&source);
            written.runs_in_dry_run |= source.contains("$(MAKE)") || source.contains("${MAKE}");
            let expanded = self.expand(&written.text);
            for text in split_lines(&expanded) {
                lines.push(written.with_text(text));
            }
        }
        if self.rules.is_target(".ONESHELL")
            && let Some(first) = lines.first()
        {
            let texts: Vec<_> = lines.iter().map(|line| line.text.as_str()).collect();
            return vec![Line {
                text: texts.join("\n"),
                may_fail: first.may_fail,
                runs_in_dry_run: lines.iter().any(|line| line.runs_in_dry_run),
            }];
        }
        lines.retain(|line| !line.text.trim().is_empty());
        lines
    }

    /// Says whether make surely stops at this line.
    fn run_line(&mut self, shell: &[String], line: &Line) -> bool {
        let start = |run: &mut Run, command: &str| {
            if shell.is_empty() {
                run.shell(command);
            } else {
                run.exec(&[shell, &[command.to_owned()]].concat());
            }
        };
        let is_posix = shell.is_empty() || shell.iter().any(|word| is_shell(program_name(word)));
        let may_fail =
            line.may_fail || self.options.outlasts_errors() || self.rules.is_target(".IGNORE");
        if is_posix && !may_fail {
            return recipe_commands::stops(self.run, &line.text, start);
        }
        let follows = self.run.scope.follows;
        start(self.run, &line.text);
        self.run.scope.follows = follows;
        false
    }

    /// The program that runs each line, with its options. Nothing for plain `sh`, or for a program that
    /// guard does not know, which most likely takes the same commands.
    fn shell_words(&mut self) -> Vec<String> {
        let text = format!(
            "{} {}",
            self.value_of("SHELL"),
            self.value_of(".SHELLFLAGS")
        );
        let words: Vec<_> = text.split_whitespace().map(str::to_owned).collect();
        let program = words.first().map_or("", |word| program_name(word));
        let listed = self.run.walker.catalogue.program(program);
        if text != "/bin/sh -c" && listed.is_some_and(|(_, entry)| entry.is_described()) {
            words
        } else {
            Vec::new()
        }
    }

    fn environment(&mut self) -> Environment {
        let variables = &self.variables;
        let exports_all = variables.exports_all || self.rules.is_target(".EXPORT_ALL_VARIABLES");
        let mut names = Vec::new();
        for (name, variable) in &variables.defined {
            let is_plain = name.chars().all(|it| it.is_alphanumeric() || it == '_');
            let by_default = exports_all && is_plain && variable.origin != Origin::Default;
            if variables.exports.get(name).copied().unwrap_or(by_default) {
                names.push(name.clone());
            }
        }
        // An `$(error …)` in a function that is exported by the way must not hide the recipe.
        self.guesses.depth += 1;
        let mut environment = Environment::new();
        for name in names {
            let value = self.value_of(&name);
            self.spend(value.len());
            environment.push((name, value));
        }
        self.guesses.depth -= 1;
        let level = self.level().saturating_add(1);
        environment.push(("MAKELEVEL".to_owned(), level.to_string()));
        environment.push(("MAKEFLAGS".to_owned(), self.options.passed_on()));
        environment
    }

    /// `$(shell COMMAND)`, which runs even in a dry run.
    pub(super) fn output_of(&mut self, command: &str) -> String {
        if self.has_stopped {
            return String::new();
        }
        if let Some(output) = self.memory.outputs.get(command) {
            return output.clone();
        }
        let printed = recipe_commands::printed_by(self.run, command, |run| run.shell(command));
        let printed = self.run.walker.likely(&printed, &self.run.scope);
        let mut output = printed.trim_end_matches('\n').replace('\n', " ");
        for part in unknown::parts(&printed) {
            let Some(unknown) = self.run.walker.unknowns.get(part) else {
                continue;
            };
            if let Shape::FileText(path) = &unknown.shape
                && !self.run.walker.disk.exists(path)
            {
                output = output.replace(part, "");
            } else if unknown.empty == Empty::Possibly {
                // Makefiles ask their tools for paths all the time, and the tools answer.
                self.run.scope.fill([part]);
            }
        }
        self.memory
            .outputs
            .insert(command.to_owned(), output.clone());
        output
    }
}

fn program_name(word: &str) -> &str {
    word.rsplit('/').next().unwrap_or(word)
}

/// Splits at each line break that has no backslash before it.
fn split_lines(text: &str) -> Vec<&str> {
    let (mut lines, mut start) = (Vec::new(), 0);
    for (end, _) in text.match_indices('\n') {
        if !text[..end].ends_with('\\') {
            lines.push(&text[start..end]);
            start = end + 1;
        }
    }
    lines.push(&text[start..]);
    lines
}
