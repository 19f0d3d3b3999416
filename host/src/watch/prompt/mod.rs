//! Reading a live prompt off the bottom of a screen: an agent's dialog, or a plain question.

pub mod plain;
#[cfg(test)]
mod tests;

use super::tmux::Screen;
use crate::agents::PROFILES;
use crate::agents::dialog::ScreenSize;
pub use crate::agents::dialog::{GAP, Prompt, Shown, squeezed};
use crate::agents::profile::Profile;

impl Prompt {
    pub fn on(screen: &Screen, plain: &plain::Patterns) -> Option<Self> {
        let size = ScreenSize {
            width: screen.width,
            height: screen.height,
        };
        for rows in [&screen.rows, &screen.lines] {
            let rows: Vec<_> = rows.iter().map(String::as_str).collect();
            for profile in PROFILES {
                if let Some(dialog) = &profile.dialog
                    && let Some(prompt) = (dialog.read)(&rows, size)
                {
                    return Some(prompt);
                }
            }
        }
        plain.read(screen)
    }

    /// The test that the coloured screen must pass before its keys are sent, if its agent has one.
    pub fn selection_test(&self) -> Option<fn(&str) -> bool> {
        Profile::named(self.agent?)?
            .dialog
            .as_ref()?
            .has_once_selected
    }

    /// What stays the same when the pane is resized or the selection moves.
    pub fn identity(&self) -> String {
        let call = match &self.shown {
            Shown::Command { rows, .. } | Shown::Prose(rows) | Shown::Unknown(rows) => {
                rows.concat()
            }
            Shown::Tool { verb, target } => [*verb, target].concat(),
        };
        squeezed(&format!("{call}{}{}", self.line, self.is_from_hook))
    }

    /// AgentSentinel's name for its type.
    pub fn kind(&self) -> &'static str {
        let line = self.line.to_lowercase();
        let kinds = [
            ("tool request", "ToolRequest"),
            ("allow", "Allow"),
            ("proceed", "Proceed"),
            ("approve", "Approve"),
            ("confirm", "Confirm"),
        ];
        kinds
            .into_iter()
            .find(|(word, _)| line.contains(word))
            .map_or("Allow", |(_, kind)| kind)
    }
}
