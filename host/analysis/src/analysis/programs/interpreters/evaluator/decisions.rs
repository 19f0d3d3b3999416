//! Conditions whose outcome is plain, such as a test for a flag. Only those in a file on disk are decided.

use std::rc::Rc;

use super::super::expr::Operator;
use super::super::languages::Family;
use super::Evaluator;
use super::value::Value;

/// A script is hardly run without these, so they may come from somewhere that guard cannot see.
const NEEDED_VARIABLES: [&str; 5] = ["URL", "URI", "DSN", "HOST", "BUCKET"];

impl Evaluator<'_, '_, '_> {
    pub(super) fn truth(&self, value: &Value) -> Option<bool> {
        if !self.is_on_disk {
            return None;
        }
        match value {
            _ if self.is_absent(value) => Some(false),
            Value::List(_) => Some(!self.given_words(value)?.is_empty()),
            // The number is false, and the string is true.
            _ => match value.known()? {
                "0" => None,
                text => Some(!matches!(text, "" | "false")),
            },
        }
    }

    /// Whether it is null, or a variable of the environment that nothing sets.
    pub(super) fn is_absent(&self, value: &Value) -> bool {
        let Value::Text(text) = value else {
            return matches!(value, Value::Null);
        };
        if !self.is_unseen_variable(text) {
            return false;
        }
        let spelling = self.run.show(text);
        let name = spelling.trim_start_matches('$');
        let may_be_loaded = match &self.loaded_settings {
            Some(settings) => settings.entry(name).or(settings.entry("")).is_some(),
            None => self.run.scope.secrets_loaded,
        };
        !may_be_loaded && !NEEDED_VARIABLES.iter().any(|word| name.contains(word))
    }

    /// Where a variable is not set, Python fails or spells it `None`, and JavaScript spells it `undefined`.
    pub(super) fn is_never_empty(&self, text: &str) -> bool {
        self.is_on_disk
            && self.program.language.family != Family::Ruby
            && self.is_unseen_variable(text)
    }

    /// What an argument or an entry is when it was not given.
    pub(super) fn missing(&self) -> Value {
        if self.is_on_disk {
            Value::Null
        } else {
            Value::Nothing
        }
    }

    /// A list of words from the command line. Any other list may have items that were not followed.
    pub(super) fn word_list(&mut self, words: &[Value]) -> Value {
        let words: Rc<[Value]> = words.into();
        self.spend(words.len());
        self.word_lists.push(Rc::clone(&words));
        Value::List(words)
    }

    pub(super) fn given_words<'v>(&self, value: &'v Value) -> Option<&'v [Value]> {
        match value {
            Value::List(items)
                if self.is_on_disk && self.word_lists.iter().any(|it| Rc::ptr_eq(it, items)) =>
            {
                Some(items)
            }
            _ => None,
        }
    }

    /// Makes a part of a list as certain as the whole is.
    pub(super) fn part_of(&mut self, whole: &Value, part: Value) -> Value {
        match (self.given_words(whole), &part) {
            (Some(_), Value::List(items)) => self.word_list(items),
            _ => part,
        }
    }

    /// The outcome of a comparison or a sum, where both sides are plain.
    pub(super) fn decide(&self, operator: Operator, left: &Value, right: &Value) -> Option<Value> {
        if !self.is_on_disk {
            return None;
        }
        let outcome = match operator {
            Operator::Equals => self.are_equal(left, right)?,
            Operator::In => self.is_among(left, right)?,
            Operator::Less => left.number()? < right.number()?,
            Operator::Greater => left.number()? > right.number()?,
            Operator::Add => {
                let sum = left.number()?.checked_add(right.number()?)?;
                return Some(Value::text(&sum.to_string()));
            }
            _ => return None,
        };
        Some(Value::boolean(outcome))
    }

    fn are_equal(&self, left: &Value, right: &Value) -> Option<bool> {
        match (self.is_absent(left), self.is_absent(right)) {
            (true, true) => Some(true),
            (true, false) => right.known().map(|_| false),
            (false, true) => left.known().map(|_| false),
            (false, false) => Some(left.known()? == right.known()?),
        }
    }

    fn is_among(&self, item: &Value, whole: &Value) -> Option<bool> {
        let Value::List(items) = whole else {
            return Some(whole.known()?.contains(item.known()?));
        };
        let mut outcome = Some(false);
        if items.is_empty() {
            self.given_words(whole)?;
        }
        for other in items.iter() {
            match self.are_equal(item, other) {
                Some(true) => return Some(true),
                Some(false) => {}
                None => outcome = None,
            }
        }
        outcome
    }

    /// The position of a word on the command line, or -1.
    pub(super) fn position(&self, list: &Value, word: &Value) -> Option<Value> {
        let wanted = word.known()?;
        let words = self.given_words(list)?;
        let found = words.iter().position(|word| word.known() == Some(wanted));
        Some(Value::text(
            &found.map_or("-1".to_owned(), |at| at.to_string()),
        ))
    }

    /// Whether a path that exists is of a kind, which `letters` gives as `find -type` does.
    pub(super) fn kind_test(&self, path: &Value, letters: &str) -> Option<Value> {
        let path = path
            .known()
            .filter(|path| self.is_on_disk && self.run.exists(path))?;
        Some(Value::boolean(self.run.is_folder(path) == (letters == "d")))
    }

    /// Tests a known text against a known start or ending.
    pub(super) fn text_test(
        &self,
        text: &Value,
        part: &Value,
        test: fn(&str, &str) -> bool,
    ) -> Option<Value> {
        if !self.is_on_disk {
            return None;
        }
        Some(Value::boolean(test(text.known()?, part.known()?)))
    }
}
