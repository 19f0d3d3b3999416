//! A worktree's ignore rules, read folder by folder as they are needed.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gix::glob::pattern::Case;
use gix::ignore::Search;

use super::config::read_optional;
use super::{Config, Repository, Unreadable};

const LARGEST_FILE: u64 = 16 << 20;

#[derive(Default)]
pub(super) struct Ignores {
    folders: RefCell<HashMap<PathBuf, Rc<Folder>>>,
    general: OnceCell<Result<General, Unreadable>>,
}

/// What holds for the whole worktree.
struct General {
    /// The repository's and the user's lists, which every `.gitignore` overrides.
    rules: Search,
    case: Case,
}

struct Folder {
    rules: Result<Search, Unreadable>,
    is_ignored: Result<bool, Unreadable>,
    parent: Option<Rc<Folder>>,
}

impl Repository {
    /// Whether the ignore rules are known to cover the path. It may be tracked all the same.
    pub fn ignores(&self, path: &Path, is_folder: bool) -> bool {
        self.try_ignores(path, is_folder).unwrap_or(false)
    }

    /// Whether the ignore rules cover the path, for callers that must not take an unreadable rule for no rule.
    pub fn try_ignores(&self, path: &Path, is_folder: bool) -> Result<bool, Unreadable> {
        // Jujutsu hides its folder from git with a `.gitignore` inside it.
        if is_folder && path.file_name() == Some(".jj".as_ref()) {
            return self.is_covered(&path.join("repo"), true);
        }
        self.is_covered(path, is_folder)
    }

    fn is_covered(&self, path: &Path, is_folder: bool) -> Result<bool, Unreadable> {
        let Some(parent) = path
            .parent()
            .filter(|parent| parent.starts_with(&self.location.root))
        else {
            return Ok(false);
        };
        let general = self.general()?;
        let innermost = self.folder(parent);
        if innermost.is_ignored? {
            return Ok(true);
        }
        for folder in std::iter::successors(Some(&innermost), |folder| folder.parent.as_ref()) {
            let rules = folder.rules.as_ref().map_err(|_| Unreadable)?;
            if let Some(is_ignored) = self.ruling(rules, path, is_folder) {
                return Ok(is_ignored);
            }
        }
        Ok(self.ruling(&general.rules, path, is_folder) == Some(true))
    }

    /// What these rules say about the path, if anything.
    pub fn ruling(&self, rules: &Search, path: &Path, is_folder: bool) -> Option<bool> {
        let relative = path
            .strip_prefix(&self.location.root)
            .ok()?
            .as_os_str()
            .as_bytes();
        let case = self
            .general()
            .map_or(Case::Sensitive, |general| general.case);
        let found = rules.pattern_matching_relative_path(relative.into(), Some(is_folder), case)?;
        Some(!found.pattern.is_negative())
    }

    fn folder(&self, path: &Path) -> Rc<Folder> {
        if let Some(known) = self.ignores.folders.borrow().get(path) {
            return known.clone();
        }
        let root = &self.location.root;
        let file = path.join(".gitignore");
        // Git follows no link to a `.gitignore`.
        let is_passed_over = file
            .symlink_metadata()
            .is_ok_and(|found| found.is_symlink() || found.is_dir());
        let folder = Rc::new(Folder {
            rules: if is_passed_over {
                Ok(Search::default())
            } else {
                read(&[file], Some(root))
            },
            is_ignored: self.is_covered(path, true),
            parent: if path == root {
                None
            } else {
                path.parent().map(|parent| self.folder(parent))
            },
        });
        self.ignores
            .folders
            .borrow_mut()
            .insert(path.to_owned(), folder.clone());
        folder
    }

    fn general(&self) -> Result<&General, Unreadable> {
        self.ignores
            .general
            .get_or_init(|| self.read_general())
            .as_ref()
            .map_err(|_| Unreadable)
    }

    fn read_general(&self) -> Result<General, Unreadable> {
        let config = Config::read(&self.machine, Some(&self.location));
        if config.problem().is_some() {
            return Err(Unreadable);
        }
        let mut files = vec![
            self.location.root.join(config.excludes_file(&self.machine)),
            self.location.common_dir.join("info/exclude"),
        ];
        // An empty `core.excludesFile` names no file, and git does without one that it cannot reach.
        files.retain(|file| file.exists() && !file.is_dir());
        let case = if config.is_on("core.ignoreCase") {
            Case::Fold
        } else {
            Case::Sensitive
        };
        Ok(General {
            rules: read(&files, None)?,
            case,
        })
    }
}

fn read(files: &[PathBuf], root: Option<&Path>) -> Result<Search, Unreadable> {
    let mut rules = Search::default();
    for file in files {
        if let Some(bytes) = read_optional(file, LARGEST_FILE)? {
            rules.add_patterns_buffer(&bytes, file, root, Default::default())?;
        }
    }
    Ok(rules)
}
