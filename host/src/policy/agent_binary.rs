//! Whether an agent's binary lies where agents are installed.

use std::path::{Path, PathBuf};

use super::Policy;
use crate::system::{Machine, paths, search_path};

const TRUSTED_FOLDERS: [&str; 7] = [
    "/usr/local/bin",
    "/usr/bin",
    "/opt/homebrew",
    "~/.local/bin",
    "~/.nvm",
    "~/.cargo/bin",
    "~/.grok/bin",
];

/// Anyone can put a file in these.
const SHARED_FOLDERS: [&str; 3] = ["/tmp", "/var/tmp", "/dev/shm"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Trusted,
    /// Outside the trusted folders.
    Untrusted,
    /// In a shared temporary folder, or at a relative path.
    Unsafe,
}

/// The file that a program's name stands for: itself if it names a folder, else the first match on `search_path`.
pub fn locate(program: &str, search_path: &str, cwd: &Path) -> Option<PathBuf> {
    if program.contains('/') {
        return Some(program.into());
    }

    let is_shim = |file: &PathBuf| {
        std::env::current_exe().is_ok_and(|guard| paths::real(&cwd.join(file)) == guard)
    };
    search_path::find(program, search_path, Some(cwd)).find(|file| !is_shim(file))
}

/// Folders are compared by whole components. Installers link from a trusted folder into their own,
/// so either end of a link earns trust, while neither may lie in a shared folder.
pub fn standing(binary: &Path, policy: &Policy, machine: &Machine) -> Standing {
    if binary.is_relative() {
        return Standing::Unsafe;
    }
    let ends = [
        paths::resolve(binary, false, &|link| link.read_link().ok()),
        paths::real(binary),
    ];
    let real = |folder: &Path| paths::real(&machine.expand_tilde(folder));
    // A home that lies under /tmp is still a home.
    let home = paths::real(&machine.home);
    let is_shared = |file: &PathBuf| {
        let below = |shared: PathBuf| {
            file.starts_with(&shared)
                && !(home != shared && home.starts_with(&shared) && file.starts_with(&home))
        };
        SHARED_FOLDERS
            .iter()
            .map(|folder| real(folder.as_ref()))
            .any(below)
    };
    if ends.iter().any(is_shared) {
        return Standing::Unsafe;
    }
    let mut named = TRUSTED_FOLDERS.to_vec();
    if !policy.trusted_cli_dirs.locked
        && let Some(list) = machine.var("OMC_TRUSTED_CLI_DIRS")
    {
        named.extend(list.split(':'));
    }
    let mut trusted = policy.trusted_cli_dirs.value.clone().unwrap_or_default();
    for folder in named {
        let folder = machine.expand_tilde(folder.trim());
        if folder.is_absolute() {
            trusted.push(real(&folder));
        }
    }
    if trusted
        .iter()
        .any(|folder| ends.iter().any(|file| file.starts_with(folder)))
    {
        Standing::Trusted
    } else {
        Standing::Untrusted
    }
}
