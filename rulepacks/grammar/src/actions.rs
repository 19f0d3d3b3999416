use rules_sdk::{Command, Finding};

use crate::{Cli, listed};

/// The actions that a rule objects to, program by program. Build it with [`actions!`](crate::actions).
pub struct Actions(pub &'static [(&'static str, &'static str)]);

/// Defines a rule's `PROGRAMS` and `ACTIONS` from one table, so that its selectors cannot fall
/// out of step with its check. A row gives selectors, then patterns as [`Cli::does`] reads them.
#[macro_export]
macro_rules! actions {
    ($($($selector:literal),+ => $patterns:expr;)+) => {
        const PROGRAMS: &[&str] = &[$($($selector),+),+];
        const ACTIONS: $crate::Actions = $crate::Actions(&[$((concat!($($selector, ","),+), $patterns)),+]);
    };
}

impl Actions {
    /// Objects if the command would really take one of the actions.
    pub fn check(&self, command: &Command) -> Option<Finding> {
        let selects = |selector: &str| {
            listed(
                selector.split(' ').next().unwrap_or_default(),
                command.program(),
            )
        };
        let mut rows = self
            .0
            .iter()
            .filter(|(selectors, _)| selectors.split(',').any(selects));
        let cli = Cli::new(command);
        (rows.any(|(_, patterns)| cli.does(patterns)) && !cli.is_rehearsal()).then(Finding::new)
    }
}
