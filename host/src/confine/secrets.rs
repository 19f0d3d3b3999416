//! What a sandbox may not read. The paths are those that `catalogue/secrets.toml` marks as hidden,
//! and guard's own saves.

use std::path::PathBuf;

use guard_base::catalogue::names;
use nix::unistd::{AccessFlags, access};

use crate::facts::secrets::undo_store;
use crate::system::{Machine, paths};

/// ssh cannot reach a host through the user's key agent without these.
const PUBLIC: [&str; 2] = [".ssh/known_hosts", ".ssh/config"];

/// The real paths of the secrets that this user could read, and of `~/.ssh` and guard's saves in case
/// they appear later.
pub(super) fn present(machine: &Machine) -> Vec<PathBuf> {
    let mut homes = vec![machine.home.clone()];
    homes.extend(Machine::passwd_home());
    let mut secrets = Vec::new();
    for hidden in names::HIDDEN.iter() {
        let Some(in_home) = hidden.strip_prefix("~/") else {
            secrets.push(PathBuf::from(hidden));
            continue;
        };
        secrets.extend(homes.iter().map(|home| home.join(in_home)));
        // `XDG_CONFIG_HOME` may have moved it, and guard's own folder with it.
        if let Some(in_config) = in_home.strip_prefix(".config/") {
            secrets.push(machine.folders.config.with_file_name(in_config));
        }
    }
    secrets.retain(|secret| access(secret, AccessFlags::R_OK).is_ok());
    secrets.extend([machine.home.join(".ssh"), undo_store(machine)]);
    secrets.iter().map(|secret| paths::real(secret)).collect()
}

pub(super) fn public_parts(machine: &Machine) -> [PathBuf; 2] {
    PUBLIC.map(|name| machine.home.join(name))
}

/// Files and folders that together are the whole file system but the secrets: the neighbours of each
/// step on the way to one. A link is left out, since it is judged by where it leads.
#[cfg(target_os = "linux")]
pub(super) fn all_but(secrets: &[PathBuf]) -> Vec<PathBuf> {
    use std::collections::BTreeSet;

    use crate::facts::secrets::{is_secret_file, is_secret_folder};

    let on_the_way: BTreeSet<_> = secrets
        .iter()
        .flat_map(|secret| secret.ancestors().skip(1))
        .collect();
    let mut open = Vec::new();
    for folder in &on_the_way {
        let Ok(entries) = std::fs::read_dir(folder) else {
            continue;
        };
        for entry in entries.flatten() {
            let path = entry.path();
            let is_secret = secrets.iter().any(|secret| path.starts_with(secret));
            let looks_secret = match entry.file_type() {
                Ok(kind) if kind.is_dir() => is_secret_folder(&path),
                Ok(kind) => kind.is_symlink() || is_secret_file(&path),
                Err(_) => true,
            };
            if !is_secret && !looks_secret && !on_the_way.contains(path.as_path()) {
                open.push(path);
            }
        }
    }
    open
}
