//! Splits a text into statements line by line, as a client does, so that one bad statement spoils no other.

use std::mem;

use sqlparser::tokenizer::{Token, Whitespace};

use super::UNKNOWN_VALUE;
use super::dialect::Dialect;
use super::words::{is, is_at, says};

/// `CREATE` is followed by at most this many tokens before it says what it creates.
const TOKENS_BEFORE_KIND: usize = 10;

pub enum Piece {
    /// A statement's tokens, without white space and comments.
    Statement(Vec<Token>),
    /// A query whose results are run as statements, as psql's `\gexec` does.
    Generator(Vec<Token>),
    /// The client goes on to this other database.
    Connect(String),
    /// The client chooses what to run next, as at psql's `\if`.
    Branch,
    /// The text ends within a string or a comment.
    Unfinished,
}

pub fn pieces(text: &str, dialect: &Dialect) -> Vec<Piece> {
    let mut splitter = Splitter {
        dialect,
        pieces: Vec::new(),
        statement: Vec::new(),
        open_lines: String::new(),
        retry_at: 0,
        delimiter: None,
        is_in_copy_data: false,
        counted: 0,
        open_blocks: 0,
    };
    for line in with_plain_placeholders(text).lines() {
        splitter.take_line(line);
    }
    splitter.finish()
}

/// Python's drivers mark a value with `%s` or `%(name)s`.
fn with_plain_placeholders(text: &str) -> String {
    let mut parts = text.split("%(");
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let after_name = part.trim_start_matches(|it: char| it.is_alphanumeric() || it == '_');
        match after_name.strip_prefix(")s") {
            Some(rest) => plain.extend([UNKNOWN_VALUE, rest]),
            None => plain.extend(["%(", part]),
        }
    }
    plain.replace("%s", UNKNOWN_VALUE)
}

struct Splitter<'a> {
    dialect: &'a Dialect<'a>,
    pieces: Vec<Piece>,
    statement: Vec<Token>,
    /// The lines since a string or a comment was opened.
    open_lines: String,
    /// How long they must grow before they are tried again, which keeps the work linear.
    retry_at: usize,
    /// What MySQL's `DELIMITER` has put in the place of `;`.
    delimiter: Option<String>,
    is_in_copy_data: bool,
    /// How many of the statement's tokens have been searched for `BEGIN` and `END`.
    counted: usize,
    open_blocks: isize,
}

