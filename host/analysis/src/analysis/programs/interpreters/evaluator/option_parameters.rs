//! How each library declares one option or operand of a parser.

use super::super::expr::Expr;
use super::super::meaning::ParserStyle;
use super::Evaluator;
use super::option_parsing::{Parameter, Takes};
use super::value::{Arguments, Value};

/// A parser with more parameters than this ignores the rest.
const MAX_PARAMETERS: usize = 256;

impl Evaluator<'_, '_, '_> {
    pub(super) fn add_parameter(&mut self, parser: usize, parameter: Parameter) {
        self.spend(8);
        if self.parsers[parser].parameters.len() < MAX_PARAMETERS {
            self.parsers[parser].parameters.push(parameter);
        }
    }

    /// Typer makes an option of each parameter that has a default, and an operand of each other.
    pub(super) fn add_typer_parameter(&mut self, parser: usize, pattern: &Expr) {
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
    pub(super) fn add_python_parameter(&mut self, parser: usize, arguments: Arguments) {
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
    pub(super) fn add_spelled_parameter(&mut self, parser: usize, arguments: Arguments) {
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

    pub(super) fn add_described_options(&mut self, parser: usize, options: Option<&Value>) {
        if let Some(Value::Map(options)) = options {
            for (name, description) in options.iter() {
                self.add_described_option(parser, name, description);
            }
        }
    }

    /// As yargs and `parseArgs` take one: a name, and an object that describes it.
    pub(super) fn add_described_option(&mut self, parser: usize, name: &str, description: &Value) {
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
