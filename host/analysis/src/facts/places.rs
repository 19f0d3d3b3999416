//! Where a path lies: in the project, the home, scratch space or the system.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use guard_base::model::Place;
use guard_base::system::{Machine, globs, paths};
use rules_sdk::matches_any;

use super::ExtraPaths;
use super::git::Location;

const SCRATCH: &[&str] = &[
    "/tmp",
    "/var/tmp",
    "/dev/shm",
    "/private/tmp",
    "/private/var/tmp",
    "/var/folders",
    "/private/var/folders",
];

const SYSTEM: &[&str] = &[
    "/bin",
    "/boot",
    "/dev",
    "/etc",
    "/lib",
    "/lib32",
    "/lib64",
    "/libx32",
    "/nix",
    "/opt",
    "/proc",
    "/run",
    "/sbin",
    "/snap",
    "/sys",
    "/usr",
    "/var",
    "/Applications",
    "/Library",
    "/System",
    "/private",
];

/// The system's folders whose content lasts only until a restart.
const TRANSIENT: &[&str] = &["/run", "/var/run", "/dev", "/proc"];

const ABOVE_HOMES: &[&str] = &["/home", "/Users"];

/// The system's folders for disks and served files.
const MOUNTS: &[&str] = &["/srv", "/mnt", "/media", "/Volumes"];

/// Where else machines keep what people would miss.
const STORAGE: &[&str] = &["/root", "/data", "/backup", "/backups"];

/// The folders of a home in which people keep their own things, in lower case.
const KEPT_IN_HOME: &[&str] = &[
    ".*",
    "documents",
    "desktop",
    "downloads",
    "pictures",
    "photos",
    "music",
    "movies",
    "videos",
    "library",
    "applications",
    "dropbox",
    "onedrive*",
    "backup*",
    "projects",
    "code",
    "repos",
    "src",
    "work",
    "workspace",
    "bin",
];

/// How many of the paths that a protected glob names are looked at in one folder of build output.
const MOST_MATCHES: usize = 100;

pub(super) struct Places {
    pub home: PathBuf,
    project: PathBuf,
    temporary: Option<PathBuf>,
    extra: ExtraPaths,
    worktrees: OnceCell<Vec<PathBuf>>,
}

impl Places {
    pub fn new(machine: &Machine, project: &Path, extra: &ExtraPaths) -> Self {
        let real = |listed: &[PathBuf]| listed.iter().map(|path| paths::real(path)).collect();
        let home = paths::real(&machine.home);
        let temporary = machine
            .var("TMPDIR")
            .map(Path::new)
            .filter(|folder| folder.is_absolute())
            .map(paths::real);
        Self {
            temporary: temporary.filter(|folder| !home.starts_with(folder)),
            home,
            project: paths::real(project),
            extra: ExtraPaths {
                scratch: real(&extra.scratch),
                protected: real(&extra.protected),
            },
            worktrees: OnceCell::new(),
        }
    }

    /// The place, and the folder at which it starts. The innermost wins, so a home under `/tmp` is a home.
    pub fn locate<'a>(&'a self, path: &Path) -> (Place, &'a Path) {
        let extra_scratch = self.extra.scratch.iter().map(PathBuf::as_path);
        let roots = [(Place::Home, self.home.as_path())]
            .into_iter()
            .chain(self.project_roots().map(|root| (Place::Project, root)))
            .chain(
                self.shared_scratch()
                    .chain(extra_scratch)
                    .map(|root| (Place::Scratch, root)),
            );
        let innermost = roots
            .filter(|(_, root)| path.starts_with(root))
            .max_by_key(|(_, root)| root.as_os_str().len());
        match innermost {
            Some(found) => found,
            None if is_within_any(SYSTEM, path) || path.parent().is_none() => {
                (Place::System, Path::new("/"))
            }
            None => (Place::Elsewhere, Path::new("/")),
        }
    }

    /// The path from the root of the worktree that holds it.
    pub fn in_project<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        self.project_roots()
            .filter_map(|root| path.strip_prefix(root).ok())
            .min_by_key(|rest| rest.as_os_str().len())
    }

    /// A temporary folder that other programs use too, such as `/tmp` itself.
    pub fn is_shared_scratch(&self, path: &Path) -> bool {
        self.shared_scratch().any(|root| root == path)
    }

    pub fn is_protected(&self, path: &Path) -> bool {
        self.extra
            .protected
            .iter()
            .any(|protected| globs::covers(protected, path))
    }

    /// The home, worktrees and protected paths below a folder, which matter however disposable that folder is.
    pub fn kept_below(&self, folder: &Path) -> Vec<PathBuf> {
        let protected = self.extra.protected.iter().map(PathBuf::as_path);
        let roots = self.project_roots().chain([self.home.as_path()]);
        let mut kept = Vec::new();
        for path in roots {
            if path != folder && paths::is_within(path, folder) {
                kept.push(path.to_owned());
            }
        }
        for path in protected {
            if globs::is_glob(path) {
                // A few are enough to ask about.
                kept.extend(
                    globs::find_below(path, folder)
                        .into_iter()
                        .take(MOST_MATCHES),
                );
            } else if path != folder && paths::is_within(path, folder) {
                kept.push(path.to_owned());
            }
        }
        kept
    }

    /// Whether people keep things at such a path. The command may see files there that the hook does not.
    pub fn is_precious_by_convention(&self, path: &Path) -> bool {
        match self.locate(path) {
            (Place::Home, home) => {
                let first = path
                    .strip_prefix(home)
                    .ok()
                    .and_then(|rest| rest.iter().next());
                first.is_none_or(|first| {
                    matches_any(KEPT_IN_HOME, &first.to_string_lossy().to_lowercase())
                })
            }
            (Place::System, _) => !TRANSIENT.iter().any(|folder| path.starts_with(folder)),
            (Place::Elsewhere, _) => [ABOVE_HOMES, MOUNTS, STORAGE]
                .iter()
                .any(|folders| is_within_any(folders, path)),
            _ => false,
        }
    }

    /// The path as a message gives it: from the project's root, or from `~`.
    pub fn shown(&self, path: &Path) -> String {
        if let Ok(rest) = path.strip_prefix(&self.project)
            && path != self.project
            && self.project.parent().is_some()
        {
            return rest.display().to_string();
        }
        if let Ok(rest) = path.strip_prefix(&self.home)
            && path != self.home
        {
            return format!("~/{}", rest.display());
        }
        path.display().to_string()
    }

    fn shared_scratch(&self) -> impl Iterator<Item = &Path> {
        SCRATCH
            .iter()
            .map(Path::new)
            .chain(self.temporary.as_deref())
    }

    /// An agent that was started in `/` or in a home has not made all of it a project.
    fn project_roots(&self) -> impl Iterator<Item = &Path> {
        let worktrees = self
            .worktrees
            .get_or_init(|| match Location::at(&self.project) {
                Some(location) => location.worktrees(),
                None => Vec::new(),
            });
        let roots = worktrees
            .iter()
            .chain([&self.project])
            .map(PathBuf::as_path);
        roots.filter(|root| !self.home.starts_with(root))
    }
}

/// The folders in `/` that come with Linux or macOS.
pub fn top_level_folders() -> impl Iterator<Item = &'static str> {
    SYSTEM.iter().chain(ABOVE_HOMES).chain(MOUNTS).copied()
}

fn is_within_any(folders: &[&str], path: &Path) -> bool {
    folders
        .iter()
        .any(|folder| paths::is_within(path, Path::new(folder)))
}
