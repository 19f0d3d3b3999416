//! Gemini CLI and Copilot CLI: a box that holds a heading, the command in a box of its own, the question and a menu.

use super::menu::Menu;
use super::{GAP, Prompt, Screen, Shown, has_guards_ask, owned, without_trailing_blanks};

pub fn read(rows: &[&str], _: &Screen) -> Option<Prompt> {
    let dialog = Frame::ending(without_notices(rows)?)?;
    let menu = Menu::ending(&dialog.content)?;
    let (question, body) = without_trailing_blanks(menu.above).split_last()?;
    let agent = match *question {
        _ if menu.offers("llow once") => "gemini",
        _ if question.starts_with("Do you want to ") => "copilot",
        _ => return None,
    };
    let is_shell = question.starts_with("Allow execution of")
        || *question == "Do you want to run this command?";
    let call = Frame::ending(without_trailing_blanks(body)).filter(|_| is_shell);
    let heading = call.as_ref().map_or(body, |call| call.above);
    // Gemini indents the further rows of its heading, and a hook's message stands out below them.
    let is_from_hook = match agent {
        "gemini" => {
            is_shell
                && heading
                    .iter()
                    .skip(1)
                    .any(|row| !row.is_empty() && !row.starts_with(' '))
        }
        _ => heading.first() == Some(&"Hook permission request"),
    };
    Some(Prompt {
        agent: Some(agent),
        line: (*question).to_owned(),
        shown: call
            .as_ref()
            .map_or_else(|| Shown::Unknown(owned(body)), command),
        keys: menu.keys(),
        is_from_hook: is_from_hook || has_guards_ask(body),
    })
}

/// Gemini keeps its warnings below a dialog.
fn without_notices<'a, 'b>(rows: &'a [&'b str]) -> Option<&'a [&'b str]> {
    let (dialog, below) = rows.split_at(rows.iter().rposition(|row| row.starts_with('╰'))? + 1);
    let is_notice = |rows: &[&str]| match rows {
        [first, rest @ ..] => {
            first.starts_with('⚠') && rest.iter().all(|row| row.starts_with(['⚠', ' ']))
        }
        [] => true,
    };
    below
        .split(|row| row.is_empty())
        .all(is_notice)
        .then_some(dialog)
}

fn command(call: &Frame) -> Shown {
    let is_marker = |row: &str| row.starts_with("... ") && row.ends_with(" ...");
    let rows = call
        .content
        .iter()
        .map(|&row| if is_marker(row) { GAP } else { row });
    let rows = (!call.has_top)
        .then_some(GAP)
        .into_iter()
        .chain(rows)
        .map(str::to_owned)
        .collect();
    Shown::Command {
        rows,
        width: call.width,
    }
}

struct Frame<'a, 'b> {
    above: &'a [&'b str],
    content: Vec<&'b str>,
    /// The room for content.
    width: usize,
    has_top: bool,
}

impl<'a, 'b> Frame<'a, 'b> {
    /// The box whose bottom is the last row.
    fn ending(rows: &'a [&'b str]) -> Option<Self> {
        let (bottom, rows) = rows
            .split_last()
            .filter(|(bottom, _)| bottom.starts_with('╰'))?;
        let within = |row: &&'b str| Some(row.strip_prefix("│ ")?.strip_suffix('│')?.trim_end());
        let mut content: Vec<_> = rows.iter().rev().map_while(within).collect();
        content.reverse();
        let above = &rows[..rows.len() - content.len()];
        let topped = above
            .split_last()
            .filter(|(top, _)| top.starts_with('╭'))
            .map(|(_, above)| above);
        let width = bottom.chars().count().saturating_sub(4);
        Some(Self {
            above: topped.unwrap_or(above),
            content,
            width,
            has_top: topped.is_some(),
        })
    }
}
