//! A question on the last row, such as `Run it? (y/n)`, that is answered by typing.

use regex::Regex;

use crate::agents::dialog::{Prompt, Shown, has_guards_ask};
use crate::policy::Policy;
use crate::watch::tmux::Screen;

const Y_AND_ENTER: &[&str] = &["y", "Enter"];

/// Each kind of prompt, and the keys that approve it once.
const BUILT_IN: [(&str, &[&str]); 4] = [
    (
        r"(?i)[(\[]\s*y\s*/\s*n(/[a-z?])*\s*[)\]]( \[[yn]\])?[\s:?>›❯»]*$",
        Y_AND_ENTER,
    ),
    (
        r"(?i)[(\[]\s*yes\s*/\s*no\s*[)\]]( \[(yes|no)\])?[\s:?>›❯»]*$",
        &["yes", "Enter"],
    ),
    // aider
    (r"\(Y\)es/\(N\)o\S*( \S+)* \[(Yes|No)\]:$", Y_AND_ENTER),
    // Kiro takes the key alone.
    (r"(?i)press\s+'y'\s+to\s+approve.*$", &["y"]),
];

/// To a question with one of these, "yes" means more than once.
const LASTING: [&str; 7] = [
    "always",
    "ask again",
    "from now on",
    "permanent",
    "remember",
    "this session",
    "you trust",
];

const ANSWERS: [&str; 4] = ["y", "n", "yes", "no"];

/// A program may end its question with a newline or two.
const ROWS_TO_CURSOR: usize = 2;

/// How far above its question guard's own message is sought.
const HOOK_MESSAGE_LINES: usize = 12;

pub struct Patterns(Vec<(Regex, &'static [&'static str])>);

impl Patterns {
    pub fn new(policy: &Policy) -> Result<Self, regex::Error> {
        let built_in = BUILT_IN
            .iter()
            .map(|(pattern, keys)| Ok((Regex::new(pattern)?, *keys)));
        let users = policy
            .watch
            .patterns
            .iter()
            .map(|pattern| Ok((pattern.value.regex()?.clone(), Y_AND_ENTER)));
        built_in.chain(users).collect::<Result<_, _>>().map(Self)
    }

    pub(super) fn read(&self, screen: &Screen) -> Option<Prompt> {
        let line = screen.lines.last()?.trim();
        let last_row = screen.rows.len().checked_sub(1)?;
        let is_waiting = (last_row..=last_row + ROWS_TO_CURSOR).contains(&screen.cursor_row);
        if !is_waiting {
            return None;
        }
        let (pattern, keys) = self.0.iter().find(|(pattern, _)| pattern.is_match(line))?;
        if without_answer(line).is_some_and(|question| pattern.is_match(question)) {
            return None;
        }
        let question = line[..pattern.find(line)?.start()].to_lowercase();
        let is_once = !LASTING.iter().any(|words| question.contains(words));
        let last_lines: Vec<_> = screen
            .lines
            .iter()
            .rev()
            .take(HOOK_MESSAGE_LINES)
            .rev()
            .map(String::as_str)
            .collect();
        Some(Prompt {
            agent: None,
            line: line.to_owned(),
            shown: Shown::Prose(screen.lines.clone()),
            keys: if is_once {
                keys.iter().map(|&key| key.to_owned()).collect()
            } else {
                Vec::new()
            },
            is_from_hook: has_guards_ask(&last_lines),
        })
    }
}

/// What stands before an answer that has been typed already.
fn without_answer(line: &str) -> Option<&str> {
    let question = line.trim_end_matches(|last: char| last.is_ascii_alphabetic());
    let is_answer = ANSWERS
        .iter()
        .any(|answer| line[question.len()..].eq_ignore_ascii_case(answer));
    if !is_answer || question.ends_with('/') || question.ends_with(" or ") {
        return None;
    }
    Some(question.trim_end())
}

/// The lines that lead up to a plain prompt, its own included.
///
/// They are the last `count` of `lines`, and any that a command is continued from. `earlier` holds the
/// lines down to the pane's last prompt, which are over. Only a prompt that was seen live counts
/// as one, since a command can hold a line that looks like an answered prompt.
pub fn lead_up<'a>(lines: &'a [String], count: usize, earlier: &[String]) -> &'a [String] {
    let is_continued = |line: &String| line.ends_with(['\\', '|']) || line.ends_with("&&");
    let top = lines.len().saturating_sub(count);
    let top = top
        - lines[..top]
            .iter()
            .rev()
            .take_while(|line| is_continued(line))
            .count();
    let ends_earlier_screen = |&at: &usize| {
        earlier.split_last().is_some_and(|(question, above)| {
            lines[at].starts_with(question) && above.ends_with(&lines[top..at])
        })
    };
    let over = (top..lines.len().saturating_sub(1)).rfind(ends_earlier_screen);
    &lines[over.map_or(top, |at| at + 1)..]
}
