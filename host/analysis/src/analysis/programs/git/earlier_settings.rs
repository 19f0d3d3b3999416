//! The settings that earlier git commands of the call have made, which are not on the disk yet.

use std::path::{Path, PathBuf};

/// Every git command goes through all of them, so there is a limit.
pub const MOST_SETTINGS: usize = 256;

#[derive(Default)]
pub struct EarlierSettings {
    /// Earliest first.
    settings: Vec<Setting>,
}

#[derive(PartialEq)]
struct Setting {
    /// The worktree in which it holds. Without one, it holds in every repository.
    root: Option<PathBuf>,
    key: String,
    value: String,
}

impl EarlierSettings {
    /// Says whether there was room for the setting.
    #[must_use]
    pub(super) fn add(&mut self, root: Option<PathBuf>, key: &str, value: &str) -> bool {
        let setting = Setting {
            root,
            key: key.to_lowercase(),
            value: value.to_owned(),
        };
        self.settings.retain(|earlier| *earlier != setting);
        let has_room = self.settings.len() < MOST_SETTINGS;
        if has_room {
            self.settings.push(setting);
        }
        has_room
    }

    pub(super) fn is_empty(&self) -> bool {
        self.settings.is_empty()
    }

    /// The key and value of each setting that holds in this worktree, earliest first.
    pub(super) fn holding_in(&self, root: Option<&Path>) -> Vec<(String, String)> {
        self.settings
            .iter()
            .filter(|setting| setting.root.is_none() || setting.root.as_deref() == root)
            .map(|setting| (setting.key.clone(), setting.value.clone()))
            .collect()
    }
}
