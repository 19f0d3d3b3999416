//! Gets the substitutions that follow a `<<` on its line, as in `cat <<EOF > "${dir}/file"`, past the tokenizer.
//!
//! It would take them apart, and hand out their insides as words of their own. So their special characters are
//! masked while it runs. A `<<` is found by its looks, and may be mere text. Masking there changes nothing, since
//! single quotes and line ends, which alone could end such text, are never masked.

use std::borrow::Cow;

use brush_parser::Token;

const SPECIAL: &[u8] = b"$()<>&|;#\"\\ \t";

/// The masks are Unicode's noncharacters, which are meant for such use within a program.
const FIRST_MASK: u32 = 0xFDD0;

/// The text with those substitutions masked, character for character.
pub fn mask(text: &str) -> Cow<'_, str> {
    if !text.contains("<<") || text.contains(|character| unmasked(character).is_some()) {
        return Cow::Borrowed(text);
    }
    let mut masked = String::with_capacity(text.len());
    let mut follows_operator = false;
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        match rest.as_bytes() {
            [b'\\', next, ..] if next.is_ascii() => length = 2,
            [b'$', b'$', ..] => length = 2,
            [b'<', b'<', b'<', ..] => length = 3,
            [b'<', b'<', ..] => follows_operator = true,
            [b'\n', ..] => follows_operator = false,
            [b'$', b'(' | b'{' | b'[', ..] if follows_operator => {
                if let Some((substitution, after)) = mask_substitution(rest) {
                    masked.push_str(&substitution);
                    rest = after;
                    continue;
                }
                follows_operator = false;
            }
            _ => {}
        }
        masked.push_str(&rest[..length]);
        rest = &rest[length..];
    }
    Cow::Owned(masked)
}

/// The substitution that the text starts with, masked, and what follows it. Nothing if it cannot be masked safely.
fn mask_substitution(text: &str) -> Option<(String, &str)> {
    let mut masked = String::new();
    let mut closers = Vec::new();
    let mut previous = ' ';
    for (position, character) in text.char_indices() {
        let closer = closers.last().copied();
        let is_literal = closer == Some('\'');
        let is_escaped = previous == '\\' && !is_literal;
        match character {
            '\n' | '`' => return None,
            // If the `<<` is itself quoted, these would leave it unclear where a quote ends.
            '\'' if previous == '\\' || closer == Some('"') => return None,
            '"' if is_literal => return None,
            _ if is_escaped => {}
            _ if closer == Some(character) => drop(closers.pop()),
            _ if is_literal => {}
            '\'' | '"' => closers.push(character),
            '(' if previous == '$' || closer == Some(')') => closers.push(')'),
            '[' if previous == '$' || closer == Some(']') => closers.push(']'),
            '{' if previous == '$' => closers.push('}'),
            _ => {}
        }
        masked.push(match mask_of(character) {
            Some(mask) if !is_literal => mask,
            _ => character,
        });
        if position > 0 && closers.is_empty() {
            return Some((masked, &text[position + character.len_utf8()..]));
        }
        previous = if is_escaped { ' ' } else { character };
    }
    None
}

pub fn unmask(tokens: &mut [Token]) {
    for token in tokens {
        if let Token::Word(word, _) = token
            && !word.is_ascii()
        {
            *word = word.chars().map(|it| unmasked(it).unwrap_or(it)).collect();
        }
    }
}

/// The word that the tokenizer has taken apart all the same: the token before it is from its inside.
pub fn first_taken_apart(tokens: &[Token]) -> Option<&Token> {
    let mut pairs = tokens.iter().zip(tokens.iter().skip(1));
    let (_, word) = pairs.find(|(part, word)| {
        let (part, word) = (part.location(), word.location());
        word.start.index < part.start.index && part.end.index < word.end.index
    })?;
    Some(word)
}

fn mask_of(character: char) -> Option<char> {
    let position = SPECIAL.iter().position(|&it| char::from(it) == character)?;
    char::from_u32(FIRST_MASK + position as u32)
}

fn unmasked(mask: char) -> Option<char> {
    let position = u32::from(mask).checked_sub(FIRST_MASK)?;
    SPECIAL.get(position as usize).copied().map(char::from)
}
