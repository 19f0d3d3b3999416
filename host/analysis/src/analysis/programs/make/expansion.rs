//! Expands references to variables, and calls of functions.

use makefile_lossless::{FunctionCall, TextPart, split_references};

use super::{GNU, Make, words};
use crate::analysis::unknown::is_known;

/// A `call` hides so many arguments of the `call` around it.
const HIDDEN_ARGUMENTS: usize = 9;

impl Make<'_, '_, '_> {
    pub(super) fn expand(&mut self, text: &str) -> String {
        if !text.contains('$') {
            return text.to_owned();
        }
        self.nest(|make| {
            let mut expanded = String::new();
            for part in split_references(text, GNU) {
                let source = &text[part.range()];
                let value = match part {
                    TextPart::EscapedDollar(_) => "$".to_owned(),
                    TextPart::Reference { .. } => make.reference(source),
                    _ => source.to_owned(),
                };
                if !make.spend(source.len() + value.len()) {
                    break;
                }
                expanded.push_str(&value);
            }
            expanded
        })
    }

    /// Takes `$@`, `$(NAME)`, `$(NAME:.c=.o)` or `$(function …)`.
    fn reference(&mut self, source: &str) -> String {
        if let Ok(Some((call, _))) = FunctionCall::parse_prefix(source) {
            let ranges = call.arguments.iter();
            let arguments: Vec<_> = ranges.map(|range| &source[range.clone()]).collect();
            return self.function(&call.name, &arguments);
        }
        let body = source.strip_prefix('$').unwrap_or(source);
        let name = match body.strip_prefix(['(', '{']) {
            Some(rest) => self.expand(rest.strip_suffix([')', '}']).unwrap_or(rest)),
            None => body.to_owned(),
        };
        if let Some((name, change)) = name.split_once(':')
            && let Some((from, to)) = change.split_once('=')
        {
            let value = self.value_of(name);
            return if from.contains('%') {
                self.replace_patterns(from, to, &value)
            } else {
                self.replace_patterns(&format!("%{from}"), &format!("%{to}"), &value)
            };
        }
        self.value_of(&name)
    }

    /// These functions choose which of their arguments to expand.
    fn function(&mut self, name: &str, arguments: &[&str]) -> String {
        match (name, arguments) {
            ("if", [condition, branches @ ..]) => self.choose_branch(condition, branches),
            ("or" | "and", _) => {
                let mut value = String::new();
                for argument in arguments {
                    value = self.expand(argument.trim());
                    if value.is_empty() == (name == "and") {
                        break;
                    }
                }
                value
            }
            ("foreach", [variable, list, body]) => {
                let variable = self.expand(variable.trim());
                let list = self.expand(list);
                words::map(&list, |word| {
                    let local = vec![(variable.clone(), word.to_owned())];
                    self.with_local(local, |make| make.expand(body))
                })
            }
            _ => {
                let values: Vec<_> = arguments.iter().map(|text| self.expand(text)).collect();
                let values: Vec<_> = values.iter().map(String::as_str).collect();
                self.apply(name, &values)
            }
        }
    }

    fn choose_branch(&mut self, condition: &str, branches: &[&str]) -> String {
        let holds = words::has_text(&self.expand(condition.trim()));
        let branch = match holds {
            Some(holds) => usize::from(!holds),
            None => self.guesses.choose(2),
        };
        let guessed = usize::from(holds.is_none());
        self.guesses.depth += guessed;
        let value = self.expand(branches.get(branch).unwrap_or(&""));
        self.guesses.depth -= guessed;
        value
    }

    /// A function of arguments that have been expanded.
    fn apply(&mut self, name: &str, arguments: &[&str]) -> String {
        // Some functions repeat one argument for each part of the last.
        if let ("subst" | "patsubst" | "addprefix" | "addsuffix", [.., added, text]) =
            (name, arguments)
            && !self.spend(added.len().saturating_mul(text.len()) / 16)
        {
            return String::new();
        }
        match (name, arguments) {
            ("call", [function, rest @ ..]) => self.call(function.trim(), rest),
            ("shell", [command]) => self.output_of(command),
            ("eval", [text]) => {
                self.read_text(text);
                String::new()
            }
            ("error", _) => {
                self.has_stopped |= self.guesses.depth == 0;
                String::new()
            }
            ("info" | "warning", _) => String::new(),
            ("origin" | "flavor" | "value", [variable]) => self.describe_variable(name, variable),
            ("file", [operation, text @ ..]) => self.use_file(operation.trim(), &text.concat()),
            ("wildcard", [patterns]) => words::map(patterns, |pattern| self.wildcard(pattern)),
            ("abspath", [names]) => words::map(names, |name| self.absolute(name)),
            ("realpath", [names]) => words::map(names, |name| self.real_path(name)),
            ("patsubst", [from, to, text]) => self.replace_patterns(from.trim(), to, text),
            ("addprefix", [start, text]) => words::map(text, |word| format!("{start}{word}")),
            ("addsuffix", [end, text]) => words::map(text, |word| format!("{word}{end}")),
            ("strip", [text]) => words::map(text, str::to_owned),
            _ => self.rework_text(name, arguments),
        }
    }

    /// What is made of an unknown value is another unknown value. The known words beside it are kept.
    fn rework_text(&mut self, name: &str, arguments: &[&str]) -> String {
        let Some((text, settings)) = arguments.split_last() else {
            return String::new();
        };
        let takes_each_word = ["filter", "filter-out", "sort", "dir", "notdir", "basename"];
        let mut known = String::new();
        if settings.iter().all(|setting| is_known(setting)) {
            if is_known(text) {
                if let Some(value) = words::apply(name, arguments) {
                    return value;
                }
            } else if takes_each_word.contains(&name) {
                let kept: Vec<_> = text.split_whitespace().filter(|it| is_known(it)).collect();
                let kept = kept.join(" ");
                let arguments = [settings, &[kept.as_str()]].concat();
                known = words::apply(name, &arguments).unwrap_or_default();
            }
        }
        let spelling = format!("$({name} …)");
        let unknown = self.run.unknown(&spelling, &arguments.concat());
        format!("{known} {unknown}").trim_start().to_owned()
    }

    fn replace_patterns(&mut self, pattern: &str, replacement: &str, text: &str) -> String {
        words::map(text, |word| {
            match words::replace_pattern(pattern, replacement, word) {
                Some(replaced) => replaced,
                None if is_known(word) => word.to_owned(),
                // A list of sources must not pass for the list of objects that is made from it.
                None => {
                    let stem = self.run.unknown("$(patsubst …)", word);
                    replacement.replacen('%', &stem, 1)
                }
            }
        })
    }

    fn call(&mut self, function: &str, arguments: &[&str]) -> String {
        let mut local = vec![("0".to_owned(), function.to_owned())];
        for index in 0..arguments.len().max(HIDDEN_ARGUMENTS) {
            let argument = arguments.get(index).copied().unwrap_or_default();
            local.push(((index + 1).to_string(), argument.to_owned()));
        }
        self.with_local(local, |make| make.value_of(function))
    }

    fn describe_variable(&mut self, function: &str, name: &str) -> String {
        match (function, self.variable(name)) {
            (_, None) if self.may_be_defined(name) => self.unknown_value(name),
            ("value", None) => String::new(),
            (_, None) => "undefined".to_owned(),
            ("value", Some(variable)) => variable.text.to_string(),
            ("origin", Some(variable)) => variable.origin.name().to_owned(),
            (_, Some(variable)) if variable.is_recursive => "recursive".to_owned(),
            (_, Some(_)) => "simple".to_owned(),
        }
    }
}
