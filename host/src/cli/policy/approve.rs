//! `guard approve`

use std::io::{self, Write};

use anyhow::{bail, ensure};
use jiff::Timestamp;

use super::{agrees, shown, shown_path};
use crate::agents::prompt;
use crate::model::StakeKind;
use crate::policy::approvals::{self, APPROVAL_LIFE, Request};
use crate::policy::person;
use crate::system::Machine;
use crate::system::text::printable;

/// With its indent and an ellipsis, a line of the list fits in 80 columns.
const LISTED_CHARS: usize = 75;
const MAX_STAKE_ROWS: usize = 12;

/// Let a call through that is waiting for your approval
///
/// Where an agent cannot show guard's question, guard blocks the call and gives a code. This shows
/// you the call and asks. After a yes, the agent can send the same call once more.
///
/// Run it in a terminal of your own: an agent may not approve calls. With no code, it lists the
/// calls that are waiting.
#[derive(clap::Args)]
pub struct Approve {
    /// The code that the agent was given
    code: Option<String>,
    /// Only list the calls that wait for approval
    #[arg(long, conflicts_with = "code")]
    list: bool,
}

impl Approve {
    pub fn run(self, out: &mut impl Write, machine: &Machine) -> anyhow::Result<()> {
        let waiting = approvals::waiting(machine, Timestamp::now())?;
        let Some(code) = self.code else {
            return Ok(list(out, &waiting, Timestamp::now())?);
        };
        person::require()?;
        let has_code = |request: &&Request| request.code().eq_ignore_ascii_case(code.trim());
        let Some(request) = waiting.iter().find(has_code) else {
            bail!(
                "no call waits under the code {code}: it is mistyped, used or expired; see `guard approve --list`"
            );
        };
        describe(out, request)?;
        ensure!(agrees(out, "Let this call through once?")?, "not approved");
        request.approve(machine, Timestamp::now())?;
        Ok(writeln!(
            out,
            "Approved. Have the agent send the same call again within {APPROVAL_LIFE:#}."
        )?)
    }
}

fn list(out: &mut impl Write, waiting: &[Request], now: Timestamp) -> io::Result<()> {
    if waiting.is_empty() {
        return writeln!(out, "No call waits for approval.");
    }
    for request in waiting {
        let age = match now.duration_since(request.since()).as_secs() / 60 {
            ..1 => "just now".to_owned(),
            minutes => format!("{minutes}m ago"),
        };
        writeln!(
            out,
            "{}  {}, {age}, in {}",
            shown(request.code()),
            printable(&request.agent, 20),
            shown_path(&request.cwd)
        )?;
        writeln!(out, "  | {}", printable(&request.call, LISTED_CHARS))?;
        for objection in &request.objections {
            writeln!(out, "  {}:", shown(&objection.rule))?;
            writeln!(
                out,
                "    {}",
                printable(&shown(&objection.reason), LISTED_CHARS)
            )?;
        }
        writeln!(out)?;
    }
    writeln!(out, "To see one in full and decide: guard approve CODE")
}

/// The objections come last, so that a long call cannot push them off the screen.
fn describe(out: &mut impl Write, request: &Request) -> io::Result<()> {
    writeln!(
        out,
        "{} wants to use {} in {}:\n",
        shown(&request.agent),
        shown(&request.tool),
        shown_path(&request.cwd)
    )?;
    for line in request.call.split('\n') {
        writeln!(out, "  | {}", printable(line, usize::MAX))?;
    }
    writeln!(out)?;
    for objection in &request.objections {
        writeln!(
            out,
            "{}: {}",
            shown(&objection.rule),
            shown(&objection.reason)
        )?;
    }
    let mut measured = request.stakes().clone();
    measured
        .items
        .retain(|item| !matches!(item.kind, StakeKind::Objection | StakeKind::Warning));
    if !measured.items.is_empty() {
        writeln!(out, "At stake:")?;
    }
    for row in prompt::rows(&measured, MAX_STAKE_ROWS) {
        writeln!(out, "  {}", shown(&row))?;
    }
    Ok(())
}
