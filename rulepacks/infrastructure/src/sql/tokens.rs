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
    /// Whether this is one of the keywords, in any letter case.
    pub fn is(&self, keywords: &str) -> bool {
        let Self::Word(word) = self else { return false };
        keywords
            .as_bytes()
            .split(|byte| *byte == b' ')
            .any(|keyword| keyword.eq_ignore_ascii_case(word.as_bytes()))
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
        let token;
        (token, text) = next(text, dialect, current.is_empty());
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
            (
                Some(if *quote == b'\'' {
                    Token::Literal(inside)
                } else {
                    Token::QuotedName(inside)
                }),
                rest,
            )
        }
        [first, ..] if is_word_byte(*first) => dollar_quoted(text).unwrap_or_else(|| {
            let (word, rest) =
                text.split_at(text.bytes().take_while(|byte| is_word_byte(*byte)).count());
            (
                Some(if first.is_ascii_digit() {
                    Token::Literal(word)
                } else {
                    Token::Word(word)
                }),
                rest,
            )
        }),
        [first, ..] => (
            (!first.is_ascii_whitespace()).then_some(Token::Symbol(*first)),
            &text[1..],
        ),
        [] => (None, text),
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$') || !byte.is_ascii()
}

fn quoted(text: &str, quote: u8, has_escapes: bool) -> (&str, &str) {
    let mut escaped = false;
    let end = text.bytes().position(|byte| {
        let closes = byte == quote && !escaped;
        escaped = has_escapes && byte == b'\\' && !escaped;
        closes
    });
    end.map_or((text, ""), |end| (&text[..end], &text[end + 1..]))
}

/// PostgreSQL's `$tag$ text $tag$`.
fn dollar_quoted(text: &str) -> Option<(Option<Token<'_>>, &str)> {
    let name = text
        .strip_prefix('$')?
        .bytes()
        .take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
    let (tag, body) = text
        .split_at_checked(name.count() + 2)
        .filter(|(tag, _)| tag.ends_with('$'))?;
    body.split_once(tag)
        .map(|(inside, rest)| (Some(Token::Literal(inside)), rest))
}
