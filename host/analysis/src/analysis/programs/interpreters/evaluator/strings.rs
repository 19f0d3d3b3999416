//! Building strings and taking them apart.

use base64::Engine;

use super::super::expr::Expr;
use super::super::meaning::StringCall;
use super::value::{Arguments, Value};
use super::{BYTES_PER_STEP, Evaluator};
use crate::analysis::unknown;

/// Longer text is not added to or searched, so that building a document takes linear time.
const MAX_FOLLOWED_BYTES: usize = 2048;
/// This many characters of a secret give nothing away.
const HARMLESS_EXCERPT: isize = 10;

impl Evaluator<'_, '_, '_> {
    pub(super) fn concatenation(&mut self, parts: &[Expr]) -> Value {
        let values = self.evaluate_all(parts);
        Value::Text(self.texts(&values).concat().into())
    }

    pub(super) fn add(&mut self, left: Value, right: Value) -> Value {
        match (&left, &right) {
            (Value::List(first), Value::List(second)) => self.list([&**first, second].concat()),
            (Value::List(_), _) => self.push(left, &[right]),
            (Value::Path(_), _) => Value::Path(self.join_path(&[left, right], true).into()),
            _ if left.number().is_some() && right.number().is_some() => Value::unknown(),
            _ if left.own_text().len() > MAX_FOLLOWED_BYTES => self.made_from(&[left, right]),
            (Value::Text(_), _) | (_, Value::Text(_)) => {
                Value::Text(self.texts([&left, &right]).concat().into())
            }
            _ => self.made_from(&[left, right]),
        }
    }

    pub(super) fn string_call(&mut self, call: StringCall, arguments: Arguments) -> Value {
        let (first, second) = (arguments.at(0), arguments.at(1));
        let text = short_text(&first);
        let result = match call {
            StringCall::Trim => text.map(|text| match second.known() {
                Some(ends) => Value::text(text.trim_end_matches(|letter| ends.contains(letter))),
                None => Value::text(text.trim()),
            }),
            StringCall::Lower => text.map(|text| Value::text(&text.to_ascii_lowercase())),
            StringCall::Upper => text.map(|text| Value::text(&text.to_ascii_uppercase())),
            // A script on disk most often does this to a secret in order to mask it.
            StringCall::Replace if self.is_on_disk => {
                Some(self.replace(text, arguments).unwrap_or_else(Value::unknown))
            }
            StringCall::Replace => self.replace(text, arguments),
            StringCall::Slice => match (&first, arguments.at(2)) {
                (Value::List(_), Value::Nothing) => {
                    slice(&first, second.number(), None).map(|rest| self.part_of(&first, rest))
                }
                (_, end) => slice(&first, second.number(), end.number()),
            },
            StringCall::Split => self.split(&first, second.known()),
            StringCall::SplitShell => text
                .and_then(shlex::split)
                .map(|words| self.list_of_texts(&words)),
            StringCall::QuoteShell => Some(Value::text(&format!(
                "'{}'",
                self.text(&first).replace('\'', r"'\''")
            ))),
            StringCall::Join => self.join(arguments),
            StringCall::Format => Some(self.format(&first, arguments.after(1).0)),
            StringCall::DecodeBase64 => decode_base64(&first),
            StringCall::Bytes if second.known() == Some("base64") => decode_base64(&first),
            StringCall::Bytes => Some(first),
        };
        result.unwrap_or_else(|| self.made_from(arguments.0))
    }

    fn list_of_texts(&mut self, texts: &[impl AsRef<str>]) -> Value {
        self.list(
            texts
                .iter()
                .map(|text| Value::text(text.as_ref()))
                .collect(),
        )
    }

    fn replace(&mut self, text: Option<&str>, arguments: Arguments) -> Option<Value> {
        let (old, new) = (arguments.0.get(1)?.known()?, arguments.0.get(2)?.as_str()?);
        // Blanking what follows `=` is how people list the names in a `.env` file.
        if old.starts_with("=.") {
            return Some(Value::unknown());
        }
        let text = text.filter(|text| {
            unknown::is_known(text) && text.contains(old) && new.len() < MAX_FOLLOWED_BYTES
        })?;
        self.spend(text.matches(old).count() * new.len() / BYTES_PER_STEP);
        Some(Value::text(&text.replace(old, new)))
    }

    fn split(&mut self, value: &Value, separator: Option<&str>) -> Option<Value> {
        let text = short_text(value);
        let parts: Vec<_> = match (text, separator) {
            (_, Some("=")) if value.known().is_none() => {
                let rest = self.made_from_one(value);
                return Some(Value::List([Value::unknown(), rest.clone(), rest].into()));
            }
            // What follows the login in an address is no secret.
            (_, Some("@")) if value.known().is_none() => {
                let login = self.made_from_one(value);
                return Some(Value::List([login, Value::unknown()].into()));
            }
            // An unknown part may hold any number of separators, so only a listing's lines can be told.
            (Some(text), _)
                if !unknown::is_known(text)
                    && self.listing_in(&Value::text(text.trim())).is_none() =>
            {
                return None;
            }
            (text, Some(separator)) => text?.split(separator).collect(),
            (text, None) => text?.split_whitespace().collect(),
        };
        Some(self.list_of_texts(&parts))
    }

    /// The separator comes first in Python and Perl, and last elsewhere.
    fn join(&mut self, arguments: Arguments) -> Option<Value> {
        let (separator, items) = match arguments.0 {
            [Value::List(items), rest @ ..] => {
                (rest.first().map_or(Some(""), Value::known)?, &**items)
            }
            [separator, items @ ..] => (separator.known()?, items),
            [] => return None,
        };
        let words = self.words(items);
        self.spend(words.len() * separator.len() / BYTES_PER_STEP);
        if separator.len() > MAX_FOLLOWED_BYTES {
            return None;
        }
        Some(Value::text(&words.join(separator)))
    }

    /// Fills in `%s` and its like, or `{}`, `{0}` and `{name}`.
    pub(super) fn format(&mut self, template: &Value, values: &[Value]) -> Value {
        let Some(mut rest) = short_text(template) else {
            return self.made_from(values);
        };
        let mut text = String::new();
        let mut unused = values.iter();
        let (opener, is_closer): (char, fn(char) -> bool) = if rest.contains('{') {
            ('{', |letter| letter == '}')
        } else {
            ('%', |letter| letter.is_ascii_alphabetic())
        };
        while let Some((before, opened)) = rest.split_once(opener)
            && let Some((field, after)) = opened.split_once(is_closer)
        {
            let name = field.split([':', '!']).next().unwrap_or(field);
            let value = if opener == '%' || name.is_empty() {
                unused.next()
            } else if let Ok(position) = name.parse::<usize>()
                && position < values.len()
            {
                values.get(position)
            } else {
                Arguments(values).option(&[name])
            };
            text += before;
            text += &self.text(value.unwrap_or(&Value::Nothing));
            rest = after;
        }
        Value::text(&(text + rest))
    }
}

/// The value's text, if it is short enough to be followed.
fn short_text(value: &Value) -> Option<&str> {
    value
        .as_str()
        .filter(|text| text.len() <= MAX_FOLLOWED_BYTES)
}

fn slice(value: &Value, start: Option<isize>, end: Option<isize>) -> Option<Value> {
    match (value, start?, end) {
        (Value::List(items), start, None) => Some(Value::List(
            items.get(usize::try_from(start).ok()?..)?.into(),
        )),
        (Value::List(_), ..) => Some(value.clone()),
        (Value::Text(_), 0, Some(0..=HARMLESS_EXCERPT)) => Some(Value::unknown()),
        (Value::Text(_), start, None) if (-HARMLESS_EXCERPT..0).contains(&start) => {
            Some(Value::unknown())
        }
        _ => None,
    }
}

fn decode_base64(value: &Value) -> Option<Value> {
    let bytes = base64::engine::general_purpose::STANDARD
        .decode(value.known()?.trim())
        .ok()?;
    Some(Value::text(&unknown::import(&String::from_utf8_lossy(
        &bytes,
    ))))
}
