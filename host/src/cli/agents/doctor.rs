//! `guard doctor`

use std::io::{self, Write};
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};

use crate::agents::message::clean;
use crate::agents::{self, Agent};
use crate::cli::json::write_json;
use crate::doctor::{self, Report, Status};
use crate::system::Machine;

/// Prove that guard is live, and say how to mend it if not
///
/// Exits with 0 when protected, and with 1 when not.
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
        let mut report = doctor::examine(&agents, named, &super::project(machine), machine);
        for check in &mut report.checks {
            check.detail = clean(&check.detail);
            check.cure = check.cure.as_deref().map(clean);
        }
        let mut out = anstream::stdout().lock();
        if self.json {
            write_json(&mut out, &report)?;
        } else {
            show(&mut out, &report)?;
        }
        Ok(if report.protected {
            ExitCode::SUCCESS
        } else {
            ExitCode::FAILURE
        })
    }
}

fn show(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let problems = report
        .checks
        .iter()
        .filter(|check| check.status == Status::Problem);
    let (answer, status) = match problems.count() {
        0 => ("Protected.".to_owned(), Status::Ok),
        1 => ("Not protected: 1 problem.".to_owned(), Status::Problem),
        count => (format!("Not protected: {count} problems."), Status::Problem),
    };
    writeln!(out, "{0}{answer}{0:#}\n", style(status))?;
    for check in &report.checks {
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

fn style(status: Status) -> Style {
    let colour = match status {
        Status::Ok => AnsiColor::Green,
        Status::Warning => AnsiColor::Yellow,
        Status::Problem => AnsiColor::Red,
    };
    colour.on_default().bold()
}
