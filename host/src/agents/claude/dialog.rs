//! Claude Code: a rule, a title, the call between two dashed rules, notes, the question and a menu.

use crate::agents::dialog::menu::Menu;
use crate::agents::dialog::{
    GAP, Prompt, ScreenSize, Shown, has_guards_ask, inside, owned, without_trailing_blanks,
};

const QUESTION: &str = " Do you want to ";
const SHELL_TITLE: &str = " Bash command";
/// The columns of a row that the command cannot use.
const MARGIN_COLUMNS: usize = 4;
const WRITING: [&str; 3] = ["create ", "overwrite ", "make this edit to "];

pub fn read(rows: &[&str], _: ScreenSize) -> Option<Prompt> {
    let menu = Menu::ending(rows).filter(|menu| menu.pointer_column() == Some(1))?;
    let (question, above) = without_trailing_blanks(menu.above).split_last()?;
    let action = question.strip_prefix(QUESTION)?;
    let top = above.iter().rposition(|row| is_rule(row, '─'));
    let body = &above[top.map_or(0, |top| top + 1)..];
    let is_scrolled = rows[menu.above.len()..]
        .iter()
        .any(|row| row.contains("more line"));
    let title = top.and(body.first());

    let parts: Vec<_> = body.split(|row| is_rule(row, '╌')).collect();
    let is_shell = title.is_some_and(|title| title.starts_with(SHELL_TITLE));
    let width = body
        .iter()
        .rfind(|row| is_rule(row, '╌'))
        .map_or(0, |rule| {
            rule.chars().count().saturating_sub(MARGIN_COLUMNS)
        });
    let shown = match (&parts[..], written_file(action)) {
        (_, Some(name)) => Shown::Tool {
            verb: "write ",
            target: format!("/{name}"),
        },
        ([_, call, _], _) if is_shell => command(call, width, is_scrolled)?,
        ([.., call, _], _) if title.is_none() => command(call, width, true)?,
        ([_, call, _], _) => {
            other_tool(title?, call).unwrap_or_else(|| Shown::Unknown(owned(body)))
        }
        // Earlier versions do not set the command apart from its description.
        ([[_, rest @ ..]], _) if is_shell && !is_scrolled => Shown::Prose(owned(rest)),
        _ if title.is_some() => Shown::Unknown(owned(body)),
        _ => return None,
    };
    let notes = parts.last()?;
    Some(Prompt {
        agent: Some("claude"),
        line: question.trim().to_owned(),
        shown,
        keys: menu.keys(),
        is_from_hook: has_guards_ask(body) || notes.iter().any(|row| row.contains("Hook ")),
    })
}

fn is_rule(row: &str, stroke: char) -> bool {
    !row.is_empty() && row.chars().all(|character| character == stroke)
}

fn command(call: &[&str], width: usize, is_cut: bool) -> Option<Shown> {
    let mut rows = owned(&inside(call, " │ ").or_else(|| inside(call, " "))?);
    if is_cut {
        rows.insert(0, GAP.to_owned());
    }
    Some(Shown::Command { rows, width })
}

fn written_file(action: &str) -> Option<&str> {
    WRITING
        .iter()
        .find_map(|verb| action.strip_prefix(verb)?.strip_suffix('?'))
}

fn other_tool(title: &str, call: &[&str]) -> Option<Shown> {
    let call: String = call
        .iter()
        .map(|row| row.trim_start_matches([' ', '│']))
        .collect();
    let (verb, target) = match title.trim() {
        "Read file" => ("read ", call.strip_prefix("Read(")?.strip_suffix(')')?),
        "Fetch" => ("", call.strip_prefix("url:")?.split_once("prompt:")?.0),
        _ => return None,
    };
    Some(Shown::Tool {
        verb,
        target: target.to_owned(),
    })
}
