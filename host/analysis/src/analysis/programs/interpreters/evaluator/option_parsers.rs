//! How code declares its options: with argparse, optparse, Click, Typer, Commander, yargs,
//! minimist, Node's `parseArgs` or Ruby's `OptionParser`.

use super::super::expr::Expr;
use super::super::meaning::{ParserCall, ParserStyle};
use super::Evaluator;
use super::control::Leave;
use super::option_parsing::{Parameter, Parser, Takes};
use super::value::{Arguments, Handle, Value};

/// A parser with more parameters than this ignores the rest.
const MAX_PARAMETERS: usize = 256;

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

    fn add_parameter(&mut self, parser: usize, parameter: Parameter) {
        self.spend(8);
        if self.parsers[parser].parameters.len() < MAX_PARAMETERS {
            self.parsers[parser].parameters.push(parameter);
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

    /// Typer makes an option of each parameter that has a default, and an operand of each other.
    fn add_typer_parameter(&mut self, parser: usize, pattern: &Expr) {
        let Some(name) = pattern.bound_name() else {
            return;
        };
        let mut flags = vec![format!("--{}", name.replace('_', "-"))];
        let default = match pattern {
            Expr::Assign(_, default) => match &**default {
                Expr::Call(callee, given) if matches!(last_name(callee), "Option" | "Argument") => {
                    let given = self.evaluate_all(given);
                    let spelled = self.words(Arguments(&given).plain());
                    flags.extend(spelled.into_iter().filter(|word| word.starts_with('-')));
                    if last_name(callee) == "Argument" {
                        flags.clear();
                    }
                    let default = Arguments(&given).get(0, &["default"]);
                    default.cloned().unwrap_or_else(Value::unknown)
                }
                other => self.evaluate(other),
            },
            _ if matches!(&**name, "ctx" | "context") => return,
            _ => {
                flags.clear();
                Value::unknown()
            }
        };
        let mut parameter = Parameter {
            flags,
            name: name.to_string(),
            default,
            ..Parameter::default()
        };
        if matches!(parameter.default.known(), Some("true" | "false")) {
            parameter.takes = Takes::Switch(Value::boolean(true));
            self.add_negation(
                parser,
                &parameter,
                format!("--no-{}", name.replace('_', "-")),
            );
        }
        self.add_parameter(parser, parameter);
    }

    fn add_negation(&mut self, parser: usize, parameter: &Parameter, flag: String) {
        let negation = Parameter {
            flags: vec![flag],
            takes: Takes::Switch(Value::boolean(false)),
            ..parameter.clone()
        };
        self.add_parameter(parser, negation);
    }

    /// As argparse, optparse and Click take one: its names, then keywords.
    fn add_python_parameter(&mut self, parser: usize, arguments: Arguments) {
        let known = |name: &str| arguments.option(&[name]).and_then(Value::known);
        let (mut flags, names): (Vec<_>, Vec<_>) = self
            .words(arguments.plain())
            .into_iter()
            .partition(|word| word.starts_with('-'));
        let mut negation = None;
        for flag in &mut flags {
            if let Some((on, off)) = flag.clone().split_once('/') {
                (*flag, negation) = (on.trim().to_owned(), Some(off.trim().to_owned()));
            }
        }
        let name = match known("dest").or(names.first().map(String::as_str)) {
            Some(name) => name.replace('-', "_"),
            None => name_from(&flags).replace('-', "_"),
        };
        if matches!(arguments.option(&["action"]), Some(Value::Symbol(action)) if action.ends_with("OptionalAction"))
        {
            negation = Some(format!("--no-{}", name_from(&flags)));
        }
        let is_switch = arguments.is_on(&["is_flag", "count"]) || negation.is_some();
        let (takes, usual) = match (known("action"), known("nargs")) {
            (Some("store_false"), _) => {
                (Takes::Switch(Value::boolean(false)), Value::boolean(true))
            }
            (Some("store_const"), _) => {
                let constant = arguments.option(&["const"]).cloned();
                (Takes::Switch(constant.unwrap_or_default()), Value::Null)
            }
            (action, _) if is_switch || matches!(action, Some("store_true" | "count")) => {
                (Takes::Switch(Value::boolean(true)), Value::boolean(false))
            }
            (Some("append"), _) => (Takes::Repeated, Value::Null),
            _ if arguments.is_on(&["multiple"]) => (Takes::Repeated, self.word_list(&[])),
            (_, Some("*" | "+" | "-1")) => (Takes::Many, self.word_list(&[])),
            _ => (Takes::One, Value::Null),
        };
        let mut default = arguments.option(&["default"]).cloned().unwrap_or(usual);
        if let Some(value) = known("envvar").and_then(|name| self.run.var(name)) {
            default = Value::text(&value);
        }
        let parameter = Parameter {
            flags,
            name,
            takes,
            default,
            convert: arguments.option(&["type"]).cloned().unwrap_or_default(),
        };
        if let Some(flag) = negation {
            self.add_negation(parser, &parameter, flag);
        }
        self.add_parameter(parser, parameter);
    }

    /// As Commander and Ruby take one: spelled as in a help text, such as `-o, --out <folder>`.
    fn add_spelled_parameter(&mut self, parser: usize, arguments: Arguments) {
        let is_ruby = self.parsers[parser].style == ParserStyle::Ruby;
        let mut spellings = self.words(arguments.plain());
        if is_ruby {
            spellings.retain(|spelling| spelling.starts_with('-'));
        } else {
            spellings.truncate(1);
        }
        let spelled = spellings.join(" ").replace("[no-]", "");
        let (flags, values): (Vec<_>, Vec<_>) = spelled
            .split([' ', ',', '|', '='])
            .filter(|word| !word.is_empty())
            .map(str::to_owned)
            .partition(|word| word.starts_with('-'));
        let mut parameter = Parameter {
            name: name_from(if flags.is_empty() { &values } else { &flags }),
            flags,
            default: Value::Null,
            ..Parameter::default()
        };
        if values.is_empty() {
            let negated = parameter.name.strip_prefix("no-").map(str::to_owned);
            parameter.takes = Takes::Switch(Value::boolean(negated.is_none()));
            if let Some(name) = negated {
                (parameter.name, parameter.default) = (name, Value::boolean(true));
            }
        } else if spelled.contains("...") {
            parameter.takes = Takes::Many;
        }
        if is_ruby {
            parameter.convert = arguments.0.last().cloned().unwrap_or_default();
        } else if let Some(default) = arguments.plain().nth(2) {
            parameter.default = default.clone();
        }
        self.add_parameter(parser, parameter);
    }

    fn add_described_options(&mut self, parser: usize, options: Option<&Value>) {
        if let Some(Value::Map(options)) = options {
            for (name, description) in options.iter() {
                self.add_described_option(parser, name, description);
            }
        }
    }

    /// As yargs and `parseArgs` take one: a name, and an object that describes it.
    fn add_described_option(&mut self, parser: usize, name: &str, description: &Value) {
        let known = |key: &str| description.entry(key).and_then(Value::known);
        let mut flags = vec![format!("--{name}")];
        flags.extend(known("short").or(known("alias")).map(|it| format!("-{it}")));
        let parameter = Parameter {
            flags,
            name: name.to_owned(),
            takes: match known("type") {
                Some("boolean") => Takes::Switch(Value::boolean(true)),
                Some("array") => Takes::Many,
                _ => Takes::One,
            },
            default: description.entry("default").cloned().unwrap_or(Value::Null),
            convert: Value::Nothing,
        };
        self.add_parameter(parser, parameter);
    }
}

fn command_names(arguments: Arguments) -> Vec<String> {
    let spelled = arguments.get(0, &["name"]).and_then(Value::known);
    let name = spelled.and_then(|spelled| spelled.split(' ').next());
    Vec::from_iter(name.map(str::to_owned))
}

/// A parameter is named for its first long flag.
fn name_from(flags: &[String]) -> String {
    let long = flags.iter().find(|flag| flag.starts_with("--"));
    let flag = long.or(flags.first()).map_or("", String::as_str);
    flag.trim_matches(['-', '<', '>', '[', ']', '.']).to_owned()
}

fn last_name(callee: &Expr) -> &str {
    match callee {
        Expr::Name(name) | Expr::Member(_, name) => name,
        _ => "",
    }
}
