use rules_sdk::{Command, Finding, matches_any};

use crate::Cli;

/// The actions that a rule objects to, program by program. Build it with [`actions!`](crate::actions).
pub struct Actions(pub &'static [ActionRow]);

pub struct ActionRow {
    /// Each starts with a program's main name.
    pub selectors: &'static [&'static str],
    pub patterns: &'static str,
}

/// Defines a rule's `PROGRAMS` and `ACTIONS` from one table, so that its selectors cannot fall
/// out of step with its check. A row gives selectors, then patterns as [`Cli::does`] reads them.
#[macro_export]
macro_rules! actions {
    ($($($selector:literal),+ => $patterns:expr;)+) => {
        const PROGRAMS: &[&str] = &[$($($selector),+),+];
        const ACTIONS: $crate::Actions = $crate::Actions(&[
            $($crate::ActionRow { selectors: &[$($selector),+], patterns: $patterns }),+
        ]);
    };
}

impl Actions {
    /// Objects if the command would really take one of the actions.
    pub fn check(&self, command: &Command) -> Option<Finding> {
        if !self.concern(command) {
            return None;
        }
        let cli = Cli::new(command);
        let acts = self
            .0
            .iter()
            .any(|row| row.is_for(command) && cli.does(row.patterns));
        Finding::when(acts && !cli.is_rehearsal())
    }

    /// Whether any row is for the command's program.
    pub fn concern(&self, command: &Command) -> bool {
        self.0.iter().any(|row| row.is_for(command))
    }
}

impl ActionRow {
    fn is_for(&self, command: &Command) -> bool {
        self.selectors.iter().any(|selector| {
            let program = selector.split(' ').next().unwrap_or_default();
            matches_any(&[program], command.main_name())
        })
    }
}
