//! The kernel's sandbox: where a process tree may write, and what it may not read.
//!
//! Landlock only grants, and cannot carve a path out of a granted folder. So whatever must stay
//! unchanged has to lie outside every writable folder, and reading is granted around the secrets.

pub mod agent_folder;
mod caches;
#[cfg_attr(not(target_os = "linux"), path = "unsupported.rs")]
mod kernel;
mod moved_folder;
mod secrets;

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use serde::{Deserialize, Serialize};

pub use self::kernel::ensure_available;
use crate::agents::vouch;
use crate::audit::Log;
use crate::facts::git::Location;
use crate::facts::secrets::undo_store;
use crate::system::{Machine, paths, store};

const MAX_GIT_FILE_BYTES: u64 = 1 << 20;

const DEVICES: [&str; 8] = [
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/random",
    "/dev/urandom",
    "/dev/tty",
    "/dev/ptmx",
    "/dev/pts",
];

/// The paths that a sandbox opens, each with all that lies below it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Confinement {
    writable: Vec<PathBuf>,
    /// Files that may be read and written to, but not cut short, replaced or removed.
    appendable: Vec<PathBuf>,
    /// These may be read even if they are secret.
    readable: Vec<PathBuf>,
    /// Everything else may be read.
    secret: Vec<PathBuf>,
}

/// What a sandbox is for.
pub struct Needs<'a> {
    pub project: &'a Path,
    /// The private `TMPDIR`, the agent's folder and granted paths.
    pub writable: Vec<PathBuf>,
    pub readable: Vec<PathBuf>,
}

impl Confinement {
    /// Also creates what must exist before it can be granted.
    pub fn prepare(needs: &Needs, machine: &Machine) -> anyhow::Result<Self> {
        let mut writable = Self::check(needs, machine)?;
        writable.extend(
            caches::prepare(machine)
                .into_iter()
                .filter(|cache| own_folder_in(cache, machine).is_none()),
        );
        writable.extend(DEVICES.map(PathBuf::from));

        let (log, notes) = (Log::new(machine).path(), vouch::folder(machine));
        store::create_private_folder(&notes)
            .with_context(|| format!("cannot create {}", notes.display()))?;
        store::open_to_append(&log).with_context(|| format!("cannot open {}", log.display()))?;
        writable.push(notes);

        let readable = needs
            .readable
            .iter()
            .cloned()
            .chain(secrets::public_parts(machine))
            .collect();
        Ok(Self {
            writable,
            appendable: vec![log],
            readable,
            secret: secrets::present(machine),
        })
    }

    /// Refuses a sandbox that could not keep its promises, and otherwise gives the real paths that it needs.
    pub fn check(needs: &Needs, machine: &Machine) -> anyhow::Result<Vec<PathBuf>> {
        ensure_available()?;
        let project = paths::real(needs.project);
        let asked = needs.writable.iter().map(|path| paths::real(path));
        let writable: Vec<_> = git_folder(&project)
            .into_iter()
            .chain([project])
            .chain(asked)
            .collect();
        for folder in &writable {
            if let Some(own) = own_folder_in(folder, machine) {
                bail!(
                    "the sandbox cannot make {} writable and still protect {}; work in a narrower folder",
                    folder.display(),
                    own.display()
                );
            }
        }
        Ok(writable)
    }

    /// A warning, if a process inside could replace guard itself.
    pub fn exposes_guard(&self) -> Option<String> {
        let binary = paths::own_binary().ok()?;
        let is_exposed = self
            .writable
            .iter()
            .any(|folder| binary.starts_with(folder));
        if !is_exposed {
            return None;
        }
        Some(format!(
            "{} is writable inside the sandbox; install guard elsewhere",
            binary.display()
        ))
    }
}

/// A place that a writable `folder` would open to change: one of guard's own, or the whole home.
fn own_folder_in(folder: &Path, machine: &Machine) -> Option<PathBuf> {
    let own = &machine.folders;
    let linked = [
        own.config.join("config.toml"),
        own.config.join("allowed_signers"),
        undo_store(machine),
    ];
    let named = [&own.config, &own.data, &own.cache, &own.state, &own.system]
        .into_iter()
        .chain(&linked);
    let mut ends = named.flat_map(|path| [paths::real_but_last(path), paths::real(path)]);
    let home = Some(paths::real(&machine.home)).filter(|home| home.starts_with(folder));
    ends.find(|own| own.starts_with(folder) || folder.starts_with(own))
        .or(home)
}

/// The repository of a linked worktree or a submodule. The project's `.git` file is the job's to rewrite,
/// so the repository must name the project in return.
fn git_folder(project: &Path) -> Option<PathBuf> {
    let Location { git_dir, .. } =
        Location::at(project).filter(|at| !paths::real(&at.git_dir).starts_with(project))?;
    let git_dir = paths::real(&git_dir);
    let leads_to = |named: &str, target: &Path| paths::real(&git_dir.join(named.trim())) == target;
    // An earlier job may have left a pipe or a huge file in their place.
    let read = |name: &str| {
        let file = store::open_regular(&git_dir.join(name)).ok()?;
        String::from_utf8(store::read_at_most(file, MAX_GIT_FILE_BYTES).ok()?).ok()
    };
    if read("gitdir").is_some_and(|named| leads_to(&named, &project.join(".git"))) {
        return git_dir
            .parent()
            .filter(|records| records.ends_with("worktrees"))?
            .parent()
            .map(Path::to_owned);
    }
    let config = read("config")?;
    let mut worktrees = config
        .lines()
        .filter_map(|line| line.trim().strip_prefix("worktree ="));
    if !worktrees.any(|named| leads_to(named, project)) {
        return None;
    }
    Some(git_dir)
}
