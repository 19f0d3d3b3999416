//! What the rules about resets share.

use grammar::Actions;
use rules_sdk::{Aim, Command, Finding};

/// Objects to the actions, unless the command is aimed at something that is made to be thrown away.
pub fn check_unless_disposable(actions: &Actions, command: &Command) -> Option<Finding> {
    let finding = actions.check(command)?;
    if command.aim() == Aim::Disposable {
        return None;
    }
    Some(finding)
}
