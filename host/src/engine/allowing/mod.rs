//! Lifts the asks that a person has allowed, and finds the narrowest allowance for the others.

mod suggestion;
mod whereabouts;

use std::path::Path;
use std::time::{Duration, Instant};

use self::whereabouts::{Places, Whereabouts};
use super::case::Case;
use super::stakes;
use crate::audit::Lifted;
use crate::model::Verdict;
use crate::policy::allowances::{self, Reach, Scope, Scoped};
use crate::system::Machine;

/// How long one call may spend making sure what is at stake, and where it lies.
const TIME_TO_LOOK: Duration = Duration::from_secs(1);

/// A scope, with the folders that it stands for if it is a project.
struct Cover<'a> {
    scope: &'a Scope,
    project: Option<Reach>,
}

impl Case<'_> {
    pub(super) fn apply_allowances(&mut self) {
        let mut rules = self.asking_rules();
        rules.retain(|rule| {
            self.policy
                .why_not_allowable(rule, self.subject().invocation.unattended)
                .is_none()
        });
        if rules.is_empty() {
            return;
        }
        // Allowances that cannot be read allow nothing.
        let in_force = allowances::all_in_force(self.machine, self.now).unwrap_or_default();
        let here = Scope::Project(self.policy.project.clone());
        let deadline = Instant::now() + TIME_TO_LOOK;

        for rule in rules {
            if !self.loses_only_what_is_allowable(&rule, deadline) {
                continue;
            }
            let given: Vec<&Scoped> = in_force.iter().filter(|given| given.rule == rule).collect();
            let mut covers: Vec<Cover> = given
                .iter()
                .map(|given| Cover::new(&given.scope, self.machine))
                .collect();
            let objections = self.whereabouts(&rule, deadline);
            if let Some(used) = covering_all(&objections, &covers) {
                self.used_allowances
                    .extend(used.into_iter().map(|position| given[position].clone()));
                self.lift(Lifted::BY_ALLOWANCE, |_, finding| {
                    finding.verdict == Verdict::Ask && finding.rule == rule
                });
                continue;
            }
            covers.push(Cover::new(&here, self.machine));
            let would_here_do = covering_all(&objections, &covers).is_some();
            self.suggested_allowances.extend(suggestion::command(
                &rule,
                &objections,
                would_here_do,
                self.machine,
            ));
            if would_here_do {
                self.allowable_rules.push(rule);
            }
        }
        // Advice that would leave the call still asking is no advice.
        let asking = self.asking_rules().len();
        if self.allowable_rules.len() < asking {
            self.allowable_rules.clear();
        }
        if self.suggested_allowances.len() < asking {
            self.suggested_allowances.clear();
        }
    }

    fn loses_only_what_is_allowable(&self, rule: &str, deadline: Instant) -> bool {
        for (ground, subject) in self.grounds_for_asking(rule) {
            let Some(losses) = stakes::losses(ground, subject, deadline) else {
                return false;
            };
            if !losses
                .into_iter()
                .all(|loss| allowances::may_lose(rule, loss))
            {
                return false;
            }
        }
        true
    }

    /// Where the stakes of each of the rule's objections lie. There is at least one.
    fn whereabouts(&self, rule: &str, deadline: Instant) -> Vec<Whereabouts> {
        if !self.is_explained_by_grounds(rule) {
            return vec![Whereabouts::UNKNOWN];
        }
        let mut all = Vec::new();
        for (ground, subject) in self.grounds_for_asking(rule) {
            if Instant::now() >= deadline {
                return vec![Whereabouts::UNKNOWN];
            }
            all.push(Whereabouts::of(ground, subject));
        }
        all
    }
}

/// The positions of the covers that together hold all that is at stake, if they do.
fn covering_all(objections: &[Whereabouts], covers: &[Cover]) -> Option<Vec<usize>> {
    if let Some(position) = covers
        .iter()
        .position(|cover| *cover.scope == Scope::Everywhere)
    {
        return Some(vec![position]);
    }
    let mut used = Vec::new();
    for objection in objections {
        let exactly = objection
            .exact
            .as_ref()
            .and_then(|places| covering_places(places, covers));
        used.extend(exactly.or_else(|| covering_projects(objection, covers))?);
    }
    used.sort_unstable();
    used.dedup();
    Some(used)
}

/// A file and the host that it goes to must be in one allowance, or two would add up to a third.
fn covering_places(places: &Places, covers: &[Cover]) -> Option<Vec<usize>> {
    let mut used = Vec::new();
    if places.hosts.is_empty() {
        for path in &places.paths {
            used.push(covers.iter().position(|cover| cover.holds_path(path))?);
        }
    }
    for host in &places.hosts {
        used.push(
            covers
                .iter()
                .position(|cover| cover.holds_dealings_with(host, places))?,
        );
    }
    Some(used)
}

fn covering_projects(objection: &Whereabouts, covers: &[Cover]) -> Option<Vec<usize>> {
    let mut used = Vec::new();
    for path in objection.by_project.as_ref()? {
        let holds = |cover: &Cover| cover.project.is_some() && cover.holds_path(path);
        used.push(covers.iter().position(holds)?);
    }
    Some(used)
}

impl<'a> Cover<'a> {
    fn new(scope: &'a Scope, machine: &Machine) -> Self {
        let project = match scope {
            Scope::Project(project) => Some(Reach::of(project, machine)),
            Scope::Everywhere | Scope::Only(_) => None,
        };
        Self { scope, project }
    }

    fn holds_path(&self, path: &Path) -> bool {
        match self.scope {
            Scope::Only(bounds) => bounds.holds_path(path),
            _ => self.project.as_ref().is_some_and(|reach| reach.holds(path)),
        }
    }

    fn holds_dealings_with(&self, host: &str, places: &Places) -> bool {
        let Scope::Only(bounds) = self.scope else {
            return false;
        };
        // A host alone may be sent any ordinary file. With paths, it may be sent only those.
        let may_send =
            bounds.paths.is_empty() || places.sent.iter().all(|path| bounds.holds_path(path));
        bounds.holds_host(host)
            && may_send
            && places.paths.iter().all(|path| bounds.holds_path(path))
    }
}
