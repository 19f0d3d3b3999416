//! How a rule's selectors are spelled.

use anyhow::ensure;
use guard_analysis::facts::aim;
use guard_base::model::{Aim, Class, Fact, Mark};
use guard_base::system::text::printable;

/// Stands between two selectors in a pack's table, so no selector may hold it.
pub const SEPARATOR: char = '|';
/// Starts a selector that picks commands by a noted fact instead of by name, as in `fact:agent`.
pub const FACT_PREFIX: &str = "fact:";
const MAX_SELECTORS: usize = 256;
const MAX_SELECTOR_BYTES: usize = 128;
/// What a selector can match of an effect, as in `target=/etc/*`. None needs a look at the disk.
const MATCHED_PARTS: [&str; 3] = ["target", "method", "body"];

/// Refuses what the table cannot hold, and what could never match.
pub fn validate(
    programs: &[String],
    effects: &[String],
    setting: Option<&String>,
) -> anyhow::Result<()> {
    ensure!(
        (1..=MAX_SELECTORS).contains(&(programs.len() + effects.len())),
        "it needs from 1 to {MAX_SELECTORS} programs and effects"
    );
    for text in programs.iter().chain(effects).chain(setting) {
        ensure!(
            text.len() <= MAX_SELECTOR_BYTES
                && !text.contains(SEPARATOR)
                && text.split(' ').all(is_word),
            "the selector \"{}\" must be ASCII words with single spaces and no {SEPARATOR}, up to {MAX_SELECTOR_BYTES} bytes",
            printable(text, MAX_SELECTOR_BYTES)
        );
    }
    for selector in programs {
        for (kind, wanted) in selector.split(' ').filter_map(aim_condition) {
            ensure!(
                aim::is_kind(kind) && Aim::from_name(wanted).is_some(),
                "the selector \"{selector}\" names an aim that this guard does not know; mend it or upgrade guard"
            );
        }
        if let Some(name) = selector.strip_prefix(FACT_PREFIX) {
            ensure!(
                Fact::from_name(name).is_some(),
                "the selector \"{selector}\" names a fact that this guard does not know; mend it or upgrade guard"
            );
        }
    }
    for selector in effects {
        let (class, mut conditions) = head_and_rest(selector);
        ensure!(
            (class == "*" || Class::from_name(class).is_some())
                && conditions.all(is_known_condition),
            "the selector \"{selector}\" names a class or mark that this guard does not know; mend it or upgrade guard"
        );
    }
    Ok(())
}

/// A selector's program or class, and the words that narrow it.
pub fn head_and_rest(selector: &str) -> (&str, impl Iterator<Item = &str> + Clone) {
    let mut words = selector.split(' ');
    (words.next().unwrap_or_default(), words)
}

/// The kind of target and the aim in a word such as `aim=production` or `aim:database=production`.
pub fn aim_condition(word: &str) -> Option<(&str, &str)> {
    match word.strip_prefix("aim")?.split_once('=')? {
        ("", aim) => Some(("", aim)),
        (kind, aim) => Some((kind.strip_prefix(':')?, aim)),
    }
}

/// The mark in a word such as `mark=run-as-code`. With any other name, the word stands for an argument.
pub fn mark_condition(word: &str) -> Option<Mark> {
    Mark::from_name(word.strip_prefix("mark=")?)
}

fn is_word(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_graphic())
}

fn is_known_condition(condition: &str) -> bool {
    match condition.split_once('=') {
        Some((part, _)) => MATCHED_PARTS.contains(&part),
        None => Mark::from_name(condition).is_some(),
    }
}
