//! What `guard config show` and `guard config check` print.

use std::io::{self, Write};
use std::process::ExitCode;

use serde_json::{Value, json};

use super::{shown, shown_path};
use crate::cli::json::write_json;
use crate::facts::secrets::redact;
use crate::packs;
use crate::policy::{Entry, Fault, FullPolicy, IdleSetting, Origin, Policy};
use crate::system::Machine;

pub fn show(
    out: &mut impl Write,
    policy: &FullPolicy,
    machine: &Machine,
    as_json: bool,
) -> anyhow::Result<ExitCode> {
    let faults = policy.all_faults();
    let idle = policy.idle_settings(machine);
    if as_json {
        let mut report = report(policy, &idle, &faults);
        report["policy"] = json!(policy.digest(&packs::listed(machine)));
        write_json(out, &report)?;
        return Ok(exit_code(&faults));
    }
    for Entry {
        key,
        value,
        origin,
        locked,
        note,
    } in policy.entries()
    {
        let value = if value.is_null() {
            "(unset)".to_owned()
        } else {
            value.to_string()
        };
        let mut remarks = vec![source(policy, origin)];
        if locked {
            remarks.push("locked".to_owned());
        }
        remarks.extend(note.map(str::to_owned));
        let setting = shown(&format!("{key} = {value}"));
        writeln!(out, "{setting:48} # {}", remarks.join(", "))?;
    }
    if idle.len() + faults.len() > 0 {
        writeln!(out)?;
    }
    write_problems(out, policy, &idle, &faults)?;
    Ok(exit_code(&faults))
}

pub fn check(
    out: &mut impl Write,
    policy: &FullPolicy,
    machine: &Machine,
) -> anyhow::Result<ExitCode> {
    let faults = policy.all_faults();
    if policy.files.is_empty() && faults.is_empty() {
        writeln!(
            out,
            "There is no config file, so the defaults apply. `guard config init` writes one."
        )?;
    }
    for (_, path) in policy
        .files
        .iter()
        .filter(|(_, path)| faults.iter().all(|fault| fault.path != *path))
    {
        writeln!(out, "ok: {}", shown_path(path))?;
    }
    write_problems(out, policy, &policy.idle_settings(machine), &faults)?;
    let missing = policy.missing_packs(machine);
    for pack in &missing {
        writeln!(out, "missing: every call {}. {}", pack.reason, pack.safer)?;
    }
    Ok(if missing.is_empty() {
        exit_code(&faults)
    } else {
        ExitCode::FAILURE
    })
}

fn exit_code(faults: &[Fault]) -> ExitCode {
    if faults.is_empty() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}

fn source(policy: &Policy, origin: Origin) -> String {
    policy
        .file_of(origin)
        .map_or_else(|| origin.to_string(), shown_path)
}

fn write_problems(
    out: &mut impl Write,
    policy: &Policy,
    idle: &[IdleSetting],
    faults: &[Fault],
) -> io::Result<()> {
    for ignored in idle {
        writeln!(
            out,
            "ignored: {} in {}: {}",
            shown(&ignored.key),
            source(policy, ignored.origin),
            shown(&ignored.why)
        )?;
    }
    for fault in faults {
        writeln!(out, "broken: {fault}")?;
    }
    Ok(())
}

fn report(policy: &FullPolicy, idle: &[IdleSetting], faults: &[Fault]) -> Value {
    let file = |origin| policy.file_of(origin).map(|path| path.to_string_lossy());
    let mut settings = Vec::new();
    for entry in policy.entries() {
        let text = entry.value.to_string();
        let redacted = redact(&text);
        let value = if redacted == text {
            entry.value
        } else {
            redacted.into()
        };
        settings.push(json!({
                        "key": entry.key,
                        "value": value,
                        "origin": entry.origin.to_string(),
                        "file": file(entry.origin),
                        "locked": entry.locked,
                        "note": entry.note,
        }));
    }
    let ignored = idle
        .iter()
        .map(|it| json!({"key": it.key, "file": file(it.origin), "why": it.why}));
    let faults = faults
        .iter()
        .map(|it| json!({"file": it.path.to_string_lossy(), "line": it.line, "cause": it.cause}));
    json!({"settings": settings, "ignored": Value::from_iter(ignored), "faults": Value::from_iter(faults)})
}
