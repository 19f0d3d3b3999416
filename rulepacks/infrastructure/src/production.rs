//! What the rules about production share.

use grammar::Actions;
use rules_sdk::{Aim, Command, Fact, Finding};

/// As `grammar::actions!`, with selectors that load the pack only when the aim is production.
macro_rules! actions_on_production {
    ($($($selector:literal),+ => $patterns:expr;)+) => {
        const PROGRAMS: &[&str] = &[$($(concat!($selector, " aim=production")),+),+];
        const ACTIONS: grammar::Actions = grammar::Actions(&[
            $(grammar::ActionRow { selectors: &[$($selector),+], patterns: $patterns }),+
        ]);
    };
}
pub(crate) use actions_on_production;

/// Objects, with the target as the subject, if the command takes one of the actions on production.
pub fn check(actions: &Actions, command: &Command) -> Option<Finding> {
    name_target(actions.check(command)?, command)
}

pub fn name_target(finding: Finding, command: &Command) -> Option<Finding> {
    if command.aim() != Aim::Production {
        return None;
    }
    Some(finding.naming(&command.fact(Fact::AimName, "").pop()?))
}
