//! The first half of expansion: everything up to field splitting. Substitutions are walked here, once.

use std::collections::HashMap;

use brush_parser::word::{
    self, Parameter, ParameterExpr, TildeExpr, WordPiece, WordPieceWithSource,
};
use guard_base::model::{Class, Problem};
use guard_base::system::accounts::{self, Account};

use super::word_parts::{self, Refusal, WordParser};
use super::zsh::{self, expansion};
use super::{braces, escapes};
use crate::analysis::limits::{self, cost};
use crate::analysis::scope::Scope;
use crate::analysis::unknown::{self, Empty, Shape, Unknown, is_known};
use crate::analysis::walker::Walker;

/// One way in which a word may expand, before it is split and globbed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Expanded {
    pub pieces: Vec<Piece>,
    pub has_variable: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    /// Typed without quotes, so it globs.
    Bare(String),
    Quoted(String),
    /// The value of an unquoted expansion, so it splits and globs.
    Loose(String),
    /// The value of an unquoted parameter in zsh. It neither splits nor globs, but makes no word if it is empty.
    Whole(String),
    /// The elements of zsh's `${^array}`, each ended by a NUL. The word is repeated for each.
    Each(String),
    /// The gap between two elements of `"$@"`.
    Break,
}

/// Every way in which a word may expand. There is none if expanding it ends the shell.
pub type Alternatives = Vec<Expanded>;

impl Expanded {
    pub fn quoted(text: String) -> Self {
        Self {
            pieces: vec![Piece::Quoted(text)],
            has_variable: false,
        }
    }

    pub fn value(text: String, quoted: bool) -> Self {
        Self {
            pieces: vec![if quoted {
                Piece::Quoted(text)
            } else {
                Piece::Loose(text)
            }],
            has_variable: true,
        }
    }

    /// The word as one string, as an assignment takes it.
    pub fn text(&self) -> String {
        self.pieces.iter().map(Piece::text).collect()
    }

    /// The word as a pattern, in which only what was not quoted is special.
    fn pattern(&self, is_zsh: bool) -> String {
        let escaped = |piece: &Piece| match piece {
            Piece::Quoted(text) | Piece::Whole(text) if is_zsh => zsh::pattern::escape(text),
            Piece::Quoted(text) => super::glob::escape(text),
            other => other.text().to_owned(),
        };
        self.pieces.iter().map(escaped).collect()
    }
}

impl Piece {
    pub fn text(&self) -> &str {
        match self {
            Self::Bare(text)
            | Self::Quoted(text)
            | Self::Loose(text)
            | Self::Whole(text)
            | Self::Each(text) => text,
            Self::Break => " ",
        }
    }
}

fn is_temporary(name: &Unknown) -> bool {
    matches!(&name.shape, Shape::Probably(path) if path.starts_with('/'))
}

