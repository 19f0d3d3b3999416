//! Names that a file's author chooses freely, where a slip would silently do nothing.

use std::collections::BTreeSet;

use toml::Spanned;

use crate::packs;
use crate::packs::bundle::InForce;
use crate::policy::additions::FurtherTables;
use crate::policy::fault::line_at;
use crate::policy::levels::{out_of_reach, pack_of};
use crate::policy::newer_forms::RuleSetting;
use crate::policy::{Fault, Layer, nearest, selects};
use crate::system::Machine;

/// Named here so that an ordinary budget needs no manifest read.
const BUNDLED_METERS: [&str; 4] = ["cloud-launches", "messages", "paid-api-calls", "payments"];

pub fn mistake(layer: &Layer, tables: &FurtherTables, machine: &Machine) -> Option<Fault> {
    let (offset, cause) =
        mistyped_rule(layer, tables, machine).or_else(|| mistyped_meter(layer, machine))?;
    Some(Fault::new(
        &layer.path,
        Some(line_at(&layer.text, offset)),
        cause,
    ))
}

/// If the packs are broken, they say so themselves.
fn mistyped_rule(
    Layer { file, .. }: &Layer,
    tables: &FurtherTables,
    machine: &Machine,
) -> Option<(usize, String)> {
    let is_checked = |selector: &&Spanned<String>| {
        let is_required = tables
            .require
            .keys()
            .any(|pack| pack.0 == pack_of(selector.get_ref()));
        // A rule may be put in shadow before the version of its pack that brings it has arrived.
        let is_shadow = tables.rules.get(selector.get_ref()) == Some(&RuleSetting::Shadow);
        out_of_reach(selector.get_ref()).is_none() && !is_required && !is_shadow
    };
    let mut selectors = file
        .rules
        .keys()
        .chain(file.packs.keys())
        .filter(is_checked)
        .peekable();
    // Listing the rules reads every manifest, so it waits until there is a name to check.
    selectors.peek()?;
    let rules = packs::rule_ids(machine).ok()?;
    let bundles = InForce::held(machine);
    for selector in selectors {
        // A bundle's next version may drop a rule, and that must not break a file that names it.
        if bundles.has_pack(pack_of(selector.get_ref())) {
            continue;
        }
        if let Some(cause) = misspelling(selector.get_ref(), &rules) {
            return Some((selector.span().start, cause));
        }
    }
    None
}

/// What is wrong with a selector. A pack that is unlike any installed one may be installed later.
pub fn misspelling(selector: &str, rules: &[String]) -> Option<String> {
    if rules.iter().any(|rule| selects(selector, rule)) {
        return None;
    }
    let packs = || rules.iter().map(|rule| pack_of(rule));
    let is_of_known_pack = packs().any(|pack| pack == pack_of(selector));
    let lacks_its_pack = rules
        .iter()
        .map(String::as_str)
        .find(|rule| rule.ends_with(&format!("/{selector}")));
    let meant = lacks_its_pack
        .or_else(|| nearest(selector, rules.iter().map(String::as_str).chain(packs())));
    match meant {
        Some(meant) => Some(format!(
            "unknown rule or pack `{selector}`; did you mean `{meant}`?"
        )),
        None if is_of_known_pack => Some(format!(
            "unknown rule `{selector}`; `guard rules` lists them"
        )),
        None => None,
    }
}

fn mistyped_meter(Layer { file, .. }: &Layer, machine: &Machine) -> Option<(usize, String)> {
    for meter in file.budgets.keys() {
        let typed = meter.get_ref().0.as_str();
        let own = file
            .rule
            .iter()
            .filter_map(|rule| Some(rule.meter.as_ref()?.0.as_str()));
        if let Some(meant) = nearest(typed, own.chain(BUNDLED_METERS))
            && meant != typed
            && !meters_of_packs(machine).contains(typed)
        {
            let cause = format!("unknown meter `{typed}`; did you mean `{meant}`?");
            return Some((meter.span().start, cause));
        }
    }
    None
}

fn meters_of_packs(machine: &Machine) -> BTreeSet<String> {
    let manifests = packs::inventory(machine)
        .0
        .into_iter()
        .filter_map(|pack| pack.manifest().ok());
    manifests
        .flat_map(|manifest| manifest.rules)
        .filter_map(|rule| rule.meter)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::system::SampleHome;

    #[test]
    fn the_bundled_meters_are_those_of_the_bundled_packs() {
        assert_eq!(
            Vec::from_iter(meters_of_packs(&SampleHome::new().unwrap().machine())),
            BUNDLED_METERS
        );
    }
}
