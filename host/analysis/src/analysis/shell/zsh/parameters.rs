//! The value of a parameter expansion in zsh, worked out in the order of zsh's own steps.

use std::collections::HashSet;

use super::expansion::{Expansion, Operation, Subject};
use super::pattern::{self, Pattern};
use super::qualifiers::with_padded_numbers;
use super::subscripts::range;
use crate::analysis::limits::{self, cost};
use crate::analysis::scope::Scope;
use crate::analysis::shell::escapes;
use crate::analysis::shell::words::{Alternatives, Expanded, Piece};
use crate::analysis::unknown::{self, Empty, Unknown, is_known};
use crate::analysis::variables::{Kind, Value};
use crate::analysis::walker::Walker;

/// The flags whose result we do not work out.
const UNKNOWN_FLAGS: &str = "lrtDVcwW%";

/// A value on its way through the steps. Text that is not set has no items.
#[derive(Clone, Default)]
pub struct Words {
    pub items: Vec<String>,
    pub kind: Kind,
    /// It was typed as a pattern, as in `${1:-*.log}`.
    pub globs: bool,
}

impl Words {
    pub fn text(text: String) -> Self {
        Self {
            items: vec![text],
            ..Self::default()
        }
    }

    fn join(&mut self, separator: &str) {
        if self.kind != Kind::Text && !self.items.is_empty() {
            self.items = vec![self.items.join(separator)];
        }
        self.kind = Kind::Text;
    }

    fn of(word: &Expanded) -> Self {
        let mut words = Self::default();
        for pieces in word.pieces.split(|piece| *piece == Piece::Break) {
            let text: String = pieces.iter().map(Piece::text).collect();
            match pieces {
                [Piece::Loose(_)] => {
                    words.kind = Kind::Array;
                    words
                        .items
                        .extend(text.split_whitespace().map(str::to_owned));
                }
                _ => words.items.push(text),
            }
        }
        if words.items.len() > 1 {
            words.kind = Kind::Array;
        }
        words.globs = word
            .pieces
            .iter()
            .any(|piece| matches!(piece, Piece::Bare(text) if pattern::has_special(text, false)));
        words
    }
}

