//! `guard doctor`

use std::io::{self, Write};
use std::process::ExitCode;

use crate::agents::message::clean;
use crate::agents::{self, Agent};
use crate::cli::json::write_json;
use crate::cli::layout::style;
use crate::doctor::standing::State;
use crate::doctor::{self, Examination};
use crate::system::Machine;

/// Test that guard is working, and say how to mend it if not
///
/// Exits with 1 if it finds a problem, and otherwise with 0.
#[derive(clap::Args)]
pub struct Doctor {
    /// The agents to examine [default: every one that is installed]
    #[arg(value_name = "AGENT", value_parser = super::agent_name())]
    agents: Vec<&'static Agent>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

impl Doctor {
    pub fn run(self, machine: &Machine) -> anyhow::Result<ExitCode> {
        let named = !self.agents.is_empty();
        let mut agents = self.agents;
        if !named {
            agents.extend(agents::ALL);
            agents.retain(|agent| agent.is_installed(machine));
        }
        let mut found = doctor::examine_fully(&agents, named, &super::project(machine), machine);
        for check in &mut found.report.checks {
            check.detail = clean(&check.detail);
            check.cure = check.cure.as_deref().map(clean);
        }
        let mut out = anstream::stdout().lock();
        if self.json {
            write_json(&mut out, &found)?;
        } else {
            show(&mut out, &found)?;
        }
        Ok(if found.report.protected {
            ExitCode::SUCCESS
        } else {
            ExitCode::FAILURE
        })
    }
}

fn show(out: &mut impl Write, found: &Examination) -> io::Result<()> {
    writeln!(out, "{0}{1}{0:#}", style(found.status()), found.summary)?;
    if !found
        .agents
        .windows(2)
        .all(|pair| pair[0].state == pair[1].state)
    {
        show_groups(out, found)?;
    }
    writeln!(out)?;
    for check in &found.report.checks {
        writeln!(
            out,
            "{0}{1:8}{0:#} {2:9} {3}",
            style(check.status),
            check.status,
            check.subject,
            check.detail
        )?;
        if let Some(cure) = &check.cure {
            writeln!(out, "{:18} {cure}", "")?;
        }
    }
    Ok(())
}

/// Names the agents in each state.
fn show_groups(out: &mut impl Write, found: &Examination) -> io::Result<()> {
    let groups = [
        (State::Protected, "Calls reach guard:"),
        (State::Unproved, "Not proved yet:"),
        (State::Broken, "Not working:"),
        (State::NotWired, "Not wired:"),
    ];
    for (state, label) in groups {
        let agents = found.agents.iter().filter(|agent| agent.state == state);
        let titles: Vec<_> = agents.map(|agent| agent.title).collect();
        if !titles.is_empty() {
            writeln!(out, "{label:18} {}", titles.join(", "))?;
        }
    }
    Ok(())
}
