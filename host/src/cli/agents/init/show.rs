//! What `guard init` prints.

use std::io::{self, Write};

use super::Work;
use crate::agents::message::clean;
use crate::agents::wiring::change::Change;
use crate::cli::layout::{counted, from_home, wrapped};
use crate::doctor::switches;
use crate::facts::secrets::redact;
use crate::system::Machine;
use crate::system::text::printable;

const FAILED: &str = "failed; see the error below";

/// A line for each agent that was to be wired.
pub(super) fn wired(out: &mut impl Write, works: &[Work], machine: &Machine) -> io::Result<()> {
    for work in works {
        if !work.failures.is_empty() {
            row(out, work, works, FAILED)?;
            continue;
        }
        let mut text = match changed_files(work, machine) {
            Some(files) => format!("wired ({files})"),
            None => "already wired".to_owned(),
        };
        if let [only] = work.switches.as_slice()
            && switches::is_lack_of_trust(only)
        {
            text.push_str(", but skipped until you trust the hook");
        } else if !work.switches.is_empty() {
            text.push_str(", but not live.");
            for check in &work.switches {
                let cure = check.cure.as_deref().unwrap_or_default();
                text.push_str(&format!(" {}. {}", clean(&check.detail), clean(cure)));
            }
        }
        row(out, work, works, &text)?;
    }
    Ok(())
}

/// Says "ready", not "protected": only a real call proves that an agent runs the hook.
pub(super) fn conclusion(works: &[Work]) -> String {
    let ready: Vec<_> = works.iter().filter(|work| work.is_ready()).collect();
    let mut state = match (works, ready.len()) {
        ([only], 0) => format!("{} is not ready", only.agent.title),
        ([only], _) => format!("{} is ready", only.agent.title),
        (_, 1) => format!("1 of {} agents is ready", works.len()),
        (_, count) => format!("{count} of {} agents are ready", works.len()),
    };
    if ready.iter().any(|work| !work.changes.is_empty()) {
        state.push_str(" once restarted");
    }
    if works.iter().any(|work| !work.failures.is_empty()) {
        format!("{state}.")
    } else if let Some(work) = works.iter().find(|work| work.lacks_trust()) {
        format!(
            "{state}; next, run `guard init {} --trust`.",
            work.agent.name
        )
    } else if ready.len() < works.len() {
        format!("{state}; mend the above, then run `guard doctor`.")
    } else {
        format!("{state}; `guard status` shows what is live.")
    }
}

/// A line for each agent that guard was to be taken out of, and what that comes to.
pub(super) fn unwired(out: &mut impl Write, works: &[Work], machine: &Machine) -> io::Result<()> {
    let mut count = 0;
    for work in works {
        match changed_files(work, machine) {
            _ if !work.failures.is_empty() => row(out, work, works, FAILED)?,
            Some(files) => {
                count += 1;
                row(out, work, works, &format!("unwired ({files})"))?;
            }
            None => row(out, work, works, "not wired")?,
        }
    }
    match count {
        0 => writeln!(out, "guard was taken out of no agent."),
        count => writeln!(out, "guard was taken out of {}.", counted(count, "agent")),
    }
}

/// Each file that would change, with its difference.
pub(super) fn plans(
    out: &mut impl Write,
    works: &[Work],
    is_undoing: bool,
    machine: &Machine,
) -> io::Result<()> {
    for work in works {
        if !work.failures.is_empty() {
            row(out, work, works, FAILED)?;
        } else if work.changes.is_empty() && is_undoing {
            row(out, work, works, "not wired")?;
        } else if work.changes.is_empty() {
            row(out, work, works, "already wired")?;
        }
        for change in &work.changes {
            let verb = match (&change.before, &change.after) {
                (None, _) => "create",
                (_, None) => "remove",
                _ => "edit",
            };
            let file = from_home(&change.path, machine);
            row(out, work, works, &format!("would {verb} {file}"))?;
            difference(out, change)?;
        }
    }
    Ok(())
}

pub(super) fn row(out: &mut impl Write, work: &Work, all: &[Work], text: &str) -> io::Result<()> {
    let longest = all.iter().map(|other| other.agent.title.len()).max();
    let indent = longest.unwrap_or_default() + 2;
    writeln!(out, "{:indent$}{}", work.agent.title, wrapped(text, indent))
}

fn changed_files(work: &Work, machine: &Machine) -> Option<String> {
    let (first, others) = work.changes.split_first()?;
    let first = from_home(&first.path, machine);
    Some(match others.len() {
        0 => first,
        count => format!("{first} and {}", counted(count, "more file")),
    })
}

/// Shows the stretch between the lines that stay the same at either end.
fn difference(out: &mut impl Write, change: &Change) -> io::Result<()> {
    let [old, new] = [&change.before, &change.after].map(|text| {
        text.as_deref()
            .unwrap_or_default()
            .lines()
            .collect::<Vec<_>>()
    });
    let start = old
        .iter()
        .zip(&new)
        .take_while(|(old, new)| old == new)
        .count();
    let end = old[start..]
        .iter()
        .rev()
        .zip(new[start..].iter().rev())
        .take_while(|(old, new)| old == new)
        .count();
    for (sign, lines) in [('-', old), ('+', new)] {
        for line in &lines[start..lines.len() - end] {
            writeln!(
                out,
                "  {sign} {}",
                printable(&redact(&line.replace('\t', "  ")), 1000)
            )?;
        }
    }
    Ok(())
}
