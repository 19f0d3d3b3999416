//! Hiding the bodies of heredocs from whatever would take their quotes and brackets for syntax.

use std::borrow::Cow;
use std::ops::Range;

/// The text with each body overwritten in place, and where the bodies are.
/// This goes by looks, and may take quoted text for a heredoc, so the result is never what gets walked.
pub fn blank(text: &str) -> (Cow<'_, str>, Vec<Range<usize>>) {
    let mut blanked = Cow::Borrowed(text);
    let mut bodies = Vec::new();
    let mut from = 0;
    while let Some(body) = next_body(text, from) {
        blanked
            .to_mut()
            .replace_range(body.clone(), &"_".repeat(body.len()));
        from = body.end;
        bodies.push(body);
    }
    (blanked, bodies)
}

fn next_body(text: &str, from: usize) -> Option<Range<usize>> {
    let operators = text[from..]
        .match_indices("<<")
        .map(|(position, _)| &text[from + position + 2..]);
    let mut openings = operators.map(|rest| {
        rest.strip_prefix('-')
            .unwrap_or(rest)
            .trim_start_matches(' ')
    });
    let opening = openings
        .find(|rest| rest.starts_with(|c: char| c.is_alphabetic() || "_'\"\\".contains(c)))?;
    let tag = brush_parser::unquote_str(
        opening
            .split([' ', '\t', '\n', ';', '|', '&', '<', '>', ')'])
            .next()?,
    );
    let rest = opening.split_once('\n')?.1;
    let mut end = text.len() - rest.len();
    let start = end;
    for line in rest.split_inclusive('\n') {
        if line.trim_matches(['\t', '\n']) == tag {
            return Some(start..end);
        }
        end += line.len();
    }
    None
}
