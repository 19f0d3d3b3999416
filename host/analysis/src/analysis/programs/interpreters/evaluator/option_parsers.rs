//! How code builds its parser of options: with argparse, optparse, Click, Typer, Commander, yargs,
//! minimist, Node's `parseArgs` or Ruby's `OptionParser`.

use super::super::expr::Expr;
use super::super::meaning::{ParserCall, ParserStyle};
use super::Evaluator;
use super::control::Leave;
use super::option_parsing::Parser;
use super::value::{Arguments, Handle, Value};

pub fn parser_in(value: &Value) -> Option<usize> {
    match value {
        Value::Handle(handle) => match **handle {
            Handle::Parser(position) => Some(position),
            _ => None,
        },
        _ => None,
    }
}

fn handle(position: usize) -> Value {
    Value::handle(Handle::Parser(position))
}

impl Evaluator<'_, '_, '_> {
    pub(super) fn new_parser(&mut self, style: ParserStyle) -> Value {
        handle(self.add_parser(style, Vec::new()))
    }

    fn add_parser(&mut self, style: ParserStyle, names: Vec<String>) -> usize {
        self.spend(16);
        self.parsers.push(Parser {
            style,
            names,
            ..Parser::default()
        });
        self.parsers.len() - 1
    }

    pub(super) fn parser_call(&mut self, call: ParserCall, arguments: Arguments) -> Value {
        let style = match call {
            ParserCall::New(style) => style,
            ParserCall::Parameter => ParserStyle::Click,
            ParserCall::RunFunction => ParserStyle::Typer,
            ParserCall::ParseArgs | ParserCall::Minimist => ParserStyle::Loose,
        };
        let parser = self.add_parser(style, command_names(arguments));
        match call {
            ParserCall::New(_) => {
                self.inherit_parameters(parser, arguments);
                if let block @ Value::Function(_) = arguments.at(arguments.0.len().max(1) - 1) {
                    self.call(&block, &[handle(parser)]);
                }
            }
            ParserCall::Parameter => {
                self.parsers[parser].is_parameter = true;
                self.add_python_parameter(parser, arguments);
            }
            ParserCall::RunFunction => {
                self.set_action(parser, arguments.at(0));
                return self.run_parser(parser, None);
            }
            ParserCall::ParseArgs => {
                self.add_described_options(parser, arguments.option(&["options"]));
                let values = self.run_parser(parser, arguments.option(&["args"]));
                let operands = values.entry("_").cloned().unwrap_or_default();
                let parts = [("values".into(), values), ("positionals".into(), operands)];
                return Value::Map(parts.into());
            }
            ParserCall::Minimist => {
                for name in self.words(arguments.option(&["boolean"])) {
                    let switch = Value::Map([("type".into(), Value::text("boolean"))].into());
                    self.add_described_option(parser, &name, &switch);
                }
                if let Some(Value::Map(defaults)) = arguments.option(&["default"]) {
                    self.parsers[parser].defaults = defaults.to_vec();
                }
                return self.run_parser(parser, arguments.0.first());
            }
        }
        handle(parser)
    }

    /// Parses these words, or else the program's own arguments.
    pub(super) fn run_parser(&mut self, parser: usize, words: Option<&Value>) -> Value {
        let words = match words {
            // Commander is given all of `process.argv`.
            Some(Value::List(words)) if self.parsers[parser].style != ParserStyle::Commander => {
                words.to_vec()
            }
            _ => self
                .program
                .arguments
                .iter()
                .map(|word| Value::text(word))
                .collect(),
        };
        let root = &self.parsers[parser];
        match root.subcommands[..] {
            [only] if root.style == ParserStyle::Typer && root.action.is_none() => {
                self.parse_words(only, &words)
            }
            _ => self.parse_words(parser, &words),
        }
    }

    pub(super) fn parser_member(&mut self, parser: usize, name: &str) -> Value {
        match name {
            "argv" => self.run_parser(parser, None),
            "args" => {
                let operands = self.parsers[parser].operands.clone();
                self.word_list(&operands)
            }
            _ => Value::unknown(),
        }
    }

    pub(super) fn parser_method(
        &mut self,
        parser: usize,
        name: &str,
        arguments: Arguments,
    ) -> Value {
        let style = self.parsers[parser].style;
        let first = arguments.at(0);
        match (name, style) {
            ("add_argument" | "add_option", _) => self.add_python_parameter(parser, arguments),
            ("option" | "positional", ParserStyle::Loose) => {
                let name = first.known().unwrap_or_default();
                self.add_described_option(parser, name, &arguments.at(1));
            }
            ("options", ParserStyle::Loose) => self.add_described_options(parser, Some(&first)),
            ("option" | "requiredOption" | "argument", _) | ("on", ParserStyle::Ruby) => {
                self.add_spelled_parameter(parser, arguments);
            }
            ("add_subparsers", _) => {
                let key = arguments.option(&["dest"]).and_then(Value::known);
                self.parsers[parser].subcommand_key = key.map(Into::into);
            }
            ("add_parser" | "command" | "group", _) => {
                return self.add_subcommand(parser, arguments);
            }
            ("add_command" | "addCommand" | "add_typer", _) => {
                if let Some(other) = parser_in(&first) {
                    let names = command_names(arguments.after(1));
                    self.parsers[other].names.extend(names);
                    self.parsers[parser].subcommands.push(other);
                }
            }
            ("alias", ParserStyle::Commander) => {
                self.parsers[parser].names.extend(command_names(arguments));
            }
            ("set_defaults", _) => {
                if let Value::Map(entries) = &first {
                    self.parsers[parser].defaults.extend_from_slice(entries);
                }
            }
            ("action", _) => self.set_action(parser, first),
            ("opts", _) => return Value::Map(self.parsers[parser].parsed.as_slice().into()),
            ("error" | "exit", _) => self.leave(Leave::Program),
            _ if name.starts_with("parse") || name == "order!" => {
                return self.finish_parsing(parser, name, &first);
            }
            _ => {}
        }
        handle(parser)
    }

    fn finish_parsing(&mut self, parser: usize, method: &str, words: &Value) -> Value {
        let parsed = self.run_parser(parser, Some(words));
        let operands = self.parser_member(parser, "args");
        match self.parsers[parser].style {
            ParserStyle::Commander => handle(parser),
            ParserStyle::Ruby => {
                self.update(&Expr::name("ARGV"), operands.clone());
                operands
            }
            ParserStyle::Optparse => Value::List([parsed, operands].into()),
            _ if method == "parse_known_args" => Value::List([parsed, Value::unknown()].into()),
            _ => parsed,
        }
    }

    fn add_subcommand(&mut self, parent: usize, arguments: Arguments) -> Value {
        let style = self.parsers[parent].style;
        let mut names = command_names(arguments);
        names.extend(self.words(arguments.option(&["aliases"])));
        let subcommand = self.add_parser(style, names);
        self.parsers[parent].subcommands.push(subcommand);
        self.inherit_parameters(subcommand, arguments);
        // As in `clean <folder>`.
        let spelled = arguments.at(0);
        for operand in spelled.known().unwrap_or_default().split(' ').skip(1) {
            self.add_spelled_parameter(subcommand, Arguments(&[Value::text(operand)]));
        }
        if style != ParserStyle::Loose {
            return handle(subcommand);
        }
        if let builder @ Value::Function(_) = arguments.at(2) {
            self.call(&builder, &[handle(subcommand)]);
        }
        self.set_action(subcommand, arguments.at(3));
        handle(parent)
    }

    fn inherit_parameters(&mut self, parser: usize, arguments: Arguments) {
        if let Some(Value::List(parents)) = arguments.option(&["parents"]) {
            for parent in parents.iter().filter_map(parser_in) {
                for parameter in self.parsers[parent].parameters.clone() {
                    self.add_parameter(parser, parameter);
                }
            }
        }
    }

    /// Applies Click's and Typer's decorators. Any other is taken to leave the function as it is.
    pub(super) fn decorate(&mut self, name: &str, decorators: &[Expr]) -> Value {
        let decorators = self.evaluate_all(decorators);
        let (parameters, commands): (Vec<_>, Vec<_>) = decorators
            .iter()
            .filter_map(parser_in)
            .partition(|&parser| self.parsers[parser].is_parameter);
        let Some(&command) = commands.first() else {
            return Value::Nothing;
        };
        for carrier in parameters {
            for parameter in self.parsers[carrier].parameters.clone() {
                self.add_parameter(command, parameter);
            }
        }
        if self.parsers[command].names.is_empty() {
            let short = name.trim_end_matches("_command").trim_end_matches("_cmd");
            self.parsers[command].names = [name, short].map(|it| it.replace('_', "-")).into();
        }
        let function = self.variable(name);
        self.set_action(command, function);
        if self.parsers[command].style == ParserStyle::Click {
            self.set(name, handle(command));
        }
        Value::Nothing
    }

    fn set_action(&mut self, parser: usize, action: Value) {
        if self.parsers[parser].style == ParserStyle::Typer
            && let Value::Function(function) = &action
        {
            for parameter in &function.code.parameters {
                self.add_typer_parameter(parser, parameter);
            }
        }
        self.parsers[parser].action = Some(action);
    }
}

fn command_names(arguments: Arguments) -> Vec<String> {
    let spelled = arguments.get(0, &["name"]).and_then(Value::known);
    let name = spelled.and_then(|spelled| spelled.split(' ').next());
    Vec::from_iter(name.map(str::to_owned))
}
