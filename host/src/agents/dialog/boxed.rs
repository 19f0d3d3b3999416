//! A layout that several agents share: a box that holds a heading, the command in a box of its own, the question and a menu.

use super::menu::Menu;
use super::{GAP, Prompt, Shown, has_guards_ask, owned, without_trailing_blanks};

const SHELL_QUESTION_START: &str = "Allow execution of";
const SHELL_QUESTION: &str = "Do you want to run this command?";

/// A border and a space on either side.
const BORDER_COLUMNS: usize = 4;

pub struct BoxedDialog<'a, 'b> {
    pub question: &'b str,
    pub menu: Menu<'a, 'b>,
    /// All that stands above the question.
    body: &'a [&'b str],
    /// The inner box, if a shell command is asked about.
    command: Option<Frame<'a, 'b>>,
}

/// The rows inside the box with which the screen ends.
pub fn content<'b>(rows: &[&'b str]) -> Option<Vec<&'b str>> {
    Some(Frame::ending(without_notices(rows)?)?.content)
}

impl<'a, 'b> BoxedDialog<'a, 'b> {
    pub fn read(content: &'a [&'b str]) -> Option<Self> {
        let menu = Menu::ending(content)?;
        let (&question, body) = without_trailing_blanks(menu.above).split_last()?;
        let mut dialog = Self {
            question,
            menu,
            body,
            command: None,
        };
        if dialog.is_shell() {
            dialog.command = Frame::ending(without_trailing_blanks(body));
        }
        Some(dialog)
    }

    pub fn is_shell(&self) -> bool {
        self.question.starts_with(SHELL_QUESTION_START) || self.question == SHELL_QUESTION
    }

    /// The rows above the command.
    pub fn heading(&self) -> &[&'b str] {
        match &self.command {
            Some(frame) => frame.above,
            None => self.body,
        }
    }

    pub fn prompt(&self, agent: &'static str, is_from_hook: bool) -> Prompt {
        let shown = match &self.command {
            Some(frame) => command(frame),
            None => Shown::Unknown(owned(self.body)),
        };
        Prompt {
            agent: Some(agent),
            line: self.question.to_owned(),
            shown,
            keys: self.menu.keys(),
            is_from_hook: is_from_hook || has_guards_ask(self.body),
        }
    }
}

/// Warnings may stay on the screen below a dialog.
fn without_notices<'a, 'b>(rows: &'a [&'b str]) -> Option<&'a [&'b str]> {
    let (dialog, below) = rows.split_at(rows.iter().rposition(|row| row.starts_with('╰'))? + 1);
    let is_notice = |rows: &[&str]| match rows {
        [first, rest @ ..] => {
            first.starts_with('⚠') && rest.iter().all(|row| row.starts_with(['⚠', ' ']))
        }
        [] => true,
    };
    if !below.split(|row| row.is_empty()).all(is_notice) {
        return None;
    }
    Some(dialog)
}

fn command(call: &Frame) -> Shown {
    let mut rows = Vec::new();
    if !call.has_top {
        rows.push(GAP.to_owned());
    }
    for &row in &call.content {
        let marks_hidden_rows = row.starts_with("... ") && row.ends_with(" ...");
        rows.push(if marks_hidden_rows { GAP } else { row }.to_owned());
    }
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
        let width = bottom.chars().count().saturating_sub(BORDER_COLUMNS);
        Some(Self {
            above: topped.unwrap_or(above),
            content,
            width,
            has_top: topped.is_some(),
        })
    }
}
