//! Parsing one word into its parts, within bounds and around the parser's faults.

use std::ops::Range;

use brush_parser::word::{WordPiece, WordPieceWithSource};
use brush_parser::{ParserOptions, WordParseError};
use guard_base::failsafe::watch_parser;

use super::heredocs;
use super::parse::substitution_depth;
use crate::analysis::limits;

type Parts = Vec<WordPieceWithSource>;
pub type WordParser = fn(&str, &ParserOptions) -> Result<Parts, WordParseError>;

pub enum Refusal {
    Limit(String),
    /// With what could be made of the word.
    Syntax(Parts),
}

/// The parser knows nothing of heredocs, so one bracket in a commit message would move the end of its `$(cat <<EOF …)`.
/// Bodies are therefore hidden from it, provided that each turns out to lie within a substitution.
pub fn parse(word: &str, parser: WordParser) -> Result<Parts, Refusal> {
    let (blanked, bodies) = heredocs::blank(word);
    if !bodies.is_empty()
        && let Ok(mut parts) = attempt(&blanked, parser)
    {
        let mut bodies = bodies.as_slice();
        restore_substitutions(&mut parts, word, &mut bodies);
        if bodies.is_empty() {
            return Ok(parts);
        }
    }
    attempt(word, parser)
}

fn attempt(word: &str, parser: WordParser) -> Result<Parts, Refusal> {
    if substitution_depth(word) > limits::WORD_NESTING {
        return Err(Refusal::Limit(format!(
            "its substitutions nest over {} deep",
            limits::WORD_NESTING
        )));
    }
    refuse_overlong_number(word, &["~"]).map_err(Refusal::Limit)?;
    match watch_parser(|| parser(word, &ParserOptions::default())) {
        Ok(parts) if !skips_a_substitution(&parts, word) => Ok(parts),
        parts => Err(Refusal::Syntax(parts.unwrap_or_default())),
    }
}

/// Gives each substitution its real text, and takes the bodies that it holds off the list.
fn restore_substitutions(
    parts: &mut [WordPieceWithSource],
    word: &str,
    bodies: &mut &[Range<usize>],
) {
    for WordPieceWithSource {
        piece,
        start_index,
        end_index,
    } in parts
    {
        match piece {
            WordPiece::DoubleQuotedSequence(inner) => restore_substitutions(inner, word, bodies),
            WordPiece::CommandSubstitution(text) => {
                word[*start_index + "$(".len()..*end_index - ")".len()].clone_into(text);
                let inside = bodies
                    .iter()
                    .take_while(|body| *start_index < body.start && body.end < *end_index);
                *bodies = &bodies[inside.count()..];
            }
            _ => {}
        }
    }
}

/// Where the parser cannot find the end of a `$(`, it takes it for plain text.
fn skips_a_substitution(parts: &[WordPieceWithSource], word: &str) -> bool {
    parts.iter().any(|part| match &part.piece {
        WordPiece::DoubleQuotedSequence(inner) | WordPiece::GettextDoubleQuotedSequence(inner) => {
            skips_a_substitution(inner, word)
        }
        WordPiece::Text(text) => text == "$" && word[part.end_index..].starts_with('('),
        _ => false,
    })
}

/// The parser panics on a number that does not fit, in `~1` or `{1..2}`.
pub fn refuse_overlong_number(word: &str, prefixes: &[&str]) -> Result<(), String> {
    let is_overlong = |rest: &str| {
        let digits = rest
            .strip_prefix(['+', '-'])
            .unwrap_or(rest)
            .split(|c: char| !c.is_ascii_digit())
            .next();
        digits.is_some_and(|digits| !digits.is_empty() && digits.parse::<i64>().is_err())
    };
    match prefixes
        .iter()
        .find(|&prefix| word.split(prefix).skip(1).any(is_overlong))
    {
        Some(prefix) => Err(format!("a number after `{prefix}` does not fit in 63 bits")),
        None => Ok(()),
    }
}
