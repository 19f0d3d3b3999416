//! Respells zsh's commands as bash's: `for f (a b) cmd` becomes `for f in a b; do cmd; done`.
//!
//! Each method reads one part of zsh's grammar and writes its tokens. It returns nothing on a syntax error.

mod compound;

use brush_parser::{SourceSpan, Token};

use super::tokens::Tokens;
use crate::analysis::limits;

/// What ends a list of commands.
const CLOSERS: &[&str] = &[
    "", ")", "}", ";;", ";&", ";;&", "then", "elif", "else", "fi", "do", "done", "esac",
];

const REDIRECTIONS: &[&str] = &[
    "<", ">", ">>", ">|", "<>", "<&", ">&", "&>", "&>>", "<<", "<<-", "<<<",
];

/// Stands for the `#` of a flag such as `(#i)`. No text that is walked holds this character.
const HIDDEN_HASH: &str = "\u{FFFD}";

/// The text to tokenize, in which the `#` of `(#i)`, `(a|b)#` or `<->#` does not look like a comment.
pub fn hide_glob_flags(text: &str) -> String {
    let mut hidden = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        if character == '#' && is_in_pattern(&text[..at], &text[at + 1..]) {
            hidden.push_str(HIDDEN_HASH);
        } else {
            hidden.push(character);
        }
    }
    hidden
}

/// Whether the `#` between these texts belongs to a pattern.
fn is_in_pattern(before: &str, after: &str) -> bool {
    let is_flag = before.ends_with('(')
        && !before.ends_with("$(")
        && after.starts_with(['q', 'i', 'I', 'l', 'b', 'm', 'a', 'c', 's', 'e']);
    is_flag || before.ends_with(')') || before.ends_with("->")
}

/// The same commands in bash's grammar, or the last line that can be at fault.
pub fn respell(mut tokens: Vec<Token>) -> Result<Vec<Token>, usize> {
    for token in &mut tokens {
        if let Token::Word(text, _) = token
            && text.contains(HIDDEN_HASH)
        {
            *text = text.replace(HIDDEN_HASH, "#");
        }
    }
    let Some(first) = tokens.first() else {
        return Ok(tokens);
    };
    let mut speller = Speller {
        place: first.location().clone(),
        output: Vec::with_capacity(tokens.len() + 1),
        input: Tokens::new(tokens),
        depth: 0,
        open_braces: 0,
        open_foreach: 0,
    };
    match (speller.list(), speller.input.take()) {
        (Some(()), None) => Ok(speller.output),
        (_, next) => Err(next.map_or(usize::MAX, |token| token.location().start.line)),
    }
}

struct Speller {
    input: Tokens,
    output: Vec<Token>,
    /// The place that new tokens are given.
    place: SourceSpan,
    depth: usize,
    open_braces: usize,
    open_foreach: usize,
}

impl Speller {
    fn token(&self, text: &str) -> Token {
        if text.starts_with(['\n', ';', '&', '<', '>']) || text == "(" || text == ")" {
            Token::Operator(text.to_owned(), self.place.clone())
        } else {
            Token::Word(text.to_owned(), self.place.clone())
        }
    }

    fn write(&mut self, texts: &[&str]) {
        for text in texts {
            self.output.push(self.token(text));
        }
    }

    fn insert(&mut self, at: usize, texts: &[&str]) {
        let tokens: Vec<_> = texts.iter().map(|text| self.token(text)).collect();
        self.output.splice(at..at, tokens);
    }

    fn copy(&mut self) -> Option<()> {
        let token = self.input.take()?;
        self.place = token.location().clone();
        self.output.push(token);
        Some(())
    }

    fn copy_word(&mut self) -> Option<()> {
        self.output.push(self.input.word()?);
        Some(())
    }

    fn copy_brackets(&mut self) -> Option<()> {
        for _ in 0..=self.input.closing_bracket()? {
            self.copy()?;
        }
        Some(())
    }

    fn expect(&mut self, text: &str) -> Option<()> {
        self.input.skip(text).then_some(())
    }

    /// Says whether there were any.
    fn skip_separators(&mut self) -> bool {
        let mut skipped = false;
        while !self.input.is_pair(";", "|") && (self.input.skip(";") || self.input.skip("\n")) {
            skipped = true;
        }
        skipped
    }

    fn is_at_closer(&self) -> bool {
        let next = self.input.text(0);
        CLOSERS.contains(&next)
            || self.input.is_pair(";", "|")
            || (next == "end" && self.open_foreach > 0)
    }

    /// Ends at a closer, or where a command follows with no separator, as in `if [[ -e x ]] cmd`.
    fn list(&mut self) -> Option<()> {
        self.skip_separators();
        if self.is_at_closer() {
            self.write(&[":", "\n"]);
        }
        while !self.is_at_closer() {
            self.chain()?;
            let in_background = self.input.skip("&");
            if in_background {
                self.write(&["&"]);
                if self.input.touches(0) && !self.input.skip("!") {
                    self.input.skip("|");
                }
            }
            self.write(&["\n"]);
            if !self.skip_separators() && !in_background {
                break;
            }
        }
        Some(())
    }

    fn chain(&mut self) -> Option<()> {
        self.stage()?;
        while matches!(self.input.text(0), "&&" | "||" | "|" | "|&") {
            self.copy()?;
            while self.input.skip("\n") {}
            self.stage()?;
        }
        Some(())
    }

