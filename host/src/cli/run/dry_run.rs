//! `guard run --dry-run`

use std::io::{self, Write};
use std::process::ExitCode;

use serde_json::json;

use super::line;
use crate::cli::json::write_json;
use crate::facts::secrets::redact;
use crate::runner::checks::{self, Starter};
use crate::runner::{self, Job, Plan};
use crate::system::Machine;

/// A job that could not be started is an error even while a check would skip it.
pub fn show(
    job: &Job,
    starter: Starter,
    json: bool,
    machine: &Machine,
) -> anyhow::Result<ExitCode> {
    let obstacle = checks::foresee_for(starter, job, machine)?;
    let mut out = io::stdout().lock();
    if !json {
        match &obstacle {
            Some(it) => writeln!(
                out,
                "{}: would be skipped by the {} check: {}",
                job.name,
                it.check,
                line(&it.reason)
            )?,
            None => writeln!(out, "{}: no check would stop it", job.name)?,
        }
    }
    let plan = Plan::new(job, machine)?;
    let worktree = runner::worktree_of(job, machine)?;
    let command: Vec<_> = plan.argv.iter().map(|word| redact(word)).collect();
    let variables: Vec<_> = plan.env.keys().map(String::as_str).collect();
    if json {
        let report = json!({
            "name": job.name, "id": job.custody.id, "would_run": obstacle.is_none(), "stopped_by": obstacle,
            "command": command, "cwd": job.cwd, "project": job.project, "timeout_seconds": job.timeout.as_secs_f64(),
            "daily_cap": job.daily_cap, "max_iterations": plan.max_iterations, "sandbox": job.file.sandbox,
            "stop_file": job.stop_file, "disable_file": job.disable_file, "ownership_file": job.ownership_file,
            "variables": variables, "grants": plan.grants, "warnings": plan.warnings, "worktree": worktree,
        });
        write_json(&mut out, &report)?;
        return Ok(ExitCode::SUCCESS);
    }

    let grants = &plan.grants;
    let granted = (grants.rules.iter().cloned())
        .chain(grants.hosts.iter().map(|host| host.as_str().to_owned()))
        .chain(grants.paths.iter().map(|path| path.display().to_string()))
        .chain(
            grants
                .read
                .iter()
                .map(|path| format!("{} (read)", path.display())),
        );
    let rows = [
        (
            "command",
            shlex::try_join(command.iter().map(|word| &**word))?,
        ),
        ("cwd", job.cwd.display().to_string()),
        (
            "worktree",
            worktree.unwrap_or_default().display().to_string(),
        ),
        (
            "timeout",
            humantime::format_duration(job.timeout).to_string(),
        ),
        ("daily cap", job.daily_cap.to_string()),
        ("iterations", format!("at most {}", plan.max_iterations)),
        (
            "sandbox",
            if job.file.sandbox { "on" } else { "off" }.to_owned(),
        ),
        ("stop file", job.stop_file.display().to_string()),
        ("disable file", job.disable_file.display().to_string()),
        ("variables", variables.join(" ")),
        ("grants", granted.collect::<Vec<_>>().join(", ")),
    ];
    let warnings = plan
        .warnings
        .iter()
        .map(|warning| ("warning", warning.clone()));
    for (name, value) in rows
        .into_iter()
        .chain(warnings)
        .filter(|(_, value)| !value.is_empty())
    {
        writeln!(out, "  {name:<13} {}", line(&value))?;
    }
    Ok(ExitCode::SUCCESS)
}
