//! Matching names without putting a regex engine into every pack.

use crate::sys;

/// Whether the text matches a pattern in which `*` stands for any run of characters.
///
/// ```
/// assert!(rules_sdk::wildcard_matches("create-*-job", "create-training-job"));
/// assert!(!rules_sdk::wildcard_matches("mkfs.*", "mkfifo"));
/// ```
pub fn wildcard_matches(pattern: &str, text: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else {
        return pattern == text;
    };
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let Some(mut between) = text
        .strip_prefix(head)
        .and_then(|text| text.strip_suffix(tail))
    else {
        return false;
    };
    for part in middle.split('*') {
        let Some((_, after)) = between.split_once(part) else {
            return false;
        };
        between = after;
    }
    true
}

/// Whether the text matches one of these patterns. See [`wildcard_matches`].
///
/// ```
/// assert!(rules_sdk::matches_any(&["mkfs.*", "wipefs"], "mkfs.ext4"));
/// ```
pub fn matches_any(patterns: &[&str], text: &str) -> bool {
    patterns
        .iter()
        .any(|pattern| ends_may_match(pattern, text) && wildcard_matches(pattern, text))
}

/// Lists are long and a pack's fuel is limited. The first and last bytes rule out most patterns cheaply.
fn ends_may_match(pattern: &str, text: &str) -> bool {
    let (pattern, text) = (pattern.as_bytes(), text.as_bytes());
    let may_match = |wanted: Option<&u8>, found| wanted == Some(&b'*') || wanted == found;
    may_match(pattern.first(), text.first()) && may_match(pattern.last(), text.last())
}

/// Whether the host is this domain or one of its subdomains.
///
/// ```
/// assert!(rules_sdk::host_matches("example.com", "api.example.com"));
/// assert!(!rules_sdk::host_matches("example.com", "notexample.com"));
/// ```
pub fn host_matches(domain: &str, host: &str) -> bool {
    host.strip_suffix(domain)
        .is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

/// Whether a regular expression, in the syntax of the `regex` crate, matches the text.
///
/// guard compiles the pattern on every call that gets this far, so test something cheap first.
/// It needs the real host: use `guard pack test` for such a rule, not the native harness.
pub fn regex_matches(pattern: &str, text: &str) -> bool {
    sys::matches(pattern, text)
}
