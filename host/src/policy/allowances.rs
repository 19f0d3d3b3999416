//! `guard allow`: rules that do not ask for a while.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::ledger::Ledger;
use super::selects;
use crate::facts::git::Location;
use crate::model::Loss;
use crate::system::{Machine, paths};

/// The losses that are graver than work, each with the pack or rule that is there to ask about it.
const GRAVE_LOSSES: [(Loss, &str); 2] = [
    (Loss::Secret, "credentials"),
    (Loss::History, "git/delete-history"),
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Allowance {
    pub rule: String,
    /// The only project whose files it covers, with those of its worktrees.
    pub project: Option<PathBuf>,
    pub expires: Timestamp,
}

impl Allowance {
    /// Whether it was given for this rule, and for this very folder or for all. That alone lifts no ask.
    pub fn covers(&self, rule: &str, project: &Path) -> bool {
        self.rule == rule && self.project.as_ref().is_none_or(|only| only == project)
    }
}

/// The folders that `--here` stands for: a project and its worktrees.
#[derive(Clone)]
pub(crate) struct Reach(Vec<PathBuf>);

impl Reach {
    pub fn of(project: &Path, machine: &Machine) -> Self {
        let project = paths::real(project);
        let mut folders = Vec::new();
        if let Some(location) = Location::at(&project) {
            let history = paths::real(&location.common_dir);
            for worktree in location.worktrees() {
                // git keeps the record of a worktree that was deleted, and something else may stand there now.
                if Location::at(&worktree)
                    .is_some_and(|found| paths::real(&found.common_dir) == history)
                {
                    folders.push(paths::real(&worktree));
                }
            }
            folders.push(history);
        }
        folders.push(project);
        // Standing in `/` or in a home does not make all of it a project.
        let home = paths::real(&machine.home);
        folders.retain(|folder| !home.starts_with(folder));
        Self(folders)
    }

    /// The path must be a real one, with no link among its folders.
    pub fn holds(&self, path: &Path) -> bool {
        self.0.iter().any(|folder| path.starts_with(folder))
    }
}

/// Whether allowing this rule also allows this loss.
pub(crate) fn may_lose(rule: &str, loss: Loss) -> bool {
    GRAVE_LOSSES
        .iter()
        .all(|(grave, its_rules)| loss != *grave || selects(its_rules, rule))
}

pub(super) fn ledger(machine: &Machine) -> Ledger<Allowance> {
    Ledger::new(machine, "allowances.json")
}

pub fn in_force(machine: &Machine, now: Timestamp) -> anyhow::Result<Vec<Allowance>> {
    Ok(ledger(machine)
        .read()?
        .into_iter()
        .filter(|allowance| allowance.expires > now)
        .collect())
}

/// Takes the place of an earlier allowance of the same rule and reach.
pub fn grant(machine: &Machine, allowance: Allowance, now: Timestamp) -> anyhow::Result<()> {
    ledger(machine).update(|all| {
        all.retain(|old| {
            old.expires > now && (&old.rule, &old.project) != (&allowance.rule, &allowance.project)
        });
        all.push(allowance);
    })
}

/// Ends a rule's allowances, in one project with its worktrees or everywhere, and says how many there were.
pub fn revoke(machine: &Machine, rule: &str, project: Option<&Path>) -> anyhow::Result<usize> {
    let is_meant = |old: &mut Allowance| match (project, &old.project) {
        _ if old.rule != rule => false,
        (None, _) => true,
        (Some(_), None) => false,
        (Some(here), Some(there)) => {
            here == there || Reach::of(there, machine).0.contains(&paths::real(here))
        }
    };
    ledger(machine).update(|all| all.extract_if(.., is_meant).count())
}