impl Walker<'_> {
    /// `text` is all of one expansion, with its `$`.
    pub fn zsh_parameter(&mut self, text: &str, quoted: bool, scope: &mut Scope) -> Alternatives {
        let Some((expansion, _)) = Expansion::parse(text) else {
            return vec![Expanded::value(
                self.derived(text, Empty::Possibly, text),
                quoted,
            )];
        };
        let mut alternatives = Vec::new();
        for words in self.evaluated(&expansion, quoted, scope) {
            let globs = words.globs || expansion.has('~') || scope.options.globsubst;
            let mut pieces = Vec::new();
            for item in &words.items {
                if !pieces.is_empty() {
                    pieces.push(Piece::Break);
                }
                pieces.push(match item.strip_prefix('~') {
                    _ if quoted => Piece::Quoted(item.clone()),
                    Some(rest) if globs && (rest.is_empty() || rest.starts_with('/')) => {
                        Piece::Bare(self.lookup_texts("HOME", scope).concat() + rest)
                    }
                    _ if globs => Piece::Bare(item.clone()),
                    _ if scope.options.shwordsplit => Piece::Loose(item.clone()),
                    _ => Piece::Whole(item.clone()),
                });
            }
            if expansion.has('^') && words.kind != Kind::Text {
                let each = words.items.iter().map(|item| item.clone() + "\0");
                pieces = vec![Piece::Each(each.collect())];
            } else if pieces.is_empty() && quoted && words.kind == Kind::Text {
                pieces.push(Piece::Quoted(String::new()));
            }
            alternatives.push(Expanded {
                pieces,
                has_variable: true,
            });
        }
        alternatives
    }

    /// Each value that the expansion may have. There is none if it ends the shell.
    fn evaluated(&mut self, expansion: &Expansion, quoted: bool, scope: &mut Scope) -> Vec<Words> {
        let mut values = self.subject(expansion, quoted, scope);
        for subscript in &expansion.subscripts {
            let mut picked = Vec::new();
            for index in self.text(subscript, scope) {
                for words in &values {
                    picked.extend(self.subscripted(words.clone(), &index, scope));
                }
            }
            values = self.bounded(picked);
        }
        if scope.options.nounset
            && !expansion.has('+')
            && !matches!(expansion.operation, Operation::Test { .. })
        {
            values.retain(|words| words.kind != Kind::Text || !words.items.is_empty());
        }
        let stays_apart = expansion.has('@')
            || expansion.has('#')
            || expansion.subscripts.contains(&"@")
            || matches!(expansion.subject, Subject::Name("@"));
        let separator = match expansion.flag('j') {
            Some(separator) => Some(flag_text(separator, expansion)),
            None if expansion.has('F') => Some("\n".to_owned()),
            None => None,
        };
        for words in &mut values {
            if words.kind == Kind::Map {
                let (keys, all) = (expansion.has('k'), expansion.has('k') && expansion.has('v'));
                let items = words.items.iter().skip(usize::from(!keys));
                words.items = items.step_by(if all { 1 } else { 2 }).cloned().collect();
                words.kind = Kind::Array;
            }
            if quoted && !stays_apart {
                words.join(separator.as_deref().unwrap_or(" "));
            }
        }

        values = self.operated(values, expansion, quoted, scope);
        if !expansion.flags.is_empty() {
            for words in &mut values {
                self.apply_flags(words, expansion, separator.as_deref(), scope);
            }
        }
        self.bounded(values)
    }

    /// Counts the values against the budget, and abridges those past the limit.
    fn bounded(&mut self, mut values: Vec<Words>) -> Vec<Words> {
        let items = values.iter().flat_map(|words| &words.items);
        if !self.spend(0, items.map(|item| cost::WORD + item.len()).sum()) {
            return Vec::new();
        }
        if values.len() > limits::VALUES {
            values.truncate(limits::VALUES);
            values.push(Words::text(unknown::ABRIDGED.into()));
        }
        values
    }

    fn subject(&mut self, expansion: &Expansion, quoted: bool, scope: &mut Scope) -> Vec<Words> {
        let values = match expansion.subject {
            Subject::Name(name) => self.named(name, scope),
            Subject::Nested(text) => match Expansion::parse(text) {
                Some((inner, _)) => self.nest(|walker| walker.evaluated(&inner, quoted, scope)),
                None => self
                    .word(text, quoted, scope)
                    .iter()
                    .map(Words::of)
                    .collect(),
            },
        };
        if scope.options.ksharrays
            && expansion.subscripts.is_empty()
            && !matches!(expansion.subject, Subject::Name("@" | "*"))
        {
            let first = |words: Words| Words::text(range(&words.items, 1, 1).concat());
            return values.into_iter().map(first).collect();
        }
        if !expansion.has('P') {
            return values;
        }
        let mut targets = Vec::new();
        for words in values {
            let name = self.unknowns.show(&words.items.concat());
            targets.extend(self.named(&name, scope));
        }
        targets
    }

    fn named(&mut self, name: &str, scope: &Scope) -> Vec<Words> {
        let is_arguments = matches!(name, "@" | "*" | "argv");
        let values: Vec<Value> = match (name, name.parse::<i64>()) {
            ("", _) => vec![Value::default()],
            ("?" | "-" | "$" | "!" | "status", _) => {
                vec![[self.unknown(Unknown::new(format!("${name}"), Empty::Never))].into()]
            }
            ("#", _) => {
                let all = self.lookup("@", scope);
                all.iter()
                    .map(|all| [self.length(all, true)].into())
                    .collect()
            }
            (_, Ok(position @ 1..)) => {
                let all = self.lookup("@", scope);
                all.iter()
                    .map(|all| range(all, position, position).into())
                    .collect()
            }
            _ if is_arguments => self.lookup("@", scope),
            _ => self.lookup(name, scope),
        };
        let declared = scope.variables.get(name).map_or(Kind::Text, |one| one.kind);
        let words = |value: &Value| Words {
            items: value.to_vec(),
            kind: if is_arguments || (declared == Kind::Text && value.len() > 1) {
                Kind::Array
            } else {
                declared
            },
            globs: false,
        };
        values.iter().map(words).collect()
    }

    fn operated(
        &mut self,
        mut values: Vec<Words>,
        expansion: &Expansion,
        quoted: bool,
        scope: &mut Scope,
    ) -> Vec<Words> {
        match &expansion.operation {
            Operation::Test { .. } => return self.tested(values, expansion, quoted, scope),
            Operation::Modify(modifiers) => {
                for item in values.iter_mut().flat_map(|words| &mut words.items) {
                    for modifier in modifiers {
                        *item = self.modified(item, modifier, scope);
                    }
                }
            }
            Operation::Trim {
                at_start,
                longest,
                pattern,
            } => {
                let pattern = self.sole_pattern(pattern, scope);
                for item in values.iter_mut().flat_map(|words| &mut words.items) {
                    *item = self.computed(item, scope, |text| {
                        let (kept, removed) = trim(pattern.as_ref()?, text, *at_start, *longest);
                        Some(if expansion.has('M') { removed } else { kept })
                    });
                }
                self.spend(0, pattern.map_or(0, |pattern| pattern.take_cost()));
            }
            Operation::Filter(pattern) => {
                if let Some(pattern) = self.sole_pattern(pattern, scope) {
                    for words in &mut values {
                        let items = &mut words.items;
                        items.retain(|item| {
                            !is_known(item) || pattern.matches(item) == expansion.has('M')
                        });
                    }
                    self.spend(0, pattern.take_cost());
                }
            }
            Operation::Compare {
                keeps_shared,
                array,
            } => {
                if let [others] = self.lookup(array, scope).as_slice()
                    && others.iter().all(|other| is_known(other))
                {
                    let others: HashSet<_> = others.iter().collect();
                    for words in &mut values {
                        let items = &mut words.items;
                        items.retain(|item| {
                            !is_known(item) || others.contains(item) == *keeps_shared
                        });
                    }
                }
            }
            Operation::Replace {
                everywhere,
                pattern,
                replacement,
            } => {
                let unanchored = pattern.trim_start_matches(['#', '%']);
                let anchors = &pattern[..pattern.len() - unanchored.len()];
                let pattern = self.sole_pattern(unanchored, scope);
                let replacements = self.text(replacement, scope);
                for item in values.iter_mut().flat_map(|words| &mut words.items) {
                    if !self.spend(0, item.len() * replacements.concat().len()) {
                        break;
                    }
                    *item = self.computed(item, scope, |text| match replacements.as_slice() {
                        [new] => Some(replace(pattern.as_ref()?, anchors, text, new, *everywhere)),
                        _ => None,
                    });
                }
                self.spend(0, pattern.map_or(0, |pattern| pattern.take_cost()));
            }
            Operation::Slice(text) => {
                let text = self.text(text, scope).join("?");
                let is_arguments = matches!(expansion.subject, Subject::Name("@" | "*"));
                let index = self.slice_as_subscript(&text, is_arguments, scope);
                let mut from_one = scope.clone();
                from_one.options.ksharrays = false;
                let index = index.as_deref().unwrap_or("?,?");
                return values
                    .into_iter()
                    .flat_map(|words| self.subscripted(words, index, &from_one))
                    .collect();
            }
        }
        values
    }

    /// `offset:length` counts from zero, but from one among the arguments.
    fn slice_as_subscript(
        &mut self,
        text: &str,
        is_arguments: bool,
        scope: &Scope,
    ) -> Option<String> {
        let (offset, length) = match text.split_once(':') {
            Some((offset, length)) => (offset, Some(self.number(length, scope)?)),
            None => (text, None),
        };
        let offset = self.number(offset, scope)?;
        let first = offset.checked_add((offset >= 0 && !is_arguments).into())?;
        let last = match length {
            None => -1,
            Some(length @ ..0) => length.checked_sub(1)?,
            Some(length) if first < 0 => (first + length - 1).min(-1),
            Some(length) => first.checked_add(length)? - 1,
        };
        Some(format!("{first},{last}"))
    }

    /// `${name:-word}` and its like.
    fn tested(
        &mut self,
        values: Vec<Words>,
        expansion: &Expansion,
        quoted: bool,
        scope: &mut Scope,
    ) -> Vec<Words> {
        let Operation::Test {
            sign,
            rejects_empty,
            word,
        } = expansion.operation
        else {
            return values;
        };
        // A script finds its own file with `${(%):-%x}`.
        if expansion.has('%') && matches!(word, "%x" | "%N") {
            return self.named("0", scope);
        }
        let kind = values.first().map_or(Kind::Text, |words| words.kind);
        let values = values.into_iter().map(|words| words.items.into()).collect();
        let (present, may_be_absent) =
            self.present_among(values, rejects_empty, matches!(sign, '?' | '+'), scope);
        let mut results: Vec<_> = present
            .iter()
            .map(|value| Words {
                items: value.to_vec(),
                kind,
                globs: false,
            })
            .collect();
        let takes_word = match sign {
            '+' => !std::mem::take(&mut results).is_empty(),
            '?' => false,
            _ => may_be_absent,
        };
        if takes_word {
            results.extend(self.word(word, quoted, scope).iter().map(Words::of));
        }
        if sign == '+' && may_be_absent {
            results.push(Words::text(String::new()));
        }
        if let Subject::Name(name) = expansion.subject
            && matches!(sign, '=' | '?')
            && name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && expansion.subscripts.is_empty()
            && (kind == Kind::Text && !results.is_empty())
            && scope
                .variables
                .get(name)
                .is_none_or(|one| one.kind == Kind::Text)
        {
            let values = results.iter().map(|words| words.items.clone().into());
            scope.assign(name, values.collect());
        }
        results
    }

    /// The pattern that a word stands for, if that is one and known.
    fn sole_pattern(&mut self, word: &str, scope: &mut Scope) -> Option<Pattern> {
        match self.patterns(word, scope).as_slice() {
            [text] if is_known(text) => Some(Pattern::new(text, scope.options.extendedglob)),
            _ => None,
        }
    }

    fn apply_flags(
        &mut self,
        words: &mut Words,
        expansion: &Expansion,
        separator: Option<&str>,
        scope: &mut Scope,
    ) {
        if expansion.has('+') {
            *words = Words::text(self.unknown(Unknown::new("N", Empty::Never)));
        } else if expansion.has('#') {
            let value = words.items.clone().into();
            *words = Words::text(self.length(&value, words.kind != Kind::Text));
        }
        if let Some(separator) = separator
            && self.spend(0, separator.len() * words.items.len())
        {
            words.join(separator);
        }
        split(words, expansion);

        let names_the_script = matches!(
            expansion.operation,
            Operation::Test {
                word: "%x" | "%N",
                ..
            }
        );
        for item in &mut words.items {
            for &(flag, _) in &expansion.flags {
                *item = match flag {
                    'U' => self.computed(item, scope, |text| Some(text.to_uppercase())),
                    'L' => self.computed(item, scope, |text| Some(text.to_lowercase())),
                    'C' => self.computed(item, scope, |text| Some(capitalised(text))),
                    'Q' => brush_parser::unquote_str(item),
                    'q' if is_known(item) => {
                        shlex::try_quote(item).unwrap_or_default().into_owned()
                    }
                    'e' => self.nest(|walker| walker.heredoc(item, scope)).concat(),
                    _ if UNKNOWN_FLAGS.contains(flag) && !names_the_script => {
                        self.computed(item, scope, |_| None)
                    }
                    _ => continue,
                };
            }
        }
        if expansion.has('u') {
            let mut seen = HashSet::new();
            words.items.retain(|item| seen.insert(item.clone()));
        }
        if expansion.has('n') {
            words
                .items
                .sort_by_cached_key(|item| with_padded_numbers(item));
        } else if expansion.has('i') {
            words.items.sort_by_cached_key(|item| item.to_lowercase());
        } else if (expansion.has('o') || expansion.has('O')) && !expansion.has('a') {
            words.items.sort();
        }
        if expansion.has('O') {
            words.items.reverse();
        }
    }
}

