//! Codex CLI: the question, a reason, the command after `$ `, and a menu. It draws no border.

use crate::agents::dialog::menu::Menu;
use crate::agents::dialog::{
    GAP, Prompt, ScreenSize, Shown, has_guards_ask, inside, owned, without_trailing_blanks,
};

const MARGIN: &str = "  ";
/// The columns of a row that the command cannot use.
const MARGIN_COLUMNS: usize = 4;
const QUESTION: &str = "Would you like to ";
const SHELL_QUESTION: &str = "Would you like to run the following command?";

pub fn read(rows: &[&str], screen: ScreenSize) -> Option<Prompt> {
    let menu = Menu::ending(rows).filter(|menu| menu.pointer_column() == Some(0))?;
    let indented = menu
        .above
        .rsplit(|row| !row.is_empty() && !row.starts_with(MARGIN))
        .next()?;
    let indented = inside(without_trailing_blanks(indented), MARGIN)?;
    // The topmost, since the command can hold the question too.
    let (question, body) =
        indented[indented.iter().position(|row| row.starts_with(QUESTION))?..].split_first()?;
    let shown = match *question {
        SHELL_QUESTION => Shown::Command {
            rows: command(body),
            width: screen.width.saturating_sub(MARGIN_COLUMNS),
        },
        _ => Shown::Unknown(owned(body)),
    };

    Some(Prompt {
        agent: Some("codex"),
        line: (*question).to_owned(),
        shown,
        keys: menu.keys(),
        is_from_hook: has_guards_ask(body),
    })
}

fn command(body: &[&str]) -> Vec<String> {
    let starts: Vec<_> = (0..body.len())
        .filter(|&row| body[row].starts_with("$ "))
        .collect();
    let Some(&start) = starts.last() else {
        return vec![GAP.to_owned()];
    };
    let mut rows = owned(&body[start..]);
    rows[0].drain(.."$ ".len());
    for row in rows.iter_mut().filter(|row| row.starts_with("[…")) {
        GAP.clone_into(row);
    }
    // The reason and the command can each hold such a row, so nothing says which one is the start.
    if starts.len() > 1 {
        rows.insert(0, GAP.to_owned());
    }
    rows
}
