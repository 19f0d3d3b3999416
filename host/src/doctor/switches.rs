//! The settings with which an agent ignores a hook that is correctly installed, and an administrator's own hooks.

use std::collections::BTreeSet;
use std::path::Path;

use super::{Check, entries};
use crate::agents::profile::Profile;
use crate::agents::switches::{self, Switches};
use crate::agents::wiring::{codex_trust, managed};
use crate::agents::{Agent, Wiring};
use crate::system::Machine;

/// Each reason for which this agent, started in `project`, would skip guard's hook.
pub fn examine(agent: &Agent, project: &Path, machine: &Machine) -> Vec<Check> {
    examine_version(agent, None, project, machine)
}

/// The same, with the reasons that hold only for this version of the agent.
pub(super) fn examine_version(
    agent: &Agent,
    version: Option<&str>,
    project: &Path,
    machine: &Machine,
) -> Vec<Check> {
    let mut switches = Switches::new(agent, project, machine);
    switches.version = version;
    switches.has_managed_hook = !managed_lines(agent, machine).is_empty();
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

/// Whether recording the user's trust in the hook would mend this problem.
pub(crate) fn is_lack_of_trust(check: &Check) -> bool {
    check.cure.as_deref() == Some(codex_trust::CURE)
}

/// The lines with which the managed settings run guard before every tool.
pub(super) fn managed_lines(agent: &Agent, machine: &Machine) -> BTreeSet<String> {
    let mut lines = BTreeSet::new();
    let Wiring::Settings {
        entries: wanted, ..
    } = agent.wiring
    else {
        lines.extend(managed::plugin_line(agent, machine));
        return lines;
    };
    for file in agent.managed_files(machine) {
        let (as_json, mut found) = (switches::load(&file).to_string(), BTreeSet::new());
        if entries::in_settings(agent, &as_json, wanted, &mut found).is_ok() {
            lines.extend(found);
        }
    }
    lines
}

/// A note for each managed file that could hide a switch.
pub(super) fn unreadable(agent: &Agent, machine: &Machine) -> Vec<Check> {
    let mut checks = Vec::new();
    for file in agent.managed_files(machine) {
        if let Err(error) = switches::try_load(&file) {
            checks.push(Check::warning(
                agent.name,
                format!(
                    "cannot tell whether {} switches hooks off: {error:#}",
                    file.display()
                ),
                "Ask your administrator to mend that file.",
            ));
        }
    }
    checks
}
