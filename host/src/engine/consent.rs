//! What has been settled for one call, so that the shims below it neither ask nor charge for it again.
//!
//! A shim sees commands that the hook could not, such as those in a Makefile. Nobody was asked about those,
//! so consent is kept for each objection, and never for the call as a whole.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::case::Case;
use super::stakes;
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
    /// Whether a person is known to have said yes. It is never stored.
    #[serde(skip)]
    is_approved: bool,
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

    /// Marks the asks as passed by `guard approve`, which holds even where nobody is there to ask.
    pub fn approved(self) -> Self {
        Self {
            is_approved: true,
            ..self
        }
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
        let mut args = Vec::new();
        for arg in &command.args {
            args.push(if arg.known {
                Some(digest(&arg.text))
            } else {
                None
            });
        }
        Self {
            rule: ground.rule.clone(),
            program: command.program.clone(),
            args,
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
        let mut limits = std::mem::take(&mut self.limits);
        limits.retain(|(meter, _)| !are_all_among(&self.grounds_on_meter(meter), &consent.charged));
        self.limits = limits;
        // A job takes no approvals.
        let is_approved = consent.is_approved && self.job.is_none();
        if self.subject().invocation.unattended && !is_approved {
            return;
        }

        let mut settled_rules = self.asking_rules();
        settled_rules.retain(|rule| {
            self.is_explained_by_grounds(rule)
                && are_all_among(&self.grounds_for_asking(rule), &consent.asked)
        });
        for ask in self.asks_mut() {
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
            if !self.is_explained_by_grounds(&rule) {
                let asks = self.findings.iter().filter(|ask| ask.rule == rule);
                consent.asked_in_words.extend(asks.map(in_words));
            }
            for (ground, subject) in self.grounds_for_asking(&rule) {
                consent.asked.push(Objection::new(ground, subject));
            }
        }
        for (meter, _) in &self.limits {
            for (ground, subject) in self.grounds_on_meter(meter) {
                consent.charged.push(Objection::new(ground, subject));
            }
        }
        consent
    }

    fn grounds_on_meter(&self, meter: &str) -> Vec<(&Ground, &Subject)> {
        let mut grounds = self.grounds();
        grounds.retain(|(ground, _)| ground.meter.as_deref() == Some(meter));
        grounds
    }
}

/// Whether there are grounds, and each of them has been settled.
fn are_all_among(grounds: &[(&Ground, &Subject)], settled: &[Objection]) -> bool {
    !grounds.is_empty()
        && grounds.iter().all(|(ground, subject)| {
            let seen = Objection::new(ground, subject);
            settled.iter().any(|objection| objection.covers(&seen))
        })
}

#[cfg(test)]
mod tests {
    fn could_expand_to(asked: &str, seen: &str) -> bool {
        let args = |line: &str| {
            line.split(' ')
                .map(|word| match word {
                    "?" => None,
                    known => Some(known.to_owned()),
                })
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
