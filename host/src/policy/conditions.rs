//! The `[[rule]]`s that look beyond a command's words: at the time, at hosts, or at what is written.

use super::file::CustomRule;
use super::rule_table::RuleTable;
use super::values::Programs;
use super::{FullPolicy, Haystack, Setting, TextPattern};
use crate::facts::Facts;
use crate::facts::secrets::redact;
use crate::facts::written::Written;
use crate::model::{Analysis, Finding, Ground};
use crate::system::text::printable;

const HIDDEN: &str = "[redacted]";

#[derive(Debug)]
pub(super) struct ConditionalRule {
    /// What it asks of a command's words.
    words: CustomRule,
    pub table: RuleTable,
    /// Otherwise its pattern hides nothing, since `.+` would blank every prompt and the log.
    is_trusted: bool,
}

impl FullPolicy {
    /// One finding for each such rule that objects, and the grounds: each command that it objects to.
    pub(crate) fn check_conditions(
        &self,
        analysis: &Analysis,
        facts: &Facts,
    ) -> (Vec<Finding>, Vec<Ground>) {
        let (mut findings, mut grounds) = (Vec::new(), Vec::new());
        for setting in &self.conditional_rules {
            let mut first = None;
            for position in 0..analysis.commands.len() {
                match setting.value.objection(analysis, facts, position) {
                    Ok(None) => {}
                    Ok(Some(finding)) => {
                        grounds.push(Ground {
                            rule: finding.rule.clone(),
                            verdict: finding.verdict,
                            meter: finding.meter.clone(),
                            command: position,
                            effect: None,
                        });
                        first.get_or_insert(finding);
                    }
                    Err(error) => {
                        let pattern = written_pattern(setting);
                        findings
                            .extend(pattern.map(|it| self.pattern_fault(&it, &error).finding()));
                        break;
                    }
                }
            }
            findings.extend(first);
        }
        (findings, grounds)
    }

    /// The patterns that no file may be given.
    pub(super) fn written_patterns(&self) -> impl Iterator<Item = Setting<TextPattern>> {
        self.conditional_rules.iter().filter_map(written_pattern)
    }

    /// Takes what a `writes` pattern matches out of a message or a line of the log, since it may be a secret.
    /// Tells whether there was any.
    pub(crate) fn hide_written_matches(&self, text: &mut String) -> bool {
        let mut has_hidden = false;
        for trial in &self.trials {
            has_hidden |= trial.hide_written_matches(text);
        }
        for rule in &self.conditional_rules {
            if rule.value.is_trusted
                && let Some(pattern) = &rule.value.table.writes
                && pattern.matches(&Haystack::new(text)) == Ok(true)
                && let Ok(regex) = pattern.regex()
            {
                *text = without_matches(text, regex);
                has_hidden = true;
            }
        }
        has_hidden
    }
}

fn written_pattern(rule: &Setting<ConditionalRule>) -> Option<Setting<TextPattern>> {
    Some(Setting {
        value: rule.value.table.writes.clone()?,
        origin: rule.origin,
        locked: rule.locked,
    })
}

/// A pattern often names only how a token starts, so the rest of the word goes too.
fn without_matches(text: &str, regex: &regex::Regex) -> String {
    let is_in_token = |letter: char| letter.is_alphanumeric() || "_-+/=".contains(letter);
    let mut kept = String::new();
    let mut done = 0;
    for found in regex.find_iter(text) {
        if found.is_empty() || found.end() <= done {
            continue;
        }
        kept.push_str(&text[done..found.start().max(done)]);
        kept.push_str(HIDDEN);
        done = text.len() - text[found.end()..].trim_start_matches(is_in_token).len();
    }
    kept + &text[done..]
}

impl ConditionalRule {
    pub fn new(table: &RuleTable, is_trusted: bool) -> Self {
        let any_program = || Programs(vec!["*".to_owned()]);
        Self {
            words: table.for_programs(table.program.clone().unwrap_or_else(any_program)),
            table: table.clone(),
            is_trusted,
        }
    }

    /// The cheap conditions come first.
    fn objection(
        &self,
        analysis: &Analysis,
        facts: &Facts,
        position: usize,
    ) -> Result<Option<Finding>, regex::Error> {
        let command = &analysis.commands[position];
        let mut when = String::new();
        if let Some(windows) = &self.table.during {
            let Some(window) = windows.iter().find(|it| it.holds(facts.now())) else {
                return Ok(None);
            };
            when = format!(" until {}", window.until.0);
        }
        if !self.words.matches(command) {
            return Ok(None);
        }

        let mut deeds = Vec::new();
        if let Some(pattern) = &self.table.writes {
            let Some(write) = write_matching(&Written::by(analysis, position), pattern)? else {
                return Ok(None);
            };
            deeds.push(format!("write text into {}", command.effects[write].target));
        }
        if let Some(patterns) = &self.table.connects_to {
            let hosts = facts.connects_to(analysis, command);
            let is_listed = |host: &&String| patterns.iter().any(|it| it.covers(host));
            let Some(host) = hosts.iter().find(is_listed) else {
                return Ok(None);
            };
            deeds.push(format!("connect to {host}"));
        }
        // The command is quoted only where it is the point, since its words may hold the secret or a password.
        if deeds.is_empty() {
            deeds.push(format!(
                "run {}",
                printable(&redact(&command.to_string()), 300)
            ));
        }
        let deeds = deeds.join(" and ");
        let reason = format!("would {deeds}, which a rule in the config objects to{when}");
        Ok(Some(Finding {
            reason: printable(&redact(&reason), 500),
            ..self.words.finding(command)
        }))
    }
}

fn write_matching(written: &Written, pattern: &TextPattern) -> Result<Option<usize>, regex::Error> {
    // Most texts are ruled out without compiling the pattern.
    for text in written.texts() {
        if pattern.matches(&Haystack::new(text))? {
            return Ok(written.first_match(pattern.regex()?));
        }
    }
    Ok(None)
}
