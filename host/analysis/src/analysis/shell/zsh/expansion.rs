//! The syntax of zsh's parameter expansions, such as `$file:h`, `$list[2,-1]` and `${(s:,:)${text:u}}`.

use std::ops::Range;

use brush_parser::word::{Parameter, ParameterExpr, WordPiece, WordPieceWithSource};

use super::modifiers::{self, Modifier};
use super::qualifiers::{delimited, take_while};
use crate::analysis::limits;
use crate::analysis::shell::heredocs;

/// The flags that take an argument. `l` and `r` take up to three.
const FLAGS_WITH_ARGUMENT: &str = "sjlrZgI_";

/// What stands for each character that brace expansion acts on. No text that is walked holds U+FFFD.
const HIDDEN_IN_BRACES: [(&str, &str); 3] =
    [("{", "\u{FFFD}1"), ("}", "\u{FFFD}2"), (",", "\u{FFFD}3")];

pub struct Expansion<'a> {
    /// The flags in brackets and the signs `=`, `~`, `^`, `#` and `+` before the name, each with its argument.
    pub flags: Vec<(char, &'a str)>,
    pub subject: Subject<'a>,
    pub subscripts: Vec<&'a str>,
    pub operation: Operation<'a>,
}

pub enum Subject<'a> {
    /// Empty in `${:-text}`.
    Name(&'a str),
    /// Another expansion, a substitution or quoted text.
    Nested(&'a str),
}

pub enum Operation<'a> {
    Modify(Vec<Modifier>),
    /// `-`, `=`, `?` or `+`, with or without a colon.
    Test {
        sign: char,
        rejects_empty: bool,
        word: &'a str,
    },
    Trim {
        at_start: bool,
        longest: bool,
        pattern: &'a str,
    },
    /// `:#`
    Filter(&'a str),
    /// `:|` and `:*`
    Compare {
        keeps_shared: bool,
        array: &'a str,
    },
    Replace {
        everywhere: bool,
        pattern: &'a str,
        replacement: &'a str,
    },
    Slice(&'a str),
}

impl<'a> Expansion<'a> {
    /// The expansion with which the text starts, and its length.
    pub fn parse(text: &'a str) -> Option<(Self, usize)> {
        let mut rest = text.strip_prefix('$')?;
        if !rest.starts_with('{') {
            let mut expansion = Self::head(&mut rest, false)?;
            let (modifiers, rest) = modifiers::parse(rest, false);
            expansion.operation = Operation::Modify(modifiers);
            return Some((expansion, text.len() - rest.len()));
        }
        let length = enclosed_length(rest)?;
        rest = &rest[1..length - 1];
        let mut expansion = Self::head(&mut rest, true)?;
        expansion.operation = operation(rest)?;
        Some((expansion, length + 1))
    }

    pub fn flag(&self, letter: char) -> Option<&'a str> {
        let (_, argument) = self.flags.iter().find(|(flag, _)| *flag == letter)?;
        Some(argument)
    }

    pub fn has(&self, letter: char) -> bool {
        self.flag(letter).is_some()
    }

    /// Takes all that comes before the operation.
    fn head(text: &mut &'a str, is_braced: bool) -> Option<Self> {
        let mut flags = Vec::new();
        if is_braced && let Some(rest) = text.strip_prefix('(') {
            *text = rest;
            loop {
                let letter = text.chars().next()?;
                *text = &text[letter.len_utf8()..];
                if letter == ')' {
                    break;
                }
                let mut argument = "";
                if FLAGS_WITH_ARGUMENT.contains(letter) {
                    let opener = text.chars().next()?;
                    argument = delimited(text)?;
                    while matches!(letter, 'l' | 'r') && text.starts_with(opener) {
                        delimited(text)?;
                    }
                }
                flags.push((letter, argument));
            }
        }
        let starts_subject =
            |c: char| is_name_part(c) || "@*=~^#".contains(c) || (is_braced && "$\"".contains(c));
        while let Some(sign @ ('=' | '~' | '^' | '#' | '+')) = text.chars().next()
            && text[1..].starts_with(starts_subject)
        {
            flags.push((sign, ""));
            *text = &text[1..];
        }

        let whole = *text;
        let subject = if is_braced
            && ["${", "$(", "\""]
                .iter()
                .any(|start| whole.starts_with(start))
        {
            let dollar = usize::from(whole.starts_with('$'));
            let (nested, rest) = whole.split_at(dollar + enclosed_length(&whole[dollar..])?);
            *text = rest;
            Subject::Nested(nested)
        } else if whole.starts_with(['@', '*', '#', '?', '-', '$', '!']) {
            *text = &whole[1..];
            Subject::Name(&whole[..1])
        } else if whole.starts_with(|c: char| c.is_ascii_digit()) {
            Subject::Name(take_while(text, |c| c.is_ascii_digit()))
        } else if whole.starts_with(is_name_part) || (is_braced && whole.starts_with(':')) {
            Subject::Name(take_while(text, is_name_part))
        } else {
            return None;
        };

        let mut subscripts = Vec::new();
        while text.starts_with('[') && (is_braced || subscripts.is_empty()) {
            let near = &text[..text.floor_char_boundary(limits::TRIMMED_BYTES)];
            let (subscript, rest) = text.split_at(enclosed_length(near)?);
            subscripts.push(&subscript[1..subscript.len() - 1]);
            *text = rest;
        }
        Some(Self {
            flags,
            subject,
            subscripts,
            operation: Operation::Modify(Vec::new()),
        })
    }
}

fn is_name_part(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

fn operation(text: &str) -> Option<Operation<'_>> {
    if let (modifiers, "") = modifiers::parse(text, true) {
        return Some(Operation::Modify(modifiers));
    }
    let after_colon = text.trim_start_matches(':');
    let has_colon = after_colon.len() < text.len();
    let sign = after_colon.chars().next()?;
    let rest = &after_colon[sign.len_utf8()..];
    let doubled = rest.strip_prefix(sign);
    Some(match sign {
        '-' | '=' | '?' | '+' => Operation::Test {
            sign,
            rejects_empty: has_colon,
            word: rest,
        },
        '#' if has_colon => Operation::Filter(rest),
        '|' | '*' if has_colon => Operation::Compare {
            keeps_shared: sign == '*',
            array: rest,
        },
        '#' | '%' => Operation::Trim {
            at_start: sign == '#',
            longest: doubled.is_some(),
            pattern: doubled.unwrap_or(rest),
        },
        '/' => {
            let rest = doubled.unwrap_or(rest);
            let pattern = super::pattern::split(rest, '/')[0];
            Operation::Replace {
                everywhere: doubled.is_some(),
                pattern,
                replacement: rest.get(pattern.len() + 1..).unwrap_or_default(),
            }
        }
        _ if has_colon => Operation::Slice(after_colon),
        _ => return None,
    })
}

/// The length of the brackets or quotes with which the text starts, with all that they hold.
fn enclosed_length(text: &str) -> Option<usize> {
    let mut closers = Vec::new();
    let mut previous = 0;
    let mut bytes = text.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        let closer = closers.last().copied();
        let in_quotes = matches!(closer, Some(b'"' | b'\'' | b'`'));
        let opens = |wanted| previous == b'$' || closer.is_none_or(|closer| closer == wanted);
        match byte {
            _ if closer == Some(byte) => {
                closers.pop();
            }
            _ if closer == Some(b'\'') => {}
            b'\\' => {
                bytes.next();
            }
            b'(' if opens(b')') => closers.push(b')'),
            b'{' if opens(b'}') => closers.push(b'}'),
            b'[' if opens(b']') => closers.push(b']'),
            b'"' | b'\'' | b'`' if !in_quotes => closers.push(byte),
            _ => {}
        }
        if closers.is_empty() {
            return Some(at + 1);
        }
        previous = byte;
    }
    None
}

