//! opencode: a bar down the left, the command after `$ `, and buttons that only their colour selects.

use crate::agents::dialog::{
    GAP, Prompt, ScreenSize, Shown, has_guards_ask, inside, owned, squeezed,
    without_trailing_blanks,
};

const BAR: &str = "  ┃";
/// The columns of a row that the command cannot use.
const MARGIN_COLUMNS: usize = 10;
const QUESTION: &str = "△ Permission required";
const BUTTONS: [&str; 3] = ["Allow once", "Allow always", "Reject"];

/// The rows from the command down to the buttons when the dialog can grow no further. It then cuts the
/// command without a sign.
const FULL_ROWS: usize = 8;
/// In a lower pane it may have less room still.
const FULL_HEIGHT: usize = 20;

pub fn read(rows: &[&str], screen: ScreenSize) -> Option<Prompt> {
    let (transcript, dialog) = rows.split_at(
        rows.iter()
            .rposition(|row| !row.starts_with(BAR))
            .map_or(0, |row| row + 1),
    );
    let dialog = inside(dialog, "  ┃  ")?;
    let buttons = dialog
        .iter()
        .rposition(|row| squeezed(row).starts_with(&squeezed(&BUTTONS.concat())))?;
    let is_hint = |row: &&str| row.is_empty() || row.contains("select");
    let question = dialog.iter().position(|row| *row == QUESTION)?;
    if !dialog[buttons + 1..].iter().all(is_hint) {
        return None;
    }
    let body = dialog.get(question + 1..buttons)?;
    let shown = match body {
        [title, "", call @ ..]
            if title.trim() == "# Shell command" && call.first()?.starts_with("$ ") =>
        {
            let mut rows = owned(without_trailing_blanks(call));
            if (call.len() >= FULL_ROWS || screen.height < FULL_HEIGHT)
                && !is_repeated_whole(&rows, transcript)
            {
                rows.push(GAP.to_owned());
            }
            rows[0].drain(.."$ ".len());
            Shown::Command {
                rows,
                width: screen.width.saturating_sub(MARGIN_COLUMNS),
            }
        }
        _ => Shown::Unknown(owned(body)),
    };

    Some(Prompt {
        agent: Some("opencode"),
        line: QUESTION.to_owned(),
        shown,
        keys: vec!["Enter".to_owned()],
        is_from_hook: has_guards_ask(body),
    })
}

/// Whether the transcript, which is not cut, ends with just this command.
fn is_repeated_whole(command: &[String], transcript: &[&str]) -> bool {
    let start = transcript
        .iter()
        .rposition(|row| row.starts_with("     $ "))
        .unwrap_or(transcript.len());
    let repeated: String = transcript[start..]
        .iter()
        .take_while(|row| !row.starts_with("     ▣"))
        .copied()
        .collect();
    squeezed(&repeated) == squeezed(&command.concat())
}

/// Whether Enter means "once": the other two buttons look alike, so neither is the selected one.
pub fn has_once_selected(coloured_screen: &str) -> bool {
    let [_, always, reject] = BUTTONS.map(|label| {
        coloured_screen
            .rfind(label)
            .map(|at| colours_after(&coloured_screen[..at]))
    });
    always.is_some() && always == reject
}

/// The background, and whether colours are reversed, after this text.
fn colours_after(text: &str) -> (Vec<&str>, bool) {
    let (mut background, mut is_reversed) = (Vec::new(), false);
    for (codes, _) in text
        .split("\x1b[")
        .skip(1)
        .filter_map(|sequence| sequence.split_once('m'))
    {
        let mut codes = codes.split(';');
        while let Some(code) = codes.next() {
            let number: u8 = code
                .parse()
                .unwrap_or(if code.is_empty() { 0 } else { u8::MAX });
            // These three take a colour: after a 2 it has three parts, and otherwise one.
            let length = match number {
                38 | 48 | 58 if codes.next() == Some("2") => 3,
                38 | 48 | 58 => 1,
                _ => 0,
            };
            let colour: Vec<_> = [code]
                .into_iter()
                .chain(codes.by_ref().take(length))
                .collect();
            // 0 resets, 7 and 27 switch reversal, 49 resets the background, and the rest set it.
            match number {
                0 => {
                    background.clear();
                    is_reversed = false;
                }
                7 | 27 => is_reversed = number == 7,
                49 => background.clear(),
                40..=48 | 100..=107 => background = colour,
                _ => {}
            }
        }
    }
    (background, is_reversed)
}
