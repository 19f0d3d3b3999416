use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::accounts::{self, Account};
use super::{Folders, job_mark};

/// Everything that a verdict takes from the process's surroundings, so that tests can make their own.
#[derive(Clone, Debug)]
pub struct Machine {
    pub env: BTreeMap<String, String>,
    /// `$HOME`, or the passwd entry's home without it.
    pub home: PathBuf,
    pub folders: Folders,
    /// Further files and folders that keep guard switched on, such as a shim folder or a job's file.
    pub own_files: Vec<PathBuf>,
}

impl Machine {
    pub fn current() -> Self {
        let text = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
        let inherited = std::env::vars_os().map(|(name, value)| (text(name), text(value)));
        Self::with_env(inherited.chain(job_mark::pinned_variables()).collect())
    }

    pub fn with_env(env: BTreeMap<String, String>) -> Self {
        let home = env
            .get("HOME")
            .map(PathBuf::from)
            .filter(|home| home.is_absolute());
        let home = home
            .or_else(Self::passwd_home)
            .unwrap_or_else(|| "/nonexistent".into());
        let own_files = env
            .get(job_mark::PROTECTED_FILES)
            .and_then(|list| serde_json::from_str(list).ok());
        Self {
            folders: Folders::new(&env, &home),
            env,
            home,
            own_files: own_files.unwrap_or_default(),
        }
    }

    /// A variable that is set and not empty.
    pub fn var(&self, name: &str) -> Option<&str> {
        self.env
            .get(name)
            .map(String::as_str)
            .filter(|value| !value.is_empty())
    }

    pub fn passwd_home() -> Option<PathBuf> {
        accounts::home_of(Account::Current)
    }

    /// The path with a leading `~` replaced by the home.
    pub fn expand_tilde(&self, path: impl AsRef<Path>) -> PathBuf {
        match path.as_ref().strip_prefix("~") {
            Ok(rest) => self.home.join(rest),
            Err(_) => path.as_ref().to_owned(),
        }
    }
}
