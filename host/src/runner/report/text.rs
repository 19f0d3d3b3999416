//! A report as a person reads it. Commands and grants are never broken or cut, so that they can be pasted.

use std::collections::BTreeSet;

use jiff::tz::TimeZone;

use super::Report;
use super::changes::{Branch, Changes, Names};
use super::refusals::Refusal;
use crate::facts::secrets::redact;
use crate::layout::{counted, from_home, shortened, wrapped};
use crate::policy::{Grant, GrantKey, Permit};
use crate::runner::history::{Outcome, Pass};
use crate::runner::job::Job;
use crate::system::Machine;
use crate::system::text::printable;

/// The column at which the text after a label starts.
const INDENT: usize = 10;
/// How much further the details of a branch or a refusal stand.
const STEP: usize = 3;
const COMMITS_SHOWN: usize = 5;
const FILES_SHOWN: usize = 8;
const MAX_LINE_CHARS: usize = 2000;

impl Report {
    pub fn text(&self, job: &Job, pass: &Pass, machine: &Machine) -> String {
        let mut changed = self.changes.as_ref().map(changes).unwrap_or_default();
        if let Some(worktree) = &self.worktree {
            changed.push(format!("in {}", from_home(worktree, machine)));
        }
        let sections = [
            (
                "It said",
                self.said.iter().map(|line| prose(line, 0)).collect(),
            ),
            ("Changed", changed),
            ("Refused", refused(&self.refusals, pass, job, machine)),
            (
                "Undo",
                self.undo.iter().map(|line| verbatim(line, 0)).collect(),
            ),
        ];
        let mut text = wrapped(&clean(&headline(job, pass)), 0) + "\n";
        for (label, lines) in sections {
            for (position, line) in lines.iter().enumerate() {
                let label = if position == 0 { label } else { "" };
                text += &format!("{label:<INDENT$}{line}\n");
            }
        }
        text
    }
}

fn headline(job: &Job, pass: &Pass) -> String {
    let local = |time: jiff::Timestamp, form: &str| {
        time.to_zoned_datetime(TimeZone::system())
            .strftime(form)
            .to_string()
    };
    let mut when = local(pass.started, "%F %H:%M");
    if let Some(ended) = pass.ended {
        when += &local(ended, " to %H:%M");
    }
    let (name, reason) = (&job.name, &pass.reason);
    match pass.why_it_needs_a_person() {
        _ if pass.outcome == Outcome::Running => format!("{name}, since {when}: running."),
        None => format!("{name}, {when}: {pass}."),
        Some(_) if pass.outcome.is_bad_news() => format!("{name}, {when}: NEEDS YOU: {reason}."),
        Some(why) => format!("{name}, {when}: NEEDS YOU: {reason}, but {why}."),
    }
}

fn changes(changes: &Changes) -> Vec<String> {
    let mut lines: Vec<_> = changes.branches.iter().flat_map(branch).collect();
    if changes.uncommitted.count > 0 {
        lines.push(format!(
            "{}, not committed",
            counted(changes.uncommitted.count, "file")
        ));
        lines.push(prose(&listed(&changes.uncommitted), STEP));
    }
    match &changes.problem {
        Some(problem) => lines.push(prose(&format!("not known: {problem}"), 0)),
        None if lines.is_empty() => lines.push("nothing".to_owned()),
        None => {}
    }
    lines
}

