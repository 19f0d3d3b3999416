//! Puts readings to the engine in a process of their own, so that no text can crash, hang or swell the watcher.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};

use super::Doubt;
use crate::model::{Call, Finding, Invocation, Verdict};
use crate::policy::budgets::Limit;
use crate::runner::checks::WATCHER;
use crate::system::Machine;
use crate::watch::child::{self, Finished};
use crate::{engine, facts, failsafe, shim, undo};

/// The hidden subcommand that runs [`serve`].
pub const SUBCOMMAND: &str = "watch-judge";

const MAX_QUERY_BYTES: u64 = 256 << 20;
/// Only for a judge that its own failsafe cannot stop.
const PATIENCE: Duration = Duration::from_secs(200);

const SYNTAX: &str = "guard/syntax";
const LIMIT: &str = "guard/limit";

#[derive(Serialize, Deserialize)]
pub(super) struct Query {
    pub readings: Vec<String>,
    pub cwd: PathBuf,
    pub started_in: Option<PathBuf>,
    /// The readings are those of a command, so at least one must be shell.
    pub must_parse: bool,
    pub only_floor: bool,
    #[serde(default)]
    pub task: Task,
}

/// What to do with the readings.
#[derive(Default, Serialize, Deserialize)]
pub(super) enum Task {
    #[default]
    Judge,
    /// Save what the reading could destroy.
    SaveForCommand,
    /// The reading is only the text of a question, so save the whole project.
    SaveProject,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Outcome {
    /// The first reading that may not run, and why.
    pub objection: Option<(String, Objection)>,
    pub limits: Vec<Limit>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Objection {
    rule: String,
    verdict: Verdict,
    reason: String,
}

/// Answers the query on standard input.
pub fn serve(machine: &Machine) -> anyhow::Result<()> {
    let query: Query = serde_json::from_slice(&failsafe::read_input(MAX_QUERY_BYTES)?)?;
    let _failsafe = failsafe::arm(2);
    let mut machine = machine.clone();
    machine
        .own_files
        .extend(shim::folder::chosen(&machine).unwrap_or_default());
    let mut outcome = Outcome::default();
    let text = query.readings.first().map_or("", String::as_str);
    match query.task {
        Task::Judge => outcome = query.answer(&machine),
        Task::SaveForCommand => engine::save_before(query.invocation(text), &machine),
        Task::SaveProject => {
            let project = facts::project_root(&query.invocation(text), &machine);
            undo::Run::save(&project, WATCHER, text, None, &machine)?;
        }
    }
    Ok(serde_json::to_writer(std::io::stdout().lock(), &outcome)?)
}

impl Query {
    /// A fault is an objection.
    pub fn send(&self, guard: &Path, machine: &Machine) -> Result<Outcome, Finding> {
        self.run(guard, machine)
            .map_err(|error| Doubt::fault(&error))
    }

    pub fn run(&self, guard: &Path, machine: &Machine) -> anyhow::Result<Outcome> {
        // The agent's variables are not the watcher's, so the engine must take them as unknown.
        let is_shared = |name: &str| {
            ["HOME", "USER", "PATH", "TMPDIR"].contains(&name)
                || ["XDG_", "GUARD_", "OMC_"]
                    .iter()
                    .any(|prefix| name.starts_with(prefix))
        };
        ensure!(
            self.cwd.is_absolute(),
            "tmux does not say which folder the pane is in"
        );
        let mut command = Command::new(guard);
        command
            .arg(SUBCOMMAND)
            .env_clear()
            .envs(machine.env.iter().filter(|(name, _)| is_shared(name)));
        let Finished { succeeded, output } =
            child::run(command, &serde_json::to_vec(self)?, PATIENCE)
                .with_context(|| format!("cannot run {}", guard.display()))?;
        ensure!(succeeded, "{}", output.trim());
        Ok(serde_json::from_str(&output)?)
    }

    fn invocation(&self, text: &str) -> Invocation {
        let call = Call::Shell(text.to_owned());
        Invocation {
            started_in: self.started_in.clone(),
            ..Invocation::new(WATCHER, "Bash", call, self.cwd.clone())
        }
    }

    fn answer(&self, machine: &Machine) -> Outcome {
        let mut outcome = Outcome::default();
        let (mut any_parses, mut first_fault) = (false, None);
        let mut judged = std::collections::HashSet::new();
        for reading in &self.readings {
            // A shell runs the lines before one that does not parse.
            let with_fewer_lines =
                std::iter::successors(Some(&**reading), |text| Some(text.rsplit_once('\n')?.0));
            for text in with_fewer_lines.take_while(|text| text == reading || judged.insert(*text))
            {
                let judgement = engine::judge(self.invocation(text), machine);
                outcome.limits.extend(judgement.limits);
                let findings = judgement.decision.findings;
                let found = |finding: &Finding| (reading.clone(), Objection::from(finding));
                if let Some(finding) = findings.iter().find(|finding| self.is_stopped_by(finding)) {
                    return Outcome {
                        objection: Some(found(finding)),
                        limits: Vec::new(),
                    };
                }
                let Some(fault) = findings.iter().find(|finding| finding.rule == SYNTAX) else {
                    any_parses |= text == reading;
                    break;
                };
                first_fault.get_or_insert_with(|| found(fault));
            }
        }
        outcome.limits.sort();
        outcome.limits.dedup();
        if self.must_parse && !any_parses {
            outcome.objection = first_fault;
        }
        outcome
    }

    fn is_stopped_by(&self, finding: &Finding) -> bool {
        if self.only_floor {
            // What is too large to check has not passed the floor.
            return finding.is_floor() || finding.rule == LIMIT;
        }
        finding.verdict >= Verdict::Ask && finding.rule != SYNTAX
    }
}

impl From<&Finding> for Objection {
    fn from(finding: &Finding) -> Self {
        Self {
            rule: finding.rule.clone(),
            verdict: finding.verdict,
            reason: finding.reason.clone(),
        }
    }
}

impl From<Objection> for Finding {
    fn from(objection: Objection) -> Self {
        Self::new(
            &objection.rule,
            objection.verdict,
            objection.reason,
            "Answer it yourself.",
        )
    }
}