    /// In `cmd >file | next`, zsh sends the output to the pipe as well.
    fn stage(&mut self) -> Option<()> {
        let start = self.output.len();
        self.command()?;
        let writes_file = |pair: &[Token]| {
            matches!(pair[1].to_str(), ">" | ">>" | ">|" | "&>" | "&>>") && pair[0].to_str() != "2"
        };
        if matches!(self.input.text(0), "|" | "|&")
            && self.output[start..].windows(2).any(writes_file)
        {
            self.write(&[">>", "/dev/stdout"]);
        }
        Some(())
    }

    fn command(&mut self) -> Option<()> {
        if self.depth == limits::NESTING {
            return None;
        }
        self.depth += 1;
        while matches!(self.input.text(0), "!" | "time" | "coproc") {
            self.copy()?;
        }
        self.input.skip("nocorrect");
        let is_definition = self.input.text(1) == "(" && self.input.text(2) == ")";
        match self.input.text(0) {
            "(" if self.input.text(1) == ")" => self.function(),
            "(" if self.input.is_pair("(", "(") => self.copy_brackets(),
            "(" => self.subshell(),
            "if" => self.conditional(),
            "while" | "until" => {
                self.copy()?;
                self.list()?;
                self.loop_body(false)
            }
            "for" | "foreach" | "select" => self.for_loop(),
            "repeat" => self.repeat(),
            "case" => self.case(),
            "[[" => self.test(),
            "function" => self.function(),
            word if word.starts_with('{') && !word.contains(',') => self.block(),
            word if is_definition && !word.ends_with('=') => self.function(),
            _ => self.simple(),
        }?;
        while REDIRECTIONS.contains(&self.input.text(0)) || self.is_at_descriptor() {
            self.redirection()?;
        }
        self.depth -= 1;
        Some(())
    }

    fn subshell(&mut self) -> Option<()> {
        self.copy()?;
        self.list()?;
        self.write(&[")"]);
        self.expect(")")
    }

    /// The list between `{` and `}`, without them.
    fn braced(&mut self) -> Option<()> {
        if self.input.text(0).starts_with('{') {
            self.input.split_word(1);
        }
        self.expect("{")?;
        self.open_braces += 1;
        self.list()?;
        self.open_braces -= 1;
        self.expect("}")
    }

    /// The words up to a closing bracket, which is dropped.
    fn elements(&mut self) -> Option<()> {
        while !self.input.skip(")") {
            if !self.input.skip("\n") {
                self.copy_word()?;
            }
        }
        Some(())
    }

    fn simple(&mut self) -> Option<()> {
        let start = self.output.len();
        self.arguments()?;
        match &self.output[start..] {
            [] => return None,
            // With no command, zsh shows the file.
            [operator, _] if operator.to_str() == "<" => self.insert(start, &["cat"]),
            _ => {}
        }
        Some(())
    }

    fn arguments(&mut self) -> Option<()> {
        loop {
            let next = self.input.text(0);
            let opens_bracket = self.input.text(1) == "(" && self.input.touches(1);
            if self.open_braces > 0 && next == "}" {
                return Some(());
            } else if self.open_braces > 0 && ends_block(next) {
                self.input.split_word(next.len() - 1);
                self.copy()?;
            } else if next == "=" && opens_bracket {
                self.input.take()?;
                self.write(&["<"]);
                self.subshell_within()?;
            } else if next.ends_with('=') && !next.starts_with('-') && opens_bracket {
                self.copy()?;
                self.copy()?;
                self.elements()?;
                self.write(&[")"]);
            } else if self.input.starts_word() {
                self.copy_word()?;
            } else if REDIRECTIONS.contains(&next) {
                self.redirection()?;
            } else {
                return Some(());
            }
        }
    }

    /// A process substitution, in which a `}` closes no block from outside.
    fn subshell_within(&mut self) -> Option<()> {
        let outer = std::mem::take(&mut self.open_braces);
        self.subshell()?;
        self.open_braces = outer;
        Some(())
    }

    fn is_at_descriptor(&self) -> bool {
        self.input.text(0).parse::<u8>().is_ok() && REDIRECTIONS.contains(&self.input.text(1))
    }

    fn redirection(&mut self) -> Option<()> {
        if self.is_at_descriptor() {
            self.copy()?;
        }
        if matches!(self.input.text(0), "<<" | "<<-") {
            // The operator, the tag, the body and the tag again.
            for _ in 0..4 {
                self.copy()?;
            }
            return Some(());
        }
        let writes = self.input.text(0).contains('>');
        if self.input.is_pair(">>", "&") {
            self.input.take()?;
            self.input.take()?;
            self.write(&["&>>"]);
        } else {
            self.copy()?;
        }
        // A `!` or `|` only overrides the option `noclobber`.
        if writes && self.input.touches(0) && self.input.text(0).starts_with(['!', '|']) {
            self.input.split_word(1);
            self.input.take()?;
        }
        if self.input.text(0) == "(" && self.input.touches(0) {
            return self.subshell_within();
        }
        if self.open_braces > 0 && ends_block(self.input.text(0)) {
            self.input.split_word(self.input.text(0).len() - 1);
        }
        if self.input.starts_word() {
            self.copy_word()?;
        }
        Some(())
    }
}

/// Whether the word ends with the `}` of a block, as in `{echo a}`.
fn ends_block(word: &str) -> bool {
    word.ends_with('}')
        && !word.ends_with("\\}")
        && word.matches('}').count() > word.matches('{').count()
}
