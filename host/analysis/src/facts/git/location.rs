//! Finding a repository's folders, with a few small reads.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use guard_base::system::{paths, store};

/// The most that is read of a file that only names a path or a ref.
const MAX_POINTER_BYTES: u64 = 8192;

/// Where one worktree and its repository are.
#[derive(Clone, Debug)]
pub struct Location {
    pub root: PathBuf,
    /// Holds this worktree's `HEAD` and index.
    pub git_dir: PathBuf,
    /// Holds what all worktrees share: objects, refs and config.
    pub common_dir: PathBuf,
}

impl Location {
    /// The innermost worktree that holds the path.
    pub fn around(path: &Path) -> Option<Self> {
        path.ancestors().find_map(Self::at)
    }

    /// Whether the folder has a `.git` entry, even one that leads nowhere. This reads no file.
    pub fn is_root(folder: &Path) -> bool {
        folder.join(".git").symlink_metadata().is_ok()
    }

    /// The worktree that has this folder as its root.
    pub fn at(root: &Path) -> Option<Self> {
        let entry = root.join(".git");
        let git_dir = if fs::metadata(&entry).ok()?.is_dir() {
            entry
        } else {
            paths::real(&root.join(first_line(&entry)?.strip_prefix("gitdir: ")?))
        };
        Some(Self::new(root.to_owned(), git_dir))
    }

    /// The repository without a worktree that is or holds the path, as `git clone --mirror` makes.
    pub fn bare_around(path: &Path) -> Option<Self> {
        let is_repository =
            |folder: &&Path| folder.join("HEAD").is_file() && folder.join("objects").is_dir();
        let mut outside_worktrees = path.ancestors().take_while(|folder| !Self::is_root(folder));
        outside_worktrees
            .find(is_repository)
            .map(|folder| Self::new(folder.to_owned(), folder.to_owned()))
    }

    pub fn new(root: PathBuf, git_dir: PathBuf) -> Self {
        let common_dir = match first_line(&git_dir.join("commondir")) {
            Some(common) => paths::real(&git_dir.join(common)),
            None => git_dir.clone(),
        };
        Self {
            root,
            common_dir,
            git_dir,
        }
    }

    /// The roots of all the repository's worktrees.
    pub fn worktrees(&self) -> Vec<PathBuf> {
        let mut entries = Vec::new();
        if let Ok(records) = fs::read_dir(self.common_dir.join("worktrees")) {
            for record in records.flatten() {
                if let Some(entry) = first_line(&record.path().join("gitdir")) {
                    entries.push(paths::lexical(&record.path().join(entry)));
                }
            }
        }
        entries.push(self.common_dir.clone());
        entries
            .iter()
            .filter(|entry| entry.ends_with(".git"))
            .filter_map(|entry| Some(entry.parent()?.to_owned()))
            .collect()
    }
}

fn first_line(path: &Path) -> Option<String> {
    read_first_line(path).ok().filter(|line| !line.is_empty())
}

pub(super) fn read_first_line(path: &Path) -> io::Result<String> {
    let bytes = store::read_at_most(store::open_regular(path)?, MAX_POINTER_BYTES)?;
    Ok(String::from_utf8_lossy(&bytes)
        .lines()
        .next()
        .unwrap_or_default()
        .to_owned())
}
