//! Gathers every objection to a call, before the policy changes or lifts any.

use std::rc::Rc;

use crate::audit::call_text;
use crate::facts::{ExtraPaths, Facts};
use crate::model::{Analysis, Call, Finding, Ground, Invocation, Problem, Verdict};
use crate::packs::{self, Subject};
use crate::policy::{Grants, Policy};
use crate::system::Machine;
use crate::{analysis, floor};

pub(super) fn gather(
    invocation: Invocation,
    policy: &Policy,
    grants: &Grants,
    machine: &Machine,
) -> (Rc<Subject>, Vec<Finding>, Vec<Ground>) {
    let mut analysis = analyse(&invocation, policy, machine);
    let mut findings = Vec::from_iter(floor::check(&analysis, machine));
    let mut grounds = Vec::new();
    let is_on_the_floor = !findings.is_empty();
    for finding in findings
        .iter_mut()
        .filter(|finding| policy.tries_to_change(&finding.rule))
    {
        finding
            .safer
            .push_str(" The config sets a level for this rule, but nothing can change the floor.");
    }
    if !is_on_the_floor {
        findings.extend(policy.fault_findings());
        findings.extend(analysis.problems.iter().map(blind_spot));
        let of_config = policy.check(&analysis, || call_text::plain(&invocation.call), grants);
        if of_config
            .iter()
            .any(|finding| finding.verdict == Verdict::Ask || finding.meter.is_some())
        {
            grounds = grounds_in_config(&analysis, policy, grants);
        }
        findings.extend(of_config);
        policy.add_visits(&mut analysis);
        for command in analysis
            .commands
            .iter_mut()
            .filter(|_| grants.cover_any_effect())
        {
            command
                .effects
                .retain(|effect| !grants.cover_effect(effect));
        }
    }

    let protected = policy
        .protected
        .iter()
        .map(|path| path.value.clone())
        .collect();
    let scratch = [policy.scratch.value.as_slice(), &invocation.scratch].concat();
    let facts = Facts::new(
        machine,
        policy.project.clone(),
        ExtraPaths { scratch, protected },
    );
    let subject = Rc::new(Subject {
        invocation,
        analysis,
        facts,
    });
    if !is_on_the_floor
        && !subject
            .analysis
            .problems
            .iter()
            .any(|problem| matches!(problem, Problem::Limit(_)))
    {
        findings.extend(ask_packs(&subject, policy, machine, &mut grounds));
    }
    let mut seen = std::collections::BTreeSet::new();
    findings.retain(|finding| {
        seen.insert((
            finding.rule.clone(),
            finding.verdict,
            finding.reason.clone(),
        ))
    });
    (subject, findings, grounds)
}

/// The config's rules speak of a whole call, so each command is put to them alone.
fn grounds_in_config(analysis: &Analysis, policy: &Policy, grants: &Grants) -> Vec<Ground> {
    let mut grounds = Vec::new();
    for (position, command) in analysis.commands.iter().enumerate() {
        let alone = Analysis {
            commands: vec![command.clone()],
            problems: Vec::new(),
        };
        for Finding {
            rule,
            verdict,
            meter,
            ..
        } in policy.check(&alone, String::new, grants)
        {
            grounds.push(Ground {
                rule,
                verdict,
                meter,
                command: position,
                effect: None,
            });
        }
    }
    grounds
}

fn analyse(invocation: &Invocation, policy: &Policy, machine: &Machine) -> Analysis {
    let (replacing, added) = match &invocation.call {
        Call::Mcp { server, tool, .. } => policy.classes_of(server, tool),
        _ => (None, Vec::new()),
    };
    let mut analysis = analysis::analyse(invocation, machine, &|_, _| replacing);
    for class in added.into_iter().collect::<std::collections::BTreeSet<_>>() {
        analysis
            .commands
            .extend(analysis::analyse(invocation, machine, &|_, _| Some(class)).commands);
    }
    analysis
}

fn ask_packs(
    subject: &Rc<Subject>,
    policy: &Policy,
    machine: &Machine,
    grounds: &mut Vec<Ground>,
) -> Vec<Finding> {
    let lockdown = policy.lockdown_settings(&subject.invocation, &subject.analysis, machine);
    let required = policy.requirements();
    let mut options = packs::Options {
        switched_off: policy.switched_off(),
        required,
        ..packs::Options::default()
    };
    let ask = |settings| {
        options.settings = settings;
        if !lockdown.is_empty() {
            options
                .settings
                .insert("lockdown".to_owned(), lockdown.clone());
        }
        let (findings, their_grounds) = packs::check_with_grounds(subject, machine, &options);
        grounds.extend(their_grounds);
        findings
    };
    policy
        .pack_setting_sets()
        .into_iter()
        .flat_map(ask)
        .collect()
}

fn blind_spot(problem: &Problem) -> Finding {
    match problem {
        Problem::Syntax(cause) => Finding::new(
            "guard/syntax",
            Verdict::Ask,
            format!("does not parse: {cause}"),
            "Mend the syntax and send it again.",
        ),
        Problem::Limit(cause) => Finding::new(
            "guard/limit",
            Verdict::Deny,
            format!("is too large to check: {cause}"),
            "Split it into smaller commands.",
        ),
        Problem::Unreadable(cause) => Finding::new(
            "guard/unreadable",
            Verdict::Ask,
            format!("could not check {cause}"),
            "Send the commands that you need as plain text, or ask your user to approve the call as it is.",
        ),
    }
}
