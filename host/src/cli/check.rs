//! `guard check`

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use anyhow::Context;
use serde_json::{Value, json};

use crate::agents::json::Payload;
use crate::agents::{payload, prompt};
use crate::cli::json::write_json;
use crate::engine::{self, Briefing, Pass};
use crate::facts::secrets::{is_added_secret, redact};
use crate::failsafe;
use crate::model::{Call, Command, Decision, Effect, Fact, Invocation, Mark, Verdict};
use crate::packs::Subject;
use crate::system::Machine;
use crate::system::text::printable;

const AGENT: &str = "check";
const MAX_INPUT_BYTES: u64 = 64 << 20;
const MAX_STAKE_ROWS: usize = 12;

/// Show what guard would say to a command, without running it
///
/// With --call, COMMAND is a call of any tool. Give the JSON that `guard hook json` reads, or
/// `@Tool {"its": "input"}` as in a rule's examples.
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
    /// Read COMMAND as a tool call, and not as shell text
    #[arg(long)]
    call: bool,
    /// The shell text, as one quoted argument; `-` reads it from standard input
    command: String,
}

impl Check {
    pub fn run(self, machine: &Machine) -> anyhow::Result<ExitCode> {
        let failsafe = failsafe::arm(super::ERROR);
        let text = if self.command == "-" {
            let bytes = failsafe::read_input(MAX_INPUT_BYTES).context("standard input")?;
            String::from_utf8(bytes).context("standard input is not UTF-8")?
        } else {
            self.command
        };
        let cwd = self
            .cwd
            .canonicalize()
            .with_context(|| format!("cannot use the folder {}", self.cwd.display()))?;
        let mut invocation = if self.call {
            tool_call(&text, cwd, machine).context("cannot read the tool call")?
        } else {
            if looks_like_a_tool_call(&text) {
                writeln!(
                    io::stderr(),
                    "guard: this is judged as shell text; add --call if it is a tool call"
                )?;
            }
            Invocation::new(AGENT, "Bash", Call::Shell(text), cwd)
        };
        invocation.unattended = self.unattended;
        let (judgement, passes, briefing) = if self.json {
            let (judgement, passes) = engine::judge_with_passes(invocation, machine);
            (judgement, passes, Briefing::default())
        } else {
            engine::judge_with_briefing(invocation, machine)
        };
        failsafe.stop_clock();

        let mut out = anstream::stdout().lock();
        if self.json {
            let mut report = decision_as_json(&judgement.decision);
            if self.explain {
                add_explanation(&mut report, &passes);
            }
            write_json(&mut out, &report)?;
        } else {
            show_decision(&mut out, &judgement.decision)?;
            show_briefing(&mut out, briefing)?;
            if self.explain {
                writeln!(out, "\nclass: {}", judgement.decision.class.name())?;
                for pass in &passes {
                    show_pass(&mut out, pass)?;
                }
            }
        }
        Ok(exit_code(judgement.decision.verdict()))
    }
}

fn tool_call(text: &str, cwd: PathBuf, machine: &Machine) -> anyhow::Result<Invocation> {
    let text = text.trim_start_matches('\u{feff}').trim();
    if let Some(named) = text.strip_prefix('@') {
        let (tool, input) = named.split_once(' ').unwrap_or((named, "{}"));
        let call = Call::from_claude_tool(tool, payload::parse(input.as_bytes())?)?;
        return Ok(Invocation::new(AGENT, tool, call, cwd));
    }
    let mut payload = Payload::parse(text.as_bytes())?;
    payload.start_from(&cwd, machine);
    let mut invocation = payload.into_request(machine)?.invocation;
    AGENT.clone_into(&mut invocation.agent);
    Ok(invocation)
}

/// Shell text is never taken for anything else, since that could hide a command. So this only earns a hint.
fn looks_like_a_tool_call(text: &str) -> bool {
    let text = text.trim_start();
    let is_payload = text.starts_with('{') && text[1..].trim_start().starts_with('"');
    is_payload || (text.starts_with('@') && text.contains(" {"))
}

pub(super) fn exit_code(verdict: Verdict) -> ExitCode {
    ExitCode::from(match verdict {
        Verdict::Allow | Verdict::Warn => 0,
        Verdict::Deny => 1,
        Verdict::Ask => 3,
    })
}

pub(super) fn decision_as_json(decision: &Decision) -> Value {
    json!({"verdict": decision.verdict(), "class": decision.class.name(), "findings": decision.findings})
}