impl Splitter<'_> {
    fn take_line(&mut self, line: &str) {
        if self.is_in_copy_data {
            self.is_in_copy_data = line.trim() != "\\.";
            return;
        }
        if self.open_lines.is_empty() && self.take_line_without_sql(line.trim()) {
            return;
        }
        let before_delimiter = match &self.delimiter {
            Some(delimiter) => line.trim_end().strip_suffix(delimiter.as_str()),
            None => None,
        };
        match before_delimiter {
            Some(sql) => self.open_lines.extend([sql, ";\n"]),
            None => self.open_lines.extend([line, "\n"]),
        }
        if self.open_lines.len() >= self.retry_at {
            self.try_open_lines();
        }
    }

    /// Takes a line that needs no tokenizing, and says whether it is one.
    fn take_line_without_sql(&mut self, line: &str) -> bool {
        let mut words = line.split_whitespace();
        let first = words.next().unwrap_or_default().to_ascii_lowercase();
        let argument = words.next().unwrap_or_default();
        let is_between_statements = self.statement.is_empty();
        match first.as_str() {
            word if argument.is_empty() && self.dialect.ends_batch(word) => self.end_statement(),
            "\\if" => self.pieces.push(Piece::Branch),
            "\\c" | "\\connect" | "\\u" | ".open" => {
                let name = argument.trim_matches(['"', '\'', ';']);
                self.pieces.push(Piece::Connect(name.to_owned()));
            }
            "delimiter" if is_between_statements => self.delimiter = Some(argument.to_owned()),
            "insert" if is_between_statements && is_plain_insert(line) => {
                let statement = vec![Token::make_keyword("INSERT")];
                self.pieces.push(Piece::Statement(statement));
            }
            // `\g` ends a statement, and `\\` goes back to SQL.
            _ if first.starts_with('\\') => {
                return !first.starts_with("\\g") && !line.contains("\\\\");
            }
            _ => return is_between_statements && first.starts_with(['.', ':', '!']),
        }
        true
    }

    fn try_open_lines(&mut self) {
        match self.dialect.tokenize(&self.open_lines) {
            Some(tokens) => {
                self.open_lines.clear();
                self.retry_at = 0;
                self.take_tokens(tokens);
            }
            None => self.retry_at = self.open_lines.len() + self.open_lines.len() / 8,
        }
    }

    fn take_tokens(&mut self, tokens: Vec<Token>) {
        let mut tokens = tokens.into_iter();
        while let Some(token) = tokens.next() {
            match token {
                Token::Whitespace(_) => {}
                Token::CopyData { terminated, .. } => self.is_in_copy_data = !terminated,
                Token::SemiColon if !self.is_in_routine_body() => self.end_statement(),
                Token::Backslash => self.take_client_command(&mut tokens),
                // PostgreSQL has `?` as an operator, and its drivers as a value.
                Token::Question if self.statement.last() == Some(&Token::Eq) => {
                    self.statement.push(Token::Placeholder("?".to_owned()));
                }
                // psql puts in a variable's value for `:'name'`.
                Token::SingleQuotedString(_)
                    if self.statement.ends_with(&[Token::Eq, Token::Colon]) =>
                {
                    self.statement.pop();
                    self.statement.push(token);
                }
                token => self.statement.push(token),
            }
        }
    }

    /// Takes what follows a backslash, such as `gexec` or `x on`.
    fn take_client_command(&mut self, tokens: &mut impl Iterator<Item = Token>) {
        let Some(name) = tokens.next() else { return };
        if is(&name, "gexec") {
            let query = mem::take(&mut self.statement);
            self.pieces.push(Piece::Generator(query));
        }
        self.end_statement();
        if is(&name, "g") {
            return;
        }
        for token in tokens {
            if matches!(
                token,
                Token::Backslash | Token::Whitespace(Whitespace::Newline)
            ) {
                return;
            }
        }
    }

    /// Whether the statement so far ends between the `BEGIN` and the `END` of a trigger or a procedure.
    fn is_in_routine_body(&mut self) -> bool {
        let statement = &self.statement;
        if !creates_routine(statement) {
            return false;
        }
        for index in self.counted.max(1)..statement.len() {
            let next_is = |keywords| is_at(statement, index + 1, keywords);
            if is_at(statement, index, "end") && !next_is("if loop while repeat") {
                self.open_blocks -= 1;
            } else if is_at(statement, index, "begin case")
                && !is_at(statement, index - 1, "end")
                && !next_is("tran transaction")
            {
                self.open_blocks += 1;
            }
        }
        self.counted = statement.len();
        self.open_blocks > 0
    }

    fn end_statement(&mut self) {
        (self.counted, self.open_blocks) = (0, 0);
        let statement = mem::take(&mut self.statement);
        if is_at(&statement, 0, "copy") && says(&statement, "stdin") {
            self.is_in_copy_data = true;
        }
        if !statement.is_empty() {
            self.pieces.push(Piece::Statement(statement));
        }
    }

    fn finish(mut self) -> Vec<Piece> {
        self.try_open_lines();
        if !self.open_lines.is_empty() {
            // The server may see the quotes otherwise, so every word that is left counts.
            let is_plain = |letter: char| letter.is_alphanumeric() || "_;()=.,".contains(letter);
            self.open_lines = self.open_lines.replace(|letter| !is_plain(letter), " ");
            self.try_open_lines();
            self.pieces.push(Piece::Unfinished);
        }
        self.end_statement();
        self.pieces
    }
}

/// Whether the line is one whole `INSERT` of values. Dumps consist of these, and tokenizing them is slow.
fn is_plain_insert(line: &str) -> bool {
    let line = line.to_ascii_lowercase();
    let Some(statement) = line.strip_suffix(");") else {
        return false;
    };
    let complications = [";", "\\", "select", "delete", "drop", "trunc", "overwrite"];
    statement.matches('\'').count().is_multiple_of(2)
        && !complications.iter().any(|text| statement.contains(text))
}

pub fn creates_routine(statement: &[Token]) -> bool {
    let mut start = statement
        .iter()
        .take(TOKENS_BEFORE_KIND)
        .take_while(|token| !is(token, "table view index"));
    is_at(statement, 0, "create alter")
        && start.any(|token| is(token, "trigger procedure proc function event"))
}
