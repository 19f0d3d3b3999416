//! Which rules a call concerns, decided without loading any pack.
//!
//! A pack's selectors are kept as a table that is read in place. Each line is a rule: its id,
//! `unattended` or nothing, the setting that it needs or nothing, its programs and its effects.

use anyhow::ensure;
use guard_base::model::{Class, Command, Effect, Mark};
use guard_base::system::text::printable;
use rules_sdk::wildcard_matches;

use super::manifest::{Manifest, Rule};
use super::{Options, Subject, settings};

const COLUMNS: char = '\t';
const ITEMS: char = '|';
const MAX_SELECTORS: usize = 256;
const MAX_SELECTOR_BYTES: usize = 128;
/// What a selector can match of an effect, as in `target=/etc/*`. None needs a look at the disk.
const MATCHED_PARTS: [&str; 3] = ["target", "method", "body"];

/// One rule to run on the command at one position of the analysis.
#[derive(Clone, Copy, Debug)]
pub struct Check<'a> {
    pub rule: &'a str,
    pub command: usize,
}

struct Row<'a> {
    rule: &'a str,
    only_unattended: bool,
    only_if_set: &'a str,
    programs: &'a str,
    effects: &'a str,
}

pub fn table(manifest: &Manifest) -> String {
    let separator = ITEMS.to_string();
    let row = |rule: &Rule| {
        let mode = if rule.only_unattended {
            "unattended"
        } else {
            ""
        };
        let setting = rule.only_if_set.as_deref().unwrap_or_default();
        let (id, programs, effects) = (
            &rule.id,
            rule.programs.join(&separator),
            rule.effects.join(&separator),
        );
        format!("{id}{COLUMNS}{mode}{COLUMNS}{setting}{COLUMNS}{programs}{COLUMNS}{effects}\n")
    };
    manifest.rules.iter().map(row).collect()
}

/// Refuses what the table cannot hold, and what could never match.
pub(super) fn validate(rule: &Rule) -> anyhow::Result<()> {
    let count = rule.programs.len() + rule.effects.len();
    ensure!(
        (1..=MAX_SELECTORS).contains(&count),
        "it needs from 1 to {MAX_SELECTORS} programs and effects"
    );
    for text in rule
        .programs
        .iter()
        .chain(&rule.effects)
        .chain(&rule.only_if_set)
    {
        let is_word =
            |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_graphic());
        ensure!(
            text.len() <= MAX_SELECTOR_BYTES
                && !text.contains(ITEMS)
                && text.split(' ').all(is_word),
            "the selector \"{}\" must be ASCII words with single spaces and no {ITEMS}, up to {MAX_SELECTOR_BYTES} bytes",
            printable(text, MAX_SELECTOR_BYTES)
        );
    }
    for selector in &rule.effects {
        let (class, mut conditions) = head_and_rest(selector);
        let is_known = |condition: &str| match condition.split_once('=') {
            Some((part, _)) => MATCHED_PARTS.contains(&part),
            None => Mark::from_name(condition).is_some(),
        };
        ensure!(
            (class == "*" || Class::from_name(class).is_some()) && conditions.all(is_known),
            "the selector \"{selector}\" names a class or mark that this guard does not know; mend it or upgrade guard"
        );
    }
    Ok(())
}

/// Every check that the call asks of one pack, rule by rule.
pub fn pick<'a>(
    pack: &str,
    table: &'a str,
    subject: &Subject,
    options: &Options,
) -> Vec<Check<'a>> {
    let applies = |row: &Row| {
        (subject.invocation.unattended || !row.only_unattended)
            && (row.only_if_set.is_empty()
                || settings::is_on(options.settings.get(pack), row.only_if_set))
            && !options
                .switched_off
                .iter()
                .any(|id| id.split_once('/') == Some((pack, row.rule)))
    };
    let mut checks = Vec::new();
    for row in rows(table).filter(applies) {
        let [programs, effects] =
            [row.programs, row.effects].map(|column| items(column).collect::<Vec<_>>());
        let picked = subject
            .analysis
            .commands
            .iter()
            .enumerate()
            .filter(|(_, command)| {
                programs
                    .iter()
                    .any(|selector| picks_program(selector, command))
                    || (!command.effects.is_empty()
                        && effects
                            .iter()
                            .any(|selector| picks_effect(selector, command)))
            });
        checks.extend(picked.map(|(command, _)| Check {
            rule: row.rule,
            command,
        }));
    }
    checks
}

pub fn rule_ids(table: &str) -> impl Iterator<Item = &str> {
    rows(table).map(|row| row.rule)
}

/// The program that each selector names, wildcards included.
pub fn programs(table: &str) -> impl Iterator<Item = &str> {
    rows(table)
        .flat_map(|row| items(row.programs))
        .map(|selector| head_and_rest(selector).0)
}

fn rows(table: &str) -> impl Iterator<Item = Row<'_>> {
    table.lines().map(|line| {
        let mut columns = line.split(COLUMNS);
        let [rule, mode, only_if_set, programs, effects] =
            std::array::from_fn(|_| columns.next().unwrap_or_default());
        Row {
            rule,
            only_unattended: !mode.is_empty(),
            only_if_set,
            programs,
            effects,
        }
    })
}

fn picks_program(selector: &str, command: &Command) -> bool {
    // Every call meets hundreds of selectors, and the first letter settles most of them.
    if !selector.starts_with('*') && selector.bytes().next() != command.program.bytes().next() {
        return false;
    }
    let (program, mut words) = head_and_rest(selector);
    // An argument that cannot be known may be any word.
    wildcard_matches(program, &command.program)
        && words.all(|word| {
            command
                .args
                .iter()
                .any(|arg| !arg.known || wildcard_matches(word, &arg.text))
        })
}

fn picks_effect(selector: &str, command: &Command) -> bool {
    let (class, conditions) = head_and_rest(selector);
    let mut effects = command
        .effects
        .iter()
        .filter(|effect| class == "*" || class == effect.class.name());
    effects.any(|effect| {
        conditions
            .clone()
            .all(|condition| meets(condition, command, effect))
    })
}

fn meets(condition: &str, command: &Command, effect: &Effect) -> bool {
    match condition.split_once('=') {
        Some(("target", pattern)) => picks_target(pattern, effect),
        Some((fact, pattern)) => effect
            .noted(fact)
            .is_some_and(|value| wildcard_matches(pattern, value)),
        None => Mark::from_name(condition).is_some_and(|mark| command.marks_of(effect).has(mark)),
    }
}

/// A file is picked in any letter case, and also by the link through which it was reached.
fn picks_target(pattern: &str, effect: &Effect) -> bool {
    let target = effect.target.to_string();
    if effect.file().is_none() {
        return wildcard_matches(pattern, &target);
    }
    let pattern = pattern.to_ascii_lowercase();
    let matches = |path: &str| wildcard_matches(&pattern, &path.to_ascii_lowercase());
    matches(&target) || effect.noted("named-as").is_some_and(matches)
}

fn items(column: &str) -> impl Iterator<Item = &str> {
    column.split_terminator(ITEMS)
}

fn head_and_rest(selector: &str) -> (&str, impl Iterator<Item = &str> + Clone) {
    let mut words = selector.split(' ');
    (words.next().unwrap_or_default(), words)
}
