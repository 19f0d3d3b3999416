//! One pass over a call: the analysis, the floor, the config's rules and the packs, with one catalogue.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::undo_command;
use crate::audit::call_text;
use crate::catalogue::{Additions, Catalogue};
use crate::facts::Facts;
use crate::model::{Analysis, Call, Finding, Ground, Invocation, Problem, Verdict};
use crate::packs::{self, Pack, Subject};
use crate::policy::{FullPolicy, Grants};
use crate::system::Machine;
use crate::{analysis, floor};

/// What guard made of a call with the built-in catalogue, or with one source's entries added to it.
#[non_exhaustive]
pub struct Pass {
    /// The entries that were added. The first pass has none.
    pub additions: Option<Additions>,
    pub subject: Rc<Subject>,
    /// Its findings, before the policy changes or lifts any.
    pub(super) findings: Vec<Finding>,
    /// What the policy's trials would have said.
    pub(super) tried: Vec<Finding>,
    /// What the findings of the packs and of the config's rules are about, as positions in this
    /// pass's analysis. guard's own failures have none.
    pub(super) grounds: Vec<Ground>,
    /// The entries of each pack that has one for the call.
    pub(super) offered_by_packs: Vec<Additions>,
    /// The packs in force. Empty if the call was refused before any was asked.
    pub(super) packs: Vec<Pack>,
}

/// What every pass over one call shares.
pub(super) struct Context<'a> {
    pub policy: &'a FullPolicy,
    pub grants: &'a Grants,
    pub machine: &'a Machine,
}

impl Pass {
    /// Whether the call is refused whatever the packs say: it is on the floor, or too large to check.
    pub(super) fn is_refused_outright(&self) -> bool {
        let is_limit = |problem: &Problem| matches!(problem, Problem::Limit(_));
        self.findings.iter().any(Finding::is_floor)
            || self.subject.analysis.problems.iter().any(is_limit)
    }
}

impl Context<'_> {
    pub fn run_pass(&self, invocation: Invocation, additions: Option<Additions>) -> Pass {
        let mut analysis = self.analyse(&invocation, additions.as_ref());
        let facts = self.facts(&invocation, additions.as_ref());
        let mut findings = Vec::new();
        let mut tried = Vec::new();
        let mut grounds = Vec::new();
        let foreign_undo = undo_command::describe(&mut analysis, &invocation, self.machine);
        if let Some(denial) = self.floor_denial(&analysis) {
            findings.push(denial);
        } else {
            findings.extend(foreign_undo);
            findings.extend(self.policy.fault_findings());
            findings.extend(analysis.problems.iter().map(finding_for));
            let text = || call_text::plain(&invocation.call);
            let of_config = self.policy.check(&analysis, text, self.grants);
            let needs_grounds =
                |finding: &Finding| finding.verdict == Verdict::Ask || finding.meter.is_some();
            if of_config.iter().any(needs_grounds) {
                grounds = self.grounds_in_config(&analysis);
            }
            findings.extend(of_config);
            let (of_conditions, their_grounds) = self.policy.check_conditions(&analysis, &facts);
            findings.extend(of_conditions);
            grounds.extend(their_grounds);
            tried = self
                .policy
                .check_trials(&analysis, &facts, text, self.grants);
            self.prepare_for_packs(&mut analysis);
        }

        let mut pass = Pass {
            additions,
            subject: Rc::new(Subject {
                invocation,
                analysis,
                facts,
            }),
            findings,
            tried,
            grounds,
            offered_by_packs: Vec::new(),
            packs: Vec::new(),
        };
        if !pass.is_refused_outright() {
            self.ask_packs(&mut pass);
        }
        for finding in pass.findings.iter_mut().chain(&mut pass.tried) {
            for text in [&mut finding.reason, &mut finding.safer]
                .into_iter()
                .chain(&mut finding.target)
            {
                self.policy.hide_written_matches(text);
            }
        }
        pass
    }

    fn analyse(&self, invocation: &Invocation, additions: Option<&Additions>) -> Analysis {
        let with_mcp_class = |class| {
            analysis::analyse_with(
                Catalogue { additions },
                invocation,
                self.machine,
                &|_, _| class,
            )
        };
        let Call::Mcp { server, tool, .. } = &invocation.call else {
            return with_mcp_class(None);
        };
        let (replacing, added) = self.policy.classes_of(server, tool);
        let mut analysis = with_mcp_class(replacing);
        for class in BTreeSet::from_iter(added) {
            analysis
                .commands
                .extend(with_mcp_class(Some(class)).commands);
        }
        analysis
    }

    fn floor_denial(&self, analysis: &Analysis) -> Option<Finding> {
        let mut denial = floor::check(analysis, self.machine)?;
        if self.policy.tries_to_change(&denial.rule) {
            denial.safer.push_str(
                " The config sets a level for this rule, but nothing can change the floor.",
            );
        }
        Some(denial)
    }

    /// The config's rules speak of a whole call, so each command is put to them alone.
    fn grounds_in_config(&self, analysis: &Analysis) -> Vec<Ground> {
        let mut grounds = Vec::new();
        for (position, command) in analysis.commands.iter().enumerate() {
            let alone = Analysis {
                commands: vec![command.clone()],
                problems: Vec::new(),
            };
            for finding in self.policy.check(&alone, String::new, self.grants) {
                grounds.push(Ground {
                    rule: finding.rule,
                    verdict: finding.verdict,
                    meter: finding.meter,
                    command: position,
                    effect: None,
                });
            }
        }
        grounds
    }

    /// Adds what only the policy knows, and takes out the effects that a job's grants cover.
    fn prepare_for_packs(&self, analysis: &mut Analysis) {
        self.policy.add_visits(analysis);
        self.policy.note_agents(analysis, self.machine);
        if self.grants.cover_any_effect() {
            for command in &mut analysis.commands {
                command
                    .effects
                    .retain(|effect| !self.grants.cover_effect(effect));
            }
        }
    }

    fn facts(&self, invocation: &Invocation, additions: Option<&Additions>) -> Facts {
        let facts = self.policy.facts(self.machine, &invocation.scratch);
        match additions {
            Some(additions) => facts.with_secret_names(additions.secret_names.clone()),
            None => facts,
        }
    }

    fn ask_packs(&self, pass: &mut Pass) {
        let subject = &pass.subject;
        let lockdown =
            self.policy
                .lockdown_settings(&subject.invocation, &subject.analysis, self.machine);
        let mut options = packs::Options {
            switched_off: self.policy.switched_off(),
            required: self.policy.requirements(),
            ..packs::Options::default()
        };
        for settings in self.policy.pack_setting_sets() {
            options.settings = settings;
            if !lockdown.is_empty() {
                options
                    .settings
                    .insert("lockdown".to_owned(), lockdown.clone());
            }
            let answer = packs::consult(subject, self.machine, &options);
            pass.findings.extend(answer.findings);
            pass.grounds.extend(answer.grounds);
            // Settings have no say in which entries concern the call, so each answer has the same ones.
            pass.offered_by_packs = answer.additions;
            pass.packs = answer.packs;
        }
        let unmet = self.policy.unmet_releases(&pass.packs, self.machine);
        pass.findings.extend(unmet);
    }
}

fn finding_for(problem: &Problem) -> Finding {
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
