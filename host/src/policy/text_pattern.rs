//! A user's regular expression. Compiling one costs more than a whole call, so that waits until a text could match.

use std::cell::OnceCell;

use regex::{Regex, bytes};
use regex_syntax::ast::{self, Ast, RepetitionKind, RepetitionRange};
use regex_syntax::hir::translate::Translator;
use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct TextPattern {
    source: String,
    syntax: Ast,
    compiled: OnceCell<Result<Regex, regex::Error>>,
    for_ascii: OnceCell<Option<bytes::Regex>>,
}

/// A text to try many patterns on.
pub struct Haystack<'a> {
    text: &'a str,
    folded: String,
}

impl<'a> Haystack<'a> {
    pub fn new(text: &'a str) -> Self {
        // The long s matches `(?i)s`, yet it is lower case already.
        Self {
            text,
            folded: text.to_lowercase().replace('ſ', "s"),
        }
    }
}

impl TryFrom<String> for TextPattern {
    type Error = String;

    fn try_from(source: String) -> Result<Self, String> {
        let refuse =
            |cause: String| format!("the pattern `{source}` is no regular expression: {cause}");
        let syntax = ast::parse::Parser::new()
            .parse(&source)
            .map_err(|error| refuse(error.kind().to_string()))?;
        // Translating is slow, and can fail only on a Unicode class's name or with Unicode turned off.
        if [r"\p", r"\P"].iter().any(|class| source.contains(class)) || turns_a_flag_off(&source) {
            Translator::new()
                .translate(&source, &syntax)
                .map_err(|error| refuse(error.kind().to_string()))?;
        }
        Ok(Self {
            source,
            syntax,
            compiled: OnceCell::new(),
            for_ascii: OnceCell::new(),
        })
    }
}

fn turns_a_flag_off(source: &str) -> bool {
    source.split("(?").skip(1).any(|flags| {
        flags
            .trim_start_matches(char::is_alphabetic)
            .starts_with('-')
    })
}

impl TextPattern {
    pub fn as_str(&self) -> &str {
        &self.source
    }

    /// Fails only for a pattern that compiles to more than the `regex` crate's size limit.
    pub fn regex(&self) -> Result<&Regex, regex::Error> {
        self.compiled
            .get_or_init(|| Regex::new(&self.source))
            .as_ref()
            .map_err(Clone::clone)
    }

    pub fn matches(&self, haystack: &Haystack) -> Result<bool, regex::Error> {
        if !could_match(&self.syntax, &haystack.folded) {
            return Ok(false);
        }
        if haystack.text.is_ascii()
            && let Some(regex) = self.for_ascii()
        {
            return Ok(regex.is_match(haystack.text.as_bytes()));
        }
        Ok(self.regex()?.is_match(haystack.text))
    }

    /// Unicode's classes are what makes compiling slow, and they change nothing while both sides are ASCII.
    fn for_ascii(&self) -> Option<&bytes::Regex> {
        let compile = || {
            let has_code_point = [r"\x", r"\u", r"\U"]
                .iter()
                .any(|code| self.source.contains(code));
            if !self.source.is_ascii() || has_code_point {
                return None;
            }
            bytes::RegexBuilder::new(&self.source)
                .unicode(false)
                .build()
                .ok()
        };
        self.for_ascii.get_or_init(compile).as_ref()
    }
}

/// Whether the text holds all the plain words that a match needs.
fn could_match(syntax: &Ast, folded: &str) -> bool {
    match syntax {
        Ast::Group(group) => could_match(&group.ast, folded),
        Ast::Alternation(choice) => choice.asts.iter().any(|option| could_match(option, folded)),
        Ast::Repetition(repeated) => {
            may_be_absent(&repeated.op.kind) || could_match(&repeated.ast, folded)
        }
        Ast::Concat(sequence) => sequence
            .asts
            .chunk_by(|a, b| letter(a).and(letter(b)).is_some())
            .all(|run| match run {
                [part] => could_match(part, folded),
                word => folded.contains(&word.iter().filter_map(letter).collect::<String>()),
            }),
        other => letter(other).is_none_or(|letter| folded.contains(letter)),
    }
}

fn letter(syntax: &Ast) -> Option<char> {
    match syntax {
        Ast::Literal(literal) if literal.c.is_ascii() => Some(literal.c.to_ascii_lowercase()),
        _ => None,
    }
}

fn may_be_absent(repetition: &RepetitionKind) -> bool {
    use RepetitionRange::{AtLeast, Bounded, Exactly};
    !matches!(
        repetition,
        RepetitionKind::OneOrMore
            | RepetitionKind::Range(Exactly(1..) | AtLeast(1..) | Bounded(1.., _))
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn pattern(source: &str) -> Result<TextPattern, String> {
        source.to_owned().try_into()
    }

    #[test]
    fn a_pattern_is_not_compiled_for_a_text_that_lacks_its_words() {
        let pattern = pattern(r"(?i)drop\s+(database|table)").unwrap();
        assert!(!pattern.matches(&Haystack::new("git stash drop")).unwrap());
        assert!(pattern.compiled.get().is_none() && pattern.for_ascii.get().is_none());
        assert!(pattern.matches(&Haystack::new("DROP  Databaſe x")).unwrap());
    }

    #[test]
    fn a_bad_pattern_is_refused_without_compiling() {
        for source in [
            "(",
            r"\p{Nothing}",
            r"(?-u)\xff",
            r"(?i-u:.)",
            "a{2,1}",
            r"\Qx\E",
        ] {
            assert!(pattern(source).is_err(), "{source}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

        #[test]
        fn no_shortcut_changes_what_matches(
            source in r"(\(\?[ix]\))?([aksK ][?*+]?|\(a\|ks\)(\{[01],2\})?|\||\.|\\[wWsSb]|\[\^k\]|ſ|\\x\{17f\}){1,5}",
            text in "[aksAKS \u{b}]{0,6}[\u{212a}ſ]?[aks]{0,2}",
        ) {
            if let Ok(regex) = Regex::new(&source) {
                prop_assert_eq!(pattern(&source).unwrap().matches(&Haystack::new(&text)).unwrap(), regex.is_match(&text));
            }
        }
    }
}
