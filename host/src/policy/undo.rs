//! `[undo]`: whether guard saves what a call could destroy, and within which bounds.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Interval, Setting, Size};

/// The `[undo]` settings in force. Sizes are in bytes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct UndoSettings {
    pub enabled: bool,
    /// An ask whose whole loss is saved becomes a warn. Never true in strict mode, or with nobody attending.
    pub instead_of_asking: bool,
    /// Of the whole store.
    pub max_size: u64,
    /// A larger file is linked, and not copied.
    pub max_file_size: u64,
    pub min_free_disk: u64,
    pub max_age: Duration,
    /// For one save.
    pub time_limit: Duration,
}

impl Default for UndoSettings {
    fn default() -> Self {
        UndoPolicy::default().settings()
    }
}

/// Saving what a call could destroy, for `guard undo`. A size is written as "5 GB", "500 MiB" or in bytes.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct UndoTable {
    /// With false, nothing is saved.
    pub enabled: Option<bool>,
    /// With true, an ask whose whole loss is saved becomes a warn.
    pub instead_of_asking: Option<bool>,
    /// The most that the store holds: "5 GiB" by default.
    pub max_size: Option<Size>,
    /// A larger file is linked, and not copied: "512 MiB" by default.
    pub max_file_size: Option<Size>,
    /// The disk space that saving leaves free: "2 GiB" by default.
    pub min_free_disk: Option<Size>,
    /// How long a save is kept: "14 days" by default.
    pub max_age: Option<Interval>,
    /// How long one save may take: "2s" by default.
    pub time_limit: Option<Interval>,
}

/// Each setting with where it came from.
#[derive(Debug)]
pub(super) struct UndoPolicy {
    pub enabled: Setting<bool>,
    pub instead_of_asking: Setting<bool>,
    pub max_size: Setting<Size>,
    pub max_file_size: Setting<Size>,
    pub min_free_disk: Setting<Size>,
    pub max_age: Setting<Interval>,
    pub time_limit: Setting<Interval>,
}

impl Default for UndoPolicy {
    fn default() -> Self {
        Self {
            enabled: Setting::by_default(true),
            instead_of_asking: Setting::by_default(false),
            max_size: Setting::by_default(Size(5 << 30)),
            max_file_size: Setting::by_default(Size(512 << 20)),
            min_free_disk: Setting::by_default(Size(2 << 30)),
            max_age: Setting::by_default(Interval(Duration::from_secs(14 * 24 * 60 * 60))),
            time_limit: Setting::by_default(Interval(Duration::from_secs(2))),
        }
    }
}

impl UndoPolicy {
    pub fn settings(&self) -> UndoSettings {
        UndoSettings {
            enabled: self.enabled.value,
            instead_of_asking: self.instead_of_asking.value,
            max_size: self.max_size.value.0,
            max_file_size: self.max_file_size.value.0,
            min_free_disk: self.min_free_disk.value.0,
            max_age: self.max_age.value.0,
            time_limit: self.time_limit.value.0,
        }
    }
}
