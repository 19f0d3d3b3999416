//! `guard init`

mod show;
mod system;

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};

use crate::agents::wiring::change::Change;
use crate::agents::{self, Agent, installation, programs, wiring};
use crate::cli::layout::wrapped;
use crate::doctor::{Check, switches};
use crate::packs;
use crate::system::Machine;

/// What `init` does for one agent, and what comes of it.
struct Work {
    agent: &'static Agent,
    changes: Vec<Change>,
    failures: Vec<String>,
    /// The reasons for which it skips the hook, though it is wired.
    switches: Vec<Check>,
}

/// Connect guard to your agents
///
/// Adds a hook to each agent's settings, so that the agent runs guard before every tool call. All
/// your other settings are kept. Restart the agent afterwards.
#[derive(clap::Args)]
pub struct Init {
    /// The agents to connect [default: every one that is installed]
    #[arg(value_name = "AGENT", value_parser = super::agent_name())]
    agents: Vec<&'static Agent>,
    /// Show the lines that would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Take guard's hook out of the agents' settings again
    #[arg(long)]
    undo: bool,
    /// Also tell Codex that you trust the hook. Codex skips it until you do
    #[arg(long, conflicts_with = "undo")]
    trust: bool,
    /// Do not ask first. This does not imply --trust
    #[arg(long, short)]
    yes: bool,
    /// Connect guard for every user of this machine, through the agents' managed settings. Needs
    /// root
    #[arg(long, conflicts_with = "trust")]
    system: bool,
    /// With --system, write below this folder in place of /, as for an image or a package
    #[arg(long, value_name = "DIR", requires = "system")]
    root: Option<PathBuf>,
    /// With --system, the path at which the hooks run guard [default: this program's]
    #[arg(
        long,
        value_name = "PATH",
        requires = "system",
        conflicts_with = "undo"
    )]
    binary: Option<PathBuf>,
}

impl Init {
    pub fn run(self, machine: &Machine) -> anyhow::Result<ExitCode> {
        if self.system {
            return system::run(&self, machine);
        }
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

        let guard = if self.undo {
            programs::stable_guard(machine)?
        } else {
            installation::lasting_guard(machine)?
        };
        let mut works = Vec::new();
        for agent in agents {
            works.push(self.plan(agent, &guard, machine));
        }
        let out = &mut io::stdout().lock();
        if !self.undo
            && let Some(warning) = installation::warning(&guard)
        {
            writeln!(out, "{}", wrapped(&warning, 0))?;
        }
        if self.dry_run {
            show::plans(out, &works, self.undo, machine)?;
            writeln!(out, "Nothing was changed.")?;
        } else if !self.is_confirmed(out, &works)? {
            writeln!(out, "Nothing was changed.")?;
        } else if self.undo {
            for work in &mut works {
                work.apply(machine);
            }
            show::unwired(out, &works, machine)?;
        } else {
            self.wire(out, &mut works, &guard, machine)?;
        }

        finish(works)
    }

    fn plan(&self, agent: &'static Agent, guard: &Path, machine: &Machine) -> Work {
        if self.undo {
            Work::new(agent, wiring::disconnect(agent, machine))
        } else {
            Work::new(agent, wiring::connect(agent, guard, self.trust, machine))
        }
    }

    fn wire(
        &self,
        out: &mut impl Write,
        works: &mut [Work],
        guard: &Path,
        machine: &Machine,
    ) -> anyhow::Result<()> {
        let project = super::project(machine);
        for work in works.iter_mut() {
            work.apply(machine);
            work.switches = switches::examine(work.agent, &project, machine);
            if work.failures.is_empty() && work.lacks_trust() && self.may_ask() {
                let question = format!(
                    "{} skips a hook until you trust it. Record your trust now?",
                    work.agent.title
                );
                if agrees(out, &question)? {
                    work.record_trust(guard, machine);
                    work.switches = switches::examine(work.agent, &project, machine);
                }
            }
        }
        show::wired(out, works, machine)?;
        packs::warm_cache(machine)
            .context("the hooks are in place, but the packs are not ready")?;
        Ok(writeln!(out, "{}", show::conclusion(works))?)
    }

    /// Agents that guard found by itself are changed only after a yes.
    fn is_confirmed(&self, out: &mut impl Write, works: &[Work]) -> io::Result<bool> {
        let changing = works.iter().filter(|work| !work.changes.is_empty());
        let titles: Vec<_> = changing.map(|work| work.agent.title).collect();
        if titles.is_empty() || !self.agents.is_empty() || !self.may_ask() {
            return Ok(true);
        }
        let action = if self.undo {
            "Take guard out of"
        } else {
            "Wire guard into"
        };
        agrees(out, &format!("{action} {}?", titles.join(", ")))
    }

    fn may_ask(&self) -> bool {
        !self.yes && io::stdin().is_terminal() && io::stdout().is_terminal()
    }
}

impl Work {
    fn new(agent: &'static Agent, plan: anyhow::Result<Vec<Change>>) -> Self {
        let (changes, failures) = match plan {
            Ok(changes) => (changes, Vec::new()),
            Err(error) => (
                Vec::new(),
                vec![format!("{error:#}. Mend it, then run this again")],
            ),
        };
        Self {
            agent,
            changes,
            failures,
            switches: Vec::new(),
        }
    }

    fn apply(&mut self, machine: &Machine) {
        for change in &self.changes {
            if let Err(error) = change.apply(machine) {
                self.failures.push(format!("{error:#}"));
            }
        }
    }

    fn record_trust(&mut self, guard: &Path, machine: &Machine) {
        let plan = wiring::connect(self.agent, guard, true, machine);
        let mut trust = Self::new(self.agent, plan);
        trust.apply(machine);
        self.changes.append(&mut trust.changes);
        self.failures.append(&mut trust.failures);
    }

    fn lacks_trust(&self) -> bool {
        self.switches.iter().any(switches::is_lack_of_trust)
    }

    fn is_ready(&self) -> bool {
        self.failures.is_empty() && self.switches.is_empty()
    }
}

fn finish(works: Vec<Work>) -> anyhow::Result<ExitCode> {
    let failures: Vec<_> = works.into_iter().flat_map(|work| work.failures).collect();
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(ExitCode::SUCCESS)
}

/// Enter alone is a yes, and the end of input a no.
fn agrees(out: &mut impl Write, question: &str) -> io::Result<bool> {
    write!(out, "{} ", wrapped(&format!("{question} [Y/n]"), 0))?;
    out.flush()?;
    let mut answer = String::new();
    Ok(io::stdin().read_line(&mut answer)? > 0
        && matches!(&*answer.trim().to_lowercase(), "" | "y" | "yes"))
}
