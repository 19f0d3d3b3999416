//! `guard pack`, `guard key` and `guard rules`

mod author;
mod install;
mod installed;
mod key;
mod push;
mod rules;
mod sign;

use std::io::{self, Write};
use std::process::ExitCode;

use crate::cli::layout::{counted, quoted};
use crate::model::Finding;
use crate::packs::Scope;
use crate::system::Machine;

#[derive(clap::Subcommand)]
pub enum Command {
    Rules(rules::Rules),
    /// Write, sign and install rule packs
    #[command(subcommand)]
    Pack(Pack),
    /// Choose whose packs to trust
    #[command(subcommand)]
    Key(key::Key),
}

#[derive(clap::Subcommand)]
pub enum Pack {
    New(author::New),
    Build(author::Build),
    Test(author::Test),
    Keygen(sign::Keygen),
    Sign(sign::Sign),
    Verify(sign::Verify),
    Push(push::Push),
    Install(install::Install),
    List(installed::List),
    Show(installed::Show),
    Remove(installed::Remove),
    Repair(installed::Repair),
}

#[derive(clap::Args)]
pub struct Whose {
    /// Act for the whole machine instead of this user
    #[arg(long)]
    system: bool,
}

impl Whose {
    fn scope(&self) -> Scope {
        if self.system {
            Scope::System
        } else {
            Scope::User
        }
    }
}

impl Command {
    pub fn run(self, machine: &Machine) -> anyhow::Result<ExitCode> {
        let out = &mut anstream::stdout();
        match self {
            Self::Rules(command) => command.run(out, machine),
            Self::Key(command) => command.run(out, machine),
            Self::Pack(Pack::New(command)) => command.run(out),
            Self::Pack(Pack::Build(command)) => command.run(out),
            Self::Pack(Pack::Test(command)) => command.run(out),
            Self::Pack(Pack::Keygen(command)) => command.run(out, machine),
            Self::Pack(Pack::Sign(command)) => command.run(out, machine),
            Self::Pack(Pack::Verify(command)) => command.run(out, machine),
            Self::Pack(Pack::Push(command)) => command.run(out, machine),
            Self::Pack(Pack::Install(command)) => command.run(out, machine),
            Self::Pack(Pack::List(command)) => command.run(out, machine),
            Self::Pack(Pack::Show(command)) => command.run(out, machine),
            Self::Pack(Pack::Remove(command)) => command.run(out, machine),
            Self::Pack(Pack::Repair(command)) => command.run(out, machine),
        }?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Says on standard error which packs cannot do their job.
fn warn_of(faults: &[Finding]) -> io::Result<()> {
    for fault in faults {
        writeln!(
            io::stderr(),
            "guard: calls {}\n  {}",
            fault.reason,
            fault.safer
        )?;
    }
    Ok(())
}

/// Rows in aligned columns.
fn table<const N: usize>(out: &mut impl Write, rows: &[[String; N]]) -> io::Result<()> {
    let width = |column: usize| {
        rows.iter()
            .map(|row| row[column].chars().count())
            .max()
            .unwrap_or(0)
    };
    let widths: [usize; N] = std::array::from_fn(width);
    for row in rows {
        let cells: Vec<_> = row
            .iter()
            .zip(widths)
            .map(|(cell, width)| format!("{cell:width$}"))
            .collect();
        writeln!(out, "{}", cells.join("  ").trim_end())?;
    }
    Ok(())
}
