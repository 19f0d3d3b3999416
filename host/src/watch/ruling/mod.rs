//! Whether a prompt may be approved.

#![expect(
    clippy::result_large_err,
    reason = "an objection ends the checks, once for each prompt"
)]

mod danger;
pub mod judge;
mod prose;
mod records;
mod wording;
mod wrapped_lines;

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use self::danger::DangerList;
use self::judge::{Query, Task};
pub use self::records::Records;
use self::wording::Wording;
use super::prompt::{GAP, Prompt, Shown};
use crate::audit::Record;
use crate::model::{Finding, Verdict};
use crate::policy::Policy;
use crate::policy::budgets::Limit;
use crate::system::Machine;

/// The most ways to read one screen that are tried.
const MAX_READINGS: usize = 10_000;
/// How much of the text before a plain prompt is logged in place of a command.
const LOGGED_LINES: usize = 4;

pub struct Ruling {
    /// The call, as well as it is known.
    pub command: String,
    pub cwd: PathBuf,
    pub objection: Option<Finding>,
    /// The budgets that approving it counts against.
    pub limits: Vec<Limit>,
    /// The hook's record of it, by its time.
    pub record: Option<Timestamp>,
}

/// Why a prompt is left for a person although nothing is known against it.
#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "kebab-case", prefix = "watch/")]
pub enum Doubt {
    HookAsked,
    SpeaksOfLoss,
    DefaultNo,
    NoOnce,
    CutOff,
    Mismatch,
    UnknownCall,
    Ambiguous,
    Fault,
}

impl Doubt {
    pub fn finding(self) -> Finding {
        let reason = match self {
            Self::HookAsked => "a hook raised this prompt, to get a person's answer",
            Self::SpeaksOfLoss => {
                "the question, or the text before it, speaks of deleting, losing or overwriting"
            }
            Self::DefaultNo => "the question's own default is no",
            Self::NoOnce => {
                "the choice that approves it just once is missing, or a person has moved off it"
            }
            Self::CutOff => "the command is cut off, and the hook has no whole record of it",
            Self::Mismatch => {
                "the screen shows none of the calls that the hook has just seen in this pane"
            }
            Self::UnknownCall => {
                "the screen does not say what this call does, and the hook has no record to match"
            }
            Self::Ambiguous => {
                "the text can be read in too many ways; `guard init` would record the real call"
            }
            Self::Fault => "guard could not judge it",
        };
        Finding::new(
            &self.to_string(),
            Verdict::Ask,
            reason,
            "Answer it yourself.",
        )
    }

    pub fn fault(error: &anyhow::Error) -> Finding {
        let finding = Self::Fault.finding();
        Finding {
            reason: format!("{}: {error:#}", finding.reason),
            ..finding
        }
    }

    /// Whether a later look may find otherwise, with the same text on the screen.
    pub fn may_pass(finding: &Finding) -> bool {
        [Self::NoOnce, Self::CutOff, Self::Mismatch, Self::Fault]
            .iter()
            .any(|doubt| finding.rule == doubt.to_string())
    }
}

pub struct Rules<'a> {
    policy: &'a Policy,
    machine: &'a Machine,
    danger: DangerList,
    wording: Wording,
    guard: PathBuf,
}

impl<'a> Rules<'a> {
    pub fn new(policy: &'a Policy, machine: &'a Machine) -> anyhow::Result<Self> {
        let guard = crate::agents::programs::stable_guard(machine)?;
        Ok(Self {
            policy,
            machine,
            danger: DangerList::new()?,
            wording: Wording::new()?,
            guard,
        })
    }

    /// `context` is the text down to a plain prompt, with any earlier prompts in it.
    pub fn rule_on(
        &self,
        prompt: &Prompt,
        context: &[String],
        cwd: &Path,
        records: &Records,
    ) -> Ruling {
        let matching = records.matching(&prompt.shown);
        let pending = matching.iter().find(|record| records.is_pending(record));
        let whole_record = pending.filter(|record| !record.abridged);
        let mut ruling = Ruling {
            command: match whole_record {
                Some(record) => record.call.clone(),
                None => as_shown(&prompt.shown),
            },
            cwd: match pending {
                Some(record) => record.cwd.clone().into(),
                None => cwd.to_owned(),
            },
            objection: None,
            limits: Vec::new(),
            record: pending.map(|record| record.time),
        };
        let mut check = || {
            if let Some(objection) = matching.iter().copied().find_map(records::objection) {
                return Err(objection);
            }
            if prompt.is_from_hook {
                return Err(Doubt::HookAsked.finding());
            }
            self.check_records(&prompt.shown, &matching)?;
            match (&prompt.shown, whole_record) {
                (Shown::Command { .. } | Shown::Tool { .. }, Some(_)) => {}
                (shown, _) => self.check_screen(shown, &mut ruling)?,
            }
            if let Some(objection) = self.wording.objection(prompt, context) {
                return Err(objection);
            }
            if pending.is_none() && records.has_pending() {
                return Err(Doubt::Mismatch.finding());
            }
            if prompt.keys.is_empty() {
                return Err(Doubt::NoOnce.finding());
            }
            Ok(())
        };
        ruling.objection = check().err();
        if pending.is_some() {
            // The hook has charged what it has seen.
            ruling.limits.clear();
        }
        ruling
    }