fn add_explanation(report: &mut Value, passes: &[Pass]) {
    let mut added = Vec::new();
    for pass in passes {
        let subject = &pass.subject;
        let commands: Value = subject
            .analysis
            .commands
            .iter()
            .map(|command| explained(subject, command))
            .collect();
        match &pass.additions {
            None => report["commands"] = commands,
            Some(additions) => added.push(json!({
                "source": additions.source,
                "entries": entries_used(pass),
                "commands": commands,
            })),
        }
    }
    if !added.is_empty() {
        report["added"] = added.into();
    }
}

/// The added programs that the call runs, and the added secret names of the files that it touches.
fn entries_used(pass: &Pass) -> BTreeSet<&str> {
    let mut names = BTreeSet::new();
    let Some(additions) = &pass.additions else {
        return names;
    };
    for command in &pass.subject.analysis.commands {
        if let Some((name, _)) = additions.program(&command.program) {
            names.insert(name);
        }
        for file in command.effects.iter().filter_map(Effect::file) {
            for name in &additions.secret_names {
                if is_added_secret(std::slice::from_ref(name), &file.path) {
                    names.insert(name.as_str());
                }
            }
        }
    }
    names
}

fn state(subject: &Subject, command: &Command, effect: &Effect) -> Option<String> {
    let Subject {
        facts, analysis, ..
    } = subject;
    facts
        .about_effect(analysis, command, effect, Fact::State.name(), "")
        .pop()
}

fn explained(subject: &Subject, command: &Command) -> Value {
    let effects = command.effects.iter().map(|effect| {
        json!({
            "class": effect.class.name(),
            "kind": effect.target.kind(),
            "target": redact(&effect.target.to_string()),
            "state": state(subject, command, effect),
            "marks": effect.marks.iter().map(Mark::name).collect::<Vec<_>>(),
        })
    });
    let mut explained = json!({
        "program": redact(&command.program),
        "command": redact(&command.to_string()),
        "cwd": command.cwd.as_ref().map(|cwd| cwd.to_string_lossy()),
        "marks": command.marks.iter().map(Mark::name).collect::<Vec<_>>(),
        "effects": effects.collect::<Vec<_>>(),
    });
    let hosts = subject.facts.connects_to(&subject.analysis, command);
    if !hosts.is_empty() {
        explained["connects_to"] = hosts.into();
    }
    explained
}

fn show_decision(out: &mut impl Write, decision: &Decision) -> io::Result<()> {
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
    Ok(())
}

fn show_briefing(out: &mut impl Write, mut briefing: Briefing) -> io::Result<()> {
    // The findings have just been shown in full.
    briefing.stakes.items.retain(|item| !item.is_wording());
    if !briefing.stakes.items.is_empty() {
        writeln!(out, "At stake:")?;
    }
    for row in prompt::rows(&briefing.stakes, MAX_STAKE_ROWS) {
        writeln!(out, "  {row}")?;
    }
    if !briefing.allowances.is_empty() {
        writeln!(out, "To stop being asked, for 8 hours:")?;
    }
    for allowance in &briefing.allowances {
        writeln!(out, "  {allowance}")?;
    }
    Ok(())
}

fn show_pass(out: &mut impl Write, pass: &Pass) -> io::Result<()> {
    let line = |text: String| printable(&redact(&text), 300);
    if let Some(additions) = &pass.additions {
        let mut entries = Vec::from_iter(entries_used(pass)).join(", ");
        if entries.is_empty() {
            entries = "the secret names".to_owned();
        }
        writeln!(
            out,
            "\n{}",
            line(format!("with {entries} from {}:", additions.source))
        )?;
    }
    for command in &pass.subject.analysis.commands {
        writeln!(out, "{}", line(format!("$ {command}")))?;
        for effect in &command.effects {
            let mut notes = Vec::from_iter(state(&pass.subject, command, effect));
            notes.extend(effect.marks.iter().map(|mark| mark.name().to_owned()));
            let mut text = format!("{} {}", effect.class.name(), effect.target);
            if !notes.is_empty() {
                text.push_str(&format!(" ({})", notes.join(", ")));
            }
            writeln!(out, "    {}", line(text))?;
        }
        let Subject {
            facts, analysis, ..
        } = &*pass.subject;
        for host in facts.connects_to(analysis, command) {
            let mut shown = command
                .effects
                .iter()
                .filter_map(|effect| effect.target.host());
            if !shown.any(|shown| shown == host) {
                writeln!(out, "    {}", line(format!("connects to {host}")))?;
            }
        }
    }
    Ok(())
}

pub(super) fn coloured(verdict: Verdict) -> String {
    let colour = match verdict {
        Verdict::Allow => AnsiColor::Green,
        Verdict::Warn | Verdict::Ask => AnsiColor::Yellow,
        Verdict::Deny => AnsiColor::Red,
    };
    let style = Style::new().bold().fg_color(Some(colour.into()));
    format!("{style}{verdict}{style:#}")
}
