//! Prepares code for the grammar.
//!
//! PowerShell reads a command's arguments by other rules than an expression, and the grammar knows few of them: it fails
//! on `ri a, b`, `$env:TEMP\x` and `./x.ps1`. So commands and strings are read in `words`, and a numbered stand-in takes
//! the place of each. The grammar gets the outline that is left, one block at a time, so that a fault stays local.

use std::rc::Rc;

use tree_sitter::Parser;

use super::lowering;
use super::syntax::{Block, Expr};
use crate::analysis::limits;

const KEYWORDS: &[&str] = &[
    "if", "elseif", "else", "foreach", "for", "while", "do", "until", "try", "catch", "finally",
    "trap", "param", "break", "continue",
];
/// A command may follow these.
const LEADING_KEYWORDS: &[&str] = &["return", "throw", "exit"];
const NAMED_BLOCKS: &[&str] = &["begin", "process", "end", "clean"];
/// A line that starts with one of these goes on with the statement before it.
const CONTINUATIONS: &[&str] = &["else", "elseif", "catch", "finally", "until"];

pub struct Reader<'t> {
    pub rest: &'t str,
    depth: usize,
    parser: Parser,
    is_too_deep: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Open {
    Parenthesis,
    Parameters,
    Bracket,
    Table,
}

#[derive(Default)]
struct Outline {
    text: String,
    /// What each stand-in stands for.
    held: Vec<Option<Expr>>,
    open: Vec<Open>,
    is_within_statement: bool,
}

/// Where a statement ends, in the source, in the outline and among the stand-ins.
#[derive(Clone, Copy, Default)]
struct End {
    source: usize,
    text: usize,
    held: usize,
}

/// Nothing if the code nests too deeply.
pub fn parse(text: &str) -> Option<Block> {
    // PowerShell takes the quotes of a word processor too.
    let plain = text.replace(['“', '”'], "\"").replace(['‘', '’'], "'");
    let mut reader = Reader {
        rest: &plain,
        depth: 0,
        parser: Parser::new(),
        is_too_deep: false,
    };
    // Without its language the parser gives no tree, and all the text counts as unread.
    let _ = reader
        .parser
        .set_language(&tree_sitter_powershell::LANGUAGE.into());
    let block = reader.code(None);
    (!reader.is_too_deep).then_some(block)
}

pub fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

impl Outline {
    fn hold(&mut self, before: &str, expr: Expr, after: &str) {
        self.text += &format!("{before}{}{after}", self.held.len());
        self.held.push(Some(expr));
        self.is_within_statement = true;
    }

    fn push(&mut self, text: &str, statement_may_follow: bool) {
        self.text += &text.to_lowercase();
        self.is_within_statement = !statement_may_follow;
    }

    fn may_start_command(&self) -> bool {
        !self.is_within_statement && !self.open.contains(&Open::Bracket)
    }
}

impl<'t> Reader<'t> {
    /// Reads statements up to a closing bracket, and moves past that.
    pub fn code(&mut self, closer: Option<char>) -> Block {
        if !self.go_deeper() {
            return Block::of(Expr::nothing());
        }
        let source = self.rest;
        let (mut outline, mut ends) = (Outline::default(), Vec::new());
        loop {
            if outline.open.len() > limits::NESTING {
                (self.is_too_deep, self.rest) = (true, "");
            }
            let next = self.peek();
            let is_last = next.is_none() || (next == closer && outline.open.is_empty());
            if is_last || (outline.open.is_empty() && self.ends_statement(&outline)) {
                ends.push(End {
                    source: source.len() - self.rest.len(),
                    text: outline.text.len(),
                    held: outline.held.len(),
                });
            }
            match next {
                Some(letter) if !is_last => self.token(letter, &mut outline),
                _ => break,
            }
        }
        self.next();
        self.come_back();
        match lowering::block(&mut self.parser, &outline.text, &mut outline.held) {
            Some(block) => block,
            None => self.statement_by_statement(source, outline, &ends),
        }
    }

    pub fn go_deeper(&mut self) -> bool {
        if self.depth >= limits::NESTING {
            (self.is_too_deep, self.rest) = (true, "");
            return false;
        }
        self.depth += 1;
        true
    }

    pub fn come_back(&mut self) {
        self.depth -= 1;
    }

    fn statement_by_statement(
        &mut self,
        source: &str,
        mut outline: Outline,
        ends: &[End],
    ) -> Block {
        let mut whole = Block::of(Expr::nothing());
        let (mut statements, mut start) = (Vec::new(), End::default());
        for &end in ends {
            let text = outline.text.get(start.text..end.text).unwrap_or("(");
            if let Some(block) = lowering::block(&mut self.parser, text, &mut outline.held) {
                whole.parameters.extend(block.parameters);
                statements.push(block.body);
            } else {
                let held = outline.held[start.held..end.held].iter_mut();
                let source = source[start.source..end.source].to_owned();
                statements.push(Expr::Unread(
                    source,
                    held.filter_map(Option::take).collect(),
                ));
            }
            start = end;
        }
        whole.body = Expr::Sequence(statements);
        whole
    }

    fn ends_statement(&self, outline: &Outline) -> bool {
        if !self.rest.starts_with('\n') || outline.text.ends_with('\n') {
            return self.rest.starts_with(';');
        }
        let next = self.rest.trim_start();
        let word = next
            .split(|letter| !is_in_name(letter))
            .next()
            .unwrap_or_default();
        !next.starts_with(['{', '|'])
            && !CONTINUATIONS.contains(&word.to_ascii_lowercase().as_str())
            && !outline.text.trim_end().ends_with([',', '|', '=', '+', '&'])
    }

