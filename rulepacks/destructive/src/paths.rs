//! What the rules about particular files share.

use rules_sdk::{Effect, wildcard_matches};

/// Every change to a file with a known path, however that was spelled.
pub const CHANGES: &[&str] = &["write target=/*", "delete target=/*", "move", "permissions"];

/// The file's real path and that of the link through which it was reached, in lower case.
pub struct Paths(Vec<String>);

impl Paths {
    pub fn of(effect: &Effect) -> Self {
        let mut paths = effect.fact("named-as", "");
        paths.extend(effect.path().or_else(|| effect.remote_path()));
        // macOS ignores letter case, and keeps `/etc` in `/private`.
        Self(
            paths
                .iter()
                .map(|path| {
                    path.to_ascii_lowercase()
                        .trim_start_matches("/private")
                        .to_owned()
                })
                .collect(),
        )
    }

    /// The patterns are in lower case, and stand apart by white space.
    pub fn is_among(&self, patterns: &str) -> bool {
        patterns
            .split_ascii_whitespace()
            .any(|pattern| self.0.iter().any(|path| matches(pattern, path)))
    }
}

/// A call may change many thousands of files, and the two ends of a pattern settle most of them cheaply.
fn matches(pattern: &str, path: &str) -> bool {
    let may_fit = |wanted: Option<u8>, found: Option<u8>| wanted == Some(b'*') || wanted == found;
    may_fit(pattern.bytes().next(), path.bytes().next())
        && may_fit(pattern.bytes().next_back(), path.bytes().next_back())
        && wildcard_matches(pattern, path)
}
