//! Questions about the tokens of one statement.

use sqlparser::tokenizer::Token;

/// How many tokens of a statement a message shows.
const SHOWN_TOKENS: usize = 8;

/// What may stand between a verb and the name that it acts on.
const BEFORE_NAMES: &str =
    "table database schema from into only if not exists temp temporary unlogged";

/// Whether the token is one of these keywords, which stand apart by spaces. A quoted name is none.
pub fn is(token: &Token, keywords: &str) -> bool {
    let Token::Word(word) = token else {
        return false;
    };
    word.quote_style.is_none()
        && keywords
            .split_ascii_whitespace()
            .any(|keyword| word.value.eq_ignore_ascii_case(keyword))
}

pub fn is_at(tokens: &[Token], index: usize, keywords: &str) -> bool {
    tokens.get(index).is_some_and(|token| is(token, keywords))
}

pub fn says(tokens: &[Token], keywords: &str) -> bool {
    tokens.iter().any(|token| is(token, keywords))
}

/// The position of the first of these keywords that stands in no parentheses.
pub fn find_outermost(tokens: &[Token], keywords: &str) -> Option<usize> {
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate() {
        match token {
            Token::LParen => depth += 1,
            Token::RParen => depth -= 1,
            _ if depth == 0 && is(token, keywords) => return Some(index),
            _ => {}
        }
    }
    None
}

/// The tokens up to the parenthesis that closes around the first.
pub fn within_parentheses(tokens: &[Token]) -> &[Token] {
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate() {
        match token {
            Token::LParen => depth += 1,
            Token::RParen if depth == 0 => return &tokens[..index],
            Token::RParen => depth -= 1,
            _ => {}
        }
    }
    tokens
}

/// The SQL that the strings among the tokens make, with a name for whatever is put between them.
pub fn text_of_strings(tokens: &[Token]) -> String {
    let mut strings = Vec::new();
    for token in tokens {
        match token {
            Token::SingleQuotedString(text)
            | Token::DoubleQuotedString(text)
            | Token::NationalStringLiteral(text)
            | Token::EscapedStringLiteral(text) => strings.push(text.as_str()),
            Token::DollarQuotedString(text) => strings.push(&text.value),
            _ => {}
        }
    }
    let mut text = strings.join(" name ");
    if text.ends_with(' ') {
        text.push_str("name");
    }
    text
}

/// The names, in lower case, that follow the verb, as in `DROP TABLE IF EXISTS a, public.b`.
pub fn names_after_verb(tokens: &[Token]) -> Vec<String> {
    let rest = tokens.iter().skip(1);
    let mut names: Vec<String> = Vec::new();
    let mut name = String::new();
    for token in rest.skip_while(|token| is(token, BEFORE_NAMES)) {
        match token {
            Token::Word(word) if name.is_empty() || name.ends_with('.') => {
                name.push_str(&word.value.to_lowercase());
            }
            Token::Period => name.push('.'),
            Token::Comma => names.push(std::mem::take(&mut name)),
            _ => break,
        }
    }
    names.push(name);
    names
}

/// The names, in lower case, that follow `ADD` or `ADD COLUMN`. With `IF NOT EXISTS`, one may not be new.
pub fn added_columns(tokens: &[Token]) -> Vec<String> {
    let mut columns = Vec::new();
    for index in 0..tokens.len() {
        let name_at = index + 1 + usize::from(is_at(tokens, index + 1, "column"));
        if is_at(tokens, index, "add")
            && let Some(Token::Word(name)) = tokens.get(name_at)
        {
            columns.push(name.value.to_lowercase());
        }
    }
    columns
}

/// The names, in lower case, that an `UPDATE` assigns to. What is no plain name is empty.
pub fn assigned_columns(tokens: &[Token]) -> Vec<String> {
    let mut columns = Vec::new();
    let mut depth = 0;
    for (token, next) in tokens.iter().zip(tokens.iter().skip(1)) {
        match token {
            Token::LParen => depth += 1,
            Token::RParen => depth -= 1,
            _ if depth > 0 => {}
            _ if is(token, "from where returning") => break,
            _ if *token == Token::Comma || is(token, "set") => columns.push(match next {
                Token::Word(name) => name.value.to_lowercase(),
                _ => String::new(),
            }),
            _ => {}
        }
    }
    columns
}

/// The start of a statement. It stops before any value, which may be a secret.
pub fn summary(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens.iter().take(SHOWN_TOKENS) {
        match token {
            _ if is(token, "set where values password identified") => break,
            Token::Word(word) => {
                if !text.is_empty() && !text.ends_with('.') {
                    text.push(' ');
                }
                let is_unknown = word.value.contains(super::UNKNOWN_VALUE);
                text.push_str(if is_unknown { "…" } else { &word.value });
            }
            Token::Period => text.push('.'),
            Token::Comma => text.push(','),
            _ => break,
        }
    }
    text
}
