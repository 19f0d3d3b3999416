//! Private keys in text: a header, rows of base64, and perhaps a footer.
//!
//! Whatever is taken for a key is hidden from the person who approves the call, so a word or a path never is.

use std::ops::Range;

const KEY_START: &str = "-----BEGIN ";
const KEY_END: &str = "-----END ";
const SHORTEST_LONG_ROW: usize = 40;

/// The length of a full row in PEM, and in OpenSSH's format.
const ROW_LENGTHS: [usize; 2] = [64, 70];

/// What may stand between two rows: the quotes and joins of a string in code, and the signs of a diff.
const BETWEEN_ROWS: &str = " \t\r\n\"'\\,+-";

/// The header of each private key, and the rows of its body.
pub(super) fn key_parts(text: &str) -> Vec<Range<usize>> {
    let mut parts = Vec::new();
    let mut blocks = text.match_indices(KEY_START).map(|(at, _)| at).peekable();
    while let Some(start) = blocks.next() {
        let block = &text[start..blocks.peek().copied().unwrap_or(text.len())];
        let label = block[KEY_START.len()..]
            .split(['-', '\n'])
            .next()
            .unwrap_or_default();
        if !label.contains("PRIVATE KEY")
            || !label
                .bytes()
                .all(|byte| byte == b' ' || byte.is_ascii_uppercase() || byte.is_ascii_digit())
        {
            continue;
        }
        let header = KEY_START.len() + label.len();
        parts.push(start..start + header);
        let body = block[header..].split(KEY_END).next().unwrap_or_default();
        let offset = start + header;
        for row in key_rows(body) {
            parts.push(offset + row.start..offset + row.end);
        }
    }
    parts
}

/// A long row counts wherever it stands. A short one counts only straight after the header or another row.
fn key_rows(body: &str) -> Vec<Range<usize>> {
    let body = without_escapes(body);
    let mut rows = Vec::new();
    let mut follows_key = true;
    let mut start = 0;
    for piece in body.split_inclusive(|character| !is_base64(character)) {
        let run = piece.trim_end_matches(|character| !is_base64(character));
        let end = start + run.len();
        if !run.is_empty() && run != "+" {
            let is_long_row = run.len() >= SHORTEST_LONG_ROW && looks_encoded(run);
            follows_key = is_long_row || (follows_key && is_short_row(run, &body[end..]));
            if follows_key {
                rows.push(start..end);
            }
        }
        if !piece[run.len()..]
            .chars()
            .all(|character| BETWEEN_ROWS.contains(character))
        {
            follows_key = false;
        }
        start += piece.len();
    }
    rows
}

/// The text with each escaped line end or slash replaced by as many bytes of the real thing.
fn without_escapes(text: &str) -> String {
    text.replace("\\n", "\n\n")
        .replace("\\r", "\n\n")
        .replace("\\/", "//")
}

/// Whether a run is the end of a key, its checksum or a body cut short, and no command, path or assignment.
fn is_short_row(run: &str, after: &str) -> bool {
    let is_word = run.bytes().all(|byte| byte.is_ascii_lowercase());
    let is_path = run.contains('/') && !run.ends_with('=') && !looks_encoded(run);
    let is_assignment = run.trim_matches('=').contains('=');
    let next = after.trim_start_matches([' ', '\t']);
    let ends_row = next.is_empty() || next.starts_with(['\r', '\n', '"', '\'', '\\', '=']);
    !is_word && !is_path && !is_assignment && ends_row
}

fn is_base64(character: char) -> bool {
    character.is_ascii_alphanumeric() || "+/=".contains(character)
}

/// Two in five characters of base64 are capitals. A path has far fewer.
pub(super) fn looks_encoded(run: &str) -> bool {
    run.chars().all(is_base64)
        && run.bytes().filter(u8::is_ascii_uppercase).count() * 6 >= run.len()
}

/// Whether a row is shaped as those of a key's body, which a log may get one by one.
pub fn is_key_row(row: &str) -> bool {
    ROW_LENGTHS.contains(&row.len())
        && looks_encoded(row)
        && row.bytes().any(|byte| byte.is_ascii_lowercase())
}
