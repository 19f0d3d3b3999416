//! As much of the examination as needs no program started and no file written, for `guard status`.

use std::path::Path;

use super::history::History;
use super::standing::{Standing, State};
use super::{Check, Examination, exceptions, no_front_end, not_wired, saves, settings, shims};
use crate::agents::{self, programs};
use crate::policy::Policy;
use crate::system::Machine;

pub fn glance(policy: &Policy, machine: &Machine) -> Examination {
    let project = &policy.project;
    let history = History::read_only(machine);
    let (mut checks, mut standings) = (Vec::new(), Vec::new());
    for agent in agents::ALL {
        if !agent.is_installed(machine) {
            continue;
        }
        let mut standing = Standing::of(agent, None, &history, project, machine);
        if standing.state == State::NotWired {
            checks.push(not_wired(agent, &standing, false, machine));
        } else if let Some(problem) = missing_program(&standing) {
            standing.state = State::Broken;
            checks.push(problem);
        }
        checks.extend(standing.checks.iter().cloned());
        standings.push(standing);
    }
    checks.extend(shims::examine(machine));
    checks.extend(no_front_end(&standings, &checks));
    checks.extend(settings(project, machine));
    if let Err(error) = &history {
        let cure = "Make it an ordinary file that you can read and write.";
        checks.push(Check::warning("log", format!("{error:#}"), cure));
    }
    checks.extend(saves::examine(project, machine));
    checks.extend(exceptions::examine(policy, machine));
    Examination::new(standings, checks)
}

/// Stands in for the trial, so that yesterday's call does not vouch for a guard that has gone since.
fn missing_program(standing: &Standing) -> Option<Check> {
    for line in &standing.lines {
        let program = shlex::Shlex::new(line).next().unwrap_or_default();
        if program.starts_with('/') && !programs::is_executable(Path::new(&program)) {
            return Some(Check::problem(
                standing.name,
                format!("its hook runs {program}, which is missing or not executable"),
                format!("Run `guard init {}`.", standing.name),
            ));
        }
    }
    None
}
