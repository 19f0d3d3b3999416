//! What `guard undo` prints.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use jiff::tz::TimeZone;
use serde_json::{Value, json};
use similar::TextDiff;

use crate::cli::json::write_json;
use crate::cli::policy::local_time;
use crate::facts::secrets::{is_secret_file, redact};
use crate::system::text::printable;
use crate::system::{Machine, store};
use crate::undo::{Failure, History, Plan, Record, Request, Step, Store};

/// How many paths are named before the rest are only counted.
const MAX_NAMED: usize = 20;
const MAX_NAMED_IN_LIST: usize = 3;
const MAX_DIFF_BYTES: u64 = 1 << 20;

pub fn path(path: &Path) -> String {
    line(&path.to_string_lossy())
}

fn line(text: &str) -> String {
    printable(&redact(text), 500)
}

/// The path from the project's root, or from `~`.
fn short(full: &Path, project: &Path, home: Option<&Path>) -> String {
    match (
        full.strip_prefix(project),
        home.map(|home| full.strip_prefix(home)),
    ) {
        (Ok(rest), _) if full != project => path(rest),
        (_, Some(Ok(rest))) => format!("~/{}", path(rest)),
        _ => path(full),
    }
}

pub fn damage(history: &History, uncompared: &[(PathBuf, anyhow::Error)]) -> io::Result<()> {
    for (file, _) in &history.damaged {
        writeln!(
            io::stderr(),
            "guard: the store is damaged: {} cannot be read",
            path(file)
        )?;
    }
    for (_, error) in uncompared {
        writeln!(
            io::stderr(),
            "guard: cannot tell what one call destroyed: {}",
            line(&format!("{error:#}"))
        )?;
    }
    Ok(())
}

fn heading(record: &Record) -> String {
    let time = local_time(record.time, &TimeZone::system());
    format!(
        "{}  {time}  {}  {}",
        record.id,
        line(&record.agent),
        printable(&record.call, 100)
    )
}

fn as_json(record: &Record) -> Value {
    let lost: Vec<_> = record
        .lost
        .iter()
        .map(|lost| json!({"path": lost.path.to_string_lossy(), "change": redact(&lost.change)}))
        .collect();
    json!({
        "id": record.id,
        "time": record.time,
        "agent": record.agent,
        "conversation": record.conversation,
        "job": record.job,
        "project": record.project.to_string_lossy(),
        "call": record.call,
        "lost": lost,
    })
}

pub fn list(
    out: &mut impl Write,
    calls: &[&Record],
    history: &History,
    as_json_text: bool,
) -> io::Result<()> {
    let undone = history.undone();
    if as_json_text {
        let mut rows = Vec::new();
        for call in calls {
            let mut row = as_json(call);
            row["undone"] = undone.contains(&&call.id).into();
            rows.push(row);
        }
        return write_json(out, &json!({"calls": rows}));
    }
    if calls.is_empty() {
        return writeln!(out, "No saved call has destroyed anything here.");
    }
    for call in calls {
        let state = if undone.contains(&&call.id) {
            "  (undone)"
        } else {
            ""
        };
        writeln!(out, "{}{state}", heading(call))?;
        losses(out, call, MAX_NAMED_IN_LIST, None)?;
    }
    Ok(())
}

fn losses(out: &mut impl Write, call: &Record, most: usize, home: Option<&Path>) -> io::Result<()> {
    for lost in call.lost.iter().take(most) {
        writeln!(
            out,
            "  {}: {}",
            short(&lost.path, &call.project, home),
            line(&lost.change)
        )?;
    }
    if call.lost.len() > most {
        writeln!(out, "  and {} more", call.lost.len() - most)?;
    }
    Ok(())
}

pub fn nothing(out: &mut impl Write, request: &Request, is_saving: bool) -> io::Result<()> {
    if request.json {
        return write_json(out, &json!({"calls": [], "files": [], "done": false}));
    }
    writeln!(
        out,
        "There is nothing to {} here.",
        if request.redo { "redo" } else { "undo" }
    )?;
    if !is_saving {
        writeln!(
            out,
            "Saving is off: the config sets `enabled = false` under [undo]."
        )?;
    }
    Ok(())
}

pub fn plan(out: &mut impl Write, plan: &Plan, machine: &Machine) -> io::Result<()> {
    let name = |full: &Path| short(full, &plan.project, Some(&machine.home));
    for record in &plan.records {
        writeln!(out, "{}", heading(record))?;
        let mut wanted = record.clone();
        // Of a repository's folder, the steps are the files inside it.
        wanted.lost.retain(|lost| {
            plan.steps
                .range(lost.path.clone()..)
                .next()
                .is_some_and(|(path, _)| path.starts_with(&lost.path))
        });
        losses(out, &wanted, MAX_NAMED, Some(&machine.home))?;
    }
    if plan.records.iter().all(|record| record.lost.is_empty()) {
        for (path, step) in plan.steps.iter().take(MAX_NAMED) {
            writeln!(
                out,
                "  {}: {}",
                name(path),
                if step.removes() { "goes" } else { "comes back" }
            )?;
        }
        if plan.steps.len() > MAX_NAMED {
            writeln!(out, "  and {} more", plan.steps.len() - MAX_NAMED)?;
        }
    }
    for (path, _) in plan
        .steps
        .iter()
        .filter(|(_, step)| step.has_changed_since)
        .take(MAX_NAMED)
    {
        writeln!(
            out,
            "{} has changed since. That version is saved before it is replaced.",
            name(path)
        )?;
    }
    for note in &plan.notes {
        writeln!(out, "{}", line(note))?;
    }
    if plan.records.iter().any(Record::may_include_later_work) {
        writeln!(
            out,
            "The agent did not say when this ended, so later changes may be among these. `guard undo ID PATH…` takes back only some."
        )?;
    }
    Ok(())
}

