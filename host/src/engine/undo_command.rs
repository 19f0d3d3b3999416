//! Judges an agent's `guard undo` by what it would write.

use clap::Parser;

use crate::audit;
use crate::model::{Analysis, Command, Finding, Invocation, Mark, Problem, Verdict};
use crate::system::{Machine, paths};
use crate::undo::{self, History, Plan, Request, Store};

/// Gives each `guard undo` in the call the effects of its plan. An agent may undo only its own conversation.
pub(super) fn describe(
    analysis: &mut Analysis,
    invocation: &Invocation,
    machine: &Machine,
) -> Option<Finding> {
    let mut refusal = None;
    for command in &mut analysis.commands {
        if !undo::is_undo_command(command) || command.marks.has(Mark::Remote) {
            continue;
        }
        match plan_of(command, invocation, machine) {
            Ok(Some(plan)) if !is_own(&plan, invocation) => {
                refusal = Some(Finding::new(
                    "guard/undo",
                    Verdict::Deny,
                    "would undo what this conversation did not do",
                    "Name one of your own calls, as `guard undo --list` shows them, or ask your user to run the undo.",
                ));
            }
            Ok(_) => {}
            Err(error) => analysis.problems.push(Problem::Unreadable(format!(
                "what `guard undo` would write: {error:#}"
            ))),
        }
    }
    refusal
}

/// Nothing for a command that writes no file.
fn plan_of(
    command: &mut Command,
    invocation: &Invocation,
    machine: &Machine,
) -> anyhow::Result<Option<Plan>> {
    anyhow::ensure!(
        command.args.iter().all(|word| word.known),
        "one of its arguments is not known yet"
    );
    // Words that do not parse make the command itself fail.
    let Ok(request) = Request::try_parse_from(command.args.iter().map(|word| &word.text)) else {
        return Ok(None);
    };
    if request.list || request.diff || request.forget || request.prune {
        return Ok(None);
    }
    anyhow::ensure!(request.job.is_none(), "a job is for a person to take back");
    let cwd = paths::real(
        command
            .cwd
            .as_ref()
            .ok_or_else(|| anyhow::anyhow!("its folder is not known"))?,
    );
    let store = Store::new(machine);
    // The command would do this first, and must not find other calls than were judged.
    // Only a hook has a conversation, so `guard check` still leaves no trace.
    if invocation.conversation.is_some() {
        undo::compare_waiting(&store, machine)?;
    }
    let Ok(plan) = request.plan(&store, &History::read(&store)?, &cwd, machine) else {
        return Ok(None);
    };
    let copy = request.to.map(|folder| paths::real(&cwd.join(folder)));
    command
        .effects
        .extend(plan.effects(&store, copy.as_deref()));
    Ok(Some(plan))
}

/// `guard check` and the watcher speak for no conversation, so there only the effects count.
fn is_own(plan: &Plan, invocation: &Invocation) -> bool {
    if invocation.conversation.is_none() || plan.steps.is_empty() {
        return true;
    }
    let own = invocation.conversation.as_deref().map(audit::identifier);
    !plan.records.is_empty() && plan.records.iter().all(|record| record.conversation == own)
}
