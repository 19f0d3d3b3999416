//! The commands that a dialog's rows could stand for. A wrapped row looks just like a line that ends.

use std::collections::HashSet;

use unicode_width::UnicodeWidthStr;

/// Columns by which a client's idea of its room may differ from ours.
const SLACK: usize = 3;

pub fn likeliest(rows: &[String], width: usize) -> String {
    join(rows, likeliest_separators(&row_breaks(rows, width)))
}

/// Every plausible reading, the likeliest first, or nothing if there are more than `limit`.
pub fn all(rows: &[String], width: usize, limit: usize) -> Option<Vec<String>> {
    let breaks = row_breaks(rows, width);
    let combinations = breaks.iter().try_fold(1_usize, |product, options| {
        product.checked_mul(options.len())
    })?;
    if combinations.saturating_add(breaks.len() * (breaks.len() + 1)) > limit {
        return None;
    }
    let mut readings = Vec::new();
    for mut combination in 0..combinations {
        let mut chosen = Vec::new();
        for options in &breaks {
            chosen.push(options[combination % options.len()]);
            combination /= options.len();
        }
        readings.push(join(rows, chosen));
    }
    // Blanks can pad any row until it wraps, and nothing shows them. So each run of rows may be one line.
    for first in 0..breaks.len() {
        for last in first..breaks.len() {
            for separator in [" ", ""] {
                let mut chosen = likeliest_separators(&breaks);
                for likeliest in &mut chosen[first..=last] {
                    if separator.is_empty() || *likeliest == "\n" {
                        *likeliest = separator;
                    }
                }
                readings.push(join(rows, chosen));
            }
        }
    }
    let mut seen = HashSet::new();
    readings.retain(|text| seen.insert(text.clone()));
    Some(readings)
}

/// What may stand between each row and the next, the likeliest first.
fn row_breaks(rows: &[String], width: usize) -> Vec<&'static [&'static str]> {
    rows.array_windows()
        .map(|[row, next]| separators(row, next, width))
        .collect()
}

fn separators(row: &str, next: &str, width: usize) -> &'static [&'static str] {
    let indent = next.len() - next.trim_start().len();
    let next_word = indent + next.split_whitespace().next().unwrap_or_default().width();
    let is_at_punctuation =
        !row.ends_with(char::is_alphanumeric) || !next.starts_with(char::is_alphanumeric);
    if row.is_empty() || next.is_empty() || row.width() + next_word + SLACK < width {
        &["\n"]
    } else if indent > 0 {
        &[" ", "\n"]
    } else if row.width() >= width || row.ends_with('-') {
        &["", " ", "\n"]
    } else if row.width() + SLACK >= width || is_at_punctuation {
        &[" ", "", "\n"]
    } else {
        &[" ", "\n"]
    }
}

fn likeliest_separators(breaks: &[&[&'static str]]) -> Vec<&'static str> {
    breaks.iter().map(|options| options[0]).collect()
}

fn join(rows: &[String], separators: Vec<&str>) -> String {
    let mut separators = separators.into_iter();
    let mut text = String::new();
    for row in rows {
        text.push_str(row);
        text.push_str(separators.next().unwrap_or_default());
    }
    text
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const WIDTH: usize = 20;

    fn rows(texts: &[&str]) -> Vec<String> {
        texts
            .iter()
            .map(|text| text.trim_end().to_owned())
            .collect()
    }

    fn words(text: &str) -> Vec<Vec<&str>> {
        text.lines()
            .map(|line| line.split_whitespace().collect())
            .collect()
    }

    fn wrap_anywhere(line: &str) -> Vec<&str> {
        line.as_bytes()
            .chunks(WIDTH)
            .map(|row| str::from_utf8(row).unwrap())
            .collect()
    }

    fn wrap_at_words(line: &str) -> Vec<&str> {
        match line.get(..=WIDTH).and_then(|row| row.rfind([' ', '-'])) {
            Some(at) => [vec![&line[..=at]], wrap_at_words(&line[at + 1..])].concat(),
            None => vec![line],
        }
    }

    #[test]
    fn short_rows_are_most_likely_lines_but_may_be_padded() {
        let all = all(&rows(&["ls", "rm", "-r", "~"]), 76, 100).unwrap();
        assert_eq!(all[0], "ls\nrm\n-r\n~");
        assert!(all.contains(&"ls\nrm -r ~".to_owned()));
    }

    #[test]
    fn too_many_readings_are_refused_before_any_is_made() {
        assert_eq!(all(&vec!["x".repeat(WIDTH); 200], WIDTH, 10_000), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Default::default() })]

        #[test]
        fn the_real_command_is_among_the_readings(command in "([a-z]{1,9}[ -]){0,4}[a-z]{1,9}(\n([a-z]{1,9}[ -]){0,3}[a-z])?") {
            for wrap in [wrap_anywhere, wrap_at_words] {
                let shown = rows(&command.lines().flat_map(wrap).collect::<Vec<_>>());
                let all = all(&shown, WIDTH, 10_000).unwrap();
                prop_assert!(all.iter().any(|reading| words(reading) == words(&command)), "{shown:?}");
            }
        }
    }
}
