//! `guard undo`

mod show;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail};

use super::policy::agrees;
use crate::model::{Analysis, Command};
use crate::policy::{FullPolicy, person};
use crate::system::{Machine, paths};
pub(super) use crate::undo::Request;
use crate::undo::{self, History, Plan, Store};
use crate::{floor, runner};

/// Nothing was undone, or not all of it.
const NOT_DONE: u8 = 1;

pub(super) fn run(mut request: Request, machine: &Machine) -> anyhow::Result<ExitCode> {
    let store = Store::new(machine);
    let cwd = current_folder(machine)?;
    let policy = FullPolicy::load(machine, &undo::project_of(&cwd, machine), false);
    if request.prune {
        // A broken config may be the one that sets a longer age.
        anyhow::ensure!(
            policy.faults.is_empty(),
            "nothing is pruned until the config is mended; run `guard config check`"
        );
        // A failure here must not keep the store from being pruned.
        let _ = undo::compare_postponed(&store, machine);
        undo::prune(&store, policy.undo())?;
        return Ok(ExitCode::SUCCESS);
    }

    let out = &mut anstream::stdout();
    let cannot_read = || format!("cannot read {}", store.root.display());
    let uncompared = undo::compare_waiting(&store, machine).with_context(cannot_read)?;
    let mut history = History::read(&store).with_context(cannot_read)?;
    show::damage(&history, &uncompared)?;
    for (file, _) in uncompared {
        history.add_damaged(file);
    }
    if let Some(name) = &request.job
        && !name.is_empty()
    {
        let is_named = runner::is_job_named(name, machine);
        let mut ids = history.calls().filter_map(|call| call.job.as_deref());
        request.job = Some(ids.find(|id| is_named(id)).unwrap_or(name).to_owned());
    }
    let request = &request;
    if request.list {
        let (calls, _) = request.calls(&history, &cwd, machine)?;
        show::list(out, &calls, &history, request.json)?;
        return Ok(ExitCode::SUCCESS);
    }
    if request.forget {
        return forget(out, request, &store, &history, &cwd, machine);
    }
    let plan = request.plan(&store, &history, &cwd, machine)?;
    if plan.steps.is_empty() {
        show::nothing(out, request, policy.undo().enabled)?;
        return Ok(ExitCode::from(NOT_DONE));
    }
    if request.diff {
        show::differences(out, &store, &plan, request.json)?;
        return Ok(ExitCode::SUCCESS);
    }
    let copy = request
        .to
        .as_ref()
        .map(|folder| paths::real(&cwd.join(folder)));
    keep_to_the_floor(&store, &plan, copy.as_deref(), machine)?;

    if !request.json {
        show::plan(out, &plan, machine)?;
    }
    let goes_ahead =
        request.yes || copy.is_some() || (!request.json && agrees(out, "Bring it back?")?);
    if !goes_ahead {
        show::declined(out, &plan, request.json)?;
        return Ok(ExitCode::from(if request.json { 0 } else { NOT_DONE }));
    }
    let failures = match &copy {
        Some(folder) => undo::copy_to(&store, &plan, folder),
        None => {
            let conversation = plan
                .records
                .first()
                .and_then(|record| record.conversation.clone());
            undo::restore(&store, &plan, policy.undo(), conversation)?
        }
    };
    show::outcome(out, request, &plan, &failures, machine)?;
    Ok(ExitCode::from(if failures.is_empty() {
        0
    } else {
        NOT_DONE
    }))
}

/// The folder may be the very thing that was deleted, and then only the shell still knows its name.
fn current_folder(machine: &Machine) -> anyhow::Result<PathBuf> {
    let named = machine
        .var("PWD")
        .map(PathBuf::from)
        .filter(|folder| folder.is_absolute());
    let folder = std::env::current_dir().ok().or(named);
    Ok(paths::real(&folder.context(
        "cannot use the current folder; go to the project, or to a folder above it",
    )?))
}

/// A hook judges an undo that it sees. This holds the floor for one that a script runs.
fn keep_to_the_floor(
    store: &Store,
    plan: &Plan,
    copy: Option<&Path>,
    machine: &Machine,
) -> anyhow::Result<()> {
    if person::require().is_ok() {
        return Ok(());
    }
    let command = Command {
        effects: plan.effects(store, copy),
        ..Command::default()
    };
    let analysis = Analysis {
        commands: vec![command],
        problems: Vec::new(),
    };
    match floor::check(&analysis, machine) {
        Some(denial) => bail!(
            "this undo {} ({}); only a person at a terminal may run it",
            denial.reason,
            denial.rule
        ),
        None => Ok(()),
    }
}

fn forget(
    out: &mut impl Write,
    request: &Request,
    store: &Store,
    history: &History,
    cwd: &Path,
    machine: &Machine,
) -> anyhow::Result<ExitCode> {
    person::require()?;
    let (calls, only) = request.calls(history, cwd, machine)?;
    if let Some(path) = only.first() {
        bail!(
            "{} is not the id of a call; --forget drops whole calls, which `guard undo --list` shows",
            path.display()
        );
    }
    let project = undo::project_of(cwd, machine);
    let whole_project = if request.names_calls(&only) {
        None
    } else {
        Some(project.as_path())
    };
    let question = match whole_project {
        Some(project) => format!(
            "Drop everything that was saved in and below {}, for good?",
            show::path(project)
        ),
        None => format!("Drop what was saved for {} call(s), for good?", calls.len()),
    };
    if !request.yes && !agrees(out, &question)? {
        writeln!(out, "Nothing was changed.")?;
        return Ok(ExitCode::from(NOT_DONE));
    }
    undo::forget(store, &calls, whole_project)?;
    writeln!(out, "Dropped.")?;
    Ok(ExitCode::SUCCESS)
}
