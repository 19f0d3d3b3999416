//! `guard shim` and `guard exec`

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use super::sandbox::Sandbox;

use crate::agents::installation;
use crate::shim::{self, Mode, folder};
use crate::system::{Machine, paths};
use crate::{failsafe, undo};

#[derive(clap::Subcommand)]
pub enum Shim {
    /// Fill a folder with shims, for you to put first on an agent's PATH
    Install {
        /// A folder that holds nothing else [default: shims/bin in guard's data folder]
        #[arg(long, value_name = "DIR")]
        dir: Option<PathBuf>,
        /// Have these shims deny whatever they would ask about
        #[arg(long)]
        unattended: bool,
    },
    /// Remove installed shims
    Remove {
        /// Only those in this folder [default: every folder that `install` has filled]
        #[arg(long, value_name = "DIR")]
        dir: Option<PathBuf>,
    },
}

impl Shim {
    pub fn run(self, machine: &Machine) -> anyhow::Result<ExitCode> {
        let mut out = io::stdout().lock();
        let absolute = |dir: PathBuf| {
            std::path::absolute(machine.expand_tilde(dir)).map(|dir| paths::lexical(&dir))
        };
        match self {
            Self::Install { dir, unattended } => {
                let dir = match dir {
                    Some(dir) => absolute(dir)?,
                    None => folder::default(machine),
                };
                folder::first_on_path(&dir, machine)?;
                if let Some(warning) = installation::warning(&installation::lasting_guard(machine)?)
                {
                    writeln!(out, "{warning}")?;
                }
                let count = folder::install(&dir, &mode(machine, unattended), machine)?;
                writeln!(out, "Linked {count} programs in {}", dir.display())?;
                let quoted = shlex::try_quote(&dir.to_string_lossy())?.into_owned();
                writeln!(
                    out,
                    "Put them first on your agent's PATH:\n  PATH={quoted}:\"$PATH\" AGENT"
                )?;
            }
            Self::Remove { dir } => {
                let dirs = match dir {
                    Some(dir) => vec![absolute(dir)?],
                    None => folder::installed(machine),
                };
                if dirs.is_empty() {
                    writeln!(out, "No shims are installed.")?;
                }
                for dir in dirs {
                    folder::remove(&dir, machine)?;
                    writeln!(out, "Removed the shims in {}", dir.display())?;
                }
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// Run a program, and judge the commands that it starts
///
/// Puts shims first on the program's PATH. A shim stands in for a program such as git or rm: it
/// judges the arguments, and then runs the real program.
#[derive(clap::Args)]
pub struct Exec {
    /// Have the shims deny whatever they would ask about
    #[arg(long)]
    unattended: bool,
    #[command(flatten)]
    sandbox: Sandbox,
    /// The program and its arguments
    #[arg(value_name = "PROGRAM", required = true, trailing_var_arg = true)]
    argv: Vec<OsString>,
}

impl Exec {
    pub fn run(self, machine: &Machine) -> anyhow::Result<ExitCode> {
        // Below other shims, their mode still holds: `guard exec` is no way out of it.
        let outer = folder::on_path(machine)
            .map(|folder| Mode::load(&folder))
            .transpose()?;
        let mut judged_on = match &outer {
            Some(outer) => outer.machine(machine.env.clone()),
            None => machine.clone(),
        };
        let (confinement, changes) = self.sandbox.prepare(&self.argv, &judged_on)?;
        judged_on.env.extend(changes.clone());
        let mut mode = mode(&judged_on, self.unattended);
        mode.project = outer
            .and_then(|outer| outer.project)
            .or_else(|| std::env::current_dir().ok());

        // This also warms the cache, which cannot be written from inside the sandbox.
        let path = folder::first_on_path(&folder::for_mode(&mode, &judged_on)?, machine)?;
        undo::prune_later(&judged_on);
        if let Some(confinement) = &confinement {
            confinement.enter()?;
        }
        Ok(shim::exec_on_path(
            &path,
            &changes,
            &self.argv,
            failsafe::arm(shim::REFUSED),
        ))
    }
}

fn mode(machine: &Machine, unattended: bool) -> Mode {
    let mut machine = machine.clone();
    if unattended {
        machine
            .env
            .insert("GUARD_UNATTENDED".to_owned(), "1".to_owned());
    }
    Mode::of(&machine)
}
