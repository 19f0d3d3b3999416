//! Signed rule packs, and the sandbox that runs them.

mod added_names;
mod asking;
pub mod authoring;
pub mod bundle;
mod bundled;
mod cache;
mod download;
pub mod examples;
mod fault;
mod grants;
mod index;
mod install;
mod kept;
pub mod keys;
pub mod manifest;
mod pack;
mod pack_store;
pub mod registry;
mod required;
mod runner;
mod sandbox;
mod scope;
mod selector_syntax;
pub mod selectors;
mod settings;
pub mod signature;
pub mod signed;
mod survey;
pub mod trust;
mod wording;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Context;
use guard_analysis::facts::Facts;
use guard_base::model::{Analysis, Command, Finding, Invocation};
use guard_base::system::Machine;

pub use self::added_names::AddedNames;
pub use self::asking::{Answer, check, check_with_grounds, consult};
pub use self::bundled::{bundled_names, is_reserved_for_guard, rules_for_grave};
pub use self::download::{download, fetch};
pub use self::grants::{check_grants, rules_whose_grant_lifts};
pub use self::install::{Candidate, Terms};
pub use self::kept::keep_loaded;
pub use self::manifest::Manifest;
pub use self::pack::Pack;
pub use self::pack_store::PackStore;
pub use self::required::{RequiredRelease, VersionRange};
pub use self::runner::Runner;
pub use self::sandbox::{Loaded, Sandbox};
pub use self::scope::Scope;
pub use self::signed::{Signed, SignedFile, Verified};

/// The earlier name of [`PackStore`].
pub type Shelf<'a> = PackStore<'a>;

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
    let mut denials = Vec::new();
    for (name, sha256) in required {
        let named: Vec<_> = packs.iter().filter(|pack| pack.name() == name).collect();
        if !named
            .iter()
            .any(|pack| pack.sha256().eq_ignore_ascii_case(sha256))
        {
            denials.push(fault::missing(name, sha256, !named.is_empty()));
        }
    }
    denials.into_iter()
}

/// Compiles every pack that is not in the cache yet.
pub fn warm_cache(machine: &Machine) -> anyhow::Result<()> {
    let runner = Runner::new(machine);
    for pack in survey::all(machine)? {
        runner
            .load(&pack)
            .with_context(|| format!("the pack {}", pack.name()))?;
    }
    Ok(())
}

/// Verifies every pack's signature and compiled code afresh. Each finding is a fault, with its cure.
pub fn examine(machine: &Machine) -> Vec<Finding> {
    let runner = Runner::new(machine);
    let (_, faults) = survey::visit_all(machine, &mut |pack| {
        pack.verify()?;
        runner.load(pack)?;
        Ok(Vec::new())
    });
    faults
}

/// Every pack, sound or not, and a fault for each that fails verification.
pub fn inventory(machine: &Machine) -> (Vec<Pack>, Vec<Finding>) {
    survey::visit_all(machine, &mut |pack| {
        pack.verify()?;
        Ok(Vec::new())
    })
}

/// Every pack that can be listed. None is verified or loaded.
pub fn listed(machine: &Machine) -> Vec<Pack> {
    survey::visit_all(machine, &mut |_| Ok(Vec::new())).0
}

/// The id of every rule of every pack, as `pack/rule`.
pub fn rule_ids(machine: &Machine) -> anyhow::Result<Vec<String>> {
    let mut ids = Vec::new();
    for pack in survey::all(machine)? {
        for id in selectors::rule_ids(pack.selectors()) {
            ids.push(format!("{}/{id}", pack.name()));
        }
    }
    Ok(ids)
}

/// The programs that some pack's selectors or catalogue entries name, with their aliases. Names may have wildcards.
pub fn programs(machine: &Machine) -> anyhow::Result<Vec<String>> {
    let mut programs = BTreeSet::new();
    for pack in survey::all(machine)? {
        programs.extend(selectors::programs(pack.selectors()).map(str::to_owned));
        if let Some(added) = pack.added_names() {
            programs.extend(added.programs.iter().cloned());
        }
    }
    Ok(programs.into_iter().collect())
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