    fn token(&mut self, letter: char, outline: &mut Outline) {
        let before = self.rest.len();
        self.skip_blanks();
        if self.rest.len() != before {
            outline.text.push(' ');
        } else if self.starts_string() {
            outline.hold("'", self.string(), "'");
        } else if self.take("@{") {
            outline.open.push(Open::Table);
            outline.push("@{", false);
        } else if self.take("{") {
            outline.hold("{c", Expr::Block(Rc::new(self.code(Some('}')))), "}");
            outline.is_within_statement = outline.open.last() == Some(&Open::Table);
        } else if self.take("&&") || self.take("||") {
            outline.push(if letter == '&' { "&&" } else { "||" }, true);
        } else if self.take("|") {
            outline.text.truncate(outline.text.trim_end().len());
            self.skip_blank_lines();
            outline.hold(" | c", self.command(), "");
        } else if self.starts_redirection() && outline.is_within_statement {
            outline.hold(" | c", self.redirections_alone(), "");
        } else if outline.may_start_command() && self.starts_command(letter) {
            self.keyword_or_command(outline);
        } else if letter == '$' && !self.rest.starts_with("$(") {
            self.next();
            let name = self.variable_name();
            outline.push(&format!("${{{name}}}"), false);
        } else if is_in_name(letter) {
            let word = self.take_while(is_in_name);
            let is_in = word.eq_ignore_ascii_case("in") && outline.text.ends_with(' ');
            outline.push(word, is_in);
        } else {
            self.next();
            punctuation(letter, outline);
        }
    }

    fn starts_command(&self, letter: char) -> bool {
        let second = self.rest.chars().nth(1).unwrap_or(' ');
        match letter {
            '.' => !second.is_ascii_digit(),
            '0'..='9' => second == 'z',
            _ => letter.is_alphabetic() || !letter.is_ascii() || "_&%?/\\~".contains(letter),
        }
    }

    fn keyword_or_command(&mut self, outline: &mut Outline) {
        let start = self.rest;
        let word = self.take_while(|letter| is_in_name(letter) || "-./\\:".contains(letter));
        let word = word.to_ascii_lowercase();
        match word.as_str() {
            word if KEYWORDS.contains(&word) => outline.push(word, false),
            word if LEADING_KEYWORDS.contains(&word) => outline.push(word, true),
            word if NAMED_BLOCKS.contains(&word) && self.rest.trim_start().starts_with('{') => {
                outline.push("try", false);
            }
            "function" | "filter" => {
                self.skip_blanks();
                let name = self.take_while(|letter| is_in_name(letter) || "-:.".contains(letter));
                outline.push(&format!("function {name}"), false);
            }
            "switch" => {
                outline.hold("c", self.switch(), "\n");
                outline.is_within_statement = false;
            }
            "class" | "enum" => {
                self.take_while(|letter| letter != '{');
                self.next();
                self.code(Some('}'));
                let text = start[..start.len() - self.rest.len()].to_owned();
                outline.hold("c", Expr::Unread(text, Vec::new()), "\n");
                outline.is_within_statement = false;
            }
            _ => {
                self.rest = start;
                outline.hold("c", self.command(), "");
                // A blank that is not ASCII starts no command.
                if self.rest.len() == start.len() {
                    self.next();
                }
            }
        }
    }

    pub fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    pub fn next(&mut self) -> Option<char> {
        let letter = self.peek()?;
        self.rest = &self.rest[letter.len_utf8()..];
        Some(letter)
    }

    pub fn take(&mut self, text: &str) -> bool {
        let after = self.rest.strip_prefix(text);
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    pub fn take_while(&mut self, is_wanted: impl Fn(char) -> bool) -> &'t str {
        let end = self.rest.find(|letter| !is_wanted(letter));
        let (taken, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// Moves past spaces, comments and escaped line ends.
    pub fn skip_blanks(&mut self) {
        loop {
            self.take_while(|letter| {
                letter != '\n' && (letter.is_whitespace() || letter == '\u{feff}')
            });
            if self.take("<#") {
                self.rest = self.rest.split_once("#>").map_or("", |(_, after)| after);
            } else if self.take("#") {
                self.take_while(|letter| letter != '\n' && letter != '\r');
            } else if !self.take("`\n") && !self.take("`\r\n") {
                return;
            }
        }
    }

    pub fn skip_blank_lines(&mut self) {
        self.skip_blanks();
        while self.take("\n") {
            self.skip_blanks();
        }
    }
}

fn punctuation(letter: char, outline: &mut Outline) {
    let mut statement_may_follow = false;
    match letter {
        '(' if outline.text.trim_end().ends_with("param") => outline.open.push(Open::Parameters),
        '(' => {
            outline.open.push(Open::Parenthesis);
            statement_may_follow = true;
        }
        '[' => outline.open.push(Open::Bracket),
        ')' | ']' | '}' => statement_may_follow = outline.open.pop() == Some(Open::Parameters),
        '\n' | ';' => statement_may_follow = outline.open.last() != Some(&Open::Table),
        '=' => statement_may_follow = true,
        // It sends what stands before it to the background.
        '&' => return outline.push(";", true),
        _ => {}
    }
    outline.push(letter.encode_utf8(&mut [0; 4]), statement_may_follow);
}
