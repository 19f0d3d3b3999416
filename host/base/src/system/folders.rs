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

    /// Where a path such as `/etc/codex` lies. It moves with `system`, as in an image that is being built.
    pub fn system_wide(&self, path: &str) -> PathBuf {
        let etc = self.system.parent().unwrap_or(Path::new("/etc"));
        match Path::new(path).strip_prefix("/etc") {
            Ok(below_etc) => etc.join(below_etc),
            // On macOS, `/etc` leads there, while `/Library` stays at the root.
            Err(_) if etc == Path::new("/private/etc") => path.into(),
            Err(_) => etc.with_file_name(path.trim_start_matches('/')),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_library_lies_at_the_root_of_a_mac_or_of_an_image() {
        let mut folders = Folders::new(&BTreeMap::new(), Path::new("/Users/dev"));
        for (system, library) in [
            ("/etc/guard", "/Library"),
            ("/private/etc/guard", "/Library"),
            ("/image/etc/guard", "/image/Library"),
        ] {
            folders.system = system.into();
            assert_eq!(folders.system_wide("/Library"), Path::new(library));
        }
    }
}
