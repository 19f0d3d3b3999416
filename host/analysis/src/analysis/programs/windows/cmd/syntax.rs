//! The syntax of `cmd`. Words are kept as they are spelled, since variables are put in before they are split.

use crate::analysis::limits;

pub enum Statement {
    Command {
        text: String,
        redirections: Vec<(Redirection, String)>,
    },
    Block(Vec<Statement>),
    /// A command, and each further one with the operator before it.
    Chain(Box<Statement>, Vec<(Operator, Statement)>),
    If {
        condition: Vec<String>,
        then: Box<Statement>,
        otherwise: Box<Statement>,
    },
    For {
        /// The switches, and last the variable.
        header: Vec<String>,
        set: String,
        body: Box<Statement>,
    },
    Label(String),
    /// Stands for all the rest of the text.
    TooDeep,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Then,
    And,
    Or,
    Pipe,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Redirection {
    Input,
    Output { appends: bool },
    Errors { appends: bool },
}

const OPERATORS: [(&str, Operator); 4] = [
    ("&&", Operator::And),
    ("||", Operator::Or),
    ("&", Operator::Then),
    ("|", Operator::Pipe),
];

struct Reader<'t> {
    rest: &'t str,
    open_blocks: usize,
    depth: usize,
}

pub fn parse(text: &str) -> Vec<Statement> {
    let text = text.replace('\r', "").replace("^\n", "");
    let mut reader = Reader {
        rest: &text,
        open_blocks: 0,
        depth: 0,
    };
    reader.lines()
}

/// Splits text at these separators, outside quotes, and takes the quotes off.
pub fn words(text: &str, separators: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut is_quoted = false;
    for letter in text.chars() {
        if letter == '"' {
            is_quoted = !is_quoted;
            word.get_or_insert_default();
        } else if !is_quoted && (letter.is_whitespace() || separators.contains(letter)) {
            words.extend(word.take());
        } else {
            word.get_or_insert_default().push(letter);
        }
    }
    words.extend(word);
    words
}

impl Reader<'_> {
    fn lines(&mut self) -> Vec<Statement> {
        let mut lines = Vec::new();
        loop {
            self.rest = self.rest.trim_start();
            if self.rest.is_empty() || (self.open_blocks > 0 && self.take(")")) {
                return lines;
            }
            if self.take(":") {
                let name = self.word().to_ascii_lowercase();
                self.skip_line();
                lines.push(Statement::Label(name));
            } else {
                lines.push(self.chain());
            }
        }
    }

    fn chain(&mut self) -> Statement {
        if self.depth >= limits::NESTING {
            self.rest = "";
            return Statement::TooDeep;
        }
        self.depth += 1;
        let first = self.statement();
        let mut others = Vec::new();
        while let Some((_, operator)) = OPERATORS.iter().find(|(sign, _)| self.take(sign)) {
            others.push((*operator, self.statement()));
        }
        self.depth -= 1;
        Statement::Chain(first.into(), others)
    }

    fn statement(&mut self) -> Statement {
        self.rest = self.rest.trim_start_matches([' ', '\t', '@']);
        if self.take_keyword("rem") {
            self.skip_line();
            Statement::Block(Vec::new())
        } else if self.take_keyword("if") {
            self.conditional()
        } else if self.take_keyword("for") {
            self.for_loop()
        } else if self.take("(") {
            self.open_blocks += 1;
            let block = Statement::Block(self.lines());
            self.open_blocks -= 1;
            self.rest = self.rest.trim_start_matches([' ', '\t']);
            if self.rest.starts_with(['>', '<', '1', '2']) {
                return Statement::Chain(block.into(), vec![(Operator::Pipe, self.command())]);
            }
            block
        } else {
            self.command()
        }
    }

    fn conditional(&mut self) -> Statement {
        let mut condition = Vec::new();
        self.take_keyword("/i");
        if self.take_keyword("not") {
            condition.push("not".to_owned());
        }
        let first = self.word();
        let takes_one = ["exist", "defined", "errorlevel"].contains(&&*first.to_ascii_lowercase());
        condition.push(first);
        if self.take("==") {
            condition.push("==".to_owned());
        } else if !takes_one {
            condition.push(self.word());
        }
        condition.push(self.word());
        let then = self.chain().into();
        let otherwise = if self.take_keyword("else") {
            self.chain()
        } else {
            Statement::Block(Vec::new())
        };
        Statement::If {
            condition,
            then,
            otherwise: otherwise.into(),
        }
    }

    fn for_loop(&mut self) -> Statement {
        let mut header = Vec::new();
        while !self.take_keyword("in") {
            let word = self.word();
            if word.is_empty() {
                break;
            }
            header.push(word);
        }
        self.take("(");
        let mut is_quoted = false;
        let end = self.rest.find(|letter| {
            is_quoted ^= letter == '"';
            letter == ')' && !is_quoted
        });
        let (set, rest) = self.rest.split_at(end.unwrap_or(0));
        self.rest = rest;
        self.take(")");
        self.take_keyword("do");
        Statement::For {
            header,
            set: set.replace('^', ""),
            body: self.chain().into(),
        }
    }

    fn command(&mut self) -> Statement {
        let (mut text, mut redirections) = (String::new(), Vec::new());
        let mut is_quoted = false;
        while let Some(letter) = self.rest.chars().next() {
            let ends = "&|".contains(letter) || (letter == ')' && self.open_blocks > 0);
            if letter == '\n' || (ends && !is_quoted) {
                break;
            }
            self.rest = &self.rest[letter.len_utf8()..];
            match letter {
                '^' if !is_quoted => {
                    let mut letters = self.rest.chars();
                    text.extend(letters.next());
                    self.rest = letters.as_str();
                }
                '<' if !is_quoted => redirections.push((Redirection::Input, self.word())),
                '>' if !is_quoted => {
                    let appends = self.take(">");
                    let is_errors = text.ends_with(" 2") || text == "2";
                    if is_errors || text.ends_with(" 1") || text == "1" {
                        text.pop();
                    }
                    let is_merge = self.take("&");
                    let file = self.word();
                    if is_errors && !is_merge {
                        redirections.push((Redirection::Errors { appends }, file));
                    } else if !is_merge {
                        redirections.push((Redirection::Output { appends }, file));
                    }
                }
                _ => {
                    is_quoted ^= letter == '"';
                    text.push(letter);
                }
            }
        }
        Statement::Command { text, redirections }
    }

    /// The next word, with its quotes.
    fn word(&mut self) -> String {
        let rest = self.rest.trim_start_matches([' ', '\t']);
        let mut is_quoted = false;
        let end = rest.find(|letter: char| {
            is_quoted ^= letter == '"';
            letter == '\n' || (!is_quoted && " \t&|<>()=".contains(letter))
        });
        let (word, rest) = rest.split_at(end.unwrap_or(rest.len()));
        self.rest = rest;
        word.to_owned()
    }

    fn take(&mut self, sign: &str) -> bool {
        let after = self.rest.trim_start_matches([' ', '\t']).strip_prefix(sign);
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    fn take_keyword(&mut self, keyword: &str) -> bool {
        let before = self.rest;
        let is_next = self.word().eq_ignore_ascii_case(keyword);
        if !is_next {
            self.rest = before;
        }
        is_next
    }

    fn skip_line(&mut self) {
        self.rest = &self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..];
    }
}
