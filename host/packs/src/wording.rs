//! Puts a pack's reports into words. The words are those of its signed manifest; guard fills in the rest.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Context;
use guard_analysis::facts::secrets::redact;
use guard_base::model::{Command, Effect, Extent, FileTarget, Finding, Target, Verdict};
use guard_base::system::text::printable;

use super::manifest::{Manifest, Rule};
use super::sandbox::Report;
use super::selectors::Check;
use super::{Subject, input_and_facts};

/// Past so many findings of one rule and level, one more finding counts the rest.
const MAX_ALIKE: usize = 8;
const MAX_PLACEHOLDER_VALUE: usize = 200;
const MAX_SENTENCE: usize = 1200;
const MAX_TARGET: usize = 4096;

pub fn findings(
    manifest: &Manifest,
    subject: &Subject,
    checks: &[Check],
    reports: &[Report],
) -> anyhow::Result<Vec<Finding>> {
    let mut groups: BTreeMap<(usize, Verdict), Vec<Objection>> = BTreeMap::new();
    for report in reports {
        let check = checks[report.check];
        let commands = &subject.analysis.commands;
        let rule = manifest
            .rules
            .iter()
            .position(|rule| rule.id == check.rule)
            .context("a rule is not in its manifest")?;
        groups
            .entry((rule, report.verdict))
            .or_default()
            .push(Objection {
                subject,
                command: &commands[check.command],
                effect: report.effect.map(|(command, effect)| {
                    (&commands[command], &commands[command].effects[effect])
                }),
                named: report
                    .subject
                    .as_deref()
                    .filter(|named| !is_part_of_secret(named, &commands[check.command])),
            });
    }

    let mut findings = Vec::new();
    for ((rule, verdict), objections) in groups {
        let rule = &manifest.rules[rule];
        let mut alike = Vec::new();
        for (position, objection) in objections.iter().enumerate() {
            let finding = objection.in_words(&manifest.full_id(rule), rule, verdict);
            if alike.contains(&finding) {
                continue;
            }
            if alike.len() == MAX_ALIKE {
                let reason = format!(
                    "has {} more commands that this rule objects to",
                    objections.len() - position
                );
                alike.push(Finding {
                    reason,
                    target: None,
                    ..finding
                });
                break;
            }
            alike.push(finding);
        }
        findings.append(&mut alike);
    }
    Ok(findings)
}

struct Objection<'a> {
    subject: &'a Subject,
    command: &'a Command,
    effect: Option<(&'a Command, &'a Effect)>,
    named: Option<&'a str>,
}

impl Objection<'_> {
    fn in_words(&self, id: &str, rule: &Rule, verdict: Verdict) -> Finding {
        let target = self
            .effect
            .map(|(_, effect)| located(&effect.target))
            .or(self.named.map(str::to_owned));
        Finding {
            target: target.map(|target| printable(&redact(&target), MAX_TARGET)),
            meter: rule.meter.clone(),
            ..Finding::new(
                id,
                verdict,
                self.fill(&rule.message),
                self.fill(&rule.safer),
            )
        }
    }

    /// One pass, so that a target which looks like a placeholder stays as it is. So do unknown names in braces.
    fn fill(&self, template: &str) -> String {
        let mut pieces = template.split('{');
        let mut sentence = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            if let Some((name, rest)) = piece.split_once('}')
                && let Some(value) = self.placeholder_value(name)
            {
                sentence.push_str(&printable(&redact(&value), MAX_PLACEHOLDER_VALUE));
                sentence.push_str(rest);
            } else {
                sentence.push('{');
                sentence.push_str(piece);
            }
        }
        printable(&sentence, MAX_SENTENCE)
    }

    fn placeholder_value(&self, placeholder: &str) -> Option<String> {
        let Subject {
            analysis, facts, ..
        } = self.subject;
        Some(match (placeholder, self.effect, self.named) {
            ("program", ..) => self.command.program.clone(),
            ("target", Some((_, effect)), _) => self.readable(&effect.target),
            ("loss", Some((command, effect)), _) => {
                facts.stake(analysis, command, effect).description
            }
            ("advice", Some((command, effect)), _) => {
                facts.advice(analysis, command, effect).to_owned()
            }
            ("way-back", _, Some(commits)) => facts.way_back(self.command, commits),
            ("advice", None, _) => "Leave this to your user.".to_owned(),
            ("target" | "loss" | "subject", _, Some(named)) => named.to_owned(),
            ("target" | "loss" | "subject" | "command", ..) => self.command.to_string(),
            _ => return None,
        })
    }

    /// A path from the project's root or from `~`, where it lies below one.
    fn readable(&self, target: &Target) -> String {
        let Target::File(FileTarget { path, extent }) = target else {
            return located(target);
        };
        let project = &self.subject.facts.project;
        let home = &self.subject.facts.machine.home;
        let below = |folder: &Path| {
            path.strip_prefix(folder)
                .ok()
                .filter(|rest| !rest.as_os_str().is_empty())
        };
        if matches!(extent, Extent::Unknown(_)) {
            return target.to_string();
        }
        if !home.starts_with(project)
            && let Some(rest) = below(project)
        {
            return rest.display().to_string();
        }
        match below(home) {
            Some(rest) => format!("~/{}", rest.display()),
            None => target.to_string(),
        }
    }
}

/// The target in full, which for a remote file includes its machine.
fn located(target: &Target) -> String {
    match target {
        Target::RemoteFile { host, path } if !host.is_empty() => format!("{host}:{path}"),
        _ => target.to_string(),
    }
}

/// A piece cut out of a secret would not be recognised alone, so it is looked for where it stood.
fn is_part_of_secret(named: &str, command: &Command) -> bool {
    let line = command.to_string();
    let mut sources = [&line].into_iter().chain(input_and_facts(command));
    sources.any(|source| source.contains(named) && !redact(source).contains(named))
}
