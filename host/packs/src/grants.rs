//! A manifest may say that a job's grant of one rule also lifts a broader rule of the same pack.

use anyhow::ensure;
use guard_base::model::Finding;
use guard_base::system::Machine;
use guard_base::system::text::printable;
use serde::Deserialize;

use super::{Pack, manifest, selectors, survey};

const MAX_SUBJECTS: usize = 64;

/// The part of a manifest that is about grants. Only a job's calls read it.
#[derive(Deserialize)]
struct Declared {
    #[serde(default)]
    rules: Vec<Rule>,
}

#[derive(Deserialize)]
struct Rule {
    id: String,
    grant_also_lifts: Option<Lift>,
}

#[derive(Deserialize)]
struct Lift {
    rule: String,
    /// Only findings about one of these are lifted.
    subjects: Vec<String>,
}

/// Refuses a manifest in which a grant would lift something other than one of the pack's own rules.
pub fn check_grants(wasm: &[u8]) -> anyhow::Result<()> {
    let rules = read(wasm)?;
    for rule in &rules {
        let Some(lift) = &rule.grant_also_lifts else {
            continue;
        };
        ensure!(
            lift.rule != rule.id && rules.iter().any(|other| other.id == lift.rule),
            "rule {}: its grant also lifts \"{}\", which is not another rule of this pack",
            rule.id,
            printable(&lift.rule, 64)
        );
        ensure!(
            (1..=MAX_SUBJECTS).contains(&lift.subjects.len()),
            "rule {}: grant_also_lifts needs from 1 to {MAX_SUBJECTS} subjects",
            rule.id
        );
    }
    Ok(())
}

/// The other rules whose grant lifts this finding. A pack that cannot be read lifts nothing.
pub fn rules_whose_grant_lifts(finding: &Finding, machine: &Machine) -> Vec<String> {
    let (Some((name, id)), Some(subject)) = (finding.rule.split_once('/'), &finding.target) else {
        return Vec::new();
    };
    let mut answers = Vec::new();
    for pack in survey::all(machine).unwrap_or_default() {
        if pack.name() == name && selectors::rule_ids(pack.selectors()).any(|own| own == id) {
            answers.push(declared_by(&pack, id, subject).unwrap_or_default());
        }
    }
    // The user and the machine may each have a pack of this name, and neither may loosen the other's.
    let mut rules = answers.pop().unwrap_or_default();
    rules.retain(|rule| answers.iter().all(|other| other.contains(rule)));
    rules
}

fn declared_by(pack: &Pack, lifted: &str, subject: &String) -> anyhow::Result<Vec<String>> {
    let mut ids = Vec::new();
    for rule in read(&pack.wasm()?)? {
        if let Some(lift) = rule.grant_also_lifts
            && lift.rule == lifted
            && lift.subjects.contains(subject)
        {
            ids.push(format!("{}/{}", pack.name(), rule.id));
        }
    }
    Ok(ids)
}

fn read(wasm: &[u8]) -> anyhow::Result<Vec<Rule>> {
    let declared: Declared = serde_json::from_slice(manifest::section(wasm)?)?;
    Ok(declared.rules)
}
