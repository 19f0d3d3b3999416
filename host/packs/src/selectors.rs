//! Which rules a call concerns, decided without loading any pack.
//!
//! A pack's selectors are kept as a table that is read in place. Each line is a rule: its id,
//! `unattended` or nothing, the setting that it needs or nothing, its programs and its effects.

use guard_base::catalogue::{self, agents};
use guard_base::model::{Command, Effect, Fact, Mark};
use rules_sdk::wildcard_matches;

use super::manifest::Manifest;
use super::selector_syntax::{
    FACT_PREFIX, SEPARATOR, aim_condition, head_and_rest, mark_condition,
};
use super::{Options, Subject, settings};

const COLUMN_SEPARATOR: char = '\t';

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

impl Row<'_> {
    fn applies(&self, pack: &str, subject: &Subject, options: &Options) -> bool {
        if self.only_unattended && !subject.invocation.unattended {
            return false;
        }
        if !self.only_if_set.is_empty()
            && !settings::is_on(options.settings.get(pack), self.only_if_set)
        {
            return false;
        }
        let is_this_rule = |id: &String| id.split_once('/') == Some((pack, self.rule));
        !options.switched_off.iter().any(is_this_rule)
    }
}

/// The letters with which a selector must start to pick something in a call.
///
/// Every call meets over a thousand selectors, and their first letters settle nearly all of them.
struct Initials([bool; 256]);

impl Initials {
    fn of<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let mut initials = [false; 256];
        for name in names.chain(["*", FACT_PREFIX]) {
            if let Some(letter) = name.bytes().next() {
                initials[usize::from(letter)] = true;
            }
        }
        Self(initials)
    }

    fn may_match(&self, selector: &str) -> bool {
        let letter = selector.bytes().next();
        letter.is_some_and(|letter| self.0[usize::from(letter)])
    }
}

pub fn table(manifest: &Manifest) -> String {
    let separator = SEPARATOR.to_string();
    let mut table = String::new();
    for rule in &manifest.rules {
        let columns = [
            rule.id.as_str(),
            if rule.only_unattended {
                "unattended"
            } else {
                ""
            },
            rule.only_if_set.as_deref().unwrap_or_default(),
            &rule.programs.join(&separator),
            &rule.effects.join(&separator),
        ];
        table.push_str(&columns.join(&COLUMN_SEPARATOR.to_string()));
        table.push('\n');
    }
    table
}

/// Every check that the call asks of one pack, rule by rule.
pub fn pick<'a>(
    pack: &str,
    table: &'a str,
    subject: &Subject,
    options: &Options,
) -> Vec<Check<'a>> {
    let names = names_run(&subject.analysis.commands);
    let of_programs = Initials::of(names.iter().copied());
    let of_classes = Initials::of(
        subject
            .analysis
            .effects()
            .map(|(_, effect)| effect.class.name()),
    );
    let mut checks = Vec::new();
    for row in rows(table) {
        if !row.applies(pack, subject, options) {
            continue;
        }
        // A script runs a few programs many times, so the selectors are first narrowed to those.
        let programs: Vec<_> = items(row.programs)
            .filter(|selector| of_programs.may_match(selector))
            .filter(|selector| {
                selector.starts_with(FACT_PREFIX)
                    || names.iter().any(|name| names_program(selector, name))
            })
            .collect();
        let effects: Vec<_> = items(row.effects)
            .filter(|selector| of_classes.may_match(selector))
            .map(head_and_rest)
            .collect();
        if programs.is_empty() && effects.is_empty() {
            continue;
        }
        for (position, command) in subject.analysis.commands.iter().enumerate() {
            let is_picked = programs
                .iter()
                .any(|selector| picks_program(selector, subject, command))
                || effects
                    .iter()
                    .any(|(class, conditions)| picks_effect(class, conditions, command));
            if is_picked {
                checks.push(Check {
                    rule: row.rule,
                    command: position,
                });
            }
        }
    }
    checks
}

