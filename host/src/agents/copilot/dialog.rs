//! Copilot CLI: a box whose question starts with "Do you want to".

use crate::agents::dialog::boxed::{self, BoxedDialog};
use crate::agents::dialog::{Prompt, ScreenSize};

pub fn read(rows: &[&str], _: ScreenSize) -> Option<Prompt> {
    let content = boxed::content(rows)?;
    let dialog = BoxedDialog::read(&content)?;
    if !dialog.question.starts_with("Do you want to ") {
        return None;
    }
    let is_from_hook = dialog.heading().first() == Some(&"Hook permission request");
    Some(dialog.prompt("copilot", is_from_hook))
}
