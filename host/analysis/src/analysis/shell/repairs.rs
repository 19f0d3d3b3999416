//! Respells what bash accepts and the parser does not.

use regex::Regex;

/// Each is a pattern and its replacement. Most are about where a `$(` ends.
const REPAIRS: [(&str, &str); 5] = [
    // A `case` pattern with no opening bracket.
    (
        r#"((?:\bcase\s+\S+\s+in|;;)\s+)([\w*?./|"'\[\]-]+\))"#,
        "$1($2",
    ),
    (r"\(esac\)", "esac)"),
    // A heredoc's last line and the bracket on one line.
    (r"(?m)^([A-Z_]+)\)", "$1\n)"),
    // An apostrophe in a comment.
    (r"(?m)^(\s*#[^'\n]*\w)'(\w[^'\n]*)$", "$1$2"),
    // A backslash with nothing left to escape.
    (r"\\\z", r"\\"),
];

/// The text to try when the original does not parse, if any repair applies.
pub fn repaired(text: &str) -> Option<String> {
    let mut repaired = text.to_owned();
    for (pattern, replacement) in REPAIRS {
        repaired = Regex::new(pattern)
            .ok()?
            .replace_all(&repaired, replacement)
            .into_owned();
    }
    (repaired != text).then_some(repaired)
}
