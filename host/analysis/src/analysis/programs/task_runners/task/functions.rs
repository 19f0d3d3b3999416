//! The functions of Task's templates.

use std::env::consts;
use std::path::Path;

use serde_json::Value;

use super::super::{files, steps};
use crate::analysis::run::Run;
use crate::analysis::unknown::{is_known, is_unknown};

/// A value as a template prints it.
pub fn text_of(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => format!("[{}]", texts_of(items).join(" ")),
        other => other.to_string(),
    }
}

fn texts_of(values: &[Value]) -> Vec<String> {
    values.iter().map(text_of).collect()
}

/// Whether `if` takes the value, where that is known.
pub fn truth_of(value: &Value) -> Option<bool> {
    Some(match value {
        Value::Null => false,
        Value::Bool(truth) => *truth,
        Value::Number(number) => number.as_i64() != Some(0),
        Value::String(text) if !text.is_empty() && text.chars().all(is_unknown) => return None,
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(entries) => !entries.is_empty(),
    })
}

/// A name that the Taskfile does not define is the environment's, or else empty.
pub fn environment(run: &mut Run, name: &str) -> Value {
    match run.var(name) {
        Some(value) => value.into(),
        None => Value::Null,
    }
}

/// The system as Go names it.
pub fn system() -> &'static str {
    match consts::OS {
        "macos" => "darwin",
        other => other,
    }
}

pub fn architecture() -> &'static str {
    match consts::ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        other => other,
    }
}

/// Nothing where the result cannot be known.
pub fn call(run: &mut Run, name: &str, arguments: &[Value]) -> Option<Value> {
    let is_false = |value: &&Value| truth_of(value) == Some(false);
    Some(match (name, arguments) {
        ("nil", []) => Value::Null,
        ("OS", []) => system().into(),
        ("ARCH", []) => architecture().into(),
        ("exeExt", []) => "".into(),
        ("env", [name]) => environment(run, name.as_str()?),
        ("default", [default, given @ ..]) => {
            let given = given.iter().find(|it| !is_false(it));
            given.unwrap_or(default).clone()
        }
        ("or" | "coalesce", [.., last]) => {
            let first = arguments.iter().find(|it| !is_false(it));
            first.unwrap_or(last).clone()
        }
        ("and", [.., last]) => {
            let undecided = arguments.iter().find(|it| truth_of(it).is_none());
            let deciding = arguments.iter().find(is_false).or(undecided);
            deciding.unwrap_or(last).clone()
        }
        ("not" | "empty", [value]) => (!truth_of(value)?).into(),
        ("ternary", [yes, no, condition]) => if truth_of(condition)? { yes } else { no }.clone(),
        ("list", _) => arguments.into(),
        ("len", [Value::Array(items)]) => items.len().into(),
        ("first", [Value::Array(items)]) => items.first()?.clone(),
        ("last", [Value::Array(items)]) => items.last()?.clone(),
        ("index", [Value::Array(items), at]) => items.get(at.as_u64()? as usize)?.clone(),
        ("index" | "get", [Value::Object(map), key]) => map.get(key.as_str()?)?.clone(),
        ("join", [Value::String(separator), list]) => {
            let items = texts_of(files::items(list));
            if !steps::may_repeat(separator, items.len()) {
                return None;
            }
            items.join(separator).into()
        }
        _ => {
            let texts = texts_of(arguments);
            let texts: Vec<_> = texts.iter().map(String::as_str).collect();
            return on_text(name, &texts);
        }
    })
}

fn on_text(name: &str, arguments: &[&str]) -> Option<Value> {
    Some(match (name, arguments) {
        ("fromSlash" | "toSlash" | "toString", [text]) => (*text).into(),
        ("trim", [text]) => text.trim().into(),
        ("catLines", [text]) => text.replace('\n', " ").into(),
        ("shellQuote" | "q", [text]) => steps::joined(&[*text]).into(),
        ("squote", [text]) => format!("'{text}'").into(),
        ("quote", [text]) => Value::from(*text).to_string().into(),
        ("print", _) => arguments.concat().into(),
        ("cat", _) => arguments.join(" ").into(),
        ("printf", [format, values @ ..]) => printf(format, values)?.into(),
        ("joinPath", _) => {
            let mut parts = arguments.to_vec();
            parts.retain(|part| !part.is_empty());
            files::clean(&parts.join("/")).into()
        }
        _ if !arguments.iter().all(|text| is_known(text)) => return None,
        ("eq", [first, others @ ..]) => others.contains(first).into(),
        ("ne", [left, right]) => (left != right).into(),
        ("contains", [part, text]) => text.contains(*part).into(),
        ("hasPrefix", [part, text]) => text.starts_with(*part).into(),
        ("hasSuffix", [part, text]) => text.ends_with(*part).into(),
        ("upper", [text]) => text.to_uppercase().into(),
        ("lower", [text]) => text.to_lowercase().into(),
        ("trimPrefix", [part, text]) => text.strip_prefix(*part).unwrap_or(text).into(),
        ("trimSuffix", [part, text]) => text.strip_suffix(*part).unwrap_or(text).into(),
        ("replace", [from, to, text]) if steps::may_repeat(to, text.len()) => {
            text.replace(*from, to).into()
        }
        ("splitList", [separator, text]) => text.split(*separator).collect(),
        ("splitLines", [text]) => text.split('\n').collect(),
        ("splitArgs", [text]) => shlex::split(text)?.into(),
        ("base" | "osBase", [path]) => Path::new(path).file_name()?.to_str()?.into(),
        ("dir" | "osDir", [path]) => match Path::new(path).parent()?.to_str()? {
            "" => ".".into(),
            parent => parent.into(),
        },
        ("clean" | "osClean", [path]) => files::clean(path).into(),
        _ => return None,
    })
}

/// Knows only the verbs that print a value as it is.
fn printf(format: &str, values: &[&str]) -> Option<String> {
    let mut pieces = format.split('%');
    let mut text = pieces.next()?.to_owned();
    let mut values = values.iter();
    for piece in pieces {
        text.push_str(values.next()?);
        text.push_str(piece.strip_prefix(['s', 'v', 'd'])?);
    }
    Some(text)
}
