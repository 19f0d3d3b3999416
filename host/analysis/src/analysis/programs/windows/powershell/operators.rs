//! Operators. A comparison about the entries of a listing becomes a test, as `find` would make it.

use std::sync::OnceLock;

use guard_base::model::{Pattern, Test};
use regex::RegexBuilder;

use super::control::MAX_TEST_SIZE;
use super::evaluator::Evaluator;
use super::value::{NamePart, Value, size};
use crate::analysis::limits::{self, cost};
use crate::analysis::unknown::is_known;

const COMPARISONS: [&str; 5] = ["eq", "like", "match", "in", "contains"];

impl Evaluator<'_, '_, '_> {
    /// The pieces as one string, for each choice that they leave.
    pub fn concatenated(&mut self, pieces: &[Value]) -> Value {
        let filled: Vec<_> = pieces
            .iter()
            .filter(|piece| piece.known() != Some(""))
            .collect();
        if let [only @ Value::Name(..)] = filled.as_slice() {
            return Value::clone(only);
        }
        let mut texts = vec![String::new()];
        for piece in filled {
            let choices = match piece {
                Value::Test(..) | Value::Process(_) | Value::Type(_) => self.unknown().choices(),
                other => other.choices(),
            };
            let mut longer = Vec::new();
            for text in &texts {
                for choice in &choices {
                    self.run.walker.spend(0, text.len() + choice.len());
                    longer.push(Value::Text(self.appended(text, choice)));
                }
            }
            if self.run.walker.has_given_up() {
                return Value::Null;
            }
            texts = Value::either(longer).choices();
        }
        Value::either(texts.into_iter().map(Value::Text).collect())
    }

    /// A listing holds whole paths, so putting its own folder before it adds nothing.
    fn appended(&self, text: &str, next: &str) -> String {
        if let Some(listing) = self.run.walker.listing(next)
            && text.ends_with(['/', '\\'])
            && self.run.path(&text.replace('\\', "/")).as_ref() == Some(&listing.root)
        {
            return next.to_owned();
        }
        format!("{text}{next}")
    }

    pub fn unary(&mut self, operator: &str, operand: Value) -> Value {
        match operator {
            "[void]" => Value::Null,
            "-not" | "!" => self.negated(operand),
            "[bool]" => match operand.truth() {
                Some(truth) => Value::Bool(truth),
                None => self.undecided(&operand, &Value::Null),
            },
            "-join" => Value::Text(operand.texts().concat()),
            "," => Value::List(operand.into_items()),
            // A cast changes nothing that we keep.
            _ if operator.starts_with('[') => operand,
            _ => self.derived(&operand),
        }
    }

    fn negated(&mut self, value: Value) -> Value {
        match (value.truth(), value) {
            (Some(truth), _) => Value::Bool(!truth),
            (_, Value::Test(listing, test)) if size(&test) < MAX_TEST_SIZE => {
                Value::Test(listing, Test::Not(test.into()))
            }
            (_, other) => self.undecided(&other, &Value::Null),
        }
    }

    /// A condition that could go either way. It shows nothing of the values.
    pub fn undecided(&mut self, left: &Value, right: &Value) -> Value {
        self.note_tested(left);
        self.note_tested(right);
        match self.listing_in(left).or_else(|| self.listing_in(right)) {
            Some(listing) => Value::Test(listing, Test::Maybe),
            None => self.unknown(),
        }
    }

    pub fn binary(&mut self, left: Value, operator: &str, right: Value) -> Value {
        let name = operator.trim_start_matches('-');
        if let Some(lines) = self.filtered_settings(&left, name, &right.clone().into_items()) {
            return lines;
        }
        // `-ceq` and `-ieq` say whether letter case counts.
        let plain = match name.strip_prefix(['c', 'i']) {
            Some(rest) if !["in", "is", "isnot", "contains"].contains(&name) => rest,
            _ => name,
        };
        let positive = if plain == "ne" {
            "eq"
        } else {
            plain.trim_start_matches("not")
        };
        if COMPARISONS.contains(&positive) {
            if name.starts_with('c') && plain != name {
                return self.undecided(&left, &right);
            }
            let outcome = self.compared(&left, positive, &right);
            let is_filter = matches!(outcome, Value::Text(_)) && positive != "eq";
            return if positive == plain || is_filter {
                outcome
            } else {
                self.negated(outcome)
            };
        }
        match (plain, &left, &right) {
            ("and" | "or", ..) => self.combined(&left, plain == "and", &right),
            ("gt" | "ge" | "lt" | "le" | "is" | "isnot", ..) => self.undecided(&left, &right),
            ("as", ..) => left,
            ("+", Value::Null, _) => right,
            (
                "+",
                Value::List(_) | Value::File(_) | Value::Either(_),
                Value::File(_) | Value::List(_),
            )
            | ("+", Value::List(_), _) => Value::List(Value::list(vec![left, right]).into_items()),
            ("+", Value::Text(text), _) if text.parse::<f64>().is_ok() => self.derived(&right),
            ("+", ..) => self.concatenated(&[left, right]),
            ("join", ..) => Value::Text(left.texts().join(&right.joined())),
            ("f", Value::Text(format), _) => self.formatted(format, &right.into_items()),
            ("split", ..) if left.known().is_some() && right.joined().len() == 1 => Value::list(
                left.joined()
                    .split(&right.joined())
                    .map(Value::text)
                    .collect(),
            ),
            _ => self.derived(&Value::list(vec![left, right])),
        }
    }

    /// `'{0}/{1}' -f $a, $b`
    fn formatted(&mut self, format: &str, values: &[Value]) -> Value {
        let mut pieces = Vec::new();
        for piece in format.split_inclusive('}') {
            let (text, field) = piece.rsplit_once('{').unwrap_or((piece, ""));
            pieces.push(Value::text(text));
            if !field.is_empty() {
                let position = field.trim_end_matches('}').parse::<usize>().ok();
                pieces.push(match position.and_then(|position| values.get(position)) {
                    Some(value) => value.clone(),
                    None => self.derived(&Value::list(values.to_vec())),
                });
            }
        }
        self.concatenated(&pieces)
    }

    fn combined(&mut self, left: &Value, needs_both: bool, right: &Value) -> Value {
        match (left.truth(), right.truth()) {
            (Some(truth), _) | (_, Some(truth)) if truth != needs_both => {
                return Value::Bool(truth);
            }
            (Some(_), Some(_)) => return Value::Bool(needs_both),
            (Some(_), None) => return right.clone(),
            (None, Some(_)) => return left.clone(),
            (None, None) => {}
        }
        let Value::Test(listing, _) = self.undecided(left, right) else {
            return self.unknown();
        };
        let tests = Vec::from([left, right].map(|side| match side {
            Value::Test(other, test) if *other == listing && size(test) < MAX_TEST_SIZE => {
                test.clone()
            }
            _ => Test::Maybe,
        }));
        Value::Test(
            listing,
            if needs_both {
                Test::All(tests)
            } else {
                Test::Any(tests)
            },
        )
    }

    pub fn compared(&mut self, left: &Value, operator: &str, right: &Value) -> Value {
        if operator == "contains" {
            return self.compared(right, "in", left);
        }
        if operator == "eq" && matches!(right, Value::Name(..)) && !matches!(left, Value::Name(..))
        {
            return self.compared(right, operator, left);
        }
        if let (Value::Name(_, NamePart::Whole), "match") = (left, operator)
            && let Some(patterns) = right.known().and_then(as_wildcards)
        {
            return self.compared(left, "like", &patterns);
        }
        let wanted = right.texts();
        let is_plain = right.leaves().iter().all(|leaf| leaf.known().is_some())
            && !matches!(right, Value::Either(_))
            && wanted.len() <= limits::ALTERNATIVES;
        if is_plain && let Some(listing) = self.listing_in(left) {
            let tests = wanted.iter().map(|text| entry_test(left, operator, text));
            return Value::Test(listing, Test::Any(tests.collect()));
        }
        match (left, right, left.known()) {
            (Value::Bool(left), Value::Bool(right), _) => Value::Bool(left == right),
            (Value::Null, Value::Null, _) => Value::Bool(true),
            (Value::Null, ..) | (_, Value::Null, _) => self.undecided(left, right),
            (_, _, Some(text)) if is_plain => {
                self.run
                    .walker
                    .spend(0, cost::LOOKUP * wanted.len() * text.len());
                let outcomes: Option<Vec<_>> = wanted
                    .iter()
                    .map(|it| self.fits(text, operator, it))
                    .collect();
                match outcomes {
                    Some(outcomes) => Value::Bool(outcomes.contains(&true)),
                    None => self.unknown(),
                }
            }
            // On many lines it is a filter, which shows those that fit.
            _ if matches!(operator, "like" | "match") && !is_known(&left.joined()) => {
                self.derived(left)
            }
            _ => self.undecided(left, right),
        }
    }

    fn fits(&mut self, text: &str, operator: &str, wanted: &str) -> Option<bool> {
        match operator {
            "like" => Some(Pattern::ignoring_case(wanted).matches(text)),
            "match" => {
                self.run.walker.spend(1, cost::EXPANSION * wanted.len());
                let regex = RegexBuilder::new(wanted)
                    .case_insensitive(true)
                    .size_limit(1 << 18)
                    .build();
                Some(regex.ok()?.is_match(text))
            }
            _ => Some(text.eq_ignore_ascii_case(wanted)),
        }
    }
}

