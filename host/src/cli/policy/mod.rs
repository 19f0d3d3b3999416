//! `guard config`, `guard approve`, `guard allow`, `guard log` and `guard stats`

mod allow;
mod approve;
mod config;
mod filter;
mod import;
mod log;
mod show;
mod stats;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::facts;
use crate::facts::secrets::redact;
use crate::model::{Call, Invocation};
use crate::system::Machine;
use crate::system::text::printable;

#[derive(clap::Subcommand)]
pub enum Command {
    Approve(approve::Approve),
    Allow(allow::Allow),
    Log(log::Log),
    Stats(stats::Stats),
    /// See, check and set up the config
    #[command(subcommand)]
    Config(config::Config),
}

impl Command {
    pub fn run(self, machine: &Machine) -> anyhow::Result<ExitCode> {
        let out = &mut anstream::stdout();
        match self {
            Self::Approve(command) => command.run(out, machine),
            Self::Allow(command) => command.run(out, machine),
            Self::Log(command) => command.run(machine),
            Self::Stats(command) => command.run(out, machine),
            Self::Config(command) => return command.run(out, machine),
        }?;
        Ok(ExitCode::SUCCESS)
    }
}

/// The project that an agent started in this folder would have.
pub(super) fn project_here(machine: &Machine) -> anyhow::Result<PathBuf> {
    let cwd = std::env::current_dir().context("cannot use the current folder")?;
    Ok(facts::project_root(
        &Invocation::new("check", "", Call::Shell(String::new()), cwd),
        machine,
    ))
}

pub(super) fn agrees(out: &mut impl Write, question: &str) -> io::Result<bool> {
    write!(out, "{question} [y/N] ")?;
    out.flush()?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(matches!(&*answer.trim().to_lowercase(), "y" | "yes"))
}

fn shown(text: &str) -> String {
    printable(&redact(text), 2000)
}

fn shown_path(path: &Path) -> String {
    printable(&path.to_string_lossy(), 4096)
}

pub(super) fn local_time(time: Timestamp, zone: &TimeZone) -> String {
    zone.to_datetime(time)
        .strftime("%Y-%m-%d %H:%M:%S")
        .to_string()
}
