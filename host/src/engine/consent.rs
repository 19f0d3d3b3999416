//! What has been settled for one call, so that the shims below it neither ask nor charge for it again.
//!
//! A shim sees commands that the hook could not, such as those in a Makefile. Nobody was asked about those,
//! so consent is kept for each objection, and never for the call as a whole.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Case, stakes};
use crate::model::{Extent, Finding, Ground, Target, Verdict};
use crate::packs::Subject;
use crate::system::paths;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Consent {
    /// The objections that were put to a person.
    asked: Vec<Objection>,
    /// The objections that were counted against a budget.
    charged: Vec<Objection>,
    /// The asks that concern no command, such as a broken config, by a digest of their words.
    asked_in_words: Vec<String>,
}

/// One rule's objection to one command, in a form that another process can recognise.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Objection {
    rule: String,
    program: String,
    /// A digest of each argument, since one may be a secret. Absent where the argument cannot be known.
    args: Vec<Option<String>>,
    /// Absent where the folder cannot be known.
    cwd: Option<String>,
    /// The files and trees at stake.
    targets: Vec<PathBuf>,
}

impl Consent {
    pub fn is_empty(&self) -> bool {
        self.asked.is_empty() && self.charged.is_empty() && self.asked_in_words.is_empty()
    }

    pub fn extend(&mut self, other: Self) {
        self.asked.extend(other.asked);
        self.charged.extend(other.charged);
        self.asked_in_words.extend(other.asked_in_words);
    }
}

impl Objection {
    fn new(ground: &Ground, subject: &Subject) -> Self {
        let command = ground.command(&subject.analysis);
        let mut targets = Vec::new();
        for (_, effect) in stakes::effects(ground, subject) {
            targets.push(match &effect.target {
                Target::File(file) if !matches!(file.extent, Extent::Unknown(_)) => {
                    PathBuf::from(&*file.path.to_string_lossy())
                }
                // Without a place, it can only be recognised by its spelling.
                other => PathBuf::from(digest(&other.to_string())),
            });
        }
        Self {
            rule: ground.rule.clone(),
            program: command.program.clone(),
            args: command
                .args
                .iter()
                .map(|arg| arg.known.then(|| digest(&arg.text)))
                .collect(),
            cwd: command
                .cwd
                .as_ref()
                .map(|cwd| paths::real(cwd).to_string_lossy().into_owned()),
            targets,
        }
    }

    /// Whether the other is this very objection, seen again after the shell has expanded the command.
    fn covers(&self, other: &Self) -> bool {
        let is_same_command = self.rule == other.rule
            && self.program == other.program
            && (self.cwd.is_none() || self.cwd == other.cwd)
            && could_expand_to(&self.args, &other.args);
        if !is_same_command {
            return false;
        }
        let asked: HashSet<&Path> = self.targets.iter().map(PathBuf::as_path).collect();
        other
            .targets
            .iter()
            .all(|target| target.ancestors().any(|tree| asked.contains(tree)))
    }
}

/// An argument that could not be known may turn into any number of arguments.
fn could_expand_to(asked: &[Option<String>], seen: &[Option<String>]) -> bool {
    let known_runs: Vec<_> = asked.split(Option::is_none).collect();
    let [first, middle @ .., last] = known_runs.as_slice() else {
        return asked == seen;
    };
    let Some(mut rest) = seen
        .strip_prefix(*first)
        .and_then(|rest| rest.strip_suffix(*last))
    else {
        return false;
    };
    for run in middle.iter().filter(|run| !run.is_empty()) {
        let Some(start) = rest.windows(run.len()).position(|window| window == *run) else {
            return false;
        };
        rest = &rest[start + run.len()..];
    }
    true
}

pub(crate) fn digest(text: &str) -> String {
    hex::encode(&Sha256::digest(text)[..16])
}

fn in_words(finding: &Finding) -> String {
    digest(&format!("{}: {}", finding.rule, finding.reason))
}

impl Case<'_> {
    /// Turns the asks that a person has already been asked into warnings, and drops the budgets already charged.
    pub(super) fn apply_consent(&mut self, consent: &Consent) {
        if consent.is_empty() {
            return;
        }
        let is_among = |settled: &[Objection], ground: &Ground| {
            let seen = Objection::new(ground, &self.subject);
            settled.iter().any(|objection| objection.covers(&seen))
        };
        self.limits.retain(|(meter, _)| {
            let mut counted = self
                .grounds
                .iter()
                .filter(|ground| ground.meter.as_ref() == Some(meter))
                .peekable();
            counted.peek().is_none() || !counted.all(|ground| is_among(&consent.charged, ground))
        });
        if self.subject.invocation.unattended {
            return;
        }

        let mut settled_rules = self.asking_rules();
        settled_rules.retain(|rule| {
            let grounds = self.grounds_for_asking(rule);
            !grounds.is_empty()
                && grounds
                    .iter()
                    .all(|ground| is_among(&consent.asked, ground))
        });
        for ask in self
            .findings
            .iter_mut()
            .filter(|finding| finding.verdict == Verdict::Ask)
        {
            if settled_rules.contains(&ask.rule) || consent.asked_in_words.contains(&in_words(ask))
            {
                ask.verdict = Verdict::Warn;
            }
        }
    }

    /// What will have been settled if the call goes on to run.
    pub(super) fn consent_sought(&self) -> Consent {
        let mut consent = Consent::default();
        if self.verdict() == Verdict::Deny {
            return consent;
        }
        for rule in self.asking_rules() {
            let grounds = self.grounds_for_asking(&rule);
            if grounds.is_empty() {
                consent.asked_in_words.extend(
                    self.findings
                        .iter()
                        .filter(|ask| ask.rule == rule)
                        .map(in_words),
                );
            }
            consent.asked.extend(
                grounds
                    .iter()
                    .map(|ground| Objection::new(ground, &self.subject)),
            );
        }
        for ground in &self.grounds {
            if self
                .limits
                .iter()
                .any(|(meter, _)| ground.meter.as_ref() == Some(meter))
            {
                consent.charged.push(Objection::new(ground, &self.subject));
            }
        }
        consent
    }
}

#[cfg(test)]
mod tests {
    fn could_expand_to(asked: &str, seen: &str) -> bool {
        let args = |line: &str| {
            line.split(' ')
                .map(|word| (word != "?").then(|| word.to_owned()))
                .collect::<Vec<_>>()
        };
        super::could_expand_to(&args(asked), &args(seen))
    }

    #[test]
    fn only_an_unknown_argument_stands_for_others() {
        for (asked, seen) in [
            ("a b", "a b"),
            ("a ?", "a"),
            ("a ?", "a b c"),
            ("? b ? d", "a b c d"),
            ("a ?", "a ?"),
        ] {
            assert!(could_expand_to(asked, seen), "{asked} / {seen}");
        }
        for (asked, seen) in [
            ("a b", "a b c"),
            ("a b", "a ?"),
            ("a ? a", "a"),
            ("? b ? c ?", "c b"),
        ] {
            assert!(!could_expand_to(asked, seen), "{asked} / {seen}");
        }
    }
}
