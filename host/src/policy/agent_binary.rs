//! Whether an agent's binary lies in a folder that this policy trusts.

use std::path::Path;

use guard_analysis::agent_binary::{self, FurtherFolders};
pub use guard_analysis::agent_binary::{Standing, locate};

use super::Policy;
use crate::model::Analysis;
use crate::system::Machine;

pub fn standing(binary: &Path, policy: &Policy, machine: &Machine) -> Standing {
    agent_binary::standing(binary, policy.further_folders(machine), machine)
}

impl Policy {
    /// Notes on each command that starts an agent which one it is, and whether its binary is out of place.
    pub fn note_agents(&self, analysis: &mut Analysis, machine: &Machine) {
        agent_binary::note_agents(
            analysis,
            machine,
            &self.project,
            self.further_folders(machine),
        );
    }

    fn further_folders<'a>(&'a self, machine: &'a Machine) -> FurtherFolders<'a> {
        let setting = &self.trusted_cli_dirs;
        FurtherFolders {
            configured: setting.value.as_deref().unwrap_or_default(),
            listed: if setting.locked {
                None
            } else {
                machine.var("OMC_TRUSTED_CLI_DIRS")
            },
        }
    }
}