impl Walker<'_> {
    /// The words that a word's braces make of it, each expanded.
    pub(super) fn expand(&mut self, word: &str, scope: &mut Scope) -> Vec<Alternatives> {
        if self.has_given_up() {
            return Vec::new();
        }
        if scope.options.zsh
            && let Some(path) = self.path_of_command(word, scope)
        {
            return vec![vec![Expanded::quoted(path)]];
        }
        let mut any_number = || self.unknown(Unknown::new("N", Empty::Never));
        let expanded = if scope.options.zsh && word.contains('{') {
            braces::expand_in_zsh(word, &mut any_number)
        } else {
            braces::expand(word, &mut any_number)
        };
        let words = match expanded {
            Ok(words) => words,
            Err(cause) => {
                self.give_up(cause);
                return Vec::new();
            }
        };
        let bytes = words.iter().map(|word| cost::EXPANSION + word.len()).sum();
        if !self.spend(0, bytes) {
            return Vec::new();
        }
        words
            .iter()
            .map(|word| self.word(word, false, scope))
            .collect()
    }

    /// Each string that a word may be where it is neither split nor globbed.
    pub(super) fn text(&mut self, word: &str, scope: &mut Scope) -> Vec<String> {
        self.word(word, false, scope)
            .iter()
            .map(Expanded::text)
            .collect()
    }

    pub(super) fn patterns(&mut self, word: &str, scope: &mut Scope) -> Vec<String> {
        self.word(word, false, scope)
            .iter()
            .map(|word| word.pattern(scope.options.zsh))
            .collect()
    }

    /// The body of an unquoted heredoc, in which quotes are plain text.
    pub(super) fn heredoc(&mut self, body: &str, scope: &mut Scope) -> Vec<String> {
        if !body.contains(['$', '`', '\\']) {
            return vec![body.to_owned()];
        }
        self.parsed(body, true, true, scope)
            .iter()
            .map(Expanded::text)
            .collect()
    }

    pub(super) fn word(&mut self, word: &str, quoted: bool, scope: &mut Scope) -> Alternatives {
        if !word.contains(['$', '`', '\\', '\'', '"', '~']) {
            let piece = if quoted { Piece::Quoted } else { Piece::Bare };
            return vec![Expanded {
                pieces: vec![piece(word.to_owned())],
                has_variable: false,
            }];
        }
        self.parsed(word, false, quoted, scope)
    }

    fn parsed(
        &mut self,
        word: &str,
        is_heredoc: bool,
        quoted: bool,
        scope: &mut Scope,
    ) -> Alternatives {
        let parser: WordParser = if is_heredoc {
            word::parse_heredoc
        } else {
            word::parse
        };
        let parts = if scope.options.zsh && word.contains('$') {
            let mut parts = word_parts::parse(&expansion::blank(word, is_heredoc), parser);
            if let Ok(parts) | Err(Refusal::Syntax(parts)) = &mut parts {
                expansion::restore(parts, word);
            }
            parts
        } else {
            word_parts::parse(word, parser)
        };
        match parts {
            Ok(pieces) => self.pieces(&pieces, quoted, scope),
            Err(Refusal::Limit(cause)) => {
                self.give_up(cause);
                Vec::new()
            }
            Err(Refusal::Syntax(pieces)) => {
                self.report(Problem::Syntax(format!(
                    "the word {}",
                    self.unknowns.show(word)
                )));
                self.pieces(&pieces, quoted, scope);
                vec![Expanded::value(self.derived("…", Empty::Never, word), true)]
            }
        }
    }

    fn pieces(
        &mut self,
        pieces: &[WordPieceWithSource],
        quoted: bool,
        scope: &mut Scope,
    ) -> Alternatives {
        let mut words = vec![Expanded::default()];
        let mut walked = HashMap::new();
        for piece in pieces {
            let mut endings = match &piece.piece {
                WordPiece::CommandSubstitution(text)
                | WordPiece::BackquotedCommandSubstitution(text)
                    if pieces.len() > limits::EXACT_PARTS =>
                {
                    self.repeated_substitution(text, &mut walked, |walker| {
                        walker.piece(&piece.piece, quoted, scope)
                    })
                }
                other => self.piece(other, quoted, scope),
            };
            if self.must_skim(scope) {
                endings.truncate(1);
            }
            if words.len().min(endings.len()) > 1
                && words.len() * endings.len() > limits::ALTERNATIVES
            {
                endings = vec![Expanded::value(unknown::ABRIDGED.into(), quoted)];
            }
            let bytes: usize = endings
                .iter()
                .flat_map(|ending| &ending.pieces)
                .map(|piece| cost::WORD + piece.text().len())
                .sum();
            if !self.spend(0, bytes * words.len()) {
                return Vec::new();
            }
            let extended = |mut word: Expanded, ending: &Expanded| {
                word.pieces.extend(ending.pieces.iter().cloned());
                word.has_variable |= ending.has_variable;
                word
            };
            words = match endings.as_slice() {
                [ending] => words
                    .into_iter()
                    .map(|word| extended(word, ending))
                    .collect(),
                _ => words
                    .iter()
                    .flat_map(|word| endings.iter().map(|ending| extended(word.clone(), ending)))
                    .collect(),
            };
        }
        words
    }

    /// Reuses the value of a substitution that names no variable, for as long as no substitution has changed anything.
    fn repeated_substitution<'t>(
        &mut self,
        text: &'t str,
        walked: &mut HashMap<&'t str, Alternatives>,
        walk: impl FnOnce(&mut Self) -> Alternatives,
    ) -> Alternatives {
        if let Some(value) = walked.get(text) {
            return value.clone();
        }
        let first_command = self.analysis.commands.len();
        let value = walk(self);
        let mut effects = self.analysis.commands[first_command..]
            .iter()
            .flat_map(|command| &command.effects);
        if effects.any(|effect| !matches!(effect.class, Class::Read | Class::Unknown)) {
            walked.clear();
        } else if !text.contains('$') {
            walked.insert(text, value.clone());
        }
        value
    }

    fn piece(&mut self, piece: &WordPiece, quoted: bool, scope: &mut Scope) -> Alternatives {
        let literal = |text: &str| vec![Expanded::quoted(text.to_owned())];
        match piece {
            WordPiece::Text(text) if quoted => literal(text),
            WordPiece::Text(text) => vec![Expanded {
                pieces: vec![Piece::Bare(text.clone())],
                has_variable: false,
            }],
            WordPiece::SingleQuotedText(text) => literal(text),
            WordPiece::AnsiCQuotedText(text) => literal(&escapes::decode(text)),
            WordPiece::EscapeSequence(text) if text == "\\\n" => vec![Expanded::default()],
            WordPiece::EscapeSequence(text) => literal(text.strip_prefix('\\').unwrap_or(text)),
            WordPiece::DoubleQuotedSequence(pieces)
            | WordPiece::GettextDoubleQuotedSequence(pieces) => {
                if pieces.is_empty() {
                    literal("")
                } else {
                    self.pieces(pieces, true, scope)
                }
            }
            WordPiece::TildeExpansion(tilde) => self
                .tilde(tilde, scope)
                .into_iter()
                .map(Expanded::quoted)
                .collect(),
            WordPiece::ParameterExpansion(ParameterExpr::Parameter {
                parameter: Parameter::Named(text),
                ..
            }) if text.starts_with('$') => {
                self.nest(|walker| walker.zsh_parameter(text, quoted, scope))
            }
            WordPiece::ParameterExpansion(parameter) => {
                self.nest(|walker| walker.parameter(parameter, quoted, scope))
            }
            WordPiece::CommandSubstitution(text) => {
                vec![Expanded::value(self.substitute(text, scope), quoted)]
            }
            WordPiece::BackquotedCommandSubstitution(text) => {
                let text = text.replace("\\`", "`").replace("\\$", "$");
                vec![Expanded::value(self.substitute(&text, scope), quoted)]
            }
            WordPiece::ArithmeticExpression(expression) => {
                vec![Expanded::value(
                    self.arithmetic(&expression.value, scope),
                    true,
                )]
            }
        }
    }

    fn tilde(&mut self, tilde: &TildeExpr, scope: &Scope) -> Vec<String> {
        let variable = match tilde {
            TildeExpr::Home => "HOME",
            TildeExpr::UserHome(user) if Some(user.as_str()) == self.machine.var("USER") => "HOME",
            TildeExpr::UserHome(user) => {
                if scope.remote.is_some() {
                    return vec![format!("~{user}")];
                }
                // The shell may know of an account that we do not, as from a directory service.
                let home = accounts::home_of(Account::Named(user))
                    .unwrap_or_else(|| format!("/home/{user}").into());
                return vec![unknown::import(&home.to_string_lossy())];
            }
            TildeExpr::WorkingDir => "PWD",
            _ => "OLDPWD",
        };
        // Without `$HOME` the shell asks the passwd file.
        if variable == "HOME"
            && scope
                .variables
                .get("HOME")
                .is_none_or(|home| home.values.iter().all(|value| value.is_empty()))
        {
            return vec![unknown::import(&self.machine.home.to_string_lossy())];
        }
        self.lookup_texts(variable, scope)
    }

    /// Walks `$(…)` and returns its value.
    fn substitute(&mut self, text: &str, scope: &Scope) -> String {
        // `$(< file)` is short for `$(cat file)`.
        let text = match text.trim_start().strip_prefix('<') {
            Some(file) if !file.starts_with(['<', '(']) => format!("cat {file}"),
            _ => text.to_owned(),
        };
        let forks = self.control.forks();
        let mut inner = scope.clone();
        inner.options.errexit = false;
        let (_, printed) = self.capture(|walker| {
            walker.subshell(inner, |walker, scope| walker.evaluate(&text, scope))
        });
        let value = printed.trim_end_matches('\n');
        if self.control.forks() == forks {
            return value.to_owned();
        }
        // What both branches print has run together, so only a lone line can be trusted.
        match value.lines().count() {
            1 if is_known(value) => self.unknown(Unknown {
                shape: Shape::Probably(value.to_owned()),
                ..Unknown::new("$(…)", Empty::Possibly)
            }),
            1 => value.to_owned(),
            // As from `mktemp -d || mktemp -d -t name`. One fresh name is as good as another.
            2.. if value.lines().all(|line| self.is_fresh_name(line)) => {
                value.lines().take(1).collect()
            }
            _ => self.derived("$(…)", Empty::Possibly, value),
        }
    }

    fn is_fresh_name(&self, text: &str) -> bool {
        self.program_that_printed(text) == Some("mktemp")
            && self.unknowns.sole(text).is_some_and(is_temporary)
    }

    /// Walks the substitutions in an arithmetic expression, and forgets the variables that it may assign.
    pub(super) fn arithmetic(&mut self, expression: &str, scope: &mut Scope) -> String {
        self.heredoc(expression, scope);
        let number = self.unknown(Unknown::new("$((…))", Empty::Never));
        if expression.replace("==", "").contains('=')
            || expression.contains("++")
            || expression.contains("--")
        {
            // A name after `$`, `${` or `$#` is only read.
            let text = expression.replace("${", "$").replace("$#", "$");
            let names = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '$');
            for name in names {
                if name.starts_with(|c: char| c.is_ascii_alphabetic()) {
                    scope.set(name, &number);
                }
            }
        }
        number
    }
}
