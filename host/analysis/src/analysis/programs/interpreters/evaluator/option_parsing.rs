//! Reading the program's arguments with the parser that its code has declared.

use std::rc::Rc;

use super::super::expr::Expr;
use super::super::meaning::ParserStyle;
use super::Evaluator;
use super::control::Leave;
use super::value::Value;

pub type Entries = Vec<(Rc<str>, Value)>;

#[derive(Clone, Default)]
pub struct Parser {
    pub style: ParserStyle,
    /// The words that choose it, as a subcommand.
    pub names: Vec<String>,
    pub parameters: Vec<Parameter>,
    pub subcommands: Vec<usize>,
    /// The entry that takes the name of the subcommand.
    pub subcommand_key: Option<Rc<str>>,
    pub defaults: Entries,
    /// The function that is called with what was parsed.
    pub action: Option<Value>,
    /// It only carries one parameter to a command, as `click.option(…)` does.
    pub is_parameter: bool,
    pub parsed: Entries,
    pub operands: Vec<Value>,
}

#[derive(Clone, Default)]
pub struct Parameter {
    /// An operand has none.
    pub flags: Vec<String>,
    pub name: String,
    pub takes: Takes,
    pub default: Value,
    /// A function that is called with the value, and gives what is kept.
    pub convert: Value,
}

#[derive(Clone, Default)]
pub enum Takes {
    #[default]
    One,
    /// All the words up to the next option.
    Many,
    /// One word each time that it is given.
    Repeated,
    /// No word. It sets this value.
    Switch(Value),
}

