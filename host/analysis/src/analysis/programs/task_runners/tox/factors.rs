//! The names of tox's environments, which are factors joined by hyphens.

use crate::analysis::limits;

/// The names in a list such as `py{311,312}-django, lint`.
pub fn names_in(list: &str) -> Vec<String> {
    let mut depth = 0_usize;
    let is_separator = |letter: char| {
        match letter {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && (letter == ',' || letter.is_whitespace())
    };
    let names = list.split(is_separator).filter(|name| !name.is_empty());
    names.flat_map(expand).take(limits::WORDS).collect()
}

/// Each name that the braces stand for.
pub fn expand(pattern: &str) -> Vec<String> {
    let mut pieces = pattern.split('{');
    let mut names = vec![pieces.next().unwrap_or_default().to_owned()];
    for piece in pieces {
        let (choices, after) = piece.split_once('}').unwrap_or((piece, ""));
        let mut longer = Vec::new();
        for name in &names {
            for choice in choices.split(',').take(limits::VALUES - longer.len()) {
                longer.push([name.as_str(), choice.trim(), after].concat());
            }
        }
        names = longer;
    }
    names
}

/// Whether the environment meets a condition such as `py312-!lint,docs`.
pub fn meets(environment: &str, condition: &str) -> bool {
    let has = |factor: &str| environment.split('-').any(|own| own == factor);
    let holds = |factor: &str| match factor.strip_prefix('!') {
        Some(unwanted) => !has(unwanted),
        None => has(factor),
    };
    let choices = names_in(condition);
    choices.iter().any(|choice| choice.split('-').all(holds))
}

/// The lines of a setting that apply to the environment, without their conditions and comments.
pub fn lines_for(environment: &str, setting: &str) -> String {
    let is_in_condition = |letter: char| letter.is_alphanumeric() || "_-.,!{}".contains(letter);
    let mut kept = String::new();
    let mut skips_continuation = false;
    for line in setting.lines() {
        let line = line.split(" #").next().unwrap_or(line).trim();
        let (is_kept, line) = match line.split_once(": ") {
            Some((condition, rest))
                if condition.replace(", ", ",").chars().all(is_in_condition) =>
            {
                (meets(environment, condition), rest.trim_start())
            }
            _ => (!skips_continuation, line),
        };
        skips_continuation = !is_kept && line.ends_with('\\');
        if is_kept && !line.starts_with('#') {
            kept += line;
            kept.push('\n');
        }
    }
    kept.replace("\\\n", " ").trim().to_owned()
}
