//! Git's settings, taken from the judged call's surroundings and not from this process's.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use gix::config::file::{Metadata, includes, init};
use gix::config::{File, Source};
use gix::hash::Kind;
use gix::refs::FullName;
use guard_base::system::{Machine, store};

use super::{Location, Unreadable};

/// Where the usual builds of git keep the machine's settings.
#[cfg(not(target_os = "macos"))]
const SYSTEM_FILES: &[&str] = &["/etc/gitconfig"];
#[cfg(target_os = "macos")]
const SYSTEM_FILES: &[&str] = &[
    "/etc/gitconfig",
    "/usr/local/etc/gitconfig",
    "/opt/homebrew/etc/gitconfig",
];

const LARGEST_FILE: u64 = 16 << 20;

/// The machine's, the user's, a repository's and a worktree's settings, with the files that they include.
#[derive(Default)]
pub struct Config {
    settings: Option<File>,
    problem: Option<String>,
}

impl Config {
    /// The variables that say which files are read.
    pub const VARIABLES: [&str; 5] = [
        "HOME",
        "XDG_CONFIG_HOME",
        "GIT_CONFIG_GLOBAL",
        "GIT_CONFIG_SYSTEM",
        "GIT_CONFIG_NOSYSTEM",
    ];

    pub fn read(machine: &Machine, location: Option<&Location>) -> Self {
        Self::read_including(machine, location, Vec::new())
    }

    /// Reads further files after the usual ones, as `git -c include.path=FILE` does.
    pub fn read_including(
        machine: &Machine,
        location: Option<&Location>,
        included: Vec<PathBuf>,
    ) -> Self {
        let mut files = Self::files(machine, location);
        if let Some(location) = location {
            // Git heeds a worktree's own file only where the repository switches it on.
            let own = location.git_dir.join("config.worktree");
            if own.exists() && Self::format_of(location).is_on("extensions.worktreeConfig") {
                files.push(own);
            }
        }
        files.extend(included);

        let branch = location.and_then(Location::branch);
        let branch =
            branch.and_then(|branch| FullName::try_from(format!("refs/heads/{branch}")).ok());
        let mut includes = includes::Options::follow_without_conditional(Some(home(machine)));
        includes.conditional.git_dir = location.map(|location| location.git_dir.as_path());
        includes.conditional.branch_name = branch.as_ref().map(FullName::as_ref);
        Self::load(files, includes)
    }

    /// The usual files, from the weakest to the strongest.
    pub fn files(machine: &Machine, location: Option<&Location>) -> Vec<PathBuf> {
        let mut files: Vec<PathBuf> = Vec::new();
        if !machine.var("GIT_CONFIG_NOSYSTEM").is_some_and(is_true) {
            match machine.var("GIT_CONFIG_SYSTEM") {
                Some(file) => files.push(file.into()),
                None => files.extend(SYSTEM_FILES.iter().map(PathBuf::from)),
            }
        }
        match machine.var("GIT_CONFIG_GLOBAL") {
            Some(file) => files.push(file.into()),
            None => files.extend([
                user_folder(machine).join("config"),
                home(machine).join(".gitconfig"),
            ]),
        }
        // Git passes over these where it may not read them, as under another user's home.
        files.retain(|file| {
            !store::open_regular(file)
                .is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
        });
        files.extend(location.map(|location| location.common_dir.join("config")));
        files
    }

    /// Only the repository's own file says how it is stored.
    fn format_of(location: &Location) -> Self {
        Self::load(
            vec![location.common_dir.join("config")],
            includes::Options::no_follow(),
        )
    }

    fn load(files: Vec<PathBuf>, includes: includes::Options) -> Self {
        let mut config = Self::default();
        for file in files {
            if config.append(&file).is_err() {
                config.problem = Some(format!("git's settings in {}", file.display()));
            }
        }
        // A condition in one file may ask about a remote in a later one, so includes come last.
        if let Some(settings) = &mut config.settings
            && let Err(error) = settings.resolve_includes(init::Options {
                includes,
                ..Default::default()
            })
        {
            config.problem = Some(format!("a file that git's settings include ({error})"));
        }
        config
    }