impl Evaluator<'_, '_, '_> {
    /// Parses the words, calls the chosen commands' actions, and gives all that was parsed.
    pub(super) fn parse_words(&mut self, root: usize, words: &[Value]) -> Value {
        let mut all = Entries::new();
        let mut rest = words;
        let mut next = Some(root);
        while let Some(position) = next
            && self.leaving.is_none()
        {
            let parser = self.parsers[position].clone();
            self.spend(parser.parameters.len() * (1 + rest.len()));
            next = self.parse_own_words(position, &parser, &mut rest);
            all.extend(self.parsers[position].parsed.clone());
            // Click runs a group's function before its subcommand's.
            let runs_first = matches!(parser.style, ParserStyle::Click | ParserStyle::Typer);
            if self.leaving.is_none() && (next.is_none() || runs_first) {
                self.run_action(position, &all);
            }
        }
        Value::Map(all.into())
    }

    /// Takes words up to a subcommand, which it returns.
    fn parse_own_words(
        &mut self,
        position: usize,
        parser: &Parser,
        rest: &mut &[Value],
    ) -> Option<usize> {
        let mut given = Entries::new();
        let mut operands = Vec::new();
        let mut chosen = None;
        while let Some(word) = rest.split_off_first() {
            let text = word.as_str().unwrap_or_default();
            if text == "--" {
                operands.extend_from_slice(std::mem::take(rest));
            } else if is_option(word) {
                self.parse_option(parser, text, rest, &mut given);
            } else if let Some(&subcommand) = parser
                .subcommands
                .iter()
                .find(|&&other| self.parsers[other].names.iter().any(|name| name == text))
            {
                given.extend(parser.subcommand_key.clone().map(|key| (key, word.clone())));
                chosen = Some(subcommand);
                break;
            } else {
                operands.push(word.clone());
            }
        }

        let mut parsed = Entries::new();
        let mut unused = operands.as_slice();
        for parameter in &parser.parameters {
            let value = match &parameter.takes {
                _ if !parameter.flags.is_empty() => None,
                _ if unused.is_empty() => None,
                Takes::Many => Some(self.word_list(std::mem::take(&mut unused))),
                _ => unused.split_off_first().cloned(),
            };
            let is_set = parsed.iter().any(|(name, _)| **name == *parameter.name);
            if parser.style != ParserStyle::Ruby && !is_set {
                let value = value.unwrap_or_else(|| parameter.default.clone());
                parsed.push((
                    parameter.name.as_str().into(),
                    self.converted(parameter, value),
                ));
            }
        }
        parsed.extend(parser.defaults.clone());
        parsed.extend(given);
        if matches!(parser.style, ParserStyle::Commander | ParserStyle::Loose) {
            let respelled = |(name, value): &(Rc<str>, Value)| (camel_case(name), value.clone());
            parsed.extend(parsed.iter().map(respelled).collect::<Vec<_>>());
        }
        if parser.style == ParserStyle::Loose {
            parsed.push(("_".into(), self.word_list(&operands)));
        }
        self.parsers[position].parsed = parsed;
        self.parsers[position].operands = operands;
        chosen
    }

    fn parse_option(
        &mut self,
        parser: &Parser,
        word: &str,
        rest: &mut &[Value],
        given: &mut Entries,
    ) {
        let (flag, attached) = match word.split_once('=') {
            Some((flag, value)) => (flag, Some(Value::text(value))),
            None => (word, None),
        };
        let find = |flag: &str| {
            let has_flag = |parameter: &&Parameter| parameter.flags.iter().any(|it| it == flag);
            parser.parameters.iter().find(has_flag)
        };
        let undeclared;
        let parameter = match find(flag) {
            Some(parameter) => parameter,
            None if parser.style == ParserStyle::Loose => {
                let has_value = attached.is_some() || rest.first().is_some_and(|it| !is_option(it));
                undeclared = Parameter {
                    name: flag.trim_start_matches('-').to_owned(),
                    takes: if has_value {
                        Takes::One
                    } else {
                        Takes::Switch(Value::boolean(true))
                    },
                    ..Parameter::default()
                };
                &undeclared
            }
            None if matches!(flag, "-h" | "--help") => return self.leave(Leave::Program),
            // Several short options in one word.
            None if !flag.starts_with("--") && flag.chars().count() > 2 => {
                for letter in flag.chars().skip(1) {
                    self.parse_option(parser, &format!("-{letter}"), rest, given);
                }
                return;
            }
            None => return,
        };
        let value = match (&parameter.takes, attached) {
            (Takes::Switch(value), _) => value.clone(),
            (Takes::Many, None) => {
                let count = rest.iter().take_while(|word| !is_option(word)).count();
                let (taken, after) = rest.split_at(count);
                *rest = after;
                self.word_list(taken)
            }
            (takes, attached) => {
                let value = attached.or_else(|| rest.split_off_first().cloned());
                let value = value.unwrap_or_else(Value::unknown);
                if matches!(takes, Takes::One) {
                    value
                } else {
                    let earlier = given.iter().rfind(|(name, _)| **name == *parameter.name);
                    let mut values = earlier.map_or(Vec::new(), |(_, list)| self.items(list));
                    values.push(value);
                    self.word_list(&values)
                }
            }
        };
        given.push((
            parameter.name.as_str().into(),
            self.converted(parameter, value),
        ));
    }

    fn converted(&mut self, parameter: &Parameter, value: Value) -> Value {
        match &value {
            _ if !self.is_callable(&parameter.convert) => value,
            Value::Text(_) => self.call(&parameter.convert, &[value]),
            Value::List(items) => {
                let convert =
                    |item: &Value| self.call(&parameter.convert, std::slice::from_ref(item));
                let items: Vec<_> = items.iter().map(convert).collect();
                self.word_list(&items)
            }
            _ => value,
        }
    }

    fn run_action(&mut self, position: usize, all: &Entries) {
        let parser = self.parsers[position].clone();
        let Some(action @ Value::Function(function)) = &parser.action else {
            return;
        };
        let own = Value::Map(parser.parsed.as_slice().into());
        let arguments = match parser.style {
            ParserStyle::Commander => {
                let operands = parser.parameters.iter().filter(|it| it.flags.is_empty());
                let values = operands.filter_map(|operand| own.entry(&operand.name).cloned());
                values.chain([own.clone()]).collect()
            }
            ParserStyle::Loose => vec![Value::Map(all.as_slice().into())],
            _ => {
                let value_of = |parameter: &Expr| match parameter {
                    Expr::Keywords(_) => own.clone(),
                    _ => {
                        let value = parameter.bound_name().and_then(|name| own.entry(name));
                        value.cloned().unwrap_or_else(Value::unknown)
                    }
                };
                function.code.parameters.iter().map(value_of).collect()
            }
        };
        self.call(action, &arguments);
    }
}

fn is_option(word: &Value) -> bool {
    word.as_str()
        .is_some_and(|text| text.len() > 1 && text.starts_with('-'))
}

fn camel_case(name: &str) -> Rc<str> {
    let mut words = name.split('-');
    let mut spelled = words.next().unwrap_or_default().to_owned();
    for word in words {
        let mut letters = word.chars();
        spelled.extend(letters.next().map(|first| first.to_ascii_uppercase()));
        spelled.extend(letters);
    }
    spelled.into()
}
