//! Going through every pack: the bundled ones, those of the bundles in force, then the machine's and the user's.

use guard_base::model::Finding;
use guard_base::system::Machine;

use super::{Pack, Scope, fault};

/// Packs of one name in both scopes both count.
pub fn all(machine: &Machine) -> anyhow::Result<Vec<Pack>> {
    let mut packs: Vec<_> = Pack::bundled().collect();
    packs.extend(Pack::of_bundles(machine));
    for scope in Scope::ALL {
        packs.extend(Pack::installed(machine, scope)?);
    }
    Ok(packs)
}

type Visit<'a> = &'a mut dyn FnMut(&Pack) -> anyhow::Result<Vec<Finding>>;

/// Visits every pack. Gives the packs, and their findings with a denial for each failure.
pub fn visit_all(machine: &Machine, visit: Visit) -> (Vec<Pack>, Vec<Finding>) {
    let mut packs: Vec<_> = Pack::bundled().collect();
    packs.extend(Pack::of_bundles(machine));
    let mut findings = visit_each(&packs, visit);
    for scope in Scope::ALL {
        match visit_installed(machine, scope, visit) {
            Ok((installed, mut found)) => {
                packs.extend(installed);
                found.retain(|finding| !findings.contains(finding));
                findings.extend(found);
            }
            Err(error) => findings.push(fault::unreadable(scope, &error)),
        }
    }
    (packs, findings)
}

fn visit_each(packs: &[Pack], visit: Visit) -> Vec<Finding> {
    let mut findings = Vec::new();
    for pack in packs {
        match visit(pack) {
            Ok(found) => findings.extend(found),
            Err(error) => findings.push(fault::broken(pack, &error)),
        }
    }
    findings
}

/// Calls take no lock, so an install may delete a pack between reading the index and reading the
/// pack. A failure therefore counts only if the index is still the same.
fn visit_installed(
    machine: &Machine,
    scope: Scope,
    visit: Visit,
) -> anyhow::Result<(Vec<Pack>, Vec<Finding>)> {
    let mut packs = Pack::installed(machine, scope)?;
    loop {
        let findings = visit_each(&packs, visit);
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
