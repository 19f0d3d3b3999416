//! The one resolver: merges the files, in order, into a [`Policy`].
//!
//! Anything that tightens is taken from any file. Anything that relaxes needs a file that is free to.

mod catalogue;
mod defaults;
mod limits;
mod merger;
mod rules;
pub(super) mod spelling;
mod undo;
mod watcher;

use std::path::Path;

pub(super) use self::defaults::ITERATIONS;
use self::defaults::defaults;
use self::merger::{Merger, STRICT, UNTRUSTED};
use super::layer::FullLayer;
use super::undo::{UndoPolicy, UndoSettings};
use super::{Fault, FullPolicy, Ignored, Layer, Origin, Setting, digest, shadow};
use crate::packs::bundle::InForce;
use crate::system::Machine;

/// Either of these turns strict mode on.
pub(crate) const STRICT_VARIABLES: [&str; 2] = ["GUARD_SECURITY", "OMC_SECURITY"];

pub(crate) fn asks_for_strict_mode(variable: &str, machine: &Machine) -> bool {
    machine
        .var(variable)
        .is_some_and(|value| value.trim().eq_ignore_ascii_case("strict"))
}

pub(super) fn resolve(
    read: Vec<Result<FullLayer, Fault>>,
    machine: &Machine,
    project: &Path,
    unattended: bool,
) -> FullPolicy {
    let layers = read.iter().flatten().map(|full| &full.layer);
    let mut policy = defaults(project, strictness(layers.clone(), machine));
    for name in STRICT_VARIABLES {
        if !policy.strict.value && machine.var(name).is_some() {
            policy.ignored.push(Ignored {
                key: "the value".to_owned(),
                origin: Origin::Variable(name),
                why: "only `strict` has a meaning there",
            });
        }
    }
    let mut full = FullPolicy {
        policy,
        additions: Vec::new(),
        origins: Vec::new(),
        disposable: Vec::new(),
        production_targets: Vec::new(),
        disposable_targets: Vec::new(),
        conditional_rules: Vec::new(),
        undo_policy: UndoPolicy::default(),
        undo: UndoSettings::default(),
        bundles: InForce::held(machine),
        shadows: Vec::new(),
        trials: Vec::new(),
        required_releases: Vec::new(),
        files_digest: digest::of_files(&read),
    };
    let shared = shadow::shared_rules(layers);
    for layer in read {
        match layer {
            Ok(mut layer) => {
                if let Some(tried) = shadow::take_trial(&mut layer, &shared) {
                    let trial = resolve(vec![Ok(tried)], machine, project, unattended);
                    full.trials.push(trial);
                }
                merge(&mut full, layer, machine, unattended);
            }
            Err(fault) => full.policy.faults.push(fault),
        }
    }
    full.undo = full.undo_policy.settings();
    full
}

/// Once anything turns strict mode on, nothing turns it off.
fn strictness<'a>(mut layers: impl Iterator<Item = &'a Layer>, machine: &Machine) -> Setting<bool> {
    let turned_on_by = |origin| Setting {
        value: true,
        origin,
        locked: false,
    };
    for name in STRICT_VARIABLES {
        if asks_for_strict_mode(name, machine) {
            return turned_on_by(Origin::Variable(name));
        }
    }
    match layers.find(|layer| layer.file.strict == Some(true)) {
        Some(layer) => turned_on_by(layer.origin),
        None => Setting::by_default(false),
    }
}

fn merge(
    full: &mut FullPolicy,
    FullLayer { layer, tables }: FullLayer,
    machine: &Machine,
    unattended: bool,
) {
    // A bundle's names were checked before it came into force.
    if !layer.origin.is_bundle() {
        let mistake = spelling::mistake(&layer, &tables, machine);
        full.policy.faults.extend(mistake);
    }
    let Layer {
        origin,
        path,
        file,
        trusted,
        ..
    } = layer;
    let restraint = if full.strict.value {
        Some(STRICT)
    } else if !trusted {
        Some(UNTRUSTED)
    } else {
        None
    };
    let mut merger = Merger {
        origin,
        locks: origin.may_lock() && file.locked == Some(true),
        restraint,
        unattended,
        machine,
        project: full.project.clone(),
        ignored: Vec::new(),
    };
    merger.add_newer_forms(full, &tables);
    merger.set_undo(&mut full.undo_policy, &tables.undo);
    merger.add_conditional_rules(full, &tables.rule, trusted);
    merger.add_targets(full, &tables.targets);
    // Before this file can lock `paths.scratch`.
    merger.add_to_catalogue(full, &path, tables);
    merger.set_levels(full, &file);
    let policy = &mut full.policy;
    if file.locked.is_some() && !origin.may_lock() {
        merger.ignore("locked", "only the system's config or a bundle can lock");
    }
    if file.strict == Some(false) && policy.strict.value {
        merger.ignore("strict", STRICT);
    }
    merger.add_rules(policy, &file);
    merger.describe_tools_and_paths(policy, &file);
    merger.configure_packs(policy, &file);
    merger.set_security(policy, &file, trusted);
    merger.set_egress(&mut policy.egress, &file);
    merger.set_budgets(policy, &file);
    merger.set_watcher(&mut policy.watch, &file);
    policy.danger_patterns.extend(
        file.danger_patterns
            .into_iter()
            .map(|pattern| merger.setting(pattern)),
    );
    policy.ignored.extend(merger.ignored);
    policy.files.push((origin, path));
}
