//! Finding programs on the PATH, guard among them.

use std::path::PathBuf;

use anyhow::Context;

use crate::failsafe;
pub use crate::system::search_path::is_executable;
use crate::system::{Machine, paths, search_path};

pub fn folders_on_path(machine: &Machine) -> impl Iterator<Item = PathBuf> {
    std::env::split_paths(machine.var("PATH").unwrap_or_default())
        .filter(|folder| folder.is_absolute())
}

/// Every program of this name, in the PATH's order.
pub fn named<'a>(name: &'a str, machine: &'a Machine) -> impl Iterator<Item = PathBuf> + 'a {
    search_path::find(name, machine.var("PATH").unwrap_or_default(), None)
}

/// A path to this binary that outlives an upgrade. Package managers keep each version in a folder of its own
/// and move a link, so a link to the binary is preferred to the binary.
pub fn stable_guard(machine: &Machine) -> anyhow::Result<PathBuf> {
    let binary =
        paths::real(&std::env::current_exe().context("cannot tell where the guard binary is")?);
    let as_typed = failsafe::executed_path().and_then(|typed| std::path::absolute(typed).ok());
    let mut candidates = as_typed
        .map(|typed| paths::lexical(&typed))
        .into_iter()
        .chain(named("guard", machine));
    Ok(candidates
        .find(|path| *path != binary && paths::real(path) == binary)
        .unwrap_or(binary))
}
