//! A bundle's config as one more layer. It comes after the system's file and before the user's, and may lock.

use super::fault::line_at;
use super::layer::FullLayer;
use super::resolve::{resolve, spelling};
use super::{Fault, FullPolicy, IdleSetting, Origin, layer};
use crate::model::Finding;
use crate::packs::bundle::{InForce, Stored};
use crate::packs::{self, Scope};
use crate::system::Machine;

pub(super) fn layers(bundles: &InForce) -> Vec<Result<FullLayer, Fault>> {
    let mut layers = Vec::new();
    for bundle in &bundles.all {
        layers.push(match bundle {
            Ok(bundle) => layer_of(bundle),
            Err(damaged) => {
                let cause = format!(
                    "`guard sync{}` fetches this bundle again; it is damaged: {}",
                    damaged.scope.flag(),
                    damaged.cause
                );
                Err(Fault::new(&damaged.folder, None, cause))
            }
        });
    }
    layers
}

fn layer_of(bundle: &Stored) -> Result<FullLayer, Fault> {
    let origin = match bundle.scope {
        Scope::System => Origin::SYSTEM_BUNDLE,
        Scope::User => Origin::USER_BUNDLE,
    };
    FullLayer::parse(origin, &bundle.config_path(), bundle.config.clone())
}

/// What a bundle would come to.
pub struct Rehearsal {
    /// The settings of its config that do nothing.
    pub idle: Vec<IdleSetting>,
    /// The denials that every call would get for a required pack.
    pub missing_packs: Vec<Finding>,
}

/// Checks a bundle that is not in force yet, with its packs in place of those of its predecessor.
pub fn rehearse(bundle: &Stored, machine: &Machine) -> Result<Rehearsal, Fault> {
    let home = &machine.home;
    let missing_today = FullPolicy::load(machine, home, false).missing_packs(machine);
    let bundles = InForce::read_with(Some(bundle), machine);

    let own = layer_of(bundle)?;
    check_names(&own, machine)?;
    let policy = resolve(vec![Ok(own)], machine, home, false);
    if let Some(fault) = policy.all_faults().into_iter().next() {
        return Err(fault);
    }

    let mut missing_packs = policy.missing_packs(machine);
    // The machine's own files may require a pack that only the predecessor has.
    let layers = layer::read_all(None, &bundles, machine, home);
    for missing in resolve(layers, machine, home, false).missing_packs(machine) {
        if !missing_today.contains(&missing) {
            missing_packs.push(missing);
        }
    }
    Ok(Rehearsal {
        idle: policy.idle_settings(machine),
        missing_packs,
    })
}

/// Calls leave a bundle's names unchecked, since nobody on the machine could mend them.
fn check_names(FullLayer { layer, tables }: &FullLayer, machine: &Machine) -> Result<(), Fault> {
    if let Some(fault) = spelling::mistake(layer, tables, machine) {
        return Err(fault);
    }
    // That check passes over the packs of bundles.
    let bundles = InForce::held(machine);
    let rules = packs::rule_ids(machine).unwrap_or_default();
    for selector in layer.file.rules.keys() {
        if bundles.has_pack(super::levels::pack_of(selector.get_ref()))
            && let Some(cause) = spelling::misspelling(selector.get_ref(), &rules)
        {
            let line = line_at(&layer.text, selector.span().start);
            return Err(Fault::new(&layer.path, Some(line), cause));
        }
    }
    Ok(())
}
