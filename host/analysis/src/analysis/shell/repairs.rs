//! Respells what bash accepts and the parser does not.

use std::sync::OnceLock;

use regex::Regex;

struct Repair {
    /// Text without which the pattern cannot match. It spares most calls the cost of compiling the pattern.
    sign: &'static str,
    pattern: &'static str,
    replacement: &'static str,
}

/// Most are about where a `$(` ends.
const REPAIRS: [Repair; 5] = [
    // A `case` pattern with no opening bracket.
    Repair {
        sign: "case",
        pattern: r#"((?:\bcase\s+\S+\s+in|;;)\s+)([\w*?./|"'\[\]-]+\))"#,
        replacement: "$1($2",
    },
    Repair {
        sign: "(esac)",
        pattern: r"\(esac\)",
        replacement: "esac)",
    },
    // A heredoc's last line and the bracket on one line.
    Repair {
        sign: "<<",
        pattern: r"(?m)^([A-Z_]+)\)",
        replacement: "$1\n)",
    },
    // An apostrophe in a comment.
    Repair {
        sign: "#",
        pattern: r"(?m)^(\s*#[^'\n]*\w)'(\w[^'\n]*)$",
        replacement: "$1$2",
    },
    // A backslash with nothing left to escape.
    Repair {
        sign: "\\",
        pattern: r"\\\z",
        replacement: r"\\",
    },
];

/// The text to try when the original does not parse, if any repair applies.
pub fn repaired(text: &str) -> Option<String> {
    // One call may hold thousands of texts that do not parse.
    static COMPILED: [OnceLock<Option<Regex>>; REPAIRS.len()] =
        [const { OnceLock::new() }; REPAIRS.len()];

    let mut repaired = text.to_owned();
    for (repair, regex) in REPAIRS.iter().zip(&COMPILED) {
        if repaired.contains(repair.sign) {
            repaired = regex
                .get_or_init(|| Regex::new(repair.pattern).ok())
                .as_ref()?
                .replace_all(&repaired, repair.replacement)
                .into_owned();
        }
    }
    (repaired != text).then_some(repaired)
}
