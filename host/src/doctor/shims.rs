//! Whether the shims work, and come first on the PATH.

use std::path::Path;

use anyhow::ensure;

use super::Check;
use crate::agents::programs::{self, is_executable};
use crate::shim::{Mode, folder};
use crate::system::{Machine, paths};

pub fn examine(machine: &Machine) -> Vec<Check> {
    let live = folder::on_path(machine);
    let mut folders = folder::installed(machine);
    folders.retain(|folder| live.as_deref().map(paths::real) != Some(paths::real(folder)));
    let idle = folders.iter().map(|folder| check(folder, false, machine));
    live.iter()
        .map(|folder| check(folder, true, machine))
        .chain(idle)
        .collect()
}

fn check(folder: &Path, is_on_path: bool, machine: &Machine) -> Check {
    let place = folder.display();
    let reinstall = format!(
        "Run `guard shim install --dir {}`.",
        shlex::try_quote(&place.to_string()).unwrap_or_default()
    );
    let put_first =
        format!("Put {place} first on your agent's PATH, or start it with `guard exec -- AGENT`.");
    let (mode, shims) = match working_shims(folder) {
        Ok(working) => working,
        Err(error) => return Check::problem("shims", format!("{error:#}"), reinstall),
    };
    if !is_on_path {
        return Check::warning("shims", format!("{place} is not on this PATH"), put_first);
    }
    let comes_late =
        |name: &&String| programs::named(name, machine).next() != Some(folder.join(name));
    if let Some(name) = shims.iter().find(comes_late) {
        return Check::problem(
            "shims",
            format!("the real {name} comes before its shim on the PATH"),
            put_first,
        );
    }
    let wanted = folder::wanted(&mode, machine).unwrap_or_default();
    match wanted.into_iter().find(|name| !shims.contains(name)) {
        Some(name) => Check::problem("shims", format!("{name} has no shim in {place}"), reinstall),
        None => Check::ok(
            "shims",
            format!("{} in {place}, first on the PATH", shims.len()),
        ),
    }
}

fn working_shims(folder: &Path) -> anyhow::Result<(Mode, Vec<String>)> {
    let mode = Mode::load(folder)?;
    let shims = Vec::from_iter(folder::shims_in(folder)?);
    let works = shims
        .first()
        .is_some_and(|name| is_executable(&folder.join(name)));
    ensure!(
        works,
        "the shims in {} lead to no guard binary, so the real programs run unjudged",
        folder.display()
    );
    Ok((mode, shims))
}