    fn append(&mut self, file: &Path) -> Result<(), Unreadable> {
        let Some(mut bytes) = read_optional(file, LARGEST_FILE)? else {
            return Ok(());
        };
        let metadata = Metadata::from(Source::Local).at(file);
        let added = File::from_bytes_owned(&mut bytes, metadata, Default::default())
            .map_err(|_| Unreadable)?;
        match &mut self.settings {
            Some(settings) => {
                settings.append(added).map_err(|_| Unreadable)?;
            }
            None => self.settings = Some(added),
        }
        Ok(())
    }

    /// What could not be read, if anything. A setting that is not found may then be set all the same.
    pub fn problem(&self) -> Option<&str> {
        self.problem.as_deref()
    }

    pub fn values(&self, key: &str) -> Vec<String> {
        let values = self.settings.as_ref().and_then(|file| file.strings(key));
        values
            .into_iter()
            .flatten()
            .map(|value| value.to_string())
            .collect()
    }

    pub fn value(&self, key: &str) -> Option<String> {
        self.values(key).pop()
    }

    /// A key that stands alone on its line is on too.
    pub fn is_on(&self, key: &str) -> bool {
        self.settings
            .as_ref()
            .is_some_and(|file| matches!(file.boolean(key), Ok(Some(true))))
    }

    pub fn remotes(&self) -> Vec<String> {
        self.subsections("remote")
    }

    /// The middle parts of the keys in a section, such as the remotes' names.
    pub fn subsections(&self, section: &str) -> Vec<String> {
        let sections = self
            .settings
            .as_ref()
            .and_then(|file| file.sections_by_name(section))
            .into_iter()
            .flatten();
        sections
            .filter_map(|section| Some(section.header().subsection_name()?.to_string()))
            .collect()
    }

    /// The user's own list of ignored names.
    pub(in crate::facts) fn excludes_file(&self, machine: &Machine) -> PathBuf {
        match self.value("core.excludesFile") {
            Some(file) => machine.expand_tilde(file),
            None => user_folder(machine).join("ignore"),
        }
    }

    /// The hash that names the repository's objects.
    pub fn object_format(location: &Location) -> Result<Kind, Unreadable> {
        let format = Self::format_of(location);
        if format.problem.is_some() {
            return Err(Unreadable);
        }
        match format.value("extensions.objectFormat").as_deref() {
            None | Some("sha1") => Ok(Kind::Sha1),
            Some("sha256") => Ok(Kind::Sha256),
            Some(_) => Err(Unreadable),
        }
    }
}

/// Whether git takes this value for true.
pub fn is_true(value: &str) -> bool {
    !matches!(
        value.to_lowercase().as_str(),
        "" | "false" | "no" | "off" | "0"
    )
}

/// The content of a file that git does without, if it is missing or is `/dev/null`.
pub(super) fn read_optional(file: &Path, limit: u64) -> Result<Option<Vec<u8>>, Unreadable> {
    match store::if_present(store::open_regular(file)) {
        Ok(Some(opened)) => Ok(Some(store::read_at_most(opened, limit)?)),
        Ok(None) => Ok(None),
        Err(_) if fs::canonicalize(file).is_ok_and(|real| real == Path::new("/dev/null")) => {
            Ok(None)
        }
        Err(_) => Err(Unreadable),
    }
}

fn home(machine: &Machine) -> &Path {
    machine.var("HOME").map_or(&machine.home, Path::new)
}

fn user_folder(machine: &Machine) -> PathBuf {
    match machine.var("XDG_CONFIG_HOME") {
        Some(folder) => Path::new(folder).join("git"),
        None => home(machine).join(".config/git"),
    }
}
