//! `guard sync`

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;

use super::layout::counted;
use super::run::{HOURLY, print_entries};
use crate::bundle::{self, Request};
use crate::packs::{Scope, keys, signature};
use crate::policy::Interval;
use crate::runner::schedule::{Schedule, Scheduler};
use crate::system::Machine;

/// Fetch your organisation's bundle, check it and put it in force
///
/// The first time, give the source and its publisher's key. After that
/// `guard sync` alone will do. If anything fails, the bundle that is in force
/// stays, and the exit code is 2.
#[derive(clap::Args)]
pub struct SyncBundle {
    /// oci://HOST/NAME:TAG, an https:// URL or a file [default: the last one]
    source: Option<String>,
    /// The publisher's public key. It is needed only the first time, since each bundle names the
    /// keys that may sign the next
    #[arg(long, value_name = "FILE.pub")]
    key: Option<PathBuf>,
    /// Trust --key in place of the keys that the bundle in force names
    #[arg(long, requires = "key")]
    replace_key: bool,
    /// Act for the whole machine instead of this user
    #[arg(long)]
    system: bool,
    /// Take the bundle out of force, and forget its source and keys
    #[arg(long, conflicts_with_all = ["source", "key", "schedule"])]
    leave: bool,
    /// Print a scheduler's entry for the sync, for you to install [default: all three]
    #[arg(long, value_name = "SCHEDULER", conflicts_with_all = ["source", "key"])]
    schedule: Option<Option<Scheduler>>,
    /// The time between two syncs, for --schedule [default: 1h]
    #[arg(long, value_name = "TIME", requires = "schedule")]
    every: Option<Interval>,
    /// How long the download may take
    #[arg(long, value_name = "TIME", default_value = "60s")]
    timeout: Interval,
}

impl SyncBundle {
    pub fn run(self, machine: &Machine) -> anyhow::Result<ExitCode> {
        let scope = if self.system {
            Scope::System
        } else {
            Scope::User
        };
        if let Some(only) = self.schedule {
            let every = self.every.map_or(HOURLY, |every| every.0);
            print_entries(&Schedule::of_sync(scope, every, machine)?, only)?;
        } else if self.leave {
            ensure!(
                bundle::leave(machine, scope)?,
                "there is no {scope} bundle to leave"
            );
            writeln!(
                io::stdout(),
                "Left the {scope} bundle. Remove its timer too, if it has one."
            )?;
        } else {
            self.sync(scope, machine)?;
        }
        Ok(ExitCode::SUCCESS)
    }

    fn sync(self, scope: Scope, machine: &Machine) -> anyhow::Result<()> {
        let mut request = Request {
            scope,
            source: self.source.as_deref().map(str::parse).transpose()?,
            key: None,
            replace_key: self.replace_key,
            timeout: self.timeout.0,
        };
        if let Some(file) = &self.key {
            let key = keys::read_public(file)?;
            signature::check_algorithm(&key)?;
            request.key = Some(signature::key_text(&key)?);
        }
        let synced = bundle::sync(&request, machine)?;
        let label = format!("{} {}", synced.identity.name, synced.identity.version);
        let mut out = io::stdout();
        match synced.examples {
            None => writeln!(out, "{label} is up to date.")?,
            Some(0) => writeln!(out, "{label} is in force.")?,
            Some(count) => {
                let examples = counted(count, "example");
                writeln!(out, "{label} is in force. Its {examples} passed.")?;
            }
        }
        Ok(())
    }
}
