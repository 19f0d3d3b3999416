//! Finding programs on the PATH, guard among them.

use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::failsafe;
pub use crate::system::search_path::is_executable;
use crate::system::{Machine, paths, search_path};

/// What lies below these lasts for one version of a package, and for one shell.
const PASSING_FOLDERS: [&str; 2] = [".pnpm", "fnm_multishells"];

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
    let binary = paths::own_binary().context("cannot tell where the guard binary is")?;
    let as_typed = failsafe::executed_path().and_then(|typed| std::path::absolute(typed).ok());
    let mut candidates = Vec::from_iter(as_typed.map(|typed| paths::lexical(&typed)));
    candidates.extend(named("guard", machine));
    candidates.extend(pnpm_links(&binary));
    let is_stable_link = |path: &PathBuf| {
        let is_passing = path
            .iter()
            .any(|folder| PASSING_FOLDERS.iter().any(|passing| folder == *passing));
        !is_passing && *path != binary && paths::real(path) == binary
    };
    let link = candidates.into_iter().find(is_stable_link);
    Ok(link.unwrap_or(binary))
}

/// Where pnpm may keep a link to a file at `.pnpm/VERSION/node_modules/PACKAGE`, globally or in a project.
fn pnpm_links(binary: &Path) -> Vec<PathBuf> {
    let path = binary.to_string_lossy();
    if let Some((root, stored)) = path.split_once("/.pnpm/")
        && let Some((_, file)) = stored.split_once("/node_modules/")
    {
        let root = Path::new(root);
        return vec![root.join("node_modules").join(file), root.join(file)];
    }
    Vec::new()
}
