use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Where guard keeps things. The floor protects all of them.
#[derive(Clone, Debug)]
pub struct Folders {
    /// The user's config and trusted keys.
    pub config: PathBuf,
    /// The user's packs and shims.
    pub data: PathBuf,
    /// Compiled packs, which can always be made again.
    pub cache: PathBuf,
    /// The log, approvals and counters.
    pub state: PathBuf,
    /// The machine's config, trusted keys and packs.
    pub system: PathBuf,
}

impl Folders {
    pub(super) fn new(env: &BTreeMap<String, String>, home: &Path) -> Self {
        let xdg = |variable: &str, default: &str| {
            let base = env
                .get(variable)
                .map(PathBuf::from)
                .filter(|base| base.is_absolute());
            base.unwrap_or_else(|| home.join(default)).join("guard")
        };
        Self {
            config: xdg("XDG_CONFIG_HOME", ".config"),
            data: xdg("XDG_DATA_HOME", ".local/share"),
            cache: xdg("XDG_CACHE_HOME", ".cache"),
            state: xdg("XDG_STATE_HOME", ".local/state"),
            system: "/etc/guard".into(),
        }
    }
}