fn plan_as_json(plan: &Plan, is_done: bool) -> Value {
    let mut files = Vec::new();
    for (path, step) in &plan.steps {
        let action = if step.removes() { "remove" } else { "restore" };
        files.push(json!({"path": path.to_string_lossy(), "action": action, "changed_since": step.has_changed_since}));
    }
    let calls: Vec<_> = plan.records.iter().map(as_json).collect();
    json!({"calls": calls, "files": files, "notes": plan.notes, "done": is_done})
}

pub fn declined(out: &mut impl Write, plan: &Plan, as_json_text: bool) -> io::Result<()> {
    if as_json_text {
        return write_json(out, &plan_as_json(plan, false));
    }
    writeln!(out, "Nothing was changed. With --yes, guard does not ask.")
}

pub fn outcome(
    out: &mut impl Write,
    request: &Request,
    plan: &Plan,
    failures: &[Failure],
    machine: &Machine,
) -> io::Result<()> {
    if request.json {
        let mut report = plan_as_json(plan, failures.is_empty());
        report["failures"] = failures
            .iter()
            .map(|failure| json!({"path": failure.path.to_string_lossy(), "cause": failure.cause}))
            .collect();
        return write_json(out, &report);
    }
    for failure in failures.iter().take(MAX_NAMED) {
        let name = short(&failure.path, &plan.project, Some(&machine.home));
        writeln!(out, "Could not bring back {name}: {}", line(&failure.cause))?;
    }
    match &request.to {
        _ if !failures.is_empty() => writeln!(
            out,
            "{} of {} paths could not be brought back.",
            failures.len(),
            plan.steps.len()
        ),
        Some(folder) => writeln!(out, "Written below {}.", path(folder)),
        None if request.redo => writeln!(out, "Done. The undo is reversed."),
        None => writeln!(out, "Done. `guard undo --redo` reverses this."),
    }
}

/// How each file would change: from what is there now, to what was saved.
pub fn differences(
    out: &mut impl Write,
    store: &Store,
    plan: &Plan,
    as_json_text: bool,
) -> anyhow::Result<()> {
    let mut text = String::new();
    for (full, step) in &plan.steps {
        let is_gits = full.iter().any(|name| name == ".git");
        if is_gits || (step.file_size().is_none() && !step.removes()) {
            continue;
        }
        let name = short(full, &plan.project, None);
        match versions(store, full, step)? {
            Ok((now, saved)) => {
                let difference = TextDiff::from_lines(&now, &saved);
                let hunks = difference
                    .unified_diff()
                    .header(&format!("{name} (now)"), &format!("{name} (saved)"))
                    .to_string();
                for row in redact(&hunks).lines() {
                    text.push_str(&printable(&row.replace('\t', "    "), 2000));
                    text.push('\n');
                }
            }
            Err(why) => text.push_str(&format!("{name} differs, and is not shown: {why}\n")),
        }
    }
    for record in &plan.records {
        for lost in record
            .lost
            .iter()
            .filter(|lost| lost.path.iter().any(|name| name == ".git"))
        {
            text.push_str(&format!(
                "{}: {}\n",
                short(&lost.path, &plan.project, None),
                line(&lost.change)
            ));
        }
    }
    if as_json_text {
        let mut report = plan_as_json(plan, false);
        report["diff"] = text.into();
        return Ok(write_json(out, &report)?);
    }
    Ok(out.write_all(text.as_bytes())?)
}

/// The text of a file now and as saved, or why it cannot be shown.
fn versions(
    store: &Store,
    full: &Path,
    step: &Step,
) -> io::Result<Result<(String, String), &'static str>> {
    if is_secret_file(full) {
        return Ok(Err("it holds secrets. --to writes a copy"));
    }
    let is_file = full.symlink_metadata().is_ok_and(|found| found.is_file());
    let now = if is_file {
        store::open_regular(full).and_then(|file| store::read_at_most(file, MAX_DIFF_BYTES))
    } else {
        Ok(Vec::new())
    };
    let (Ok(now), true) = (now, step.file_size().unwrap_or(0) <= MAX_DIFF_BYTES) else {
        return Ok(Err("it is too large"));
    };
    let mut saved = Vec::new();
    step.write_content(store, full, &mut saved)?;
    match (String::from_utf8(now), String::from_utf8(saved)) {
        (Ok(now), Ok(saved)) => Ok(Ok((now, saved))),
        _ => Ok(Err("it is not text")),
    }
}
