//! The settings with which an agent ignores a hook that is correctly installed.

use std::path::Path;

use super::Check;
use crate::agents::Agent;
use crate::agents::profile::Profile;
use crate::agents::switches::Switches;
use crate::system::Machine;

/// Each reason for which this agent, started in `project`, would skip guard's hook.
pub fn examine(agent: &Agent, project: &Path, machine: &Machine) -> Vec<Check> {
    let mut switches = Switches::new(agent, project, machine);
    if let Some(profile) = Profile::named(agent.name) {
        (profile.check_switches)(&mut switches);
    }
    let mut checks = Vec::new();
    for problem in switches.problems {
        let detail = format!("{} skips guard's hook: {}", agent.title, problem.cause);
        checks.push(Check::problem(agent.name, detail, problem.cure));
    }
    checks
}
