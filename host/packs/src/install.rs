//! All that a pack must pass before it is installed, in order.

use anyhow::ensure;
use guard_base::system::Machine;

use super::cache::Cache;
use super::index::Entry;
use super::{
    PackStore, Sandbox, Scope, Signed, Verified, bundled, check_grants, examples, signature, trust,
};

/// What the person who installs a pack has said about it.
#[derive(Clone, Debug, Default)]
pub struct Terms {
    /// The digest that the pack must have, in hex.
    pub sha256: Option<String>,
    pub allow_downgrade: bool,
    pub allow_new_publisher: bool,
}

/// A pack that is trusted, fits the contract and passes its own examples.
pub struct Candidate<'a> {
    pub pack: Verified,
    pub examples: usize,
    machine: &'a Machine,
    scope: Scope,
    terms: Terms,
}

impl<'a> Candidate<'a> {
    /// Nothing of the pack is parsed or compiled before its digest and signature hold.
    pub fn vet(
        files: Signed,
        machine: &'a Machine,
        scope: Scope,
        terms: Terms,
    ) -> anyhow::Result<Self> {
        if let Some(expected) = &terms.sha256 {
            let actual = signature::sha256(&files.wasm);
            ensure!(
                actual.eq_ignore_ascii_case(expected),
                "altered: its SHA-256 is {actual}, not {expected}"
            );
        }
        let pack = files.verify(&trust::signers(machine, scope)?)?;
        let name = &pack.manifest.name;
        check_succession(PackStore::open(machine, scope)?.entry(name), &pack, &terms)?;
        Ok(Self {
            examples: prove(&pack, machine)?,
            pack,
            machine,
            scope,
            terms,
        })
    }

    pub fn install(&self) -> anyhow::Result<()> {
        let pack_store = PackStore::open(self.machine, self.scope)?;
        // Another install may have ended while the examples ran.
        check_succession(
            pack_store.entry(&self.pack.manifest.name),
            &self.pack,
            &self.terms,
        )?;
        pack_store.put(&self.pack)
    }
}

/// Checks a trusted pack's name and grants, compiles it into the cache and runs its examples. Gives their number.
pub(crate) fn prove(pack: &Verified, machine: &Machine) -> anyhow::Result<usize> {
    let name = &pack.manifest.name;
    ensure!(
        !bundled::is_reserved(name),
        "{name} is the name of a bundled pack or of guard's own rules; rename it"
    );
    check_grants(&pack.files.wasm)?;
    let loaded = Cache::new(&Sandbox::new()?, &machine.folders.cache)
        .load(&pack.sha256, || Ok(&pack.files.wasm))?;
    let outcomes = examples::run_with_entries(&pack.manifest, &pack.additions, &loaded)?;
    examples::ensure_passed(&outcomes)?;
    Ok(outcomes.len())
}

fn check_succession(
    installed: Option<&Entry>,
    new: &Verified,
    terms: &Terms,
) -> anyhow::Result<()> {
    let Some(old) = installed.filter(|old| !old.is_unverified()) else {
        return Ok(());
    };
    ensure!(
        terms.allow_new_publisher
            || old.publisher == new.signer.publisher
            || old.key == new.signer.key,
        "the installed {} is from {}, and this one is from {}; to change its publisher, add --allow-new-publisher",
        old.name,
        old.publisher,
        new.signer.publisher
    );
    if terms.allow_downgrade {
        return Ok(());
    }
    ensure!(
        new.manifest
            .version()?
            .cmp_precedence(&old.version.parse()?)
            .is_ge(),
        "{} {} is installed, and {} is older; to downgrade, add --allow-downgrade",
        old.name,
        old.version,
        new.manifest.version
    );
    Ok(())
}
