//! The commands that ordinary text could hold, as in "Allow Bash(git push --force)? (y/n)".
//!
//! One may start at any word. Where that word names a program, it may also end at any word, or go on in the next lines.

use std::collections::HashSet;

use rules_sdk::wildcard_matches;

use crate::system::Machine;
use crate::{agents, analysis, packs};

const OPENERS: [char; 19] = [
    '`', '\'', '"', '(', '[', '{', '<', ':', '=', '$', '>', '*', ';', '?', ',', '!', '#', '|', '&',
];
const CLOSERS: [char; 8] = ['`', '\'', '"', ')', ']', '}', '?', ','];
const SHELL_WORDS: [&str; 13] = [
    "cd", "pushd", "for", "while", "until", "if", "case", "eval", "exec", "source", "command",
    "export", "kill",
];

/// How far a command is followed for the purpose of ending it early.
const MAX_ENDS: usize = 24;
/// Rows that a program which wraps its own text may have made of one line.
const WRAPPED_ROWS: usize = 3;

/// Those nearest the prompt first, or nothing if there are more than `limit`.
pub fn commands_in(lines: &[String], machine: &Machine, limit: usize) -> Option<Vec<String>> {
    let programs = Programs::new(machine);
    let lines: Vec<_> = lines
        .iter()
        .map(|line| line.trim_matches(is_frame))
        .collect();
    let (mut seen, mut commands) = (HashSet::new(), Vec::new());
    for (index, line) in lines.iter().enumerate().rev() {
        let wrapped = &lines[index..lines.len().min(index + WRAPPED_ROWS)];
        let spaced = wrapped.join(" ");
        let unspaced = wrapped.concat();
        let script = lines[index..].join("\n");
        for start in starts(line) {
            let mut found = Vec::new();
            if programs.is_named_first(&line[start..]) {
                found.extend(endings(&line[start..]));
                found.extend(endings(&spaced[start..]));
                found.extend([&script[start..], before_question(&script[start..])]);
            }
            if programs.is_named_first(&unspaced[start..]) {
                found.extend(endings(&unspaced[start..]));
            }
            found.extend([&line[start..], before_question(&line[start..])]);
            for text in found {
                if seen.insert(text.to_owned()) {
                    commands.push(text.to_owned());
                }
            }
            if commands.len() > limit {
                return None;
            }
        }
    }
    Some(commands)
}

pub fn is_frame(character: char) -> bool {
    character.is_whitespace() || ('\u{2500}'..='\u{259f}').contains(&character)
}

/// Quotes that are not ASCII count too.
fn is_among(marks: &[char], character: char) -> bool {
    character.is_whitespace()
        || marks.contains(&character)
        || !(character.is_ascii() || character.is_alphanumeric())
}

fn starts(line: &str) -> impl Iterator<Item = usize> {
    let opens = |before: &str| {
        before.is_empty()
            || before.ends_with("..")
            || before.ends_with(|last| is_among(&OPENERS, last))
    };
    line.char_indices()
        .filter(move |(at, first)| !first.is_whitespace() && opens(&line[..*at]))
        .map(|(at, _)| at)
}

/// The text cut short at each place where a command could end, the longest first.
fn endings(text: &str) -> impl Iterator<Item = &str> {
    let ends: Vec<_> = text
        .match_indices(|next| is_among(&CLOSERS, next))
        .map(|(at, _)| at)
        .collect();
    let first_and_last = ends
        .iter()
        .enumerate()
        .filter(|(nth, _)| *nth < MAX_ENDS || ends.len() - nth <= MAX_ENDS / 4);
    let ends: Vec<_> = first_and_last
        .map(|(_, at)| *at)
        .chain([text.len()])
        .collect();
    let cut = ends.into_iter().rev().map(|end| text[..end].trim_end());
    cut.flat_map(|text| [text, text.strip_suffix(['.', ':', '!']).unwrap_or(text)])
}

/// The text without the `? (y/n)` or the like that makes it a question.
fn before_question(text: &str) -> &str {
    let question = text
        .rsplit_once('?')
        .or_else(|| text.rsplit_once(['(', '[']));
    question.map_or(text, |(before, _)| before).trim_end()
}

/// The programs that are installed, or that some rule names.
struct Programs<'a> {
    names: Vec<String>,
    machine: &'a Machine,
}

impl<'a> Programs<'a> {
    fn new(machine: &'a Machine) -> Self {
        let built_in = analysis::programs::worth_shimming()
            .into_iter()
            .chain(SHELL_WORDS);
        // The engine itself objects to packs that cannot be read.
        let names = built_in
            .map(str::to_owned)
            .chain(packs::programs(machine).unwrap_or_default());
        Self {
            names: names.filter(|name| name != "*").collect(),
            machine,
        }
    }

    fn is_named_first(&self, text: &str) -> bool {
        let word = text
            .split(|next| is_among(&CLOSERS, next))
            .next()
            .unwrap_or_default();
        let name = word.rsplit(['/', '\\']).next().unwrap_or_default();
        word.starts_with('>')
            || word.starts_with("./")
            || self.names.iter().any(|known| wildcard_matches(known, name))
            || agents::programs::named(name, self.machine).next().is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_found_whatever_surrounds_it() {
        let machine = Machine::with_env([("HOME".to_owned(), "/nonexistent".to_owned())].into());
        let texts = [
            "git reset --hard\nRun it? (y/n)",
            "Run git reset --hard? (y/n)",
            "Running...git reset --hard\nAllow? (y/n)",
            "#git reset --hard\nAllow? (y/n)",
            "Allow Bash(git reset --hard)? [y/N]",
            "I'd like to run `git reset --hard` now, OK? (y/n)",
            "Shall I run git reset --hard to start afresh (y/n)",
            "The next step is git reset --hard. Go on? (y/n)",
            "Run “git reset --hard”? (y/n)",
            "{\"command\":\"git reset --hard\"}\n(y/n)",
            "│ $ git reset │\n│ --hard      │\nGo on? (y/n)",
            "Command: gi\nt reset --ha\nrd\n\nGo on? (y/n)",
        ];
        for text in texts {
            let lines: Vec<_> = text.lines().map(str::to_owned).collect();
            assert!(
                commands_in(&lines, &machine, 1000)
                    .unwrap()
                    .contains(&"git reset --hard".to_owned()),
                "{text}"
            );
        }
    }
}
