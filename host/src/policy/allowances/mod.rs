//! `guard allow`: rules that do not ask for a while.

mod scope;
mod uses;

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::scope::{Bounds, Scope};
pub(crate) use self::scope::{Reach, holds_home};
pub use self::uses::Uses;
pub(crate) use self::uses::count_use;
use super::ledger::Ledger;
use super::selects;
use crate::model::Loss;
use crate::packs;
use crate::system::Machine;

/// An allowance for one project, or for all.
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

/// An allowance for some paths and hosts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Narrow {
    rule: String,
    #[serde(flatten)]
    bounds: Bounds,
    expires: Timestamp,
}

/// An allowance of either kind.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Scoped {
    pub rule: String,
    pub scope: Scope,
    pub expires: Timestamp,
}

impl From<Allowance> for Scoped {
    fn from(allowance: Allowance) -> Self {
        Self {
            rule: allowance.rule,
            scope: allowance.project.map_or(Scope::Everywhere, Scope::Project),
            expires: allowance.expires,
        }
    }
}

impl From<Narrow> for Scoped {
    fn from(narrow: Narrow) -> Self {
        Self {
            rule: narrow.rule,
            scope: Scope::Only(narrow.bounds),
            expires: narrow.expires,
        }
    }
}

/// Whether allowing this rule also allows this loss.
pub(crate) fn may_lose(rule: &str, loss: Loss) -> bool {
    packs::rules_for_grave(loss).is_none_or(|its_rules| selects(its_rules, rule))
}

pub(super) fn ledger(machine: &Machine) -> Ledger<Allowance> {
    Ledger::new(machine, "allowances.json")
}

/// A file of their own, since an older guard would pass over the bounds and allow the rule everywhere.
pub(super) fn narrow_ledger(machine: &Machine) -> Ledger<Narrow> {
    Ledger::new(machine, "narrow-allowances.json")
}

/// The allowances for a project or for all. [`all_in_force`] has the narrow ones too.
pub fn in_force(machine: &Machine, now: Timestamp) -> anyhow::Result<Vec<Allowance>> {
    Ok(ledger(machine)
        .read()?
        .into_iter()
        .filter(|allowance| allowance.expires > now)
        .collect())
}

pub fn all_in_force(machine: &Machine, now: Timestamp) -> anyhow::Result<Vec<Scoped>> {
    let mut all: Vec<Scoped> = Vec::new();
    all.extend(ledger(machine).read()?.into_iter().map(Scoped::from));
    all.extend(narrow_ledger(machine).read()?.into_iter().map(Scoped::from));
    all.retain(|allowance| allowance.expires > now);
    Ok(all)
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

/// As [`grant`], for any scope.
pub fn grant_scoped(machine: &Machine, allowance: Scoped, now: Timestamp) -> anyhow::Result<()> {
    let Scoped {
        rule,
        scope,
        expires,
    } = allowance;
    let project = match scope {
        Scope::Everywhere => None,
        Scope::Project(project) => Some(project),
        Scope::Only(bounds) => {
            return narrow_ledger(machine).update(|all| {
                all.retain(|old| old.expires > now && (&old.rule, &old.bounds) != (&rule, &bounds));
                all.push(Narrow {
                    rule,
                    bounds,
                    expires,
                });
            });
        }
    };
    grant(
        machine,
        Allowance {
            rule,
            project,
            expires,
        },
        now,
    )
}

/// Ends a rule's allowances, in one project with its worktrees or everywhere, and says how many there were.
pub fn revoke(machine: &Machine, rule: &str, project: Option<&Path>) -> anyhow::Result<usize> {
    let ended = revoke_where(machine, |old| {
        old.rule == rule
            && match (project, &old.scope) {
                (None, _) => true,
                (Some(_), Scope::Everywhere) => false,
                (Some(here), Scope::Project(there)) => {
                    here == there || Reach::of(there, machine).includes(here)
                }
                (Some(here), Scope::Only(bounds)) => {
                    let reach = Reach::of(here, machine);
                    bounds.paths.iter().any(|path| reach.holds(path))
                }
            }
    })?;
    Ok(ended.len())
}

/// Ends the allowances that are meant, and gives them. Some may have expired already.
pub fn revoke_where(
    machine: &Machine,
    is_meant: impl Fn(&Scoped) -> bool,
) -> anyhow::Result<Vec<Scoped>> {
    let mut ended = Vec::new();
    let mut keeps = |old: Scoped| {
        if !is_meant(&old) {
            return true;
        }
        ended.push(old);
        false
    };
    // One file that is damaged must not keep the other's allowances alive.
    let wide = ledger(machine).update(|all| all.retain(|old| keeps(old.clone().into())));
    let narrow = narrow_ledger(machine).update(|all| all.retain(|old| keeps(old.clone().into())));
    wide.and(narrow)?;
    Ok(ended)
}
