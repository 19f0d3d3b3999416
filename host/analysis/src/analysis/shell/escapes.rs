//! Backslash escapes, as `$'…'`, `echo -e` and `printf` read them.

use crate::analysis::unknown;

pub fn decode(text: &str) -> String {
    let mut decoded = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((plain, escape)) = rest.split_once('\\') {
        decoded.push_str(plain);
        let (character, length) = one(escape);
        decoded.push_str(&unknown::import(character.encode_utf8(&mut [0; 4])));
        rest = &escape[length..];
    }
    decoded + rest
}

/// The character that the text after a backslash stands for, and how many bytes spell it.
fn one(escape: &str) -> (char, usize) {
    let number = |skip: usize, radix: u32, most: usize| {
        let length = escape[skip..]
            .bytes()
            .take(most)
            .take_while(|byte| (*byte as char).is_digit(radix))
            .count();
        let character = u32::from_str_radix(&escape[skip..skip + length], radix)
            .ok()
            .and_then(char::from_u32);
        character.map_or(('\\', 0), |character| (character, skip + length))
    };
    match escape.chars().next() {
        Some('n') => ('\n', 1),
        Some('t') => ('\t', 1),
        Some('r') => ('\r', 1),
        Some('a') => ('\x07', 1),
        Some('b') => ('\x08', 1),
        Some('v') => ('\x0b', 1),
        Some('f') => ('\x0c', 1),
        Some('e' | 'E') => ('\x1b', 1),
        Some(plain @ ('\\' | '\'' | '"' | '?')) => (plain, 1),
        Some('x') => number(1, 16, 2),
        Some('u') => number(1, 16, 4),
        Some('U') => number(1, 16, 8),
        Some('0'..='7') => number(0, 8, 3),
        _ => ('\\', 0),
    }
}
