//! Reading bash's tokens as zsh's words, in which brackets and `<1-5>` belong to a pattern.

use std::collections::VecDeque;

use brush_parser::Token;

pub struct Tokens {
    rest: VecDeque<Token>,
    /// Where the token last taken ends.
    end: usize,
}

impl Tokens {
    pub fn new(tokens: Vec<Token>) -> Self {
        Self {
            rest: tokens.into(),
            end: 0,
        }
    }

    /// The text of a coming token, or nothing past the end.
    pub fn text(&self, ahead: usize) -> &str {
        self.rest.get(ahead).map_or("", Token::to_str)
    }

    pub fn is_word(&self, ahead: usize) -> bool {
        matches!(self.rest.get(ahead), Some(Token::Word(..)))
    }

    /// Whether a coming token follows the one before it without a blank.
    pub fn touches(&self, ahead: usize) -> bool {
        let end = match ahead.checked_sub(1) {
            Some(before) => self.rest.get(before).map(|one| one.location().end.index),
            None => Some(self.end),
        };
        self.rest
            .get(ahead)
            .is_some_and(|token| Some(token.location().start.index) == end)
    }

    /// Whether these two tokens come next, with no blank between them.
    pub fn is_pair(&self, first: &str, second: &str) -> bool {
        self.text(0) == first && self.text(1) == second && self.touches(1)
    }

    pub fn take(&mut self) -> Option<Token> {
        let token = self.rest.pop_front()?;
        self.end = token.location().end.index;
        Some(token)
    }

    /// Takes the next token if it is this one.
    pub fn skip(&mut self, text: &str) -> bool {
        self.text(0) == text && self.take().is_some()
    }

    /// Makes two words of the next one.
    pub fn split_word(&mut self, at: usize) {
        if let Some(Token::Word(text, place)) = self.rest.front_mut()
            && (1..text.len()).contains(&at)
        {
            let second = Token::Word(text.split_off(at), place.clone());
            self.rest.insert(1, second);
        }
    }

    /// How far ahead the bracket is that closes the next token.
    pub fn closing_bracket(&self) -> Option<usize> {
        let mut open = 0_usize;
        for (ahead, token) in self.rest.iter().enumerate() {
            match token.to_str() {
                "(" => open += 1,
                ")" if open <= 1 => return Some(ahead),
                ")" => open -= 1,
                _ => {}
            }
        }
        None
    }

    /// Whether a pattern such as `<1-5>` comes next.
    pub fn is_number_range(&self) -> bool {
        self.text(0) == "<"
            && self.text(2) == ">"
            && self.touches(1)
            && self.touches(2)
            && super::pattern::number_range(self.text(1)).is_some()
    }

    /// Whether a word comes next, in a place where a bracket cannot open a subshell.
    pub fn starts_word(&self) -> bool {
        self.is_word(0) || self.is_number_range() || (self.text(0) == "(" && self.text(1) != ")")
    }

    /// The next word, with all the groups and ranges in it.
    pub fn word(&mut self) -> Option<Token> {
        let place = self.rest.front()?.location().clone();
        let mut text = String::new();
        loop {
            let count = match self.text(0) {
                "(" => self.closing_bracket()? + 1,
                _ if self.is_number_range() => 3,
                _ => 1,
            };
            let was_word = self.is_word(0);
            for _ in 0..count {
                if !text.is_empty() && !self.touches(0) {
                    text.push(' ');
                }
                text.push_str(self.take()?.to_str());
            }
            let is_new_word = self.is_word(0) && (was_word || self.text(0) == "}");
            if is_new_word || !self.touches(0) || !self.starts_word() {
                return Some(Token::Word(text, place));
            }
        }
    }
}
