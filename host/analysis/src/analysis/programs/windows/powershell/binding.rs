//! Matching a command's arguments to its parameters.

use super::syntax::Argument;
use super::value::Value;

/// Every cmdlet takes these. They are spelled as in [`super::cmdlets`].
const COMMON_PARAMETERS: &str = "whatif|wi confirm|cf verbose|vb debug|db erroraction|ea= \
    errorvariable|ev= warningaction|wa= informationaction|infa= progressaction= outvariable|ov= credential=";

/// One call of a cmdlet, function or script.
#[derive(Default)]
pub struct Call {
    /// Each under its parameter's first name.
    named: Vec<(String, Value)>,
    /// The arguments that no parameter has taken.
    pub others: Vec<Value>,
    /// The names, in lower case, that fit no parameter.
    pub strays: Vec<String>,
    /// What is piped in, if there is a pipe.
    pub input: Option<Value>,
}

impl Call {
    /// A name may be cut short. Where it fits several parameters, PowerShell refuses it, and we take the first.
    pub fn bind(parameters: &str, arguments: Vec<Argument<Value>>, input: Option<Value>) -> Self {
        let all = || {
            parameters
                .split_whitespace()
                .chain(COMMON_PARAMETERS.split_whitespace())
        };
        let mut call = Self {
            input,
            ..Self::default()
        };
        let mut arguments = arguments.into_iter();
        while let Some(argument) = arguments.next() {
            let Argument::Named(given, value) = argument else {
                call.others.push(value_of(argument));
                continue;
            };
            let given = given.to_lowercase();
            let exact = all().find(|parameter| names(parameter).any(|name| name == given));
            let fitting =
                || all().find(|parameter| names(parameter).any(|name| name.starts_with(&given)));
            let Some(parameter) = exact.or_else(fitting) else {
                call.strays.push(given);
                continue;
            };
            let value = match value {
                Some(value) => value,
                None if parameter.ends_with(['=', '@']) => {
                    arguments.next().map(value_of).unwrap_or_default()
                }
                None => Value::Bool(true),
            };
            call.named.push((first_name(parameter).to_owned(), value));
        }
        for parameter in all().filter(|parameter| parameter.ends_with('@')) {
            let name = first_name(parameter);
            if call.given(name).is_none() && !call.others.is_empty() {
                call.named.push((name.to_owned(), call.others.remove(0)));
            }
        }
        call
    }

    pub fn given(&self, name: &str) -> Option<&Value> {
        let (_, value) = self.named.iter().find(|(known, _)| known == name)?;
        Some(value)
    }

    pub fn get(&self, name: &str) -> Value {
        self.given(name).cloned().unwrap_or_default()
    }

    /// The parameter, or else what is piped in.
    pub fn or_input(&self, name: &str) -> Value {
        self.given(name)
            .or(self.input.as_ref())
            .cloned()
            .unwrap_or_default()
    }

    /// Whether a switch may be on.
    pub fn has(&self, name: &str) -> bool {
        self.get(name).truth() != Some(false)
    }

    pub fn surely_has(&self, name: &str) -> bool {
        self.get(name).truth() == Some(true)
    }
}

fn names(parameter: &str) -> impl Iterator<Item = &str> {
    parameter.trim_end_matches(['=', '@']).split('|')
}

fn first_name(parameter: &str) -> &str {
    names(parameter).next().unwrap_or_default()
}

pub fn value_of(argument: Argument<Value>) -> Value {
    match argument {
        Argument::Named(name, _) => Value::Text(format!("-{name}")),
        Argument::Plain(value) | Argument::Splat(value) => value,
        Argument::Commas(items) => Value::list(items),
    }
}
