//! make's patterns, and its functions that only rework text.

use std::collections::BTreeSet;

use crate::analysis::unknown::is_unknown;

/// What the `%` of a pattern stands for in a word. A pattern without one matches only itself.
pub fn stem<'w>(pattern: &str, word: &'w str) -> Option<&'w str> {
    match pattern.split_once('%') {
        Some((start, end)) => word.strip_prefix(start)?.strip_suffix(end),
        None if pattern == word => Some(""),
        None => None,
    }
}

/// The folder with its final slash, which may be empty, and the rest.
pub fn split_folder(word: &str) -> (&str, &str) {
    word.split_at(word.rfind('/').map_or(0, |slash| slash + 1))
}

/// The name without its extension, and the extension with its dot.
pub fn split_extension(word: &str) -> (&str, &str) {
    let (folder, name) = split_folder(word);
    word.split_at(folder.len() + name.rfind('.').unwrap_or(name.len()))
}

/// Changes each word, and drops those that become empty.
pub fn map(text: &str, mut change: impl FnMut(&str) -> String) -> String {
    let mut words = Vec::new();
    for word in text.split_whitespace() {
        let changed = change(word);
        if !changed.is_empty() {
            words.push(changed);
        }
    }
    words.join(" ")
}

/// Whether the text is more than white space, if that can be known.
pub fn has_text(text: &str) -> Option<bool> {
    if text.trim().is_empty() {
        Some(false)
    } else if text.chars().all(|it| it.is_whitespace() || is_unknown(it)) {
        None
    } else {
        Some(true)
    }
}

pub fn replace_pattern(pattern: &str, replacement: &str, word: &str) -> Option<String> {
    let stem = stem(pattern, word)?;
    if pattern.contains('%') {
        Some(replacement.replacen('%', stem, 1))
    } else {
        Some(replacement.to_owned())
    }
}

/// The value of a function of known text. Nothing for a function that is not of this kind.
pub fn apply(function: &str, arguments: &[&str]) -> Option<String> {
    Some(match (function, arguments) {
        ("subst", ["", to, text]) => format!("{text}{to}"),
        ("subst", [from, to, text]) => text.replace(from, to),
        ("findstring", [wanted, text]) if text.contains(wanted) => (*wanted).to_owned(),
        ("findstring", _) => String::new(),
        ("filter" | "filter-out", [patterns, text]) => filter(patterns, text, function == "filter"),
        ("sort", [text]) => {
            let sorted: BTreeSet<_> = text.split_whitespace().collect();
            Vec::from_iter(sorted).join(" ")
        }
        ("words", [text]) => text.split_whitespace().count().to_string(),
        ("word", [position, text]) => range(position, position, text)?,
        ("wordlist", [first, last, text]) => range(first, last, text)?,
        ("firstword", [text]) => text.split_whitespace().next().unwrap_or("").to_owned(),
        ("lastword", [text]) => text.split_whitespace().next_back().unwrap_or("").to_owned(),
        ("dir", [text]) => map(text, |word| match split_folder(word) {
            ("", _) => "./".to_owned(),
            (folder, _) => folder.to_owned(),
        }),
        ("notdir", [text]) => map(text, |word| split_folder(word).1.to_owned()),
        ("basename", [text]) => map(text, |word| split_extension(word).0.to_owned()),
        ("suffix", [text]) => map(text, |word| split_extension(word).1.to_owned()),
        ("join", [starts, ends]) => {
            let mut ends = ends.split_whitespace();
            let joined = map(starts, |start| {
                format!("{start}{}", ends.next().unwrap_or(""))
            });
            let words: Vec<_> = joined.split_whitespace().chain(ends).collect();
            words.join(" ")
        }
        _ => return None,
    })
}

fn filter(patterns: &str, text: &str, keeps_matches: bool) -> String {
    let (patterns, names): (BTreeSet<_>, BTreeSet<_>) = patterns
        .split_whitespace()
        .partition(|pattern| pattern.contains('%'));
    let matches = |word: &str| {
        names.contains(word) || patterns.iter().any(|pattern| stem(pattern, word).is_some())
    };
    let kept: Vec<_> = text
        .split_whitespace()
        .filter(|word| matches(word) == keeps_matches)
        .collect();
    kept.join(" ")
}

/// The words between two positions, which count from 1.
fn range(first: &str, last: &str, text: &str) -> Option<String> {
    let skipped = first.trim().parse::<usize>().ok()?.checked_sub(1)?;
    let last: usize = last.trim().parse().ok()?;
    let words: Vec<_> = text.split_whitespace().take(last).skip(skipped).collect();
    Some(words.join(" "))
}
