//! The commands that a dialog's rows could stand for. A wrapped row looks just like a line that ends.

use std::collections::HashSet;

use unicode_width::UnicodeWidthStr;

/// Columns by which a client's idea of its room may differ from ours.
const SLACK: usize = 3;

pub fn likeliest(rows: &[String], width: usize) -> String {
    join(rows, seams(rows, width).iter().map(|options| options[0]))
}

/// Every plausible joining, the likeliest first, or nothing if there are more than `limit`.
pub fn all(rows: &[String], width: usize, limit: usize) -> Option<Vec<String>> {
    let seams = seams(rows, width);
    let combinations = seams.iter().try_fold(1_usize, |product, options| {
        product.checked_mul(options.len())
    })?;
    if combinations.saturating_add(seams.len() * (seams.len() + 1)) > limit {
        return None;
    }
    let wrapped = (0..combinations).map(|mut combination| {
        let mut pick = |options: &[&'static str]| {
            let glue = options[combination % options.len()];
            combination /= options.len();
            glue
        };
        join(rows, seams.iter().map(|options| pick(options)))
    });
    // Blanks can pad any row until it wraps, and nothing shows them. So each run of rows may be one line.
    let runs =
        (0..seams.len()).flat_map(|first| (first..seams.len()).map(move |last| first..=last));
    let padded = runs
        .flat_map(|run| [(run.clone(), " "), (run, "")])
        .map(|(run, glue)| {
            let is_padded =
                |at, options: &[&str]| run.contains(&at) && (glue.is_empty() || options[0] == "\n");
            join(
                rows,
                seams.iter().enumerate().map(|(at, options)| {
                    if is_padded(at, options) {
                        glue
                    } else {
                        options[0]
                    }
                }),
            )
        });
    let mut seen = HashSet::new();
    Some(
        wrapped
            .chain(padded)
            .filter(|text| seen.insert(text.clone()))
            .collect(),
    )
}

/// What may stand between each row and the next, the likeliest first.
fn seams(rows: &[String], width: usize) -> Vec<&'static [&'static str]> {
    let seam = |[row, next]: &[String; 2]| -> &[&str] {
        let indent = next.len() - next.trim_start().len();
        let next_word = indent + next.split_whitespace().next().unwrap_or_default().width();
        let is_at_punctuation =
            !row.ends_with(char::is_alphanumeric) || !next.starts_with(char::is_alphanumeric);
        match () {
            () if row.is_empty() || next.is_empty() || row.width() + next_word + SLACK < width => {
                &["\n"]
            }
            () if indent > 0 => &[" ", "\n"],
            () if row.width() >= width || row.ends_with('-') => &["", " ", "\n"],
            () if row.width() + SLACK >= width || is_at_punctuation => &[" ", "", "\n"],
            () => &[" ", "\n"],
        }
    };
    rows.array_windows().map(seam).collect()
}

fn join<'a>(rows: &'a [String], glues: impl Iterator<Item = &'a str>) -> String {
    rows.iter()
        .zip(glues.chain([""]))
        .flat_map(|(row, glue)| [row, glue])
        .collect()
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
    fn too_many_joinings_are_refused_before_any_is_made() {
        assert_eq!(all(&vec!["x".repeat(WIDTH); 200], WIDTH, 10_000), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Default::default() })]

        #[test]
        fn the_real_command_is_among_the_joinings(command in "([a-z]{1,9}[ -]){0,4}[a-z]{1,9}(\n([a-z]{1,9}[ -]){0,3}[a-z])?") {
            for wrap in [wrap_anywhere, wrap_at_words] {
                let shown = rows(&command.lines().flat_map(wrap).collect::<Vec<_>>());
                let all = all(&shown, WIDTH, 10_000).unwrap();
                prop_assert!(all.iter().any(|joining| words(joining) == words(&command)), "{shown:?}");
            }
        }
    }
}
