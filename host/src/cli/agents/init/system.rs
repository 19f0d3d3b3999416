//! `guard init --system`

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use nix::sys::stat::{Mode, umask};
use nix::unistd::geteuid;

use super::{Init, Work, finish, show};
use crate::agents::wiring::managed;
use crate::agents::wiring::root::Root;
use crate::agents::{self, Agent, installation};
use crate::cli::layout::{from_home, wrapped};
use crate::doctor::switches;
use crate::system::Machine;

pub fn run(init: &Init, this_machine: &Machine) -> anyhow::Result<ExitCode> {
    ensure!(
        init.root.is_some() || init.dry_run || geteuid().is_root(),
        "only root can change managed settings; run this with sudo"
    );
    let root = match &init.root {
        Some(folder) => Root::at(folder)?,
        None => Root::of_this_machine(),
    };
    let machine = root.machine();
    let is_chosen = |agent: &&Agent| {
        init.agents.is_empty() || init.agents.iter().any(|named| named.name == agent.name)
    };
    let (agents, unmanaged): (Vec<&Agent>, Vec<&Agent>) = agents::ALL
        .into_iter()
        .filter(is_chosen)
        .partition(|agent| agent.managed_hook_file().is_some());
    ensure!(!agents.is_empty(), "{}", without_place(&unmanaged));

    let out = &mut io::stdout().lock();
    let mut works = Vec::new();
    if init.undo {
        for agent in agents {
            works.push(Work::new(agent, managed::disconnect(agent, &root)));
        }
    } else {
        let guard = binary(out, init, &root, this_machine)?;
        for agent in agents {
            works.push(Work::new(agent, managed::connect(agent, &guard, &root)));
        }
    }

    if init.dry_run {
        show::plans(out, &works, init.undo, &machine)?;
    } else if init.undo {
        for work in &mut works {
            work.apply(&machine);
        }
        show::unwired(out, &works, &machine)?;
    } else {
        wire(&mut works, &machine)?;
        show::wired(out, &works, &machine)?;
    }
    if !init.undo {
        show_limits(out, &works, &unmanaged)?;
    }
    if init.dry_run {
        writeln!(out, "Nothing was changed.")?;
    }
    finish(works)
}

/// The path that the hooks will run. Whoever could replace that file could run anything as any user.
fn binary(
    out: &mut impl Write,
    init: &Init,
    root: &Root,
    machine: &Machine,
) -> anyhow::Result<PathBuf> {
    let guard = match &init.binary {
        Some(path) => path.clone(),
        None => root.inner(&installation::lasting_guard(machine)?),
    };
    ensure!(
        guard.is_absolute() && guard.ends_with("guard"),
        "the hooks need the full path of a program named guard, as in `--binary /usr/local/bin/guard`"
    );
    root.ensure_sound(&guard).with_context(|| {
        format!(
            "every user's hook cannot rely on {}. Install guard where only root can write and all can read, \
             and name it with --binary",
            guard.display()
        )
    })?;
    let file = root.locate(&guard);
    if !runs_for_everyone(&file) {
        let lack = format!(
            "{} is not a program that every user can run, and until it is, the hooks block every call",
            from_home(&file, &root.machine())
        );
        // An image may get its programs later.
        ensure!(init.root.is_some(), lack);
        writeln!(out, "{}", wrapped(&format!("Warning: {lack}."), 0))?;
    }
    Ok(guard)
}

fn runs_for_everyone(file: &Path) -> bool {
    fs::metadata(file).is_ok_and(|found| found.is_file() && found.mode() & 0o001 != 0)
}

fn wire(works: &mut [Work], machine: &Machine) -> anyhow::Result<()> {
    // Whatever root's own mask is, every user must be able to enter the new folders.
    umask(Mode::S_IWGRP | Mode::S_IWOTH);
    // The receipts are private, but the folder above them also holds the config for every user.
    let own_folder = &machine.folders.state;
    fs::create_dir_all(own_folder)
        .with_context(|| format!("cannot create {}", own_folder.display()))?;
    for work in works {
        work.apply(machine);
        work.switches = switches::examine(work.agent, &machine.home, machine);
    }
    Ok(())
}

/// Says what managed settings cannot do.
fn show_limits(out: &mut impl Write, works: &[Work], unmanaged: &[&Agent]) -> io::Result<()> {
    let mut heading = Some("\nUsers can still skip the hook in:");
    for work in works {
        let Some(way_out) = &work.agent.entry().managed_way_out else {
            continue;
        };
        if let Some(heading) = heading.take() {
            writeln!(out, "{heading}")?;
        }
        show::row(out, work, works, way_out)?;
    }
    if !unmanaged.is_empty() {
        let note = format!("Not wired: {}.", without_place(unmanaged));
        writeln!(out, "\n{}", wrapped(&note, 0))?;
    }
    Ok(())
}

fn without_place(agents: &[&Agent]) -> String {
    let titles: Vec<_> = agents.iter().map(|agent| agent.title).collect();
    format!(
        "there is no known managed place for a hook in {}, so each user must run `guard init`",
        titles.join(", ")
    )
}
