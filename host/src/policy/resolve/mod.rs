//! The one resolver: merges the files, in order, into a [`Policy`].
//!
//! Anything that tightens is taken from any file. Anything that relaxes needs a file that is free to.

mod catalogue;
mod defaults;
mod limits;
mod merger;
mod rules;
pub(super) mod spelling;
mod watcher;

use std::path::Path;

pub(super) use self::defaults::ITERATIONS;
use self::defaults::defaults;
use self::merger::{Merger, STRICT, UNTRUSTED};
use super::{Fault, Ignored, Layer, Origin, Policy, Setting};
use crate::system::Machine;

const STRICT_VARIABLES: [&str; 2] = ["GUARD_SECURITY", "OMC_SECURITY"];

pub(super) fn resolve(
    read: Vec<Result<Layer, Fault>>,
    machine: &Machine,
    project: &Path,
    unattended: bool,
) -> Policy {
    let mut policy = defaults(project, strictness(read.iter().flatten(), machine));
    for name in STRICT_VARIABLES
        .into_iter()
        .filter(|name| !policy.strict.value && machine.var(name).is_some())
    {
        let (key, origin) = ("the value".to_owned(), Origin::Variable(name));
        policy.ignored.push(Ignored {
            key,
            origin,
            why: "only `strict` has a meaning there",
        });
    }
    for layer in read {
        match layer {
            Ok(layer) => merge(&mut policy, layer, machine, unattended),
            Err(fault) => policy.faults.push(fault),
        }
    }
    policy
}

/// Once anything turns strict mode on, nothing turns it off.
fn strictness<'a>(mut layers: impl Iterator<Item = &'a Layer>, machine: &Machine) -> Setting<bool> {
    let says_strict = |name: &&str| {
        machine
            .var(name)
            .is_some_and(|value| value.trim().eq_ignore_ascii_case("strict"))
    };
    let by_variable = STRICT_VARIABLES
        .into_iter()
        .find(says_strict)
        .map(Origin::Variable);
    let origin =
        by_variable.or_else(|| Some(layers.find(|layer| layer.file.strict == Some(true))?.origin));
    origin.map_or(Setting::by_default(false), |origin| Setting {
        value: true,
        origin,
        locked: false,
    })
}

fn merge(policy: &mut Policy, layer: Layer, machine: &Machine, unattended: bool) {
    policy.faults.extend(spelling::mistake(&layer, machine));
    let Layer {
        origin,
        path,
        file,
        trusted,
        ..
    } = layer;
    let mut merger = Merger {
        origin,
        locks: origin == Origin::System && file.locked == Some(true),
        restraint: policy
            .strict
            .value
            .then_some(STRICT)
            .or((!trusted).then_some(UNTRUSTED)),
        unattended,
        machine,
        project: policy.project.clone(),
        ignored: Vec::new(),
    };
    if file.locked.is_some() && origin != Origin::System {
        merger.ignore("locked", "only the system's config can lock");
    }
    if file.strict == Some(false) && policy.strict.value {
        merger.ignore("strict", STRICT);
    }
    merger.add_rules(policy, &file);
    merger.add_programs_and_secrets(policy, &file, &path);
    // Before this file can lock `paths.scratch`.
    merger.add_disposable_names(policy, &file);
    merger.set_levels(policy, &file);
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
