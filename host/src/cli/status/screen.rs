//! What `guard status` prints. A part with nothing to say is left out.

use std::io::{self, Write};

use anstyle::Style;

use super::overview::{Overview, Today, Undo};
use crate::agents::Agent;
use crate::agents::message::clean;
use crate::cli::layout::{counted, pasteable, shortened, style, wrapped};
use crate::doctor::standing::State;
use crate::doctor::time::{ago, left};
use crate::doctor::{Check, bundles, exceptions, saves};
use crate::runner::TroubledJob;
use crate::system::Machine;

/// The column at which the text beside a label starts.
const INDENT: usize = 9;
/// How many things of one kind are named, so that all fits on a screen.
const MOST_NAMED: usize = 3;
const UNKNOWN: &str = "unknown; see Mend below";

pub fn show(out: &mut impl Write, overview: &Overview, machine: &Machine) -> io::Result<()> {
    writeln!(
        out,
        "{0}{1}{0:#}\n",
        style(overview.status),
        overview.summary
    )?;
    let parts = [
        ("Agents", agents(overview)),
        ("Bundle", bundles_in_force(overview)),
        ("Allowed", allowed(overview)),
        ("Waiting", waiting(overview)),
        ("Today", vec![today(overview.today.as_ref())]),
        ("Undo", undo(&overview.undo, &overview.checks)),
        ("Jobs", jobs(&overview.jobs, machine)),
        ("Mend", faults(&overview.checks)),
    ];
    let bold = Style::new().bold();
    for (mut label, rows) in parts {
        for row in rows {
            writeln!(
                out,
                "{bold}{label:INDENT$}{bold:#}{}",
                wrapped(&row, INDENT)
            )?;
            label = "";
        }
    }
    Ok(())
}

fn agents(overview: &Overview) -> Vec<String> {
    if overview.agents.is_empty() {
        return vec!["none found on this machine".to_owned()];
    }
    let mut rows = Vec::new();
    for agent in &overview.agents {
        let state = match agent.state {
            State::Protected => "is live",
            State::Unproved => "is wired, but not proved live",
            State::Broken => "is NOT live",
            State::NotWired => "is NOT wired",
        };
        let detail = match (&agent.next, agent.last_call) {
            (Some(command), _) => format!(": `{command}`"),
            (None, Some(time)) => format!(", last call {}", ago(time)),
            (None, None) => String::new(),
        };
        rows.push(format!("{} {state}{detail}", agent.name));
    }
    rows
}

fn bundles_in_force(overview: &Overview) -> Vec<String> {
    let mut rows = Vec::new();
    for bundle in &overview.bundles {
        rows.push(bundles::describe(bundle));
        for check in bundles::warnings(bundle) {
            let cure = check.cure.unwrap_or_default();
            rows.push(clean(&format!("{}. {cure}", check.detail)));
        }
    }
    rows
}

fn allowed(overview: &Overview) -> Vec<String> {
    let mut lowered = Vec::new();
    for (selector, verdict) in &overview.lowered {
        let is_in_shadow = overview.shadow.contains(selector);
        lowered.push(clean(&exceptions::describe(
            selector,
            *verdict,
            is_in_shadow,
        )));
    }
    let mut rows = first_few(lowered, "guard config show");
    let Some(allowances) = &overview.allowances else {
        rows.push(UNKNOWN.to_owned());
        return rows;
    };
    let mut given = Vec::new();
    for allowance in allowances {
        let uses = match allowance.uses {
            0 => "unused".to_owned(),
            1 => "used once".to_owned(),
            count => format!("used {count} times"),
        };
        let (rule, time) = (clean(&allowance.rule), left(allowance.expires));
        given.push(format!("{rule} {}: {time}, {uses}", allowance.scope));
    }
    rows.extend(first_few(given, "guard allow"));
    if !allowances.is_empty() {
        rows.push("To end every allowance: `guard allow --revoke --all`".to_owned());
    }
    rows
}

fn waiting(overview: &Overview) -> Vec<String> {
    let Some(calls) = &overview.waiting else {
        return vec![UNKNOWN.to_owned()];
    };
    let mut rows = Vec::new();
    for call in calls {
        let row = format!(
            "{} {}, {}: {}",
            call.code,
            call.agent,
            ago(call.since),
            call.call
        );
        rows.push(shortened(&clean(&row), INDENT));
    }
    let mut rows = first_few(rows, "guard approve --list");
    if !calls.is_empty() {
        rows.push("To see one in full, and decide: `guard approve CODE`".to_owned());
    }
    rows
}

fn today(today: Option<&Today>) -> String {
    let Some(today) = today else {
        return UNKNOWN.to_owned();
    };
    let mut row = match today.calls {
        0 => return "no calls".to_owned(),
        1 => "1 call".to_owned(),
        count => format!("{count} calls"),
    };
    row.push_str(&format!(", {} asked, {} denied", today.asked, today.denied));
    if today.by_allowance > 0 {
        row.push_str(&format!(
            ", {} let through by an allowance",
            today.by_allowance
        ));
    }
    row
}

fn undo(undo: &Undo, checks: &[Check]) -> Vec<String> {
    let mut rows = Vec::new();
    if !undo.enabled {
        rows.push("saving is OFF, by `enabled = false` under [undo]".to_owned());
    }
    match undo.calls.as_deref() {
        None => rows.push("unknown".to_owned()),
        Some([]) => rows.push("no loss is recorded in this project".to_owned()),
        Some(calls @ [latest, ..]) => {
            let count = counted(calls.len(), "call");
            rows.push(format!(
                "{count} in this project can be undone: `guard undo --list`"
            ));
            let row = format!("the latest, {}: {}", ago(latest.time), latest.call);
            rows.push(shortened(&clean(&row), INDENT));
        }
    }
    let faults = checks
        .iter()
        .filter(|check| check.subject == saves::SUBJECT);
    rows.extend(faults.map(|check| check.detail.clone()));
    rows
}

fn jobs(jobs: &[TroubledJob], machine: &Machine) -> Vec<String> {
    let mut rows = Vec::new();
    for job in jobs {
        let time = job.time.map(|time| format!(", {}", ago(time)));
        rows.push(format!(
            "{} needs a look{}: {}. `guard run {} --status`",
            clean(&job.name),
            time.unwrap_or_default(),
            job.reason.trim_end_matches('.'),
            pasteable(&job.file, machine)
        ));
    }
    first_few(rows, "guard status --json")
}

/// The problems and warnings that no other part shows.
fn faults(checks: &[Check]) -> Vec<String> {
    let mut rows = Vec::new();
    for check in checks {
        let is_shown = [bundles::SUBJECT, exceptions::SUBJECT, saves::SUBJECT]
            .contains(&check.subject)
            || Agent::named(check.subject).is_some();
        if !is_shown {
            let cure = check.cure.as_deref().unwrap_or_default();
            rows.push(format!("{}. {cure}", check.detail));
        }
    }
    first_few(rows, "guard doctor")
}

/// `command` is the one that lists them all.
fn first_few(mut rows: Vec<String>, command: &str) -> Vec<String> {
    if rows.len() > MOST_NAMED {
        let further = rows.split_off(MOST_NAMED).len();
        rows.push(format!("and {further} more: `{command}`"));
    }
    rows
}
