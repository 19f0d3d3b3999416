//! What the rules about particular files share.

use rules_sdk::{Effect, Fact, matches_any};

/// Every change to a file with a known path, however that was spelled.
pub const CHANGES: &[&str] = &["write target=/*", "delete target=/*", "move", "permissions"];

/// The file's real path and that of the link through which it was reached, in lower case.
pub struct Paths(Vec<String>);

impl Paths {
    pub fn of(effect: &Effect) -> Self {
        let mut paths = effect.fact(Fact::NamedAs, "");
        paths.extend(effect.path().or_else(|| effect.remote_path()));
        // macOS ignores letter case, and keeps `/etc` in `/private`.
        for path in &mut paths {
            *path = path
                .to_ascii_lowercase()
                .trim_start_matches("/private")
                .to_owned();
        }
        Self(paths)
    }

    /// The patterns are in lower case.
    pub fn is_among(&self, patterns: &[&str]) -> bool {
        self.0.iter().any(|path| matches_any(patterns, path))
    }
}
