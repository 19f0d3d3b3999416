//! Git's settings, taken from the judged call's surroundings and not from this process's.

use std::path::{Path, PathBuf};

use gix::config::file::{Metadata, includes, init};
use gix::config::{File, Source};

use super::Location;
use crate::system::Machine;

/// The machine's, the user's and a repository's settings. Git itself stops at a broken file, so that reads as empty.
pub struct Config(Option<File>);

impl Config {
    pub fn read(machine: &Machine, location: Option<&Location>) -> Self {
        let user = machine.var("GIT_CONFIG_GLOBAL").map_or_else(|| machine.home.join(".gitconfig"), PathBuf::from);
        let files = ["/etc/gitconfig".into(), user_folder(machine).join("config"), user].into_iter();
        let files = files.chain(location.map(|location| location.common_dir.join("config")));
        let files = files.filter(|file| file.is_file()).map(|file| Metadata::from(Source::Local).at(file));
        let includes = includes::Options::follow_without_conditional(Some(&machine.home));
        Self(File::from_paths_metadata(files, init::Options { includes, ..Default::default() }).ok().flatten())
    }

    pub fn values(&self, key: &str) -> Vec<String> {
        let values = self.0.as_ref().and_then(|file| file.strings(key));
        values.into_iter().flatten().map(|value| value.to_string()).collect()
    }

    pub fn value(&self, key: &str) -> Option<String> {
        self.values(key).pop()
    }

    pub fn remotes(&self) -> Vec<String> {
        let sections = self.0.as_ref().and_then(|file| file.sections_by_name("remote")).into_iter().flatten();
        sections.filter_map(|section| Some(section.header().subsection_name()?.to_string())).collect()
    }

    /// The user's own list of ignored names.
    pub(in crate::facts) fn excludes_file(&self, machine: &Machine) -> PathBuf {
        self.value("core.excludesFile")
            .map_or_else(|| user_folder(machine).join("ignore"), |file| machine.expand_tilde(file))
    }
}

fn user_folder(machine: &Machine) -> PathBuf {
    machine
        .var("XDG_CONFIG_HOME")
        .map_or_else(|| machine.home.join(".config"), |folder| Path::new(folder).into())
        .join("git")
}
