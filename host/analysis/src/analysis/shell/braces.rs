//! Brace expansion.

use brush_parser::ParserOptions;
use brush_parser::word::{self, BraceExpressionMember, BraceExpressionOrText};
use guard_base::failsafe::watch_parser;

use super::word_parts::refuse_overlong_number;
use super::zsh::expansion;
use crate::analysis::limits;

type Words = Result<Vec<String>, String>;

/// The words, still unexpanded, that a word stands for. A long range of numbers becomes one unknown number.
pub fn expand(word: &str, any_number: &mut dyn FnMut() -> String) -> Words {
    let depth = unquoted_depth(word);
    if depth == 0 || !(word.contains(',') || word.contains("..")) {
        return Ok(vec![word.to_owned()]);
    }
    if depth > limits::WORD_NESTING {
        return Err(format!(
            "its braces nest over {} deep",
            limits::WORD_NESTING
        ));
    }
    refuse_overlong_number(word, &["{", ".."])?;
    match watch_parser(|| word::parse_brace_expansions(word, &ParserOptions::default())) {
        Ok(Some(parts)) => product(&parts, any_number),
        _ => Ok(vec![word.to_owned()]),
    }
}

/// The same for a word whose expansions the bash parser cannot read.
pub fn expand_in_zsh(word: &str, any_number: &mut dyn FnMut() -> String) -> Words {
    let mut words = expand(&expansion::hide_braces(word), any_number)?;
    for word in &mut words {
        expansion::show_braces(word);
    }
    Ok(words)
}

fn unquoted_depth(word: &str) -> usize {
    let (mut depth, mut deepest, mut quote) = (0_usize, 0, None);
    let mut bytes = word.bytes();
    while let Some(byte) = bytes.next() {
        match (quote, byte) {
            (None | Some(b'"'), b'\\') => {
                bytes.next();
            }
            (None, b'\'' | b'"') => quote = Some(byte),
            (None, b'{') => depth += 1,
            (None, b'}') => depth = depth.saturating_sub(1),
            _ if quote == Some(byte) => quote = None,
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}

fn product(parts: &[BraceExpressionOrText], any_number: &mut dyn FnMut() -> String) -> Words {
    let mut words = vec![String::new()];
    for part in parts {
        let endings = match part {
            BraceExpressionOrText::Text(text) => vec![text.clone()],
            BraceExpressionOrText::Expr(members) => members
                .iter()
                .map(|member| choices(member, any_number))
                .collect::<Result<Vec<_>, _>>()?
                .concat(),
        };
        let count = words.len() * endings.len();
        let longest = |words: &[String]| words.iter().map(String::len).max().unwrap_or(0);
        if count > limits::WORDS
            || count * (longest(&words) + longest(&endings)) > limits::TEXT_BYTES
        {
            return Err(format!(
                "its braces expand to over {} words or {} MiB",
                limits::WORDS,
                limits::TEXT_BYTES >> 20
            ));
        }
        words = words
            .iter()
            .flat_map(|word| endings.iter().map(move |ending| format!("{word}{ending}")))
            .collect();
    }
    Ok(words)
}

fn choices(member: &BraceExpressionMember, any_number: &mut dyn FnMut() -> String) -> Words {
    Ok(match *member {
        BraceExpressionMember::Child(ref parts) => product(parts, any_number)?,
        BraceExpressionMember::NumberSequence { start, end, .. }
            if start.abs_diff(end) > limits::NUMBER_RANGE =>
        {
            vec![any_number()]
        }
        BraceExpressionMember::NumberSequence {
            start,
            end,
            increment,
        } => range(start, end, increment)
            .map(|n| n.to_string())
            .collect(),
        BraceExpressionMember::CharSequence {
            start,
            end,
            increment,
        } => range(start as i64, end as i64, increment)
            .filter_map(|code| char::from_u32(code as u32))
            .map(String::from)
            .collect(),
    })
}

fn range(start: i64, end: i64, increment: i64) -> impl Iterator<Item = i64> {
    let direction = if start <= end { 1 } else { -1 };
    let offsets = (0..=start.abs_diff(end)).step_by(increment.unsigned_abs().max(1) as usize);
    offsets.map(move |offset| start + direction * offset as i64)
}
