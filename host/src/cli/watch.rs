//! `guard watch`

use std::num::NonZeroU32;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{bail, ensure};
use clap::builder::BoolishValueParser;

use crate::policy::{Interval, Policy, Setting};
use crate::system::Machine;
use crate::watch::{self, Level, Settings, judge};

#[derive(clap::Subcommand)]
pub enum Command {
    Watch(Watch),
    #[command(name = judge::SUBCOMMAND, hide = true)]
    Judge,
}

/// Answer agents' harmless permission prompts in tmux
///
/// Says "yes, once" when guard would allow the call, and leaves every other prompt for you. It runs
/// until you stop it.
///
/// Flags override guard's config. If that has no setting for the watcher, ~/.agentsentinel.yaml is
/// read.
#[derive(clap::Args)]
pub struct Watch {
    /// Watch only this tmux session, in all its windows
    #[arg(short, long, value_name = "NAME")]
    session: Option<String>,
    /// Also answer this pane, whatever it runs: an id such as %3, or a target such as work:1.0
    #[arg(long = "pane", value_name = "PANE", value_delimiter = ',', value_parser = pane)]
    panes: Vec<String>,
    /// How often to look at the panes [default: 1s]
    #[arg(short, long, value_name = "TIME")]
    interval: Option<Interval>,
    /// Judge at least this many lines above a plain (y/n) prompt [default: 30]
    #[arg(long, value_name = "N")]
    lines: Option<NonZeroU32>,
    /// The most approvals in one minute, over all panes [default: 30]
    #[arg(long, value_name = "N")]
    max_per_minute: Option<NonZeroU32>,
    /// Detect, judge and log, but send no key
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    dry_run: Option<bool>,
    /// With false, approve everything but catastrophes [default: true]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    block_danger: Option<bool>,
    /// Show a desktop notification for each approval and block
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    notify: Option<bool>,
    /// Print totals by pane and type on shutdown
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    stats: Option<bool>,
    /// How much to print [default: info]
    #[arg(short, long, ignore_case = true)]
    level: Option<Level>,
    /// The same as --level debug
    #[arg(short, long)]
    verbose: bool,
}

impl Command {
    pub fn run(self, machine: &Machine) -> anyhow::Result<ExitCode> {
        match self {
            Self::Watch(flags) => watch::run(&flags.settings(machine)?, machine)?,
            Self::Judge => judge::serve(machine)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl Watch {
    fn settings(self, machine: &Machine) -> anyhow::Result<Settings> {
        // Each pane's project is found as its prompt is judged.
        let mut policy = Policy::load_for_watcher(machine, Path::new("/"));
        if let Some(fault) = policy.all_faults().first() {
            bail!("the watcher does not start with a broken config: {fault}");
        }
        let is_strict = policy.strict.value;
        let may_relax = |flag: &str, is_locked: bool| -> anyhow::Result<()> {
            ensure!(
                !is_locked,
                "the system's config or a bundle does not allow {flag}"
            );
            ensure!(!is_strict, "strict mode does not allow {flag}");
            Ok(())
        };
        let watch = &mut policy.watch;
        let max_per_minute = self.max_per_minute.map(u32::from);
        if self.block_danger == Some(false) {
            may_relax("--block-danger=false", watch.block_danger.locked)?;
        }
        if max_per_minute > Some(watch.max_per_minute.value) {
            may_relax("a higher --max-per-minute", watch.max_per_minute.locked)?;
        }
        lay_over(
            &mut watch.session,
            self.session
                .map(|name| Some(name).filter(|name| !name.is_empty())),
        );
        lay_over(&mut watch.interval, self.interval);
        lay_over(&mut watch.lines, self.lines.map(u32::from));
        lay_over(&mut watch.max_per_minute, max_per_minute);
        lay_over(&mut watch.block_danger, self.block_danger);
        lay_over(&mut watch.notify, self.notify);
        lay_over(&mut watch.stats, self.stats);
        if self.stats == Some(false) {
            watch.log_file.value = None;
        }
        let level = self.level.unwrap_or(if self.verbose {
            Level::Debug
        } else {
            Level::Info
        });
        Ok(Settings {
            policy,
            panes: self.panes,
            dry_run: self.dry_run == Some(true),
            level,
        })
    }
}

fn lay_over<T>(setting: &mut Setting<T>, flag: Option<T>) {
    if let Some(value) = flag {
        setting.value = value;
    }
}

/// tmux would take an empty target for the current pane, and a last `;` for the end of its command.
fn pane(target: &str) -> Result<String, &'static str> {
    if target.is_empty() || target.ends_with(';') {
        return Err("give a pane's id, such as %3, or a target such as work:1.0");
    }
    Ok(target.to_owned())
}
