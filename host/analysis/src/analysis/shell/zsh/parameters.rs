//! The value of a parameter expansion in zsh, worked out in the order of zsh's own steps.

mod operations;

use std::collections::HashSet;

use super::expansion::{Expansion, Operation, Subject};
use super::pattern;
use super::qualifiers::with_padded_numbers;
use super::subscripts::range;
use crate::analysis::limits::{self, cost};
use crate::analysis::scope::Scope;
use crate::analysis::shell::escapes;
use crate::analysis::shell::fields::separators;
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
        split(words, expansion, scope);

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

fn split(words: &mut Words, expansion: &Expansion, scope: &Scope) {
    let text = words.items.join(" ");
    let parts: Vec<&str> = match expansion.flag('s') {
        Some(separator) => text.split(&flag_text(separator, expansion)).collect(),
        None if expansion.has('f') => text.split('\n').collect(),
        None if expansion.has('0') => text.split('\0').collect(),
        None if expansion.has('=') => text.split(|c| separators(scope).contains(c)).collect(),
        None if expansion.has('z') => text.split_whitespace().collect(),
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
