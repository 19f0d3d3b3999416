//! Parsing within bounds, and finding what a shell would still run of text that does not parse.

use brush_parser::ast::Program;
use brush_parser::{ParseError, ParserOptions, Token, TokenizerError};
use guard_base::failsafe::watch_parser;
use guard_base::model::Problem;

use super::zsh::grammar;
use super::{heredoc_lines, heredocs, repairs};
use crate::analysis::limits;

/// How much text may be parsed again in search of the part before an error.
const RETRY_BYTES: usize = 2 << 20;

struct Failure {
    problem: Problem,
    /// The last line that can be at fault, counted from one.
    line: usize,
    /// Heredocs that the text ends in the middle of, which a shell closes by itself.
    open_heredocs: Option<String>,
}

/// What would run, and why that is not all of the text.
pub fn parse(text: &str, is_zsh: bool) -> (Option<Program>, Option<Problem>) {
    if text.len() > limits::TEXT_BYTES {
        return (
            None,
            Some(Problem::Limit(format!(
                "its text is over {} MiB",
                limits::TEXT_BYTES >> 20
            ))),
        );
    }
    let text = text.replace("\r\n", "\n");
    watch_parser(|| match attempt(&text, is_zsh) {
        Ok(program) => (Some(program), None),
        Err(failure) => {
            match repairs::repaired(&text).and_then(|repaired| attempt(&repaired, is_zsh).ok()) {
                Some(program) => (Some(program), None),
                None => (
                    runnable_part(&text, &failure, is_zsh),
                    Some(failure.problem),
                ),
            }
        }
    })
}

/// Whether all of the text parses as it stands.
pub fn parses(text: &str) -> bool {
    !text.is_empty()
        && text.len() <= limits::TEXT_BYTES
        && watch_parser(|| attempt(text, false).is_ok())
}

/// A shell reads and runs one complete line at a time, so it runs all those before the fault.
fn runnable_part(text: &str, failure: &Failure, is_zsh: bool) -> Option<Program> {
    if let Some(ends) = &failure.open_heredocs
        && let Ok(program) = attempt(&format!("{text}\n{ends}\n"), is_zsh)
    {
        return Some(program);
    }
    let mut budget = RETRY_BYTES + text.len();
    let mut text = text;
    let mut line = failure.line;
    loop {
        let line_ends = text.trim_end().match_indices('\n');
        let (end, _) = line_ends.take(line.saturating_sub(1)).last()?;
        text = &text[..end];
        budget = budget.checked_sub(text.len())?;
        match attempt(text, is_zsh) {
            Ok(program) => return Some(program),
            Err(failure) => line = failure.line,
        }
    }
}

/// What is not valid zsh is read as bash, so that it is still judged.
fn attempt(text: &str, is_zsh: bool) -> Result<Program, Failure> {
    if !is_zsh {
        return parse_respelled(text, Ok);
    }
    parse_respelled(&grammar::hide_glob_flags(text), grammar::respell).or_else(|failure| {
        parse_respelled(text, Ok).map_err(|in_bash| match failure.problem {
            // The line at which bash stops may be valid zsh, and so may those after it.
            Problem::Syntax(_) if failure.open_heredocs.is_none() => Failure {
                line: failure.line.max(in_bash.line),
                ..in_bash
            },
            _ => failure,
        })
    })
}

fn parse_respelled(
    text: &str,
    respell: fn(Vec<Token>) -> Result<Vec<Token>, usize>,
) -> Result<Program, Failure> {
    let past_limit = |cause, line| Failure {
        problem: Problem::Limit(cause),
        line,
        open_heredocs: None,
    };
    let too_deep = |line| {
        past_limit(
            "its blocks or substitutions nest too deeply".to_owned(),
            line,
        )
    };
    if substitution_depth(text) > limits::NESTING
        && substitution_depth(&heredocs::blank(text).0) > limits::NESTING
    {
        return Err(too_deep(usize::MAX));
    }
    let options = ParserOptions::default();
    let tokens = tokenize(text, &options)?;
    if tokens.len() > limits::TOKENS {
        return Err(past_limit(
            format!("it has over {} words and operators", limits::TOKENS),
            0,
        ));
    }
    let mut tokens = respell(tokens).map_err(|line| Failure {
        problem: Problem::Syntax("it is not valid zsh".to_owned()),
        line,
        open_heredocs: None,
    })?;
    quote_false_descriptors(&mut tokens);
    read_select_as_for(&mut tokens);
    let tokens = split_empty_loop_tests(tokens);
    if let Some(token) = first_too_deep(&tokens) {
        return Err(too_deep(token.location().start.line));
    }
    brush_parser::parse_tokens(&tokens, &options).map_err(|error| Failure {
        problem: Problem::Syntax(error.to_string()),
        line: if let ParseError::ParsingNear(position) = error {
            position.line
        } else {
            usize::MAX
        },
        open_heredocs: None,
    })
}

