//! `guard replay`

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use indicatif::{ProgressBar, ProgressStyle};
use jiff::tz::TimeZone;
use serde_json::json;

use super::check::coloured;
use super::json::write_json;
use super::layout::{counted, from_home, shortened, wrapped};
use crate::model::Verdict;
use crate::replay::{self, Example, Report, Trial};
use crate::system::Machine;
use crate::system::text::printable;

const SHOWN_EXAMPLES: usize = 5;
const INDENT: usize = 4;
/// More than fits in a row.
const MAX_CALL_CHARS: usize = 200;
const MAX_REASON_CHARS: usize = 220;

/// Show what guard would have said to your agents' past calls
///
/// Reads the transcripts of Claude Code, Codex and Gemini CLI on this machine, and judges each call against
/// today's disk. Nothing is run, saved or logged.
#[derive(clap::Args)]
pub struct Replay {
    /// Read only these: claude, codex, gemini, a transcript, or a folder of them
    #[arg(value_name = "AGENT|PATH")]
    sources: Vec<PathBuf>,
    /// Read guard's own log instead
    #[arg(long, conflicts_with = "sources")]
    log: bool,
    /// Show only the verdicts that would change if this were your config
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Show only the verdicts that would change if this pack were installed
    #[arg(long, value_name = "FILE")]
    pack: Option<PathBuf>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[arg(long, hide = true, exclusive = true)]
    worker: bool,
}

impl Replay {
    pub fn run(self, machine: &Machine) -> anyhow::Result<ExitCode> {
        if self.worker {
            replay::serve(machine, super::ERROR)?;
            return Ok(ExitCode::SUCCESS);
        }
        let files = if self.log {
            replay::log_files(machine)
        } else {
            replay::find_files(&self.sources, machine)?
        };
        let mut trial = Trial::default();
        let mut pack_folder = None;
        if let Some(file) = &self.pack {
            trial.set_pack(
                file,
                pack_folder.insert(tempfile::tempdir()?).path(),
                machine,
            )?;
        }
        if let Some(file) = &self.config {
            trial.set_config(file, machine)?;
        }

        let sizes = files.iter().filter_map(|file| file.metadata().ok());
        let bar = ProgressBar::new(sizes.map(|metadata| metadata.len()).sum());
        bar.set_style(ProgressStyle::with_template(
            "Replaying {wide_bar} {percent}%, {eta} left",
        )?);
        let report = replay::run(files, &trial, &|bytes| bar.inc(bytes));
        bar.finish_and_clear();
        let report = report?;

        let mut out = anstream::stdout().lock();
        if self.json {
            let mut value = serde_json::to_value(&report)?;
            value["judged_against"] = json!("today's disk");
            if !trial.is_empty() {
                value["changed"] = json!(reported_calls(&report));
            }
            write_json(&mut out, &value)?;
        } else {
            self.show(&mut out, &report, machine)?;
        }
        Ok(ExitCode::SUCCESS)
    }

    fn show(&self, out: &mut impl Write, report: &Report, machine: &Machine) -> io::Result<()> {
        let files = counted(report.read.files, "file");
        if report.calls == 0 {
            writeln!(out, "Found no calls to replay in {files}.")?;
            if !self.log {
                writeln!(
                    out,
                    "Name a transcript, or replay guard's own log with `guard replay --log`."
                )?;
            }
            return show_gaps(out, report);
        }
        writeln!(
            out,
            "Replayed {} from {files}. Nothing was run.",
            counted(report.calls, "call")
        )?;
        if self.config.is_some() || self.pack.is_some() {
            writeln!(
                out,
                "{} would change.",
                counted(reported_calls(report), "verdict")
            )?;
        } else {
            let verdicts = &report.verdicts;
            writeln!(
                out,
                "guard would have denied {}, asked about {} and let {} through.",
                verdicts.deny,
                verdicts.ask,
                verdicts.allow + verdicts.warn
            )?;
        }
        show_rules(out, report, machine)?;
        show_shadow(out, report)?;
        writeln!(
            out,
            "\nJudged against today's disk, which may differ from what each call met."
        )?;
        show_gaps(out, report)
    }
}

fn reported_calls(report: &Report) -> usize {
    report.rules.iter().map(|count| count.calls).sum()
}

fn show_rules(out: &mut impl Write, report: &Report, machine: &Machine) -> io::Result<()> {
    if report.rules.is_empty() {
        return Ok(());
    }
    writeln!(out, "\nBy rule:")?;
    for count in &report.rules {
        let calls = count.calls;
        writeln!(
            out,
            "{calls:>7}  {} {}",
            change(count.was, count.verdict),
            count.rule
        )?;
    }
    writeln!(out, "\nThe gravest:")?;
    let examples = report
        .rules
        .iter()
        .filter_map(|count| count.examples.first());
    for example in examples.take(SHOWN_EXAMPLES) {
        show_example(out, example, machine)?;
    }
    Ok(())
}

fn show_shadow(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let rows = report.shadow.in_words();
    if !rows.is_empty() {
        writeln!(out, "\nIn shadow:")?;
    }
    for (words, calls) in rows {
        writeln!(out, "{calls:>7}  {words}")?;
    }
    Ok(())
}

fn show_example(out: &mut impl Write, example: &Example, machine: &Machine) -> io::Result<()> {
    let folder = from_home(Path::new(&example.cwd), machine);
    let mut origin = example.agent.clone();
    if let Some(time) = example.time {
        origin.push_str(&format!(
            " on {}",
            time.to_zoned_datetime(TimeZone::system()).date()
        ));
    }
    origin.push_str(&format!(" in {folder}"));
    writeln!(
        out,
        "  {} {}",
        change(example.was, example.verdict),
        example.rule
    )?;
    let rows = [
        shortened(&printable(&example.call, MAX_CALL_CHARS), INDENT),
        wrapped(&printable(&example.reason, MAX_REASON_CHARS), INDENT),
        shortened(&printable(&origin, MAX_CALL_CHARS), INDENT),
    ];
    for row in rows {
        writeln!(out, "{:INDENT$}{row}", "")?;
    }
    Ok(())
}

/// What makes the counts less than whole.
fn show_gaps(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let read = &report.read;
    let gaps = [
        (
            report.calls_in_missing_folders,
            "call",
            "ran in a folder that is gone or not recorded",
        ),
        (
            report.abridged_calls,
            "call",
            "judged as the log keeps them, with parts left out",
        ),
        (
            report.failed_calls,
            "call",
            "passed over: too slow or too large to judge, which a hook denies",
        ),
        (
            report.incomplete_calls,
            "call",
            "passed over: not recorded in full",
        ),
        (read.damaged_lines, "line", "passed over: damaged"),
        (read.huge_lines, "line", "passed over: too long"),
        (
            read.unknown_lines,
            "line",
            "passed over: in no format that guard knows",
        ),
        (
            read.compressed_files,
            "file",
            "not read: compressed (unpack with `zstd -d`)",
        ),
        (read.unreadable_files, "file", "could not be read"),
    ];
    for (count, noun, what) in gaps {
        if count > 0 {
            writeln!(out, "{} {what}.", counted(count, noun))?;
        }
    }
    Ok(())
}

fn change(was: Option<Verdict>, verdict: Verdict) -> String {
    match was {
        Some(was) => format!("{} -> {}", coloured(was), coloured(verdict)),
        None => coloured(verdict),
    }
}