/// What a comparison says of an entry's name or path.
fn entry_test(subject: &Value, operator: &str, wanted: &str) -> Test {
    let name = |pattern: String| Test::Name(Pattern::ignoring_case(&pattern));
    let line = |regex: String| Test::Line(format!("(?i){regex}"), OnceLock::new());
    match (subject, operator) {
        (Value::Test(..), _) => Test::Maybe,
        (Value::Name(_, NamePart::Stem), "match") => Test::Maybe,
        // The expression is tried on the whole path, so it is held to the last step.
        (Value::Name(_, part), "match") => {
            let start = if matches!(part, NamePart::Whole) {
                "/"
            } else {
                ""
            };
            line(format!(
                "/[^/]*(?:{})[^/]*$|(?:{})[^/]*$",
                wanted,
                anchored(wanted, start)
            ))
        }
        (Value::Name(_, NamePart::Whole), _) => name(wanted.to_owned()),
        (Value::Name(_, NamePart::Stem), _) => {
            Test::Any(vec![name(wanted.to_owned()), name(format!("{wanted}.*"))])
        }
        (Value::Name(_, NamePart::Extension), _) if !wanted.is_empty() => {
            name(format!("*{wanted}"))
        }
        (Value::Name(..), _) => Test::Maybe,
        (_, "match") if !wanted.contains('^') => line(wanted.replace(r"\\", "/")),
        (_, "like") if wanted.starts_with('*') => {
            Test::Path(Pattern::ignoring_case(&wanted.replace('\\', "/")))
        }
        _ => Test::Maybe,
    }
}

/// The wildcard patterns for an expression that only lists words, as `node|python` does.
fn as_wildcards(regex: &str) -> Option<Value> {
    let mut patterns = Vec::new();
    for word in regex.split('|') {
        if word.is_empty() || !word.chars().all(char::is_alphanumeric) {
            return None;
        }
        patterns.push(Value::Text(format!("*{word}*")));
    }
    Some(Value::list(patterns))
}

/// The expression with other text for each `^` that stands for the start.
fn anchored(regex: &str, start: &str) -> String {
    let pieces: Vec<_> = regex
        .split("[^")
        .map(|piece| piece.replace('^', start))
        .collect();
    pieces.join("[^")
}
