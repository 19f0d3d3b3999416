//! Gemini CLI: a box whose menu offers "Allow once" or "Yes, allow once".

use crate::agents::dialog::boxed::{self, BoxedDialog};
use crate::agents::dialog::{Prompt, ScreenSize};

pub fn read(rows: &[&str], _: ScreenSize) -> Option<Prompt> {
    let content = boxed::content(rows)?;
    let dialog = BoxedDialog::read(&content)?;
    if !dialog.menu.offers("llow once") {
        return None;
    }
    // The further rows of its heading are indented, and a hook's message stands out below them.
    let stands_out = |row: &&str| !row.is_empty() && !row.starts_with(' ');
    let is_from_hook = dialog.is_shell() && dialog.heading().iter().skip(1).any(stands_out);
    Some(dialog.prompt("gemini", is_from_hook))
}
