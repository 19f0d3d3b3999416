//! Splits SQL into statements and tokens, so that comments and literals are never taken for keywords.

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Standard,
    /// Backslash escapes, `#` comments, `/*! comments that run */`, and no rolling back a `DROP`.
    MySql,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Token<'a> {
    /// A keyword or a bare name.
    Word(&'a str),
    QuotedName(&'a str),
    /// A number, or a string without its quotes.
    Literal(&'a str),
    Symbol(u8),
}

impl<'a> Token<'a> {
    /// Whether this is the keyword, in any letter case.
    pub fn is(&self, keyword: &str) -> bool {
        matches!(self, Self::Word(word) if word.eq_ignore_ascii_case(keyword))
    }

    pub fn is_any(&self, keywords: &[&str]) -> bool {
        keywords.iter().any(|keyword| self.is(keyword))
    }

    pub fn name(&self) -> Option<&'a str> {
        match *self {
            Self::Word(name) | Self::QuotedName(name) => Some(name),
            Self::Literal(_) | Self::Symbol(_) => None,
        }
    }
}

const END: Token = Token::Symbol(b';');

pub fn statements(mut text: &str, dialect: Dialect) -> Vec<Vec<Token<'_>>> {
    let mut statements = Vec::new();
    let mut current = Vec::new();
    while !text.is_empty() {
        let (token, rest) = next(text, dialect, current.is_empty());
        text = rest;
        match token {
            Some(token) if token == END || token.is("go") => {
                statements.push(std::mem::take(&mut current))
            }
            token => current.extend(token),
        }
    }
    statements.push(current);
    statements
}

/// The token that the text starts with, if that is not space or a comment, and the text after it.
fn next(text: &str, dialect: Dialect, starts_statement: bool) -> (Option<Token<'_>>, &str) {
    let is_mysql = dialect == Dialect::MySql;
    let after = |end| text.split_once(end).map_or("", |(_, rest)| rest);
    match text.as_bytes() {
        [b'-', b'-', ..] => (None, after("\n")),
        [b'#', ..] if is_mysql => (None, after("\n")),
        [b'/', b'*', b'!', ..] if is_mysql => (
            None,
            text[3..].trim_start_matches(|c: char| c.is_ascii_digit()),
        ),
        [b'/', b'*', ..] => (None, after("*/")),
        // An `echo` that expands escapes leaves a line break here.
        [b'\\', b'n', ..] => (None, &text[2..]),
        // The client's own commands, such as `\connect` and `.mode`, take the rest of their line.
        [b'\\', ..] => (Some(END), after("\n")),
        [b'.', ..] if starts_statement => (None, after("\n")),
        [quote @ (b'\'' | b'"' | b'`'), ..] => {
            let (inside, rest) = quoted(&text[1..], *quote, is_mysql);
            let token = if *quote == b'\'' {
                Token::Literal(inside)
            } else {
                Token::QuotedName(inside)
            };
            (Some(token), rest)
        }
        [first, ..] if is_word_byte(*first) => {
            let (token, rest) = dollar_quoted(text).unwrap_or_else(|| word_or_number(text));
            (Some(token), rest)
        }
        [first, ..] if first.is_ascii_whitespace() => (None, &text[1..]),
        [first, ..] => (Some(Token::Symbol(*first)), &text[1..]),
        [] => (None, text),
    }
}

fn word_or_number(text: &str) -> (Token<'_>, &str) {
    let length = text.bytes().take_while(|byte| is_word_byte(*byte)).count();
    let (word, rest) = text.split_at(length);
    if word.starts_with(|first: char| first.is_ascii_digit()) {
        (Token::Literal(word), rest)
    } else {
        (Token::Word(word), rest)
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$') || !byte.is_ascii()
}

fn quoted(text: &str, quote: u8, has_escapes: bool) -> (&str, &str) {
    let mut escaped = false;
    for (index, byte) in text.bytes().enumerate() {
        if byte == quote && !escaped {
            return (&text[..index], &text[index + 1..]);
        }
        escaped = has_escapes && byte == b'\\' && !escaped;
    }
    (text, "")
}

/// PostgreSQL's `$tag$ text $tag$`.
fn dollar_quoted(text: &str) -> Option<(Token<'_>, &str)> {
    let name = text
        .strip_prefix('$')?
        .bytes()
        .take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
    let (tag, body) = text
        .split_at_checked(name.count() + 2)
        .filter(|(tag, _)| tag.ends_with('$'))?;
    let (inside, rest) = body.split_once(tag)?;
    Some((Token::Literal(inside), rest))
}
