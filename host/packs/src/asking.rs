//! Puts one call to every pack that it concerns.

use std::cell::RefCell;
use std::rc::Rc;

use guard_base::model::{Finding, Ground};
use guard_base::system::Machine;

use super::{Options, Pack, Runner, Subject, selectors, survey, unmet, wording};

/// Asks every pack that the call concerns. A pack that fails gives a denial, `guard/broken-pack`.
///
/// Each pack is asked alone and the findings are only ever gathered, so no pack can undo another's.
pub fn check(subject: &Rc<Subject>, machine: &Machine, options: &Options) -> Vec<Finding> {
    check_with_grounds(subject, machine, options).0
}

/// The same findings, and what each of the packs' reports was about.
pub fn check_with_grounds(
    subject: &Rc<Subject>,
    machine: &Machine,
    options: &Options,
) -> (Vec<Finding>, Vec<Ground>) {
    let runner = Runner::for_project(machine, &subject.facts.project);
    let grounds = RefCell::new(Vec::new());
    let (packs, mut findings) = survey(machine, |pack| {
        ask(&runner, pack, subject, options, &mut grounds.borrow_mut())
    });
    findings.extend(unmet(&options.required, &packs));
    (findings, grounds.into_inner())
}

/// What one pack finds. It is loaded only if the call concerns it.
fn ask(
    runner: &Runner,
    pack: &Pack,
    subject: &Rc<Subject>,
    options: &Options,
    grounds: &mut Vec<Ground>,
) -> anyhow::Result<Vec<Finding>> {
    if options.switched_off.iter().any(|off| off == pack.name()) {
        return Ok(Vec::new());
    }
    pack.check_standing()?;
    let checks = selectors::pick(pack.name(), pack.selectors(), subject, options);
    if checks.is_empty() {
        return Ok(Vec::new());
    }
    let reports = runner
        .load(pack)?
        .run(subject, options.settings.get(pack.name()), &checks)?;
    if reports.is_empty() {
        return Ok(Vec::new());
    }

    let manifest = pack.manifest()?;
    for report in &reports {
        let check = checks[report.check];
        if let Some(rule) = manifest.rules.iter().find(|rule| rule.id == check.rule) {
            grounds.push(Ground {
                rule: manifest.full_id(rule),
                verdict: report.verdict,
                meter: rule.meter.clone(),
                command: check.command,
                effect: report.effect,
            });
        }
    }
    wording::findings(&manifest, subject, &checks, &reports)
}
