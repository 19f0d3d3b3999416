//! `guard init`

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};

use crate::agents::wiring::change::Change;
use crate::agents::{self, Agent, programs, wiring};
use crate::doctor::switches;
use crate::facts::secrets::redact;
use crate::packs;
use crate::system::Machine;
use crate::system::text::printable;

/// Wire guard into your agents' hooks, keeping every other setting
#[derive(clap::Args)]
pub struct Init {
    /// The agents to wire [default: every one that is installed]
    #[arg(value_name = "AGENT", value_parser = super::agent_name())]
    agents: Vec<&'static Agent>,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Take guard out again
    #[arg(long)]
    undo: bool,
    /// Also record in Codex's config that you trust the hook, which Codex otherwise asks at its next start
    #[arg(long, conflicts_with = "undo")]
    trust: bool,
    /// Do not ask before changing the agents that were found
    #[arg(long, short)]
    yes: bool,
}

impl Init {
    pub fn run(self, machine: &Machine) -> anyhow::Result<ExitCode> {
        let chosen = |agent: &&Agent| {
            if self.agents.is_empty() {
                agent.is_installed(machine)
            } else {
                self.agents.iter().any(|named| named.name == agent.name)
            }
        };
        let agents: Vec<_> = agents::ALL.into_iter().filter(chosen).collect();
        ensure!(
            self.undo || !agents.is_empty(),
            "found no agent on this machine. Name one, as in `guard init claude`, or use `guard exec -- AGENT`"
        );

        let mut out = io::stdout().lock();
        let (mut changes, mut failures) = (Vec::new(), Vec::new());
        let guard = programs::stable_guard(machine)?;
        for agent in &agents {
            let plan = if self.undo {
                wiring::disconnect(agent, machine)
            } else {
                wiring::connect(agent, &guard, self.trust, machine)
            };
            match plan {
                Ok(plan) => {
                    self.show(&mut out, agent, &plan)?;
                    changes.extend(plan);
                }
                Err(error) => failures.push(format!("{error:#}. Mend it, then run this again")),
            }
        }

        if self.dry_run || !(changes.is_empty() || self.confirmed(&mut out)?) {
            writeln!(out, "Nothing was changed.")?;
        } else {
            for change in &changes {
                if let Err(error) = change.apply(machine) {
                    failures.push(format!("{error:#}"));
                }
            }
            if !self.undo {
                packs::warm_cache(machine)
                    .context("the hooks are in place, but the packs are not ready")?;
                point_out_switches(&mut out, &agents, machine)?;
            }
            match (failures.is_empty(), self.undo) {
                (true, false) => writeln!(
                    out,
                    "Done. Restart any running agent; `guard doctor` says whether guard is live."
                )?,
                (true, true) => writeln!(out, "Done.")?,
                (false, _) => {}
            }
        }
        if !failures.is_empty() {
            bail!("{}", failures.join("\n"));
        }
        Ok(ExitCode::SUCCESS)
    }

    fn show(&self, out: &mut impl Write, agent: &Agent, plan: &[Change]) -> io::Result<()> {
        if plan.is_empty() {
            writeln!(
                out,
                "{}: {}",
                agent.title,
                if self.undo {
                    "not wired"
                } else {
                    "already wired"
                }
            )?;
        }
        for change in plan {
            let verb = match (&change.before, &change.after) {
                (None, _) => "create",
                (_, None) => "remove",
                _ => "edit",
            };
            writeln!(
                out,
                "{}: {verb} {}",
                agent.title,
                printable(&change.path.to_string_lossy(), 500)
            )?;
            if self.dry_run || self.agents.is_empty() {
                show_difference(out, change)?;
            }
        }
        Ok(())
    }

    fn confirmed(&self, out: &mut impl Write) -> io::Result<bool> {
        if self.yes
            || !self.agents.is_empty()
            || !io::stdin().is_terminal()
            || !io::stdout().is_terminal()
        {
            return Ok(true);
        }
        write!(out, "Go ahead? [Y/n] ")?;
        out.flush()?;
        let mut answer = String::new();
        Ok(io::stdin().read_line(&mut answer)? > 0
            && matches!(&*answer.trim().to_lowercase(), "" | "y" | "yes"))
    }
}

/// Shows the stretch between the lines that stay the same at either end.
fn show_difference(out: &mut impl Write, change: &Change) -> io::Result<()> {
    let [old, new] = [&change.before, &change.after].map(|text| {
        text.as_deref()
            .unwrap_or_default()
            .lines()
            .collect::<Vec<_>>()
    });
    let start = old
        .iter()
        .zip(&new)
        .take_while(|(old, new)| old == new)
        .count();
    let end = old[start..]
        .iter()
        .rev()
        .zip(new[start..].iter().rev())
        .take_while(|(old, new)| old == new)
        .count();
    for (sign, lines) in [('-', old), ('+', new)] {
        for line in &lines[start..lines.len() - end] {
            writeln!(
                out,
                "  {sign} {}",
                printable(&redact(&line.replace('\t', "  ")), 1000)
            )?;
        }
    }
    Ok(())
}

fn point_out_switches(
    out: &mut impl Write,
    agents: &[&Agent],
    machine: &Machine,
) -> io::Result<()> {
    let project = super::project(machine);
    for check in agents
        .iter()
        .flat_map(|agent| switches::examine(agent, &project, machine))
    {
        writeln!(
            out,
            "Not live yet. {}. {}",
            printable(&check.detail, 1000),
            check.cure.unwrap_or_default()
        )?;
    }
    Ok(())
}
