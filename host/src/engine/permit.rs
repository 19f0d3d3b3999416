//! Finds the grants that would have let a job's refused call through.
//!
//! One objection can hide another, so each guess is proved by judging the call again under it.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, Instant};

use super::case::Case;
use super::findings;
use super::pass::Context;
use crate::facts::secrets::redact;
use crate::model::{Class, Effect, Extent, Finding, Source, Verdict};
use crate::policy::{ConfigPath, Grant, GrantKey, Grants, Permit, UNLISTED_HOST, budgets};
use crate::system::paths;
use crate::undo;

/// Counted from the start of the call. The refusal must still be logged within the failsafe's deadline.
const TIME_TO_SEARCH: Duration = Duration::from_secs(2);

impl Case<'_> {
    /// Nothing for a call that is no job's or was not refused, or if time runs out.
    pub(super) fn find_permit(mut self, started: Instant) -> Option<Permit> {
        let had = self.job.as_ref()?.grants.clone();
        if self.verdict() != Verdict::Deny {
            return None;
        }
        let has_time = || started.elapsed() < TIME_TO_SEARCH;
        let for_sandbox = self.openings_in_sandbox();

        let mut added = BTreeSet::new();
        while self.verdict() >= Verdict::Ask {
            let count_before = added.len();
            for finding in &self.findings {
                if finding.verdict < Verdict::Ask {
                    continue;
                }
                match self.next_guess(finding, &added) {
                    Ok(grants) => added.extend(grants),
                    Err(why) => return Some(Permit::Impossible(why.to_owned())),
                }
            }
            if added.len() == count_before || !has_time() {
                return None;
            }
            self.judge_under(had.with(&added));
        }

        // One grant may do another's work, as `git/force-push` does for `git/unattended`.
        for grant in added.clone() {
            if added.len() == 1 || !has_time() {
                break;
            }
            added.remove(&grant);
            self.judge_under(had.with(&added));
            if self.verdict() >= Verdict::Ask {
                added.insert(grant);
            }
        }
        Some(match for_sandbox {
            Some(openings) => Permit::Grants(&added | &openings),
            None => Permit::Impossible("the sandbox cannot open the folder it changes".to_owned()),
        })
    }

    /// The files and hosts that a finding is about, or its whole rule once those have been tried.
    fn next_guess(
        &self,
        finding: &Finding,
        tried: &BTreeSet<Grant>,
    ) -> Result<Vec<Grant>, &'static str> {
        if let Some(why) = self.policy.why_not_allowable(&finding.rule, false) {
            return Err(why);
        }
        if finding.source() == Source::Config {
            return match finding.target.as_deref() {
                // A host that cannot be known is described in words.
                Some(host) if finding.rule == UNLISTED_HOST && !host.contains(' ') => {
                    Ok(vec![Grant::new(GrantKey::Hosts, host)])
                }
                _ => Err("change this rule in the config, where it is written"),
            };
        }
        let mut guesses = Vec::new();
        for (ground, subject) in self.grounds() {
            if ground.rule != finding.rule {
                continue;
            }
            let named = ground.named_effect(&subject.analysis);
            guesses.extend(named.and_then(|effect| self.read_grant(effect)));
            for (_, effect) in ground.effects(&subject.analysis) {
                if matches!(effect.class, Class::Send | Class::Network)
                    && let Some(host) = effect.target.host()
                {
                    guesses.push(Grant::new(GrantKey::Hosts, &host));
                }
            }
        }
        guesses.retain(|grant| !tried.contains(grant));
        if guesses.is_empty() {
            guesses.push(Grant::new(GrantKey::Rules, &finding.rule));
        }
        Ok(guesses)
    }

    fn read_grant(&self, effect: &Effect) -> Option<Grant> {
        let file = effect.file()?;
        if effect.class != Class::Read || matches!(file.extent, Extent::Unknown(_)) {
            return None;
        }
        self.path_grant(GrantKey::Read, &file.path)
    }

    /// Nothing for a path that a job's file cannot name.
    fn path_grant(&self, key: GrantKey, path: &Path) -> Option<Grant> {
        let text = path.to_str()?;
        let is_plain = ConfigPath::try_from(text.to_owned()).is_ok() && redact(text) == text;
        let is_narrow = !paths::real(&self.machine.home).starts_with(path);
        (is_plain && is_narrow && path.exists()).then(|| Grant::new(key, text))
    }

    /// The kernel knows nothing of rules, so in the sandbox a change outside the project needs its path too.
    /// Nothing, if one of those cannot be granted.
    fn openings_in_sandbox(&self) -> Option<BTreeSet<Grant>> {
        let mut openings = BTreeSet::new();
        if self.machine.var(undo::IN_SANDBOX).is_none() {
            return Some(openings);
        }
        let mut open = vec![paths::real(&self.policy.project), "/dev".into()];
        open.extend(self.machine.var("TMPDIR").map(Into::into));
        for (_, effect) in self.subject().analysis.effects() {
            let Some(file) = effect.file() else { continue };
            let is_unknown = matches!(file.extent, Extent::Unknown(_));
            if is_unknown || open.iter().any(|folder| file.path.starts_with(folder)) {
                continue;
            }
            // Making or removing a name changes the folder that holds it.
            let changed = match effect.class {
                Class::Write => file.path.ancestors().find(|path| path.exists())?,
                Class::Delete | Class::Move => {
                    file.path.ancestors().skip(1).find(|path| path.exists())?
                }
                _ => continue,
            };
            openings.insert(self.path_grant(GrantKey::Paths, changed)?);
        }
        Some(openings)
    }

    fn judge_under(&mut self, grants: Grants) {
        let context = Context {
            policy: &self.policy,
            grants: &grants,
            machine: self.machine,
        };
        self.passes = findings::run_passes(self.subject().invocation.clone(), &context);
        self.findings = findings::unite(&self.passes);
        self.limits.clear();
        if let Some(job) = &mut self.job {
            job.grants = grants;
        }
        self.apply_policy();
        self.consult_budgets(budgets::check);
    }
}
