//! Code in a console's own language, made plain enough to match.

use std::str::Chars;

use rules_sdk::{Command, Fact};

/// All that a console may run: its arguments, its input and the files that it is given.
pub fn texts(command: &Command) -> Vec<String> {
    let mut texts = command.args().to_vec();
    texts.extend(command.input());
    texts.extend(command.fact(Fact::Script, ""));
    texts
}

/// The script without line comments, with white space only between two words, and with a lone `"` for each string.
pub fn bare_code(script: &str) -> String {
    let mut code = String::new();
    let mut letters = script.chars();
    while let Some(letter) = letters.next() {
        match letter {
            '"' | '\'' | '`' => {
                skip_past(letter, &mut letters);
                code.push('"');
            }
            '/' if letters.as_str().starts_with('/') => skip_past('\n', &mut letters),
            '#' if letters.as_str().starts_with(' ') => skip_past('\n', &mut letters),
            _ if letter.is_ascii_whitespace() => {
                if code.ends_with(is_in_name) && letters.as_str().starts_with(is_in_name) {
                    code.push(' ');
                }
            }
            _ => code.push(letter),
        }
    }
    code
}

pub fn is_in_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_' || letter == '$'
}

/// The name that the code starts with.
pub fn first_name(code: &str) -> &str {
    code.split(|letter| !is_in_name(letter))
        .next()
        .unwrap_or_default()
}

fn skip_past(end: char, letters: &mut Chars) {
    while let Some(letter) = letters.next() {
        if letter == end {
            return;
        }
        if letter == '\\' {
            letters.next();
        }
    }
}
