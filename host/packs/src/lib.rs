//! Signed rule packs, and the sandbox that runs them.

mod asking;
pub mod authoring;
mod bundled;
mod cache;
mod download;
pub mod examples;
mod fault;
mod index;
mod install;
pub mod keys;
pub mod manifest;
mod pack;
mod runner;
mod sandbox;
mod scope;
pub mod selectors;
mod settings;
mod shelf;
pub mod signature;
pub mod signed;
pub mod trust;
mod versioned;
mod wording;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Context;
use guard_analysis::facts::Facts;
use guard_base::model::{Analysis, Command, Finding, Invocation};
use guard_base::system::Machine;

pub use self::asking::check;
pub use self::asking::check_with_grounds;
pub use self::bundled::{bundled_names, is_reserved_for_guard};
pub use self::download::download;
pub use self::install::{Candidate, Terms};
pub use self::manifest::Manifest;
pub use self::pack::Pack;
pub use self::runner::Runner;
pub use self::sandbox::{Loaded, Sandbox};
pub use self::scope::Scope;
pub use self::shelf::Shelf;
pub use self::signed::{Signed, Verified};

/// The call under judgement.
pub struct Subject {
    pub invocation: Invocation,
    pub analysis: Analysis,
    pub facts: Facts,
}

/// What the policy asks of the packs.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Each pack's own settings, by pack name.
    pub settings: BTreeMap<String, toml::Table>,
    /// Packs (`git`) and rules (`git/force-push`) that need not run.
    pub switched_off: Vec<String>,
    /// Packs that must be installed: name and SHA-256 in hex.
    pub required: Vec<(String, String)>,
}

/// A denial for each required name and digest that none of these packs has.
pub fn unmet(required: &[(String, String)], packs: &[Pack]) -> impl Iterator<Item = Finding> {
    required.iter().filter_map(|(name, sha256)| {
        let mut named = packs.iter().filter(|pack| pack.name() == name).peekable();
        let is_installed = named.peek().is_some();
        let is_met = named.any(|pack| pack.sha256().eq_ignore_ascii_case(sha256));
        (!is_met).then(|| fault::missing(name, sha256, is_installed))
    })
}

/// Compiles every pack that is not in the cache yet.
pub fn warm_cache(machine: &Machine) -> anyhow::Result<()> {
    let runner = Runner::new(machine);
    for pack in all(machine)? {
        runner
            .load(&pack)
            .with_context(|| format!("the pack {}", pack.name()))?;
    }
    Ok(())
}

/// Verifies every pack's signature and compiled code afresh. Each finding is a fault, with its cure.
pub fn examine(machine: &Machine) -> Vec<Finding> {
    let runner = Runner::new(machine);
    survey(machine, |pack| {
        pack.verify()
            .and_then(|_| runner.load(pack))
            .map(|_| Vec::new())
    })
    .1
}

/// Every pack, sound or not, and a fault for each that fails verification.
pub fn inventory(machine: &Machine) -> (Vec<Pack>, Vec<Finding>) {
    survey(machine, |pack| pack.verify().map(|_| Vec::new()))
}

/// The id of every rule of every pack, as `pack/rule`.
pub fn rule_ids(machine: &Machine) -> anyhow::Result<Vec<String>> {
    let packs = all(machine)?;
    let ids = packs.iter().flat_map(|pack| {
        selectors::rule_ids(pack.selectors()).map(|id| format!("{}/{id}", pack.name()))
    });
    Ok(ids.collect())
}

/// The programs that some pack's selectors name, wildcards included.
pub fn programs(machine: &Machine) -> anyhow::Result<Vec<String>> {
    let packs = all(machine)?;
    let programs: BTreeSet<_> = packs
        .iter()
        .flat_map(|pack| selectors::programs(pack.selectors()))
        .collect();
    Ok(programs.into_iter().map(str::to_owned).collect())
}

/// The bundled packs, then the machine's, then the user's. Packs of one name in both scopes both count.
fn all(machine: &Machine) -> anyhow::Result<Vec<Pack>> {
    let mut packs: Vec<_> = Pack::bundled().collect();
    for scope in Scope::ALL {
        packs.extend(Pack::installed(machine, scope)?);
    }
    Ok(packs)
}

/// Visits every pack. Gives the packs, and their findings with a denial for each failure.
fn survey(
    machine: &Machine,
    visit: impl Fn(&Pack) -> anyhow::Result<Vec<Finding>>,
) -> (Vec<Pack>, Vec<Finding>) {
    let visit_all = |packs: &[Pack]| -> Vec<Finding> {
        packs
            .iter()
            .flat_map(|pack| visit(pack).unwrap_or_else(|error| vec![fault::broken(pack, &error)]))
            .collect()
    };
    let mut packs: Vec<_> = Pack::bundled().collect();
    let mut findings = visit_all(&packs);
    for scope in Scope::ALL {
        match visit_installed(machine, scope, visit_all) {
            Ok((installed, found)) => {
                packs.extend(installed);
                let new: Vec<_> = found
                    .into_iter()
                    .filter(|finding| !findings.contains(finding))
                    .collect();
                findings.extend(new);
            }
            Err(error) => findings.push(fault::unreadable(scope, &error)),
        }
    }
    (packs, findings)
}

/// Calls take no lock, so an install may sweep a pack away between reading the index and reading the
/// pack. A failure therefore counts only if the index is still the same.
fn visit_installed(
    machine: &Machine,
    scope: Scope,
    visit_all: impl Fn(&[Pack]) -> Vec<Finding>,
) -> anyhow::Result<(Vec<Pack>, Vec<Finding>)> {
    let mut packs = Pack::installed(machine, scope)?;
    loop {
        let findings = visit_all(&packs);
        if findings.iter().all(|finding| finding.rule != fault::BROKEN) {
            return Ok((packs, findings));
        }
        let latest = Pack::installed(machine, scope)?;
        if latest
            .iter()
            .map(Pack::path)
            .eq(packs.iter().map(Pack::path))
        {
            return Ok((packs, findings));
        }
        packs = latest;
    }
}

/// The text that a command carries besides its arguments, and that a pack can ask for.
fn input_and_facts(command: &Command) -> impl Iterator<Item = &String> {
    let effect_facts = command
        .effects
        .iter()
        .flat_map(|effect| &effect.facts)
        .map(|(_, value)| value);
    command
        .input
        .iter()
        .chain(command.facts.iter().map(|(_, _, value)| value))
        .chain(effect_facts)
}
