//! `guard check`

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use anyhow::Context;
use serde_json::{Value, json};

use crate::cli::json::write_json;
use crate::engine::{self, Judgement};
use crate::facts::secrets::redact;
use crate::failsafe;
use crate::model::{Call, Command, Invocation, Mark, Verdict};
use crate::packs::Subject;
use crate::system::Machine;
use crate::system::text::printable;

const MAX_INPUT_BYTES: u64 = 64 << 20;

/// Judge one shell command without running it
///
/// Exits with 0 for allow or warn, 1 for deny, 2 for an error and 3 for ask.
#[derive(clap::Args)]
pub struct Check {
    /// Print the verdict as JSON
    #[arg(long)]
    json: bool,
    /// Also show the commands that would run, and their effects
    #[arg(long)]
    explain: bool,
    /// Judge it as if run in this folder
    #[arg(long, value_name = "DIR", default_value = ".")]
    cwd: PathBuf,
    /// Judge it as if nobody were there to ask
    #[arg(long)]
    unattended: bool,
    /// The shell text, as one quoted argument; `-` reads it from standard input
    command: String,
}

impl Check {
    pub fn run(self, machine: &Machine) -> anyhow::Result<ExitCode> {
        let failsafe = failsafe::arm(super::ERROR);
        let text = match self.command.as_str() {
            "-" => {
                String::from_utf8(failsafe::read_input(MAX_INPUT_BYTES).context("standard input")?)
                    .context("standard input is not UTF-8")?
            }
            _ => self.command,
        };
        let cwd = self
            .cwd
            .canonicalize()
            .with_context(|| format!("cannot use the folder {}", self.cwd.display()))?;
        let invocation = Invocation {
            unattended: self.unattended,
            ..Invocation::new("check", "Bash", Call::Shell(text), cwd)
        };
        let judgement = engine::judge(invocation, machine);
        failsafe.stop_clock();

        let mut out = anstream::stdout().lock();
        match self.json {
            true => write_json(&mut out, &as_json(&judgement, self.explain))?,
            false => show(&mut out, &judgement, self.explain)?,
        }
        Ok(ExitCode::from(match judgement.decision.verdict() {
            Verdict::Allow | Verdict::Warn => 0,
            Verdict::Deny => 1,
            Verdict::Ask => 3,
        }))
    }
}

fn as_json(
    Judgement {
        decision, subject, ..
    }: &Judgement,
    explain: bool,
) -> Value {
    let mut report = json!({"verdict": decision.verdict(), "class": decision.class.name(), "findings": decision.findings});
    if explain {
        report["commands"] = subject
            .analysis
            .commands
            .iter()
            .map(|command| explained(subject, command))
            .collect();
    }
    report
}

fn explained(subject: &Subject, command: &Command) -> Value {
    let effects = command.effects.iter().map(|effect| {
        json!({
            "class": effect.class.name(),
            "kind": effect.target.kind(),
            "target": redact(&effect.target.to_string()),
            "state": subject.facts.about_effect(&subject.analysis, command, effect, "state", "").pop(),
            "marks": effect.marks.iter().map(Mark::name).collect::<Vec<_>>(),
        })
    });
    json!({
        "program": redact(&command.program),
        "command": redact(&command.to_string()),
        "cwd": command.cwd.as_ref().map(|cwd| cwd.to_string_lossy()),
        "marks": command.marks.iter().map(Mark::name).collect::<Vec<_>>(),
        "effects": effects.collect::<Vec<_>>(),
    })
}

fn show(
    out: &mut impl Write,
    Judgement {
        decision, subject, ..
    }: &Judgement,
    explain: bool,
) -> io::Result<()> {
    if decision.findings.is_empty() {
        writeln!(out, "{}", coloured(Verdict::Allow))?;
    }
    for finding in &decision.findings {
        writeln!(
            out,
            "{} {}: {}",
            coloured(finding.verdict),
            finding.rule,
            finding.reason
        )?;
        writeln!(out, "  {}", finding.safer)?;
    }
    for rule in &decision.allowable_rules {
        writeln!(
            out,
            "To stop being asked: guard allow {rule} --here --for 8h"
        )?;
    }
    if !explain {
        return Ok(());
    }
    let line = |text: String| printable(&redact(&text), 300);
    writeln!(out, "\nclass: {}", decision.class.name())?;
    for command in &subject.analysis.commands {
        writeln!(out, "{}", line(format!("$ {command}")))?;
        for effect in &command.effects {
            let state = subject
                .facts
                .about_effect(&subject.analysis, command, effect, "state", "");
            let notes: Vec<_> = state
                .iter()
                .map(String::as_str)
                .chain(effect.marks.iter().map(|mark| mark.name()))
                .collect();
            let notes = if notes.is_empty() {
                String::new()
            } else {
                format!(" ({})", notes.join(", "))
            };
            writeln!(
                out,
                "    {}",
                line(format!("{} {}{notes}", effect.class.name(), effect.target))
            )?;
        }
    }
    Ok(())
}

fn coloured(verdict: Verdict) -> String {
    let colour = match verdict {
        Verdict::Allow => AnsiColor::Green,
        Verdict::Warn | Verdict::Ask => AnsiColor::Yellow,
        Verdict::Deny => AnsiColor::Red,
    };
    let style = Style::new().bold().fg_color(Some(colour.into()));
    format!("{style}{verdict}{style:#}")
}
