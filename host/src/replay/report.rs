//! What a replay found. Its size depends on the number of rules, and not on the number of calls.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::reading::Counts;
use crate::audit::{Record, ShadowCounts, Shadowed};
use crate::facts::secrets::redact;
use crate::model::{Class, Decision, Invocation, Source, Verdict};
use crate::system::Machine;

const EXAMPLES_PER_RULE: usize = 3;

/// What became of one call.
#[derive(Serialize, Deserialize)]
pub enum Outcome {
    Judged(Judged),
    /// Its record lacks a part, such as the command.
    Incomplete,
    /// Judging it took too much time or memory, or crashed.
    Failed,
}

#[derive(Serialize, Deserialize)]
pub struct Judged {
    pub verdict: Verdict,
    /// Present if the call is one to report.
    pub example: Option<Box<Example>>,
    pub shadow: Vec<Shadowed>,
    pub is_folder_gone: bool,
    pub is_abridged: bool,
}

/// A call that is reported, with its secrets blanked.
#[derive(Serialize, Deserialize)]
pub struct Example {
    pub verdict: Verdict,
    /// In a trial, the verdict as things stand.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub was: Option<Verdict>,
    pub rule: String,
    pub reason: String,
    /// The gravest kind of effect that the call has.
    pub class: String,
    pub call: String,
    pub agent: String,
    pub cwd: String,
    pub time: Option<Timestamp>,
}

#[derive(Default, Serialize)]
pub struct Report {
    /// The calls that were judged.
    pub calls: usize,
    pub verdicts: Verdicts,
    /// The gravest first.
    pub rules: Vec<RuleCount>,
    pub shadow: ShadowCounts,
    pub calls_in_missing_folders: usize,
    pub abridged_calls: usize,
    pub incomplete_calls: usize,
    pub failed_calls: usize,
    #[serde(flatten)]
    pub read: Counts,
}

#[derive(Default, Serialize)]
pub struct Verdicts {
    pub allow: usize,
    pub warn: usize,
    pub ask: usize,
    pub deny: usize,
}

/// The calls to which one rule gave one verdict. A call counts under its strictest rule alone.
#[derive(Serialize)]
pub struct RuleCount {
    pub rule: String,
    pub verdict: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub was: Option<Verdict>,
    pub calls: usize,
    /// Calls that differ in their text: the gravest, and of those the newest.
    pub examples: Vec<Example>,
}

impl Example {
    /// `None` if the decision has no finding.
    pub(super) fn new(
        invocation: &Invocation,
        time: Option<Timestamp>,
        decision: &Decision,
        machine: &Machine,
    ) -> Option<Self> {
        // A record is blanked and bounded, and holds no file's content.
        let record = Record::new(invocation, &invocation.cwd, decision, machine);
        Some(Self {
            verdict: record.verdict,
            was: None,
            rule: record.rules.into_iter().next()?,
            reason: record.reason?,
            class: record.class,
            call: record.call,
            agent: record.agent,
            cwd: redact(&record.cwd).to_string(),
            time,
        })
    }
}

impl Report {
    pub(super) fn add(&mut self, outcome: Outcome) {
        match outcome {
            Outcome::Judged(judged) => self.add_judged(judged),
            Outcome::Incomplete => self.incomplete_calls += 1,
            Outcome::Failed => self.failed_calls += 1,
        }
    }

    fn add_judged(&mut self, judged: Judged) {
        self.calls += 1;
        self.shadow.add(&judged.shadow);
        self.calls_in_missing_folders += usize::from(judged.is_folder_gone);
        self.abridged_calls += usize::from(judged.is_abridged);
        match judged.verdict {
            Verdict::Allow => self.verdicts.allow += 1,
            Verdict::Warn => self.verdicts.warn += 1,
            Verdict::Ask => self.verdicts.ask += 1,
            Verdict::Deny => self.verdicts.deny += 1,
        }
        let Some(example) = judged.example else {
            return;
        };
        let key = (&example.rule, example.verdict, example.was);
        match self
            .rules
            .iter_mut()
            .find(|count| (&count.rule, count.verdict, count.was) == key)
        {
            Some(count) => count.add(*example),
            None => self.rules.push(RuleCount {
                rule: example.rule.clone(),
                verdict: example.verdict,
                was: example.was,
                calls: 1,
                examples: vec![*example],
            }),
        }
    }

    pub(super) fn finish(&mut self, read: &Counts) {
        self.read = read.clone();
        self.rules.sort_by_key(|count| {
            (
                Reverse(count.gravity()),
                count.rule.clone(),
                count.verdict,
                count.was,
            )
        });
    }
}

impl RuleCount {
    /// Calls arrive in no fixed order, so the choice among them depends on the calls alone.
    fn add(&mut self, example: Example) {
        self.calls += 1;
        let order = |example: &Example| {
            (
                Reverse((Class::from_name(&example.class), example.time)),
                example.call.clone(),
                example.cwd.clone(),
            )
        };
        self.examples.push(example);
        self.examples.sort_by_cached_key(order);
        let mut texts = BTreeSet::new();
        self.examples
            .retain(|example| texts.insert(example.call.clone()));
        self.examples.truncate(EXAMPLES_PER_RULE);
    }

    /// The stricter verdict, then the floor before a rule and a rule before what guard could not read,
    /// then the gravest effect, then the count.
    fn gravity(&self) -> (Option<Verdict>, u8, Option<Class>, usize) {
        let rank = match Source::of_rule(&self.rule) {
            Source::Floor => 2,
            Source::Pack | Source::Config => 1,
            Source::Guard => 0,
        };
        let class = self
            .examples
            .first()
            .and_then(|example| Class::from_name(&example.class));
        (self.was.max(Some(self.verdict)), rank, class, self.calls)
    }
}