    /// Saves what approving the prompt could destroy.
    pub fn save_before(&self, shown: &Shown, ruling: &Ruling) -> anyhow::Result<()> {
        // The hook has saved for what it has seen, and in the name of the conversation that may undo it.
        if ruling.record.is_some() {
            return Ok(());
        }
        let task = match shown {
            Shown::Command { .. } => Task::SaveForCommand,
            Shown::Prose(_) | Shown::Tool { .. } | Shown::Unknown(_) => Task::SaveProject,
        };
        let query = Query {
            task,
            ..self.query(vec![ruling.command.clone()], &ruling.cwd)
        };
        query.run(&self.guard, self.machine)?;
        Ok(())
    }

    /// Judges each again, since the disk may have changed and the hook knows nothing of the watcher's own list.
    fn check_records(&self, shown: &Shown, matching: &[&Record]) -> Result<(), Finding> {
        let mut calls: Vec<_> = matching
            .iter()
            .map(|record| (&record.call, &record.cwd, &record.project, record.abridged))
            .collect();
        calls.sort();
        calls.dedup();
        for (call, cwd, project, is_abridged) in calls {
            let readings = vec![call.clone()];
            if !is_abridged && matches!(shown, Shown::Command { .. }) {
                let query = Query {
                    started_in: Some(project.into()),
                    ..self.query(readings.clone(), cwd.as_ref())
                };
                if let Some((_, objection)) = query.send(&self.guard, self.machine)?.objection {
                    return Err(objection.into());
                }
            }
            if let Some((_, finding)) = self.danger_in(&readings) {
                return Err(finding);
            }
        }
        Ok(())
    }

    fn check_screen(&self, shown: &Shown, ruling: &mut Ruling) -> Result<(), Finding> {
        let readings = match shown {
            Shown::Command { rows, width } => {
                if rows.iter().any(|row| row.ends_with(GAP)) {
                    return Err(Doubt::CutOff.finding());
                }
                wrapped_lines::all(rows, *width, MAX_READINGS)
            }
            Shown::Prose(lines) => prose::commands_in(lines, self.machine, MAX_READINGS),
            Shown::Tool { .. } | Shown::Unknown(_) => return Err(Doubt::UnknownCall.finding()),
        };
        let readings = readings.ok_or_else(|| Doubt::Ambiguous.finding())?;
        let is_prose = matches!(shown, Shown::Prose(_));
        let listed = self.danger_in(&readings);
        let query = Query {
            must_parse: !is_prose,
            ..self.query(readings, &ruling.cwd)
        };
        let outcome = query.send(&self.guard, self.machine)?;
        ruling.limits = outcome.limits;
        let Some((reading, finding)) = outcome
            .objection
            .map(|(reading, found)| (reading, found.into()))
            .or(listed)
        else {
            return Ok(());
        };
        if is_prose {
            ruling.command = reading;
        }
        Err(finding)
    }

    fn query(&self, readings: Vec<String>, cwd: &Path) -> Query {
        let only_floor = !self.policy.watch.block_danger.value;
        Query {
            readings,
            cwd: cwd.to_owned(),
            started_in: None,
            must_parse: true,
            only_floor,
            task: Task::Judge,
        }
    }

    /// The first reading that is on the danger list or matches one of `danger_patterns`.
    fn danger_in(&self, readings: &[String]) -> Option<(String, Finding)> {
        if !self.policy.watch.block_danger.value {
            return None;
        }
        for reading in readings {
            let listed = self.danger.finding(reading);
            if let Some(finding) = listed.or_else(|| self.policy.danger_in(reading)) {
                return Some((reading.clone(), finding));
            }
        }
        None
    }
}

fn as_shown(shown: &Shown) -> String {
    match shown {
        Shown::Command { rows, width } => wrapped_lines::likeliest(rows, *width),
        Shown::Prose(lines) => lines[lines.len().saturating_sub(LOGGED_LINES)..]
            .join("\n")
            .trim()
            .to_owned(),
        Shown::Tool { verb, target } => format!("{verb}{GAP}{target}"),
        Shown::Unknown(rows) => rows
            .iter()
            .find(|row| !row.is_empty())
            .map_or("", |row| row.trim())
            .to_owned(),
    }
}
