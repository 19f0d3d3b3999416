//! How far an allowance reaches.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::facts::git::Location;
use crate::policy::HostPattern;
use crate::system::text::printable;
use crate::system::{Machine, paths};

const MAX_SHOWN_CHARS: usize = 4096;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Scope {
    Everywhere,
    /// `--here`: a project and its worktrees.
    Project(PathBuf),
    /// `--path` and `--host`.
    Only(Bounds),
}

/// The paths and hosts that a narrow allowance names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    /// Resolved when they were allowed, so that a link which takes the place of one leads outside.
    pub paths: Vec<PathBuf>,
    pub hosts: Vec<HostPattern>,
}

impl Scope {
    /// One printable line, such as "in any project" or "for ~/project/.env".
    pub fn describe(&self, home: &Path) -> String {
        let shown = |path: &Path| match path.strip_prefix(home) {
            Ok(rest) => format!("~/{}", rest.display()),
            Err(_) => path.display().to_string(),
        };
        let text = match self {
            Self::Everywhere => "in any project".to_owned(),
            Self::Project(project) => format!("in {}", shown(project)),
            Self::Only(bounds) => {
                let mut names: Vec<String> = bounds.paths.iter().map(|path| shown(path)).collect();
                names.extend(bounds.hosts.iter().map(|host| host.as_str().to_owned()));
                format!("for {}", names.join(", "))
            }
        };
        printable(&text, MAX_SHOWN_CHARS)
    }
}

impl Bounds {
    /// The path must be a real one, with no link among its folders.
    pub(crate) fn holds_path(&self, path: &Path) -> bool {
        self.paths.iter().any(|bound| path.starts_with(bound))
    }

    pub(crate) fn holds_host(&self, host: &str) -> bool {
        self.hosts.iter().any(|bound| bound.covers(host))
    }

    /// Whether they name some path or host that the others hold.
    pub(crate) fn name_any_within(&self, others: &Self) -> bool {
        self.paths.iter().any(|path| others.holds_path(path))
            || self
                .hosts
                .iter()
                .any(|host| others.holds_host(host.as_str()))
    }
}

/// Whether a real path is the home or lies above it. An allowance for it would only look narrow.
pub(crate) fn holds_home(path: &Path, machine: &Machine) -> bool {
    paths::real(&machine.home).starts_with(path)
}

/// The folders that `--here` stands for: a project and its worktrees.
pub(crate) struct Reach(Vec<PathBuf>);

impl Reach {
    pub fn of(project: &Path, machine: &Machine) -> Self {
        let project = paths::real(project);
        let mut folders = Vec::new();
        if let Some(location) = Location::at(&project) {
            let history = paths::real(&location.common_dir);
            for worktree in location.worktrees() {
                // git keeps the record of a worktree that was deleted, and something else may stand there now.
                if Location::at(&worktree)
                    .is_some_and(|found| paths::real(&found.common_dir) == history)
                {
                    folders.push(paths::real(&worktree));
                }
            }
            folders.push(history);
        }
        folders.push(project);
        // Standing in `/` or in a home does not make all of it a project.
        folders.retain(|folder| !holds_home(folder, machine));
        Self(folders)
    }

    /// Whether the folder is the project or one of its worktrees.
    pub fn includes(&self, folder: &Path) -> bool {
        self.0.contains(&paths::real(folder))
    }

    /// The path must be a real one, with no link among its folders.
    pub fn holds(&self, path: &Path) -> bool {
        self.0.iter().any(|folder| path.starts_with(folder))
    }
}