fn tokenize(text: &str, options: &ParserOptions) -> Result<Vec<Token>, Failure> {
    let masked = heredoc_lines::mask(text);
    let mut tokens = brush_parser::uncached_tokenize_str(&masked, &options.tokenizer_options())
        .map_err(|error| Failure {
            problem: Problem::Syntax(error.to_string()),
            line: match &error {
                TokenizerError::UnterminatedSingleQuote(start)
                | TokenizerError::UnterminatedDoubleQuote(start)
                | TokenizerError::UnterminatedBackquote(start) => start.line,
                _ => usize::MAX,
            },
            open_heredocs: match error {
                TokenizerError::UnterminatedHereDocuments(ends, _) => {
                    Some(brush_parser::unquote_str(&ends.replace(", ", "\n")))
                }
                _ => None,
            },
        })?;
    if let Some(word) = heredoc_lines::first_taken_apart(&tokens) {
        return Err(Failure {
            problem: Problem::Syntax(
                "guard cannot read a substitution after `<<`; put its value in a variable first"
                    .to_owned(),
            ),
            line: word.location().start.line,
            open_heredocs: None,
        });
    }
    if masked != text {
        heredoc_lines::unmask(&mut tokens);
    }
    Ok(tokens)
}

/// To a shell, the number in `echo 12345678901>file` is a word. The parser would panic on it as a descriptor.
fn quote_false_descriptors(tokens: &mut [Token]) {
    for position in 1..tokens.len() {
        if let [Token::Word(word, _), Token::Operator(operator, _), ..] =
            &mut tokens[position - 1..]
            && operator.starts_with(['<', '>'])
            && word.bytes().all(|byte| byte.is_ascii_digit())
            && word.parse::<i32>().is_err()
        {
            word.push_str("''");
        }
    }
}

/// The parser does not know `select`, whose body may run for any of its words, as that of a `for` does.
fn read_select_as_for(tokens: &mut [Token]) {
    let mut starts_command = true;
    for position in 0..tokens.len() {
        if let [Token::Word(word, _), _, next, ..] = &mut tokens[position..]
            && (starts_command
                && word == "select"
                && ["in", "do", ";", "\n"].contains(&next.to_str()))
        {
            "for".clone_into(word);
        }
        starts_command = precedes_command(&tokens[position]);
    }
}

/// In `for ((;;))` the two semicolons are two operators.
fn split_empty_loop_tests(tokens: Vec<Token>) -> Vec<Token> {
    let (mut split, mut open) = (Vec::<Token>::with_capacity(tokens.len()), 0_usize);
    for token in tokens {
        match (&token, token.to_str()) {
            (Token::Operator(..), "(")
                if open > 0 || split.last().is_some_and(|last| last.to_str() == "for") =>
            {
                open += 1
            }
            (Token::Operator(..), ")") => open = open.saturating_sub(1),
            (Token::Operator(_, place), ";;") if open > 0 => {
                split.extend(std::iter::repeat_n(
                    Token::Operator(";".to_owned(), place.clone()),
                    2,
                ));
                continue;
            }
            _ => {}
        }
        split.push(token);
    }
    split
}

fn precedes_command(token: &Token) -> bool {
    matches!(token, Token::Operator(..))
        || ["{", "then", "do", "else", "elif", "!", "time"].contains(&token.to_str())
}

/// How deeply `$(` and `${` nest, quoted or not. The tokenizer recurses on them.
pub fn substitution_depth(text: &str) -> usize {
    let (mut depth, mut deepest, mut previous) = (0_usize, 0, 0);
    for byte in text.bytes() {
        match byte {
            b'(' | b'{' if previous == b'$' => depth += 1,
            b')' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
        previous = byte;
    }
    deepest
}

/// The token at which blocks nest deeper than the parser can bear.
fn first_too_deep(tokens: &[Token]) -> Option<&Token> {
    let mut closers = Vec::new();
    let mut starts_command = true;
    for token in tokens {
        let text = token.to_str();
        let closer = match text {
            "(" => Some(")"),
            _ if !starts_command => None,
            "{" => Some("}"),
            "if" => Some("fi"),
            "case" => Some("esac"),
            "for" | "while" | "until" => Some("done"),
            _ => None,
        };
        if closer.is_none() && closers.last() == Some(&text) {
            closers.pop();
        }
        closers.extend(closer);
        starts_command = closer.is_some() || precedes_command(token);
        let ambiguous = || {
            closers
                .iter()
                .filter(|&&closer| closer == ")" || closer == "esac")
                .count()
        };
        if closer.is_some()
            && (closers.len() > limits::NESTING || ambiguous() > limits::AMBIGUOUS_NESTING)
        {
            return Some(token);
        }
    }
    None
}
