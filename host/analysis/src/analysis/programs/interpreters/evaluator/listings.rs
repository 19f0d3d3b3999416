//! The files in a folder as one value, and what the code's conditions say about them.
//!
//! A listing is one unknown part that stands for each of its files, as the output of `find` does.
//! So a delete inside `if name.endswith(".pyc")` is judged like `find -name '*.pyc' -delete`.

use std::ops::RangeInclusive;
use std::rc::Rc;
use std::sync::{Arc, OnceLock};

use guard_base::model::{Extent, Pattern, Selection, Test};

use super::super::expr::Operator;
use super::Evaluator;
use super::value::Value;
use crate::analysis::unknown::{self, Listing};

/// Past this many conditions or alternatives, a test is left undecided.
const MAX_TESTS: usize = 32;
/// A larger test is not negated or combined with another.
const MAX_CONDITION_SIZE: usize = 2 * MAX_TESTS;
/// A listing with a larger test is not narrowed any further.
const MAX_SELECTION_SIZE: usize = 8 * MAX_TESTS;
const MAX_NAME_BYTES: usize = 256;

/// The depths of a folder's own entries, and of everything below it.
pub const ENTRIES: RangeInclusive<usize> = 1..=1;
pub const DESCENDANTS: RangeInclusive<usize> = 1..=usize::MAX;

