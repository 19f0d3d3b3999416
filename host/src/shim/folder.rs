//! Making and removing folders of shims.
//!
//! All of them are found in one place below guard's data: the default folder, those of `guard exec`,
//! and a link to each folder that the user chose.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use globset::{Glob, GlobSetBuilder};
use sha2::{Digest, Sha256};

use super::{Mode, mode, shell};
use crate::agents::programs;
use crate::system::search_path::is_executable;
use crate::system::{Machine, paths, store};
use crate::{analysis, engine, packs, policy};

fn root(machine: &Machine) -> PathBuf {
    machine.folders.data.join("shims")
}

pub fn default(machine: &Machine) -> PathBuf {
    root(machine).join("bin")
}

/// The folders that the user chose, or `None` where shims have never been used.
pub fn chosen(machine: &Machine) -> Option<Vec<PathBuf>> {
    let links = fs::read_dir(root(machine)).ok()?.flatten();
    let links = links.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()));
    Some(
        links
            .filter_map(|link| fs::read_link(link.path()).ok())
            .collect(),
    )
}

/// The folders that `guard shim install` made.
pub fn installed(machine: &Machine) -> Vec<PathBuf> {
    let folders = chosen(machine)
        .unwrap_or_default()
        .into_iter()
        .chain([default(machine)]);
    folders.filter(|folder| Mode::is_in(folder)).collect()
}

/// The first folder of shims on the PATH.
pub fn on_path(machine: &Machine) -> Option<PathBuf> {
    programs::folders_on_path(machine).find(|folder| Mode::is_in(folder))
}

/// Fills a folder with shims, and has the floor protect it. Gives their number.
pub fn install(folder: &Path, mode: &Mode, machine: &Machine) -> anyhow::Result<usize> {
    ensure!(
        Mode::is_in(folder)
            || !fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()),
        "{} holds other files; shims need a folder of their own",
        folder.display()
    );
    let count = fill(folder, mode, machine)?;
    if !folder.starts_with(root(machine)) {
        fs::create_dir_all(root(machine))?;
        link(folder, &registration(folder, machine))?;
    }
    Ok(count)
}

/// A folder of shims for this mode and PATH. Runs that agree in both share it, and no run disturbs another's.
pub fn for_mode(mode: &Mode, machine: &Machine) -> anyhow::Result<PathBuf> {
    let identity =
        serde_json::to_vec(&(mode, machine.var("PATH"), programs::stable_guard(machine)?))?;
    let folder = root(machine).join(format!("exec-{}", digest(&identity)));
    fill(&folder, mode, machine)?;
    Ok(folder)
}

/// The shims of one job, made afresh for each pass.
pub fn for_job(id: &str, mode: &Mode, machine: &Machine) -> anyhow::Result<PathBuf> {
    let folder = root(machine).join(format!("job-{id}"));
    fill(&folder, mode, machine)?;
    Ok(folder)
}

/// The machine's PATH, with this folder first.
pub fn first_on_path(folder: &Path, machine: &Machine) -> anyhow::Result<OsString> {
    let rest = std::env::split_paths(machine.var("PATH").unwrap_or("/usr/bin:/bin"));
    std::env::join_paths([folder.to_owned()].into_iter().chain(rest))
        .with_context(|| format!("{} cannot be put on the PATH", folder.display()))
}

/// Removes the shims, and the folder if they were all that it held.
pub fn remove(folder: &Path, machine: &Machine) -> anyhow::Result<()> {
    ensure!(Mode::is_in(folder), "{} holds no shims", folder.display());
    for name in shims_in(folder)? {
        fs::remove_file(folder.join(name))?;
    }
    fs::remove_file(folder.join(mode::FILE))?;
    store::if_present(fs::remove_file(registration(folder, machine)))?;
    for emptied in [folder, &root(machine)] {
        let _ = fs::remove_dir(emptied);
    }
    Ok(())
}

/// The names in a folder that link where its `guard-shell` does.
pub fn shims_in(folder: &Path) -> std::io::Result<BTreeSet<String>> {
    let guard = fs::read_link(folder.join(shell::PREFIX)).ok();
    let shims = fs::read_dir(folder)?
        .flatten()
        .filter(|entry| guard.is_some() && fs::read_link(entry.path()).ok() == guard);
    Ok(shims
        .filter_map(|entry| entry.file_name().into_string().ok())
        .collect())
}

/// The programs that the floor, the packs and the config care about. One that is not installed gets no shim,
/// or `./configure` would think that it is.
pub fn wanted(mode: &Mode, machine: &Machine) -> anyhow::Result<BTreeSet<String>> {
    let is_unattended = engine::is_unattended(&mode.machine(BTreeMap::new()));
    let mut patterns = packs::programs(machine)?;
    patterns.extend(policy::added_program_names(
        machine,
        mode.project.as_deref(),
    ));
    patterns.extend(
        analysis::programs::worth_shimming()
            .into_iter()
            .map(str::to_owned),
    );
    // A shim cannot see where a pipe leads, and would ask a person about every `cat .env | …`.
    if is_unattended {
        patterns.extend(analysis::programs::reading_files().map(str::to_owned));
    }
    patterns.extend(shell::SHELLS.map(str::to_owned));
    let mut globs = GlobSetBuilder::new();
    for pattern in patterns
        .iter()
        .filter(|pattern| !["*", "guard"].contains(&pattern.as_str()))
    {
        globs.add(Glob::new(pattern).or_else(|_| Glob::new(&globset::escape(pattern)))?);
    }
    let globs = globs.build()?;

    let folders = programs::folders_on_path(machine).filter(|folder| !Mode::is_in(folder));
    let present = folders.flat_map(fs::read_dir).flatten().flatten();
    let present =
        present.filter(|entry| globs.is_match(entry.file_name()) && is_executable(&entry.path()));
    Ok(present
        .filter_map(|entry| entry.file_name().into_string().ok())
        .chain([shell::PREFIX.to_owned()])
        .collect())
}

fn fill(folder: &Path, mode: &Mode, machine: &Machine) -> anyhow::Result<usize> {
    let guard = programs::stable_guard(machine)?;
    let wanted = wanted(mode, machine)?;
    let write = || -> anyhow::Result<()> {
        store::write_atomically(
            &folder.join(mode::FILE),
            &serde_json::to_vec_pretty(mode)?,
            0o644,
        )?;
        for old in shims_in(folder)? {
            if !wanted.contains(&old) || fs::read_link(folder.join(&old))? != guard {
                store::if_present(fs::remove_file(folder.join(old)))?;
            }
        }
        for name in &wanted {
            link(&guard, &folder.join(name))?;
        }
        Ok(())
    };
    write().with_context(|| format!("cannot put shims in {}", folder.display()))?;
    packs::warm_cache(machine)?;
    Ok(wanted.len())
}

fn link(target: &Path, link: &Path) -> std::io::Result<()> {
    match symlink(target, link) {
        Err(error)
            if error.kind() == ErrorKind::AlreadyExists
                && fs::read_link(link).is_ok_and(|old| old == target) =>
        {
            Ok(())
        }
        outcome => outcome,
    }
}

fn registration(folder: &Path, machine: &Machine) -> PathBuf {
    root(machine).join(format!(
        "link-{}",
        digest(paths::real(folder).as_os_str().as_bytes())
    ))
}

/// A short name for a folder that belongs to these bytes.
pub fn digest(bytes: &[u8]) -> String {
    hex::encode(&Sha256::digest(bytes)[..8])
}
