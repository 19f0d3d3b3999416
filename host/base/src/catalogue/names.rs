//! Names that mark a file as a secret or as something that a tool makes again, or that say where a command is aimed.
//!
//! Each list of `secrets.toml`, `disposable.toml` and `aims.toml` in `catalogue` is a constant here, with its
//! name in capitals. [`HIDDEN`] holds every path that the sandbox hides.

use std::path::Path;

use rules_sdk::wildcard_matches;

/// The start and end of one name in `TEXT`.
type Span = (u16, u16);

include!(concat!(env!("OUT_DIR"), "/names.rs"));

/// One list, as positions in `SPANS`: first its plain names in order, then those with a `*`.
#[derive(Clone, Copy, Debug)]
pub struct Names {
    start: usize,
    first_pattern: usize,
    end: usize,
}

impl Names {
    /// Whether the name is in the list, or fits one of its patterns.
    pub fn matches(self, name: &str) -> bool {
        let plain = &SPANS[self.start..self.first_pattern];
        let patterns = &SPANS[self.first_pattern..self.end];
        plain
            .binary_search_by(|span| text_of(span).cmp(name))
            .is_ok()
            || patterns.iter().any(|span| fits(text_of(span), name))
    }

    /// Whether the path is one of the listed paths, or lies below one.
    pub fn covers(self, path: &Path) -> bool {
        self.iter().any(|listed| path.starts_with(listed))
    }

    /// Whether the last components of the path are one of the listed paths.
    pub fn ends(self, path: &str) -> bool {
        let mut endings = path.match_indices('/').map(|(slash, _)| &path[slash + 1..]);
        self.matches(path) || endings.any(|ending| self.matches(ending))
    }

    pub fn iter(self) -> impl Iterator<Item = &'static str> {
        SPANS[self.start..self.end].iter().map(text_of)
    }
}

fn text_of(&(start, end): &Span) -> &'static str {
    &TEXT[usize::from(start)..usize::from(end)]
}

/// The first and the last byte rule out most patterns, which is quicker than matching them.
fn fits(pattern: &str, name: &str) -> bool {
    let agree = |wanted: Option<u8>, found: Option<u8>| wanted == Some(b'*') || wanted == found;
    agree(pattern.bytes().next(), name.bytes().next())
        && agree(pattern.bytes().next_back(), name.bytes().next_back())
        && wildcard_matches(pattern, name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_matches_what_a_plain_search_would() {
        let lists = [SECRET_FILES, TOOL_FOLDERS, LEFTOVER_FILES, TRANSIENT_IN_GIT];
        for listed in SPANS.iter().map(text_of) {
            for name in [
                listed.replace('*', ""),
                listed.replace('*', "é"),
                format!("{listed}x"),
            ] {
                for list in lists {
                    let expected = list.iter().any(|pattern| wildcard_matches(pattern, &name));
                    assert_eq!(list.matches(&name), expected, "{name}");
                }
            }
        }
    }

    #[test]
    fn an_ending_is_made_of_whole_components() {
        assert!(SECRET_PATHS.ends("/home/dev/.aws/credentials"));
        assert!(SECRET_PATHS.ends(".aws/credentials"));
        assert!(!SECRET_PATHS.ends("my.aws/credentials"));
    }

    #[test]
    fn an_entry_says_what_the_sandbox_hides() {
        assert!(SECRET_FILES.matches(".netrc") && HIDDEN.matches("~/.netrc"));
        assert!(SECRET_FILES.matches(".env") && !HIDDEN.matches("~/.env"));
    }
}