impl Evaluator<'_, '_, '_> {
    /// One text that stands for each file that passes the test, at these depths below a folder.
    pub(super) fn listing(
        &mut self,
        folder: &str,
        depths: RangeInclusive<usize>,
        test: Test,
    ) -> String {
        let (root, depths) = if let Some(root) = self.run.path(folder) {
            (root, depths)
        } else if let Some(outer) = self.run.walker.listing(folder)
            && let Extent::Selected(selection) = &outer.extent
            && selection.names().is_empty()
        {
            // A function that calls itself for each entry goes on to the whole tree.
            (outer.root.clone(), 2..=usize::MAX)
        } else {
            return self.run.item(&format!("{folder}/*"));
        };
        let selection = Selection {
            max_depth: *depths.end(),
            test: Test::All(vec![test, Test::Pick]),
            ..Selection::from_depth(*depths.start())
        };
        self.run
            .listing(root, Extent::Selected(Arc::new(selection)))
    }

    pub(super) fn glob(&mut self, pattern: &str) -> String {
        let wildcard = match pattern.find(['*', '?', '[']) {
            Some(wildcard) if unknown::is_known(pattern) => wildcard,
            _ => return self.run.item(pattern),
        };
        let folder_end = pattern[..wildcard].rfind('/').map_or(0, |slash| slash + 1);
        let (folder, rest) = pattern.split_at(folder_end);
        let rest = rest.trim_end_matches('/');
        let depth = rest.split('/').count();
        let (depths, test) = if rest == "**" {
            (DESCENDANTS, Test::Name(Pattern::new("*")))
        } else if let Some(name) = rest.strip_prefix("**/")
            && !name.contains('/')
        {
            (DESCENDANTS, Test::Name(Pattern::new(name)))
        } else if depth == 1 {
            (ENTRIES, Test::Name(Pattern::new(rest)))
        } else if rest.contains("**") {
            let path = format!("./{}", rest.replace("**/", "*"));
            (DESCENDANTS, Test::Path(Pattern::new(&path)))
        } else {
            (
                depth..=depth,
                Test::Path(Pattern::new(&format!("./{rest}"))),
            )
        };
        self.listing(if folder.is_empty() { "." } else { folder }, depths, test)
    }

    /// The listing whose files this value names.
    pub(super) fn listing_in(&self, value: &Value) -> Option<char> {
        let last = value.as_str()?.chars().next_back()?;
        self.run.walker.listing(last.encode_utf8(&mut [0; 4]))?;
        Some(last)
    }

    /// Takes the condition to hold from here on. One that is not about a listing may fail for any file of the innermost one.
    pub(super) fn assume(&mut self, condition: &Value) {
        if self.conditions.len() >= MAX_TESTS {
            return;
        }
        if let Value::Test(listing, test) = condition {
            self.conditions.push((*listing, Test::clone(test)));
        } else if let Some(&(listing, _)) = self.conditions.last() {
            self.conditions.push((listing, Test::Maybe));
        }
    }

    /// Evaluates code that runs only if the condition holds. Its value keeps that condition.
    pub(super) fn assuming(
        &mut self,
        condition: &Value,
        evaluate: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let conditions = self.conditions.len();
        self.assume(condition);
        let value = evaluate(self);
        let value = self.narrowed(value);
        self.conditions.truncate(conditions);
        value
    }

    pub(super) fn narrowed(&mut self, value: Value) -> Value {
        match &value {
            Value::Text(text) if self.listing_in(&value).is_some() => {
                Value::text(&self.narrowed_text(text))
            }
            Value::Path(text) if self.listing_in(&value).is_some() => {
                Value::Path(self.narrowed_text(text).into())
            }
            _ => value,
        }
    }

    /// The text with a listing at its end cut down to the files that meet the conditions.
    pub(super) fn narrowed_text(&mut self, text: &str) -> String {
        let Some((at, last)) = text.char_indices().next_back() else {
            return String::new();
        };
        let Some(Listing { root, extent, .. }) = self.run.walker.listing(&text[at..]).cloned()
        else {
            return text.to_owned();
        };
        // A listing holds whole paths, so joining one to its own folder adds nothing.
        let is_own = |folder: &str| {
            self.run.path(folder) == Some(root.clone()) || self.run.walker.listing(folder).is_some()
        };
        let start = if text[..at].strip_suffix('/').is_some_and(is_own) {
            ""
        } else {
            &text[..at]
        };
        let applies = |(listing, test): &&(char, Test)| {
            *listing == last && !matches!(test, Test::Always(true))
        };
        let tests: Vec<_> = self
            .conditions
            .iter()
            .filter(applies)
            .map(|(_, test)| test.clone())
            .collect();
        match extent {
            Extent::Selected(selection)
                if !tests.is_empty() && size(&selection.test) < MAX_SELECTION_SIZE =>
            {
                self.spend(size(&selection.test) + tests.iter().map(size).sum::<usize>());
                let narrowed = Extent::Selected(Arc::new(selection.filtered(Test::All(tests))));
                start.to_owned() + &self.run.listing(root, narrowed)
            }
            _ => format!("{start}{last}"),
        }
    }

    pub(super) fn file_test(&self, file: &Value, test: Test) -> Value {
        match self.listing_in(file) {
            Some(listing) => Value::Test(listing, Rc::new(test)),
            None => Value::unknown(),
        }
    }

    /// Whether a file's name passes the test for a string, or for any of a list of strings.
    pub(super) fn name_test(&self, file: &Value, wanted: &Value, test: fn(&str) -> Test) -> Value {
        let wanted = if let Value::List(items) = wanted {
            items
        } else {
            std::slice::from_ref(wanted)
        };
        let short = |item: &Value| {
            item.known()
                .filter(|text| text.len() < MAX_NAME_BYTES)
                .map(test)
        };
        let tests: Option<Vec<_>> = wanted.iter().map(short).collect();
        match (file, tests.filter(|tests| tests.len() <= MAX_TESTS)) {
            (Value::Suffix(listing), Some(tests)) => {
                Value::Test(*listing, Rc::new(Test::Any(tests)))
            }
            (_, Some(tests)) => self.file_test(file, Test::Any(tests)),
            (_, None) => Value::unknown(),
        }
    }

    pub(super) fn equals(&self, left: &Value, right: &Value) -> Value {
        match left {
            Value::Suffix(_) => self.name_test(left, right, |suffix| {
                Test::Name(Pattern::new(&format!("*{suffix}")))
            }),
            _ => self.name_test(left, right, |name| Test::Name(Pattern::new(name))),
        }
    }

    pub(super) fn contains(&self, whole: &Value, part: &Value) -> Value {
        match whole {
            Value::List(_) => self.equals(part, whole),
            _ => self.name_test(whole, part, |text| {
                Test::Path(Pattern::new(&format!("*{text}*")))
            }),
        }
    }

    /// Takes a file and a regular expression, in either order.
    pub(super) fn matches(&self, [first, second]: &[Value; 2]) -> Value {
        let (file, pattern) = if self.listing_in(first).is_some() {
            (first, second)
        } else {
            (second, first)
        };
        // The expression is tried on a whole path here, where the code may have tried it on a name.
        self.name_test(file, pattern, |pattern| match pattern.strip_prefix('^') {
            Some(rest) => Test::Line(format!("/{rest}"), OnceLock::new()),
            None => Test::Line(pattern.to_owned(), OnceLock::new()),
        })
    }
}

pub fn negated(condition: &Value) -> Value {
    match condition {
        Value::Test(listing, test) if size(test) < MAX_CONDITION_SIZE => {
            Value::Test(*listing, Rc::new(Test::Not(Test::clone(test).into())))
        }
        _ => Value::unknown(),
    }
}

/// Both conditions, or either, if one of them is about a listing.
pub fn combined(operator: Operator, left: &Value, right: &Value) -> Option<Value> {
    let listing = match (left, right) {
        (Value::Test(listing, _), _) | (_, Value::Test(listing, _)) => listing,
        _ => return None,
    };
    let tests = [left, right].map(|side| match side {
        Value::Test(other, test) if other == listing && size(test) < MAX_CONDITION_SIZE => {
            Test::clone(test)
        }
        _ => Test::Maybe,
    });
    let test = if operator == Operator::And {
        Test::All(tests.into())
    } else {
        Test::Any(tests.into())
    };
    Some(Value::Test(*listing, Rc::new(test)))
}

fn size(test: &Test) -> usize {
    match test {
        Test::Not(inner) => 1 + size(inner),
        Test::All(tests) | Test::Any(tests) => 1 + tests.iter().map(size).sum::<usize>(),
        _ => 1,
    }
}