fn branch(branch: &Branch) -> Vec<String> {
    let pushed = match (&branch.pushed_to, branch.unpushed) {
        (Some(remote), 0) => format!("pushed to {remote}"),
        (None, 0) => "pushed".to_owned(),
        (_, unpushed) if unpushed == branch.commits.count => "not pushed".to_owned(),
        (_, unpushed) => format!("{unpushed} not pushed"),
    };
    let summary = format!(
        "{}{}: {}, {}, {pushed}",
        branch.name,
        if branch.is_rewritten {
            " (rewritten)"
        } else {
            ""
        },
        counted(branch.commits.count, "commit"),
        counted(branch.files.count, "file"),
    );
    let mut lines = vec![prose(&summary, 0)];
    for commit in branch.commits.first.iter().take(COMMITS_SHOWN) {
        lines.push(verbatim(&shortened(commit, INDENT + STEP), STEP));
    }
    if branch.files.count > 0 {
        lines.push(prose(&listed(&branch.files), STEP));
    }
    if branch.earlier_work.count > 0 {
        let files = listed(&branch.earlier_work);
        lines.push(prose(
            &format!("It committed work from before the pass: {files}"),
            STEP,
        ));
    }
    let from = branch
        .base
        .as_ref()
        .map(|base| format!("{base}.."))
        .unwrap_or_default();
    lines.push(verbatim(&format!("git log -p {from}{}", branch.tip), STEP));
    lines
}

fn listed(names: &Names) -> String {
    let shown = &names.first[..names.first.len().min(FILES_SHOWN)];
    match names.count.saturating_sub(shown.len()) {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

fn refused(refusals: &[Refusal], pass: &Pass, job: &Job, machine: &Machine) -> Vec<String> {
    let mut lines = Vec::new();
    let mut distinct = BTreeSet::new();
    for refusal in refusals {
        let rule = refusal.rules.first().map_or("", String::as_str);
        lines.push(prose(
            &format!("{}x {rule}: {}", refusal.times, refusal.call),
            0,
        ));
        match &refusal.permit {
            Some(Permit::Grants(grants)) => {
                lines.push(prose("To permit it, set under [grants]:", STEP));
                lines.extend(settings(grants, job, machine));
                distinct.insert(grants);
            }
            Some(Permit::Impossible(why)) => {
                lines.push(prose(&format!("No grant permits it: {why}."), STEP));
            }
            None => {}
        }
    }
    let shown: usize = refusals.iter().map(|refusal| refusal.times).sum();
    if pass.blocked_count > shown {
        let more = pass.blocked_count - shown;
        lines.push(format!(
            "and {more} more: guard log --job {}",
            job.custody.id
        ));
    }
    // TOML takes each key once, so the lines of several refusals cannot simply be pasted together.
    let all: BTreeSet<Grant> = distinct.iter().copied().flatten().cloned().collect();
    let keys: BTreeSet<_> = all.iter().map(|grant| grant.key).collect();
    if distinct.len() > 1 && keys.len() < all.len() {
        lines.push("To permit all that can be, set under [grants]:".to_owned());
        lines.extend(settings(&all, job, machine));
    }
    lines
}

/// A line of TOML for each key that is needed. It keeps the values that the job's file has for that key.
fn settings(needed: &BTreeSet<Grant>, job: &Job, machine: &Machine) -> Vec<String> {
    let had = job.grants(machine);
    let all = had.with(needed);
    let keys: BTreeSet<_> = needed.iter().map(|grant| grant.key).collect();
    let mut lines = Vec::new();
    for key in keys {
        let values: BTreeSet<String> = match key {
            GrantKey::Rules => all.rules.iter().cloned().collect(),
            GrantKey::Hosts => all
                .hosts
                .iter()
                .map(|host| host.as_str().to_owned())
                .collect(),
            GrantKey::Paths => all
                .paths
                .iter()
                .map(|path| from_home(path, machine))
                .collect(),
            GrantKey::Read => all
                .read
                .iter()
                .map(|path| from_home(path, machine))
                .collect(),
        };
        let list = toml::Value::from(Vec::from_iter(values));
        lines.push(verbatim(&format!("{key} = {list}"), STEP));
    }
    lines
}

fn clean(text: &str) -> String {
    printable(&redact(text), MAX_LINE_CHARS)
}

fn prose(text: &str, step: usize) -> String {
    " ".repeat(step) + &wrapped(&clean(text), INDENT + step)
}

fn verbatim(text: &str, step: usize) -> String {
    " ".repeat(step) + &printable(text, MAX_LINE_CHARS)
}