pub fn rule_ids(table: &str) -> impl Iterator<Item = &str> {
    rows(table).map(|row| row.rule)
}

/// The names of the programs that the selectors pick, with their aliases. Names may have wildcards.
/// Those picked only at a certain aim are left out: a shim for each interpreter would slow every build.
pub fn programs(table: &str) -> impl Iterator<Item = &str> {
    let mut names = Vec::new();
    for selector in rows(table).flat_map(|row| items(row.programs)) {
        let (name, mut words) = head_and_rest(selector);
        if words.any(|word| aim_condition(word).is_some()) {
            continue;
        }
        match name.strip_prefix(FACT_PREFIX) {
            Some(fact) if fact == Fact::Agent.name() => {
                for (name, agent) in agents::all() {
                    if agents::started_by(name).is_some() {
                        names.push(name);
                    }
                    names.extend(agent.aliases.iter().map(String::as_str));
                }
            }
            Some(_) => {}
            None => {
                names.push(name);
                if let Some((main_name, program)) = catalogue::program(name)
                    && main_name == name
                {
                    names.extend(program.aliases.iter().map(String::as_str));
                }
            }
        }
    }
    names.into_iter()
}

fn rows(table: &str) -> impl Iterator<Item = Row<'_>> {
    split(table, '\n').map(|line| {
        let mut columns = split(line, COLUMN_SEPARATOR);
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

/// The names by which these commands can be picked, each once.
fn names_run(commands: &[Command]) -> Vec<&str> {
    let mut names: Vec<_> = commands.iter().flat_map(names_of).collect();
    names.sort_unstable();
    names.dedup();
    names
}

/// A program is picked by the name that was typed, and by the catalogue's main name for it.
fn names_of(command: &Command) -> [&str; 2] {
    [command.program.as_str(), command.main_name()]
}

fn names_program(selector: &str, name: &str) -> bool {
    // A long script meets each selector many times, and the first letter settles most of them.
    (selector.starts_with('*') || selector.bytes().next() == name.bytes().next())
        && wildcard_matches(head_and_rest(selector).0, name)
}

fn picks_program(selector: &str, subject: &Subject, command: &Command) -> bool {
    if let Some(fact) = selector.strip_prefix(FACT_PREFIX) {
        return command.noted(fact, "").next().is_some();
    }
    let names = names_of(command);
    if !names.iter().any(|name| names_program(selector, name)) {
        return false;
    }
    let (_, mut words) = head_and_rest(selector);
    words.all(|word| fits(word, subject, command))
}

/// Whether a command fits one of the words that narrow a program's selector.
fn fits(word: &str, subject: &Subject, command: &Command) -> bool {
    if let Some((kind, aim)) = aim_condition(word) {
        return subject.facts.aim(&subject.analysis, command, kind).name() == aim;
    }
    if let Some(mark) = mark_condition(word) {
        return command.marks.has(mark);
    }
    // An argument that cannot be known may be any word.
    command
        .args
        .iter()
        .any(|arg| !arg.known || wildcard_matches(word, &arg.text))
}

fn picks_effect<'a>(
    class: &str,
    conditions: &(impl Iterator<Item = &'a str> + Clone),
    command: &Command,
) -> bool {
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
    matches(&target) || effect.noted(Fact::NamedAs).is_some_and(matches)
}

fn items(column: &str) -> impl Iterator<Item = &str> {
    split(column, SEPARATOR)
}

/// As `str::split_terminator` for an ASCII separator, but several times quicker.
fn split(mut text: &str, separator: char) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        if text.is_empty() {
            return None;
        }
        let end = memchr::memchr(separator as u8, text.as_bytes()).unwrap_or(text.len());
        let piece = &text[..end];
        text = text.get(end + 1..).unwrap_or_default();
        Some(piece)
    })
}