/// Where the word has an expansion that lies in no other, and in no substitution.
fn places(word: &str, is_heredoc: bool) -> Vec<Range<usize>> {
    let mut places = Vec::new();
    let (without_bodies, _) = heredocs::blank(word);
    let (mut at, mut in_quotes) = (0, is_heredoc);
    while let Some(byte) = word.as_bytes().get(at) {
        let enclosed = |from: usize| enclosed_length(without_bodies.get(from..)?);
        let length = match byte {
            b'\\' => Some(2),
            b'"' if !is_heredoc => {
                in_quotes = !in_quotes;
                Some(1)
            }
            b'\'' if !in_quotes => enclosed(at),
            b'`' => enclosed(at),
            b'$' if word[at..].starts_with("$(") => enclosed(at + 1).map(|length| length + 1),
            b'$' => match Expansion::parse(&word[at..]) {
                Some((_, length)) => {
                    places.push(at..at + length);
                    Some(length)
                }
                None if word[at..].starts_with("${") => enclosed(at + 1).map(|length| length + 1),
                None => Some(1),
            },
            _ => Some(1),
        };
        let Some(length) = length else { break };
        at += length;
    }
    places
}

/// The word with each expansion overwritten by a plain one of the same length, which the bash parser accepts.
pub fn blank(word: &str, is_heredoc: bool) -> String {
    let mut blanked = word.to_owned();
    for place in places(word, is_heredoc) {
        let has_sign = word[place.start + 1..].starts_with(['=', '~', '^', '#', '+']);
        let plain = match place.len() {
            3 if has_sign => "$__".to_owned(),
            ..=3 => continue,
            length => format!("${{{}}}", "_".repeat(length - 3)),
        };
        blanked.replace_range(place, &plain);
    }
    blanked
}

/// The word in which no expansion has a brace or a comma, so that `${(s:,:)list}` is not taken for a choice of words.
pub fn hide_braces(word: &str) -> String {
    let (mut hidden, mut at) = (String::new(), 0);
    for place in places(word, false) {
        hidden.push_str(&word[at..place.start]);
        at = place.end;
        let mut expansion = word[place].to_owned();
        for (text, stand_in) in HIDDEN_IN_BRACES {
            expansion = expansion.replace(text, stand_in);
        }
        hidden.push_str(&expansion);
    }
    hidden + &word[at..]
}

/// Undoes [`hide_braces`].
pub fn show_braces(word: &mut String) {
    for (text, stand_in) in HIDDEN_IN_BRACES {
        *word = word.replace(stand_in, text);
    }
}

/// Gives the parts of a blanked word their real text. An expansion gets all of its text as its name.
pub fn restore(parts: &mut [WordPieceWithSource], word: &str) {
    for part in parts {
        let Some(source) = word.get(part.start_index..part.end_index) else {
            continue;
        };
        match &mut part.piece {
            WordPiece::DoubleQuotedSequence(inner)
            | WordPiece::GettextDoubleQuotedSequence(inner) => restore(inner, word),
            WordPiece::CommandSubstitution(text) => source[2..source.len() - 1].clone_into(text),
            WordPiece::SingleQuotedText(text) => source[1..source.len() - 1].clone_into(text),
            WordPiece::ParameterExpansion(expression) if Expansion::parse(source).is_some() => {
                *expression = ParameterExpr::Parameter {
                    parameter: Parameter::Named(source.to_owned()),
                    indirect: false,
                };
            }
            _ => {}
        }
    }
}
