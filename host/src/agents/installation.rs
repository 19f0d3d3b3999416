//! Whether this binary will still be there when a hook, a shim or a scheduler needs it.

use std::path::{Path, PathBuf};

use anyhow::bail;

use super::programs;
use crate::system::text::printable;
use crate::system::{Machine, paths};

/// A piece of a path, and the command that runs a package from there without installing it.
const CACHES: [(&str, &str); 7] = [
    ("/_npx/", "npx"),
    ("/pnpm/dlx/", "pnpm dlx"),
    ("/bunx-", "bunx"),
    ("/archive-v0/", "uvx"),
    ("/.cache/pipx/", "pipx run"),
    ("/Caches/pipx/", "pipx run"),
    ("/pipx/.cache/", "pipx run"),
];

/// A piece of a path, and the thing whose removal takes the programs there with it.
const OWNERS: [(&str, &str); 8] = [
    ("/versions/node/", "one version of Node.js"),
    ("/node-versions/", "one version of Node.js"),
    ("nodenv/versions/", "one version of Node.js"),
    ("/installs/node", "one version of Node.js"),
    ("pyenv/versions/", "one version of Python"),
    ("/installs/python/", "one version of Python"),
    ("/.venv/", "a project's environment"),
    ("/node_modules/.bin/", "a project's environment"),
];

const CURE: &str = "Install guard with `npm install -g --prefix ~/.local FILE` or `uv tool install FILE`, \
    and run this again.";

/// The path of this binary to write into a file. A binary in a cache has none.
pub fn lasting_guard(machine: &Machine) -> anyhow::Result<PathBuf> {
    let binary = paths::own_binary()?;
    if let Some(runner) = look_up(&CACHES, &binary) {
        bail!(
            "{} lies in the cache of `{runner}`, which may be emptied at any time. {CURE}",
            binary.display()
        );
    }
    programs::stable_guard(machine)
}

/// A warning, if guard at this path would be removed along with something else.
pub fn warning(guard: &Path) -> Option<String> {
    let owner = look_up(&OWNERS, guard).or_else(|| look_up(&OWNERS, &paths::real(guard)))?;
    Some(format!(
        "Warning: {} belongs to {owner}. If you remove that, guard goes with it, \
         and your agents' calls are blocked. {CURE}",
        printable(&guard.to_string_lossy(), 1000)
    ))
}

fn look_up(table: &[(&str, &'static str)], path: &Path) -> Option<&'static str> {
    let path = path.to_string_lossy();
    let (_, name) = table.iter().find(|(piece, _)| path.contains(piece))?;
    Some(name)
}