/// After the flag `p`, an argument may hold escapes such as `\n`.
fn flag_text(argument: &str, expansion: &Expansion) -> String {
    if expansion.has('p') {
        escapes::decode(argument)
    } else {
        argument.to_owned()
    }
}

fn split(words: &mut Words, expansion: &Expansion) {
    let text = words.items.join(" ");
    let parts: Vec<&str> = match expansion.flag('s') {
        Some(separator) => text.split(&flag_text(separator, expansion)).collect(),
        None if expansion.has('f') => text.split('\n').collect(),
        None if expansion.has('0') => text.split('\0').collect(),
        None if expansion.has('=') || expansion.has('z') => text.split_whitespace().collect(),
        None => return,
    };
    let kept = parts
        .into_iter()
        .filter(|part| expansion.has('@') || !part.is_empty());
    words.items = kept.map(str::to_owned).collect();
    words.kind = Kind::Array;
}

fn capitalised(text: &str) -> String {
    let mut result = String::new();
    for character in text.chars() {
        if result.ends_with(char::is_alphanumeric) {
            result.extend(character.to_lowercase());
        } else {
            result.extend(character.to_uppercase());
        }
    }
    result
}

/// What is kept, and what is removed.
fn trim(pattern: &Pattern, text: &str, at_start: bool, longest: bool) -> (String, String) {
    let text: Vec<_> = text.chars().collect();
    let (kept, removed) = if at_start {
        let ends = pattern.ends_from(&text, 0);
        let end = if longest { ends.last() } else { ends.first() };
        let (head, tail) = text.split_at(end.copied().unwrap_or(0));
        (tail, head)
    } else {
        let mut starts =
            (0..=text.len()).filter(|&at| pattern.ends_from(&text, at).contains(&text.len()));
        let start = if longest {
            starts.next()
        } else {
            starts.next_back()
        };
        text.split_at(start.unwrap_or(text.len()))
    };
    (kept.iter().collect(), removed.iter().collect())
}

/// Among the anchors, `#` holds a match to the start of the text and `%` to its end.
fn replace(pattern: &Pattern, anchors: &str, text: &str, new: &str, everywhere: bool) -> String {
    let text: Vec<_> = text.chars().collect();
    let (mut result, mut at) = (String::new(), 0);
    while at <= text.len() {
        let longest = pattern.ends_from(&text, at).last().copied();
        let fits = |end: &usize| {
            (*end > at || !anchors.is_empty())
                && (at == 0 || !anchors.contains('#'))
                && (*end == text.len() || !anchors.contains('%'))
        };
        let Some(end) = longest.filter(fits) else {
            result.extend(text.get(at));
            at += 1;
            continue;
        };
        result.push_str(new);
        if !everywhere || !anchors.is_empty() {
            result.extend(&text[end..]);
            break;
        }
        at = end;
    }
    result
}
