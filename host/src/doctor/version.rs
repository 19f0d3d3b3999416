//! Which version of an agent is installed, and whether guard was tested with it.

use std::process::{Command, Stdio};
use std::time::Duration;

use super::{Check, program};
use crate::agents::{Agent, programs};
use crate::catalogue;
use crate::system::Machine;

const PATIENCE: Duration = Duration::from_secs(15);

/// Asks the agent's program, which can take seconds.
pub fn installed(agent: &Agent, machine: &Machine) -> Option<String> {
    // Some agents set up their folders on any start, after which they would count as in use.
    if !agent.is_in_use(machine) {
        return None;
    }
    let aliases = agent.entry().aliases.iter().map(String::as_str);
    let path = std::iter::once(agent.name)
        .chain(aliases)
        // This leaves out editors, which might open a window.
        .filter(|name| catalogue::agents::named(name).is_some())
        .find_map(|name| programs::named(name, machine).next())?;
    let scratch = tempfile::tempdir().ok()?;
    let mut command = Command::new(path);
    command
        .arg("--version")
        .env("HOME", &machine.home)
        .stdin(Stdio::null());
    let outcome = program::run(&mut command, scratch.path(), PATIENCE).ok()?;
    if outcome.code != Some(0) {
        return None;
    }
    number_in(&outcome.stdout).or_else(|| number_in(&outcome.stderr))
}

/// The first run of digits and dots that has three parts or more.
fn number_in(text: &str) -> Option<String> {
    text.split(|character: char| !character.is_ascii_digit() && character != '.')
        .map(|run| run.trim_matches('.'))
        .find(|run| run.split('.').filter(|part| !part.is_empty()).count() >= 3)
        .map(str::to_owned)
}

pub fn is_tested(agent: &Agent, version: &str) -> bool {
    let version = format!("{version}.");
    let mut lines = agent.entry().tested.iter();
    lines.any(|line| version.starts_with(&format!("{line}.")))
}

pub fn check(agent: &Agent, version: Option<&str>) -> Check {
    let tested = match agent.entry().tested.as_slice() {
        [] => "guard has not been tested with the real program".to_owned(),
        lines => format!("guard was tested with {}.x", lines.join(".x and ")),
    };
    let title = agent.title;
    match version {
        Some(version) if is_tested(agent, version) => {
            Check::ok(agent.name, format!("{title} {version}; {tested}"))
        }
        Some(version) => Check::warning(
            agent.name,
            format!("{title} {version} is untested; {tested}"),
            "To see a denial hold, ask it to run `touch ~/.config/guard/config.toml`.",
        ),
        None => Check::ok(agent.name, format!("{title}, version unknown; {tested}")),
    }
}
