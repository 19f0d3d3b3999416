//! Puts one call to every pack that it concerns.

use std::rc::Rc;

use guard_base::catalogue::Additions;
use guard_base::model::{Finding, Ground};
use guard_base::system::Machine;

use super::{Options, Pack, Runner, Subject, selectors, survey, unmet, wording};

/// What the packs make of one call.
#[derive(Default)]
#[non_exhaustive]
pub struct Answer {
    pub findings: Vec<Finding>,
    /// What each of the packs' reports was about.
    pub grounds: Vec<Ground>,
    /// The catalogue entries of each pack that has one for this call.
    pub additions: Vec<Additions>,
    /// Every pack in force, whether or not the call concerns it.
    pub packs: Vec<Pack>,
}

/// Asks every pack that the call concerns. A pack that fails gives a denial, `guard/broken-pack`.
///
/// Each pack is asked alone and the findings are only ever gathered, so no pack can undo another's.
pub fn check(subject: &Rc<Subject>, machine: &Machine, options: &Options) -> Vec<Finding> {
    consult(subject, machine, options).findings
}

/// The same findings, and what each of the packs' reports was about.
pub fn check_with_grounds(
    subject: &Rc<Subject>,
    machine: &Machine,
    options: &Options,
) -> (Vec<Finding>, Vec<Ground>) {
    let answer = consult(subject, machine, options);
    (answer.findings, answer.grounds)
}

/// The same, and the catalogue entries with which the call should be judged again.
pub fn consult(subject: &Rc<Subject>, machine: &Machine, options: &Options) -> Answer {
    let runner = Runner::for_project(machine, &subject.facts.project);
    let mut answer = Answer::default();
    let (packs, findings) = survey::visit_all(machine, &mut |pack| {
        ask(&runner, pack, subject, options, &mut answer)
    });
    answer.findings = findings;
    answer.findings.extend(unmet(&options.required, &packs));
    answer.packs = packs;
    answer
}

/// Gives what one pack finds, and adds the rest to the answer. The pack is loaded only if the call concerns it.
fn ask(
    runner: &Runner,
    pack: &Pack,
    subject: &Rc<Subject>,
    options: &Options,
    answer: &mut Answer,
) -> anyhow::Result<Vec<Finding>> {
    if options.switched_off.iter().any(|off| off == pack.name()) {
        return Ok(Vec::new());
    }
    pack.check_standing()?;
    if pack
        .added_names()
        .is_some_and(|names| names.concern(&subject.analysis))
    {
        answer.additions.push(pack.verify()?.additions);
    }
    let checks = selectors::pick(pack.name(), pack.selectors(), subject, options);
    if checks.is_empty() {
        return Ok(Vec::new());
    }
    let reports =
        runner
            .load(pack)?
            .run(subject, options.settings.get(pack.name()), &checks, None)?;
    if reports.is_empty() {
        return Ok(Vec::new());
    }

    let manifest = pack.manifest()?;
    for report in &reports {
        let check = checks[report.check];
        if let Some(rule) = manifest.rules.iter().find(|rule| rule.id == check.rule) {
            answer.grounds.push(Ground {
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
