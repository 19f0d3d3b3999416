//! `guard status`

mod overview;
mod screen;

use std::process::ExitCode;

use self::overview::Overview;
use super::json::write_json;
use crate::system::Machine;

/// Show whether you are protected, and what is waiting for you
///
/// It changes nothing, and exits with 0 whatever it finds. To test for
/// problems, run `guard doctor`.
#[derive(clap::Args, Default)]
pub struct Status {
    /// Print it as JSON, with every list in full
    #[arg(long)]
    json: bool,
}

impl Status {
    pub fn run(self, machine: &Machine) -> anyhow::Result<ExitCode> {
        let overview = Overview::read(machine);
        let out = &mut anstream::stdout().lock();
        if self.json {
            write_json(out, &overview)?;
        } else {
            screen::show(out, &overview, machine)?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
