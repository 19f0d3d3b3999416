//! Commands, their arguments and strings.

use std::mem;
use std::rc::Rc;

use super::outline::{Reader, is_in_name};
use super::syntax::{Argument, Command, Expr, Redirection};
use crate::analysis::limits;

/// The pieces of a word or string, as far as it has been read.
#[derive(Default)]
struct Pieces {
    done: Vec<Expr>,
    text: String,
}

impl Pieces {
    fn push(&mut self, piece: Expr) {
        if !self.text.is_empty() {
            self.done.push(Expr::Text(mem::take(&mut self.text)));
        }
        self.done.push(piece);
    }

    fn joined(mut self) -> Expr {
        if self.done.is_empty() {
            return Expr::Text(self.text);
        }
        self.done.push(Expr::Text(self.text));
        Expr::Joined(self.done)
    }
}

fn ends_word(letter: char) -> bool {
    letter.is_whitespace() || ",;|&(){}".contains(letter)
}

impl Reader<'_> {
    pub fn command(&mut self) -> Expr {
        let is_dot_sourced = self.take(". ");
        self.take("&");
        self.skip_blanks();
        let name = self.word();
        self.arguments(name, is_dot_sourced)
    }

    /// The redirections after an expression, as a command that the value is piped to.
    pub fn redirections_alone(&mut self) -> Expr {
        self.arguments(Expr::Text("Write-Output".to_owned()), false)
    }

    fn arguments(&mut self, name: Expr, is_dot_sourced: bool) -> Expr {
        let (mut arguments, mut redirections) = (Vec::new(), Vec::new());
        loop {
            self.skip_blanks();
            if self.peek().is_none_or(|letter| "\n;|&)}".contains(letter)) {
                break;
            }
            if self.starts_redirection() {
                redirections.extend(self.redirection());
            } else if self.take("--%") {
                let line = self.take_while(|letter| letter != '\n' && letter != '|');
                let words = super::super::cmd::words(line, "").into_iter();
                arguments.extend(words.map(|word| Argument::Plain(Expr::Text(word))));
            } else {
                arguments.push(self.argument());
            }
        }
        Expr::Command(Command {
            name: name.into(),
            is_dot_sourced,
            arguments,
            redirections,
        })
    }

    pub fn starts_redirection(&self) -> bool {
        matches!(
            self.rest.as_bytes(),
            [b'>', ..] | [b'1'..=b'6' | b'*', b'>', ..]
        )
    }

    /// Nothing for one that merges two streams.
    fn redirection(&mut self) -> Option<Redirection> {
        let stream = self.take_while(|letter| letter != '>');
        self.take(">");
        let appends = self.take(">");
        if self.take("&") {
            self.next();
            return None;
        }
        self.skip_blanks();
        Some(Redirection {
            takes_output: matches!(stream, "" | "1" | "*"),
            appends,
            file: self.word(),
        })
    }

    fn argument(&mut self) -> Argument<Expr> {
        let start = self.rest;
        // PowerShell takes the dashes of a word processor too.
        if self.take("-") || self.take("–") || self.take("—") {
            let name = self
                .take_while(|letter| is_in_name(letter) || letter == '-')
                .to_owned();
            if name.starts_with(|letter: char| !letter.is_ascii_digit()) {
                if self.take(":") {
                    self.skip_blanks();
                    let value = Expr::sequence(self.comma_list());
                    return Argument::Named(name, Some(value));
                }
                if self
                    .peek()
                    .is_none_or(|letter| letter != ',' && ends_word(letter))
                {
                    return Argument::Named(name, None);
                }
            }
        } else if self.take("@") {
            let name = self.take_while(is_in_name).to_lowercase();
            if !name.is_empty() && self.peek().is_none_or(ends_word) {
                return Argument::Splat(Expr::Variable(name));
            }
        }
        self.rest = start;
        let mut items = self.comma_list();
        if items.len() == 1 {
            Argument::Plain(items.remove(0))
        } else {
            Argument::Commas(items)
        }
    }

    fn comma_list(&mut self) -> Vec<Expr> {
        let mut items = vec![self.word()];
        loop {
            self.skip_blanks();
            if !self.take(",") {
                return items;
            }
            self.skip_blank_lines();
            items.push(self.word());
        }
    }

    fn word(&mut self) -> Expr {
        if self.take("{") {
            return Expr::Block(Rc::new(self.code(Some('}'))));
        }
        if self.take("@{") {
            return self.table();
        }
        // An argument that starts with a quote ends with it, and a backslash escapes nothing.
        // So `"rd /s \"C:\old\""` is two arguments, and the first names the root.
        if self.starts_string() {
            let string = self.string();
            return self.members(string);
        }
        let mut pieces = Pieces::default();
        let first = if self.take("(") || self.take("@(") {
            Some(self.code(Some(')')).body)
        } else {
            self.substitution()
        };
        if let Some(first) = first {
            let first = self.members(first);
            if self.peek().is_none_or(ends_word) {
                return first;
            }
            pieces.push(first);
        }
        while let Some(letter) = self.peek() {
            if ends_word(letter) {
                break;
            } else if letter == '"' || letter == '\'' {
                pieces.push(self.string());
            } else if self.rest.starts_with("@{") {
                // `HEAD@{1}`
                pieces.text += self.take_while(|letter| letter != '}' && letter != '\n');
                if self.take("}") {
                    pieces.text.push('}');
                }
            } else if self.rest.starts_with("`\n") || self.rest.starts_with("`\r") {
                self.next();
                self.take("\r");
                self.take("\n");
                break;
            } else {
                self.expandable_piece(&mut pieces);
            }
        }
        pieces.joined()
    }

    /// The entries of `@{ … }` among a command's arguments.
    fn table(&mut self) -> Expr {
        let mut entries = Vec::new();
        if !self.go_deeper() {
            return Expr::nothing();
        }
        loop {
            self.skip_blank_lines();
            if self.take(";") {
                continue;
            }
            if self.take("}") || self.rest.is_empty() {
                break;
            }
            let key = if self.starts_string() {
                self.string()
            } else {
                Expr::Text(
                    self.take_while(|letter| !"=}".contains(letter))
                        .trim()
                        .to_owned(),
                )
            };
            self.skip_blanks();
            if self.take("=") {
                entries.push((key, self.entry_value()));
            }
        }
        self.come_back();
        Expr::Table(entries)
    }

    /// A value with operators in it is taken as all its words joined.
    fn entry_value(&mut self) -> Expr {
        let mut words = Vec::new();
        self.skip_blank_lines();
        while self.peek().is_some_and(|letter| !"\n;}".contains(letter)) {
            if !self.take("|") && !self.take("&") && !self.take(")") && !self.take("+") {
                words.push(Expr::sequence(self.comma_list()));
            }
            self.skip_blanks();
        }
        if words.len() == 1 {
            words.remove(0)
        } else {
            Expr::Joined(words)
        }
    }

    /// `.Name`, `.Name(…)` and `[…]` after a value.
    fn members(&mut self, mut value: Expr) -> Expr {
        for _ in 0..limits::WORD_NESTING {
            let after_dot = self.rest.strip_prefix('.');
            if after_dot.is_some_and(|name| name.starts_with(char::is_alphabetic)) {
                self.next();
                let name = self.take_while(is_in_name).to_lowercase();
                if !self.take("(") {
                    value = Expr::Member(value.into(), name);
                    continue;
                }
                let arguments = match self.code(Some(')')).body {
                    Expr::List(items) | Expr::Sequence(items) => items,
                    only => vec![only],
                };
                value = Expr::Method(value.into(), name, arguments);
            } else if self.take("[") {
                value = Expr::Index(value.into(), self.code(Some(']')).body.into());
            } else {
                break;
            }
        }
        value
    }

    /// `$name`, `${name}` or `$(…)`, if one is next.
    fn substitution(&mut self) -> Option<Expr> {
        if self.take("$(") {
            return Some(self.code(Some(')')).body);
        }
        let name = self.rest.strip_prefix('$')?;
        if !name.starts_with(|letter| is_in_name(letter) || letter == '{' || letter == '?') {
            return None;
        }
        self.next();
        Some(Expr::Variable(self.variable_name()))
    }

    /// What follows a `$`.
    pub fn variable_name(&mut self) -> String {
        if self.take("{") {
            let name = self.take_while(|letter| letter != '}');
            self.next();
            return name.to_lowercase();
        }
        let mut name = self.take_while(is_in_name).to_lowercase();
        if name.is_empty() {
            self.take("?");
            return "?".to_owned();
        }
        if self
            .rest
            .strip_prefix(':')
            .is_some_and(|rest| rest.starts_with(is_in_name))
        {
            self.next();
            name = format!("{name}:{}", self.take_while(is_in_name).to_lowercase());
        }
        name
    }

    fn expandable_piece(&mut self, pieces: &mut Pieces) {
        if let Some(value) = self.substitution() {
            pieces.push(value);
        } else if self.take("`") {
            pieces.text.extend(self.next().map(|letter| match letter {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                other => other,
            }));
        } else {
            pieces.text.extend(self.next());
        }
    }

    pub fn starts_string(&self) -> bool {
        matches!(
            self.rest.as_bytes(),
            [b'"' | b'\'', ..] | [b'@', b'"' | b'\'', ..]
        )
    }

    pub fn string(&mut self) -> Expr {
        let is_here_string = self.take("@");
        let expands = self.next() == Some('"');
        let quote = if expands { "\"" } else { "'" };
        let end = if is_here_string {
            format!("\n{quote}@")
        } else {
            quote.to_owned()
        };
        let mut pieces = Pieces::default();
        if is_here_string {
            self.take_while(|letter| letter == ' ' || letter == '\r');
            if !self.rest.starts_with(&end) {
                self.take("\n");
            }
        }
        while !self.rest.is_empty() {
            if self.take(&end) {
                // A doubled quote stands for one.
                if is_here_string || !self.take(quote) {
                    break;
                }
                pieces.text += quote;
            } else if expands {
                self.expandable_piece(&mut pieces);
            } else {
                pieces.text.extend(self.next());
            }
        }
        pieces.joined()
    }

    /// What follows the keyword `switch`.
    pub fn switch(&mut self) -> Expr {
        let (mut subject, mut clauses) = (Vec::new(), Vec::new());
        let mut is_exact = true;
        self.skip_blank_lines();
        while self.peek().is_some_and(|letter| !";|&)}{".contains(letter)) {
            match self.argument() {
                Argument::Plain(value) => subject.push(value),
                _ => is_exact = false,
            }
            self.skip_blank_lines();
        }
        self.take("{");
        loop {
            self.skip_blank_lines();
            if self.take(";") {
                continue;
            }
            let label = self.word();
            self.skip_blank_lines();
            if !self.take("{") {
                break;
            }
            let label = if is_exact { label } else { Expr::nothing() };
            clauses.push((label, self.code(Some('}')).body));
        }
        self.take("}");
        Expr::Switch(Expr::sequence(subject).into(), clauses)
    }
}
